import json
import os
import sys
from collections import Counter, defaultdict, deque
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pytest

import nbframe as nb
from nbframe.classifier.learning import auto_half_life
from nbframe.estimators import negative_binomial, normal
from nbframe.estimators.serialization import decode, encode, same_state
from nbframe.estimators.statistics.sparse_counts import CountsByKey
from nbframe.estimators.statistics.word_index import FIRST_WORD
from tests.making import HEADER, Exponential, mixed

SAVED = Path(__file__).parent / "saved_models"


class Hoarder(Exponential):
    def __init__(self):
        super().__init__()
        self.things = [0.1 + 0.2, 5e-324, float("inf"), float("nan"), 2**80, "\ud800$", None, True]
        self.tables = {(1, 2): {1.5}, "$": Counter("aab"), 3: defaultdict(float, a=1.0)}
        self.arrays = [np.array([[np.nan, -0.0]]), np.arange(3, dtype="i1"), np.float32(0.1)]
        self.recent, self.inner = deque([1], maxlen=2), nb.DiscreteEstimator(2)
        self.inner.add_value(1)


@pytest.fixture
def path(tmp_path):
    nb.NaiveBayes(numeric=Exponential).build_classifier(mixed(0, rows=50)).save(tmp_path / "m.json")
    return tmp_path / "m.json"


def test_ordinary_state_needs_no_code(path):
    model = nb.NaiveBayes(numeric=Hoarder).build_classifier(mixed(0, rows=50))
    model.save(path)

    cell = nb.load_model(path).distributions["a"]["q"]

    assert same_state(cell, model.distributions["a"]["q"])
    assert (cell.tables[3]["new"], cell.recent.maxlen, cell.arrays[1].dtype) == (0, 2, "i1")
    assert cell.inner.get_probability(1) == 2 / 3


def test_slots_are_state_too():
    class Slotted(Exponential):
        __slots__ = ["extra"]

    estimator = Slotted()
    estimator.extra = 4

    assert decode(encode(estimator, "it")).extra == 4


def test_other_state_is_an_error_that_names_the_field_and_keeps_the_old_file(path):
    before, model = path.read_bytes(), nb.load_model(path)
    model.distributions["b"]["r"].shape = len

    with pytest.raises(nb.EstimatorError, match=r"Exponential.*\.shape holds a builtin_function"):
        model.save(path)

    assert path.read_bytes() == before
    assert os.listdir(path.parent) == [path.name]


def test_labels_that_look_alike_stay_apart(path):
    header = nb.Header("r", [nb.Attribute(name, "nominal", ["10", "10.0", "010"]) for name in "xk"])
    rows = [{"x": label, "k": label} for label in header.class_attribute.labels]
    nb.NaiveBayes().build_classifier(header).update_classifier(rows).save(path)

    assert nb.load_model(path).classify_instances(rows) == ["10", "10.0", "010"]


def test_options_come_back(path):
    options = {
        "ignore": ["b"],
        "priors": "uniform",
        "attribute_weights": {"a": 0.5},
        "half_life": 9,
    }
    model = nb.NaiveBayes(estimators={"a": "binned(width=2)"}, **options)
    model.build_classifier(nb.Stream(HEADER, [mixed(0, rows=50)])).save(path)

    loaded = nb.load_model(path)

    assert (str(loaded), loaded.header, loaded.stream_position) == (str(model), HEADER, 50)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[: len(text) // 2], "truncated or damaged"),
        (lambda text: "@relation r", "not an nbframe model"),
        (lambda text: "{}", "not an nbframe model"),
        (lambda text: '{"a":' + "[" * 100_000, "damaged"),
        (lambda text: text.replace('"version":2', '"version":3'), "version, 3, is newer"),
        (lambda text: text.replace("teal", "tell"), "checksum"),
        (lambda text: text.replace('"model":', '"mode":'), "damaged"),
        (
            lambda text: text.replace("tests.making:Exponential", "this:Other"),
            "'this:Other'.*--plugin this",
        ),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(path, change, message):
    path.write_text(change(path.read_text()))

    with pytest.raises(nb.DataError, match=message):
        nb.load_model(path)

    assert "this" not in sys.modules


def test_a_reformatted_file_loads(path):
    before = str(nb.load_model(path))
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding="utf-8-sig")

    assert str(nb.load_model(path)) == before


def variance_of_version_1(seen, shrinkage):
    """The first release pooled the variance without a made-up row, and knew no flags."""
    overall = seen.overall()
    pooled = overall.squares / overall.weight
    return seen.mean, (seen.squares + shrinkage * pooled) / (seen.weight + shrinkage)


samples = pytest.mark.parametrize("saved", sorted(SAVED.glob("version_*")), ids=lambda p: p.stem)


@samples
def test_a_model_of_each_format_version_opens_whole(saved, monkeypatch):
    if saved.stem.startswith("version_1"):
        # Two formulas have been mended since. With the old ones, the old answers come out.
        for module in (normal, negative_binomial):
            monkeypatch.setattr(module, "mean_and_variance", variance_of_version_1)
        monkeypatch.setattr(auto_half_life, "_SHARES", np.eye(4) + 1e-300)
    expected = json.loads((SAVED / "answers.json").read_text())[saved.stem]
    model = nb.load_model(saved)

    assert model.distributions_for_instances(expected["rows"]) == pytest.approx(
        np.array(expected["before"])
    )
    model.update_classifier(expected["rows"])
    assert model.distributions_for_instances(expected["rows"]) == pytest.approx(
        np.array(expected["after"])
    )


def as_version_1(bag):
    """Spell out saved word counts as format version 1 has them: a list, and a dense array."""
    text, lengths = bag["words"]["text"].tobytes().decode(), bag["words"]["lengths"].tolist()
    words = [text[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
    counts = np.zeros((len(bag["totals"]), len(words)))
    entries = CountsByKey(bag["cells"], bag["counts"])
    np.add.at(counts, (entries.classes, entries.keys - FIRST_WORD), entries.counts)
    return {"words": words, "counts": counts, "totals": bag["totals"]}


@samples
def test_the_learned_counts_of_each_format_version_are_unchanged(saved, path):
    nb.load_model(saved).save(path)

    old, new = (decode(json.loads(each.read_text())["model"]["matrices"]) for each in (saved, path))

    for old_tables, new_tables in zip(old, new, strict=True):
        for before, after in zip(old_tables, new_tables, strict=True):
            if "bags" in after and saved.stem.startswith("version_1"):
                after["bags"] = list(map(as_version_1, after["bags"]))
            assert same_state(before, after)


def test_large_arrays_are_packed_and_come_back_bit_for_bit(path):
    values = np.random.default_rng(0).normal(size=(40, 3000))
    data = nb.Instances.from_arrays(values, np.arange(40) % 20)
    model = nb.NaiveBayes().build_classifier(data)
    model.save(path)

    assert path.stat().st_size < 8 * 4 * 20 * 3000
    expected = model.distributions_for_instances(data, log=True)
    assert np.array_equal(nb.load_model(path).distributions_for_instances(data, log=True), expected)
