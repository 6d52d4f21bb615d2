"""Weka's format. `rows` reads every form and reports errors; `bulk` reads the usual ones fast."""
