"""All text attributes share one limit on their counts, and what would pass it changes nothing."""

import copy

import pytest

import nbframe as nb
from nbframe.estimators.statistics import word_counts
from tests.making import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(word_counts, "MOST_COUNTS", 300)


def mails(numbers):
    """Each new mail adds five counts to each of two text attributes."""
    rows = [{"x": i, "to": f"a{i} b{i}", "body": f"c{i} d{i}", "k": "pq"[i % 2]} for i in numbers]
    return nb.Instances.from_rows(rows, string=["to", "body"])


def trained(numbers, **options):
    return nb.NaiveBayes(**options).build_classifier(mails(numbers))


@pytest.mark.parametrize(
    "add",
    [
        lambda model: model.update_classifier(mails(range(25, 40))),
        lambda model: model.test_then_train(mails(range(25, 40))),
        lambda model: model.update_classifier(mails([30])[0]),
        lambda model: model.merge(trained(range(30, 32))),
    ],
    ids=["table", "test then train", "row", "merge"],
)
def test_what_would_pass_the_limit_changes_nothing(add):
    model = trained(range(30))
    before = copy.deepcopy(model)

    with pytest.raises(nb.DataError, match="limit of 300 counts"):
        add(model)

    assert_same(model, before, mails(range(40)), 0)


def test_a_full_model_still_learns_terms_that_it_has():
    model = trained(range(30))
    model.update_classifier(mails(range(30)))
    model.update_classifier(mails([3])[0])
    model.merge(trained(range(2)))
    assert_same(model, trained([*range(30), *range(30), 3, 0, 1]), mails(range(40)))


def test_forgetting_makes_room(monkeypatch):
    monkeypatch.setattr(word_counts, "MOST_COUNTS", 4000)
    assert trained(range(1000), half_life=2).classify_instance({"to": "a999"}) == "q"
