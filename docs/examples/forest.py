"""Forest types from satellite images, with the textbook normal model.

Usage: python forest.py FOLDER, which holds training.csv and testing.csv.
Data: "Forest type mapping" by Brian Johnson, UCI Machine Learning Repository.
"""

import sys
from pathlib import Path

import nbframe as nb


def main(folder):
    train = nb.load_csv(folder / "training.csv", class_attribute="class")
    model = nb.NaiveBayes(numeric=nb.NormalEstimator(shrinkage=0)).build_classifier(train)
    test = nb.load_csv(folder / "testing.csv", header=model.header)
    results = {"training": nb.evaluate(model, train), "test": nb.evaluate(model, test)}
    for name, result in results.items():
        print(f"{name}: {result.correct:.0f} of {result.total:.0f}")
    correct = sum(result.correct for result in results.values())
    print(f"mean accuracy over all rows: {correct / (len(train) + len(test)):.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
