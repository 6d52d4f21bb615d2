"""Weka's format. `rows` reads any row and reports errors; `bulk` reads common rows fast."""
