"""ARFF, CSV, JSON Lines and Parquet files. Each reader and writer is imported at its first use."""

from typing import TYPE_CHECKING

from nbframe.lazy import exports

if TYPE_CHECKING:
    from nbframe.formats.any_format import load_data, save_data, stream_data
    from nbframe.formats.arff.reader import load_arff, stream_arff
    from nbframe.formats.arff.writer import save_arff
    from nbframe.formats.csv.reader import load_csv, stream_csv
    from nbframe.formats.csv.writer import csv_cell, save_csv
    from nbframe.formats.jsonl.reader import load_jsonl, stream_jsonl
    from nbframe.formats.jsonl.writer import save_jsonl
    from nbframe.formats.parquet import load_parquet, save_parquet, stream_parquet

__all__ = [
    "csv_cell",
    "load_arff",
    "load_csv",
    "load_data",
    "load_jsonl",
    "load_parquet",
    "save_arff",
    "save_csv",
    "save_data",
    "save_jsonl",
    "save_parquet",
    "stream_arff",
    "stream_csv",
    "stream_data",
    "stream_jsonl",
    "stream_parquet",
]
__getattr__ = exports(
    globals(),
    {
        "nbframe.formats.any_format": ["load_data", "save_data", "stream_data"],
        "nbframe.formats.arff.reader": ["load_arff", "stream_arff"],
        "nbframe.formats.arff.writer": ["save_arff"],
        "nbframe.formats.csv.reader": ["load_csv", "stream_csv"],
        "nbframe.formats.csv.writer": ["csv_cell", "save_csv"],
        "nbframe.formats.jsonl.reader": ["load_jsonl", "stream_jsonl"],
        "nbframe.formats.jsonl.writer": ["save_jsonl"],
        "nbframe.formats.parquet": ["load_parquet", "save_parquet", "stream_parquet"],
    },
)
