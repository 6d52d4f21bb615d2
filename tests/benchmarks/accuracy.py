"""Accuracy on the public data sets in the shared folder beside the checkout."""

import sys
import warnings

import numpy as np

import nbframe as nb
from tests.benchmarks import streams, text
from tests.paths import SHARED, weka_table

SETTINGS = {
    "`NaiveBayes()`": nb.NaiveBayes(),
    '`numeric="mdl"`': nb.NaiveBayes("mdl"),
    '`numeric="kernel"`': nb.NaiveBayes("kernel"),
    '`attribute_weights="learn"`': nb.NaiveBayes(attribute_weights="learn"),
    "Kernel with learned weights": nb.NaiveBayes("kernel", attribute_weights="learn"),
    "Weka": nb.weka.NaiveBayes(),
    "Weka `-K`": nb.weka.NaiveBayes(kernel=True),
    "Weka `-D`": nb.weka.NaiveBayes(discretize=True),
}


def report():
    if not SHARED.is_dir():
        sys.exit(f"The data sets are not in {SHARED}.")
    warnings.simplefilter("ignore", nb.DataWarning)
    data = SHARED / "data"
    tables = [
        nb.load_arff(data / name)
        for name in {r["file"] for r in weka_table("cross_validation.tsv")}
    ]
    print("| Model | Accuracy | Log loss |\n|---|--:|--:|")
    for name, model in SETTINGS.items():
        results = [nb.cross_validate(model, table) for table in tables]
        accuracy, log_loss = np.mean([[each.accuracy, each.log_loss] for each in results], axis=0)
        print(f"| {name} | {accuracy:.2%} | {log_loss:.3f} |", flush=True)
    print(
        '\n| Stream | No forgetting | `half_life="auto"` | Repeat last label |\n|---|--:|--:|--:|'
    )
    for name in ("noaa", "letter", "waveform5000"):
        rows = streams.load(name)
        plain, auto = (nb.prequential(nb.NaiveBayes(half_life=h), rows) for h in (None, "auto"))
        print(
            f"| {name} | {plain.accuracy:.2%} | {auto.accuracy:.2%} | {auto.repeat_accuracy:.2%} |"
        )
    streams.accuracy()
    text.accuracy()
