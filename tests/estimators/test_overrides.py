"""Subclasses of built-in families that override `get_probability`."""

import numpy as np
import pytest

import nbframe as nb
from nbframe.estimators.tables.cell import Cell
from tests.making import mixed, numbers


def relaying(family):
    class Relaying(family):
        def get_probability(self, value):
            return super().get_probability(value)

    return Relaying


@pytest.mark.parametrize("numeric", [nb.NormalEstimator, nb.KernelEstimator, nb.MDLEstimator])
def test_super_gives_the_inherited_answers_without_scoring_cell_by_cell(numeric, monkeypatch):
    data = mixed(0, rows=80)
    families = {"numeric": numeric, "nominal": nb.DiscreteEstimator, "string": nb.WordsEstimator}
    plain = nb.NaiveBayes(**families)
    model = nb.NaiveBayes(**{kind: relaying(family) for kind, family in families.items()})
    for each in (plain, model):
        each.warns = False
        each.build_classifier(data[:60])
    monkeypatch.delattr(Cell, "score")

    expected = plain.distributions_for_instances(data)
    assert model.distributions_for_instances(data) == pytest.approx(expected)
    assert model.test_then_train(data[60:]) == pytest.approx(plain.test_then_train(data[60:]))


def test_a_cell_does_not_repeat_an_answer_after_it_has_learned():
    model = nb.NaiveBayes(relaying(nb.NormalEstimator)).build_classifier(numbers([1, 3], "aa"))
    cell = model.distributions[0][0]

    for learn in (cell.add_value, lambda x: model.update_classifier({"x0": x, "class": "a"})):
        model.distribution_for_instance({"x0": 2.0})
        before = cell.get_probability(2.0)
        learn(50.0)
        assert cell.get_probability(2.0) < before


def test_an_override_may_ask_about_another_value():
    class Mirrored(nb.NormalEstimator):
        def get_probability(self, value):
            return super().get_probability(-value)

    x = np.array([-2.0, -1, 0.5, 1, 2, 4])
    model, plain = (
        nb.NaiveBayes(family).build_classifier(numbers(x, "aaabbb"))
        for family in (Mirrored, nb.NormalEstimator)
    )

    expected = plain.distributions_for_instances(numbers(-x, "aaabbb"))
    assert model.distributions_for_instances(numbers(x, "aaabbb")) == pytest.approx(expected)
    assert model.distribution_for_instance({"x0": 4.0}) == pytest.approx(expected[-1])
