"""River's bags of words take a shortcut, which must not show in anything but the time."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import nbframe as nb
from nbframe.classifier import limits
from nbframe.classifier.state import ModelState
from nbframe.integrations.river import NaiveBayesClassifier

COUNTS = st.dictionaries(st.sampled_from("abcdefghijkl"), st.sampled_from([0, 1, 1, 3, 0.25]))
ODD = st.sampled_from([{"a": None}, {"m": True}, {"b": float("nan")}, {"n": "2.5"}, {"z": "red"}])
STEPS = st.tuples(
    st.one_of(*[COUNTS] * 6, ODD),
    st.sampled_from("ppqqr"),
    st.sampled_from([1, 1, 2.5, 0]),
    st.sampled_from([None] * 6 + [str, copy.deepcopy]),
)
SETTINGS = [
    {"numeric": "multinomial"},
    {"numeric": "multinomial(alpha=0.3, complement=True)", "priors": "uniform"},
]


def bags(count):
    return [({f"w{row}": 1, f"w{row // 2}": 2}, "pq"[row % 2]) for row in range(count)]


def trained(count, **options):
    river = NaiveBayesClassifier(numeric="multinomial", **options)
    for x, y in bags(count):
        river.learn_one(x, y)
    return river


@given(st.lists(STEPS, min_size=10, max_size=40), st.sampled_from(SETTINGS))
def test_it_answers_as_the_model_does(steps, options):
    river = NaiveBayesClassifier(**options)
    plain = copy.deepcopy(river.model)
    for x, y, weight, use in steps:
        assert_allclose([*river.predict_proba_one(x).values()], plain.distribution_for_instance(x))
        river.learn_one(x, y, weight)
        plain.update_classifier(x | {"<y>": y}, weight)
        if use:
            assert str(use(river.model)) == str(plain)
    assert river.model.header == plain.header


def test_new_words_are_added_to_the_matrix_together(monkeypatch):
    calls, add = [], ModelState.add_attributes
    monkeypatch.setattr(
        ModelState, "add_attributes", lambda state, new: calls.append(len(new)) or add(state, new)
    )
    river = trained(50, costs={"q": 2})
    river.predict_one({"w1": 1})

    assert len(river.model.distributions) == 50
    assert calls == [1, 1, 48]


def test_a_model_or_a_cell_that_was_taken_earlier_is_up_to_date(tmp_path):
    river = trained(4)
    model, cell = river.model, river.model.distributions["w0"]["p"]

    river.learn_one({"w0": 5, "new": 1}, "p")
    assert cell.describe()["total"] == 7
    river.learn_one({"newer": 1}, "q")
    model.save(tmp_path / "m.json")
    assert nb.load_model(tmp_path / "m.json").header.names[-2:] == ("new", "newer")
    river.learn_one({"newest": 1}, "q")
    twin = pickle.loads(pickle.dumps(river))
    assert twin.predict_proba_one({"newest": 1}) == pytest.approx(
        river.predict_proba_one({"newest": 1})
    )
    model.new_attributes = "error"
    model.update_classifier({"newest": 2, "<y>": "q"})
    assert model.distributions["newest"]["q"].describe()["total"] == 3


@pytest.mark.parametrize(
    ("x", "weight"), [({"new": -1}, 1), ({"new": np.inf}, 1), ({"new": 1}, -1), ({"new": [1]}, 1)]
)
def test_a_bad_row_changes_nothing(x, weight):
    river = trained(6)

    with pytest.raises(nb.DataError):
        river.learn_one({"w0": 1} | x, "p", weight)

    assert str(river.model) == str(trained(6).model)


def test_the_limit_on_cells_holds(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CELLS", 40)
    river = trained(20)

    with pytest.raises(nb.DataError, match="past the limit"):
        river.learn_one({"one more": 1}, "p")

    assert len(river.model.distributions) == 20
