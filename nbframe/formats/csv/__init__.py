"""Delimited text. `layout` finds the table in a file, and `rows` splits it into columns."""
