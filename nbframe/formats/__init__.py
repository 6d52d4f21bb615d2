"""ARFF and CSV files. Each reader and writer is imported when it is first used."""

from typing import TYPE_CHECKING

from nbframe.lazy import exports

if TYPE_CHECKING:
    from nbframe.formats.any_format import load_data, save_data, stream_data
    from nbframe.formats.arff.reader import load_arff, stream_arff
    from nbframe.formats.arff.writer import save_arff
    from nbframe.formats.csv.reader import load_csv, stream_csv
    from nbframe.formats.csv.writer import csv_cell, save_csv

__all__ = [
    "csv_cell",
    "load_arff",
    "load_csv",
    "load_data",
    "save_arff",
    "save_csv",
    "save_data",
    "stream_arff",
    "stream_csv",
    "stream_data",
]
__getattr__ = exports(
    globals(),
    {
        "nbframe.formats.any_format": ["load_data", "save_data", "stream_data"],
        "nbframe.formats.arff.reader": ["load_arff", "stream_arff"],
        "nbframe.formats.arff.writer": ["save_arff"],
        "nbframe.formats.csv.reader": ["load_csv", "stream_csv"],
        "nbframe.formats.csv.writer": ["csv_cell", "save_csv"],
    },
)
