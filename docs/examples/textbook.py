"""Naive Bayes with the matrix of estimators and the loops written out.

nbframe gives the same answers with `NaiveBayes(numeric="normal(shrinkage=0)")`, only faster and
with more care for odd data. Usage: python textbook.py FILE.arff
"""

import math
import sys

import nbframe as nb


class Normal:
    def __init__(self):
        self.weight = self.mean = self.squares = 0.0

    def add_value(self, value, weight=1.0):
        self.weight += weight
        gap = value - self.mean
        self.mean += gap * weight / self.weight
        self.squares += weight * gap * (value - self.mean)

    def get_probability(self, value):
        variance = self.squares / self.weight
        height = 1 / math.sqrt(2 * math.pi * variance)
        return height * math.exp(-((value - self.mean) ** 2) / (2 * variance))


class Discrete:
    def __init__(self, labels):
        self.counts = dict.fromkeys(labels, 1.0)  # Laplace's rule: every count starts at 1.

    def add_value(self, value, weight=1.0):
        self.counts[value] += weight

    def get_probability(self, value):
        return self.counts[value] / sum(self.counts.values())


class NaiveBayes:
    def __init__(self, header):
        self.class_name, self.classes = header.class_attribute.name, header.class_attribute.labels
        self.class_distribution = Discrete(self.classes)
        self.distributions = {
            each.name: {c: Discrete(each.labels) if each.labels else Normal() for c in self.classes}
            for each in header.attributes
            if each.name != self.class_name
        }

    def update_classifier(self, row, weight=1.0):
        label = row[self.class_name]
        self.class_distribution.add_value(label, weight)
        for name, cells in self.distributions.items():
            if row[name] is not None:
                cells[label].add_value(row[name], weight)

    def distribution_for_instance(self, row):
        products = []
        for label in self.classes:
            product = self.class_distribution.get_probability(label)
            for name, cells in self.distributions.items():
                if row[name] is not None:
                    product *= cells[label].get_probability(row[name])
            products.append(product)
        return [product / sum(products) for product in products]


if __name__ == "__main__":
    data = nb.load_arff(sys.argv[1])
    model = NaiveBayes(data.header)
    for row in data:
        model.update_classifier(row, row.weight)
    print(dict(zip(model.classes, model.distribution_for_instance(data[0]), strict=True)))
