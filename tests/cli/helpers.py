import csv
import io
import shlex
import sys
import time
from pathlib import Path

import numpy as np
from click.testing import CliRunner

import nbframe as nb
from nbframe.cli import main

PROGRAM = [sys.executable, "-m", "nbframe"]
PLUGIN = """
import math, os, signal
import nbframe as nb

class Waiting(nb.Estimator):
    support = "nonnegative"
    def __init__(self):
        self.count = self.total = 0.0
    def add_value(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value
    def get_probability(self, value):
        rate = (self.count + 1) / (self.total + 1)
        return rate * math.exp(-rate * value)

class Flat(Waiting):
    def get_probability(self, value):
        return 0.5

class Failing(Waiting):
    def add_value(self, value, weight=1.0):
        if value == 13:
            raise RuntimeError('unlucky')
        super().add_value(value, weight)

class Interrupting(Waiting):
    def add_value(self, value, weight=1.0):
        if value == 13:
            os.kill(os.getpid(), signal.SIGTERM)
        super().add_value(value, weight)
"""


def run(line, stdin=None, code=0):
    result = CliRunner().invoke(main, shlex.split(line), stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def refusal(line, stdin=None):
    """The message of a command that must fail."""
    result = run(line, stdin, code=1)
    assert sum(line.startswith("Error: ") for line in result.stderr.splitlines()) == 1
    return result.stderr


def table(text):
    return list(csv.reader(io.StringIO(text)))


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def trained(name, **settings):
    return nb.NaiveBayes(**settings).build_classifier(nb.load_arff(name))


def assert_same_model(path, expected, data):
    actual = nb.load_model(path)
    assert actual.classes == expected.classes
    np.testing.assert_allclose(
        actual.distributions_for_instances(data),
        expected.distributions_for_instances(data),
        atol=1e-9,
    )


def rows_learned(path):
    return nb.load_model(path).class_distribution.weight


def numbered_rows(count):
    """CSV in which x is 0.5, 1, 1.5 and so on."""
    return "x,k\n" + "".join(f"{row / 2},{'ab'[row % 2]}\n" for row in range(1, count + 1))


def reviews(count=200):
    """CSV in which one word of each text decides its class, beside a number that tells nothing."""
    random = np.random.default_rng(0)
    filler = ["the", "lamp", "came", "on", "monday", "with", "a", "note", "from", "our", "shop"]
    lines = ["stars,text,k"]
    for row in range(count):
        word, label = [("splendid", "good"), ("dreadful", "bad")][row % 2]
        words = random.permutation([word, *random.choice(filler, 5, replace=False)])
        lines.append(f"{random.normal():.2f},{' '.join(words)},{label}")
    return "\n".join(lines) + "\n"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
