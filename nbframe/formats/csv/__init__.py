"""Delimited text. `layout` finds the table in a file, and `kinds` says what its columns hold."""
