"""Handwritten digits, and a picture of what each class's estimators have learned.

Usage: python mnist.py FOLDER [PICTURE], where FOLDER holds the four gzipped IDX files.
The picture, mnist.png by default, needs nbframe[plot].
Data: MNIST, by Yann LeCun and Corinna Cortes.
"""

import gzip
import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import nbframe as nb

# Each model's estimator, and the figure of a cell that is drawn.
MODELS = {
    "binarised": (nb.BernoulliEstimator(threshold=50), lambda cell: cell.get_probability(255)),
    "kernel": (nb.KernelEstimator(), lambda cell: cell.describe()["mean"] / 255),
}


def load(folder, part):
    def read(name, header_size):
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header_size)

    pixels, digits = read("images-idx3", 16), read("labels-idx1", 8)
    return nb.Instances.from_arrays(pixels.reshape(len(digits), 28 * 28), digits)


def main(folder, picture="mnist.png"):
    train, test = load(Path(folder), "train"), load(Path(folder), "t10k")
    figure = Figure(figsize=(10, 2.4), layout="constrained")
    for row, (name, (estimator, shade)) in zip(figure.subplots(2, 10), MODELS.items(), strict=True):
        start = time.perf_counter()
        model = nb.NaiveBayes(numeric=estimator).build_classifier(train)
        seconds = time.perf_counter() - start
        print(f"{name}: {nb.evaluate(model, test).accuracy:.2%}, trained in {seconds:.2f} s")
        for axes, digit in zip(row, model.classes, strict=True):
            shades = [shade(model.distributions[f"x{pixel}"][digit]) for pixel in range(28 * 28)]
            axes.imshow(np.reshape(shades, (28, 28)), cmap="Greys", vmin=0, vmax=1)
            axes.set(xticks=[], yticks=[])
        row[0].set_ylabel(name)
    figure.savefig(picture)
    print(f"drawn in {picture}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
