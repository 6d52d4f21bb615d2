import io

import numpy as np

import nbframe as nb
from tests.paths import SAMPLES

ODD_TEXTS = ["<script>f()</script>", "$x^$", "_hidden", "日本語", 'd="1.2345"', "a&amp;b"]


def sample(name):
    return nb.load_arff(SAMPLES / f"{name}.arff")


def built(data, **options):
    return nb.NaiveBayes(**options).build_classifier(data)


def blobs(rows, attributes, classes):
    random = np.random.default_rng(0)
    y = np.arange(rows) % classes
    centres = random.normal(0, attributes**-0.5, (classes, attributes))
    return nb.Instances.from_arrays(random.normal(size=(rows, attributes)) + centres[y], y)


def odd_table():
    """Every kind of attribute, with names, labels and classes that could pass for markup."""
    quoted = [f"'{text}'" for text in ODD_TEXTS]
    labels = f"{{{','.join(quoted)}}}"
    kinds = [labels, "numeric", "date yyyy-MM-dd", "string", "numeric", labels]
    lines = ["@relation '</title><img src=x>'"]
    lines += [f"@attribute {name} {kind}" for name, kind in zip(quoted, kinds, strict=True)]
    lines += ["@data"] + [
        f"{quoted[i % 5]},{i % 7},{2000 + i % 9}-01-01,'$y_$ w{i % 4}',?,{quoted[i % 6]}"
        for i in range(60)
    ]
    return nb.load_arff(io.StringIO("\n".join(lines)))
