"""The terms that speak for a class: `top_words` and `Explanation.words`."""

import numpy as np
import pytest
from hypothesis import given, settings

import nbframe as nb
from tests.estimators.test_text import HEADER, QUERIES, by_row, random_table, table, trained
from tests.making import mixed, seeds

both_families = pytest.mark.parametrize("family", ["text", "words"])


def reviews(good="splendid", bad="dreadful", others="the a parcel came on monday", space=" "):
    random, texts = np.random.default_rng(0), []
    for word in [good, bad] * 60:
        texts.append(space.join(random.permutation([word, *random.choice(others.split(), 4)])))
    rows = [{"text": text, "k": "pq"[row % 2]} for row, text in enumerate(texts)]
    return nb.Instances.from_rows(rows, string=["text"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"family": "words"},
        {"family": "text(ngrams=3)"},
        {"half_life": 5},
        {"half_life": "auto"},
        {"attribute_weights": {"text": 0.5}},
        {"attribute_weights": "learn"},
        {"attribute_weights": "online"},
    ],
    ids=str,
)
@settings(max_examples=5)
@given(seed=seeds)
def test_the_words_add_up_to_the_evidence(options, seed):
    model = trained(random_table(seed), **options)
    for row in QUERIES[:20]:
        explanation = model.explain(row)
        total = sum(explanation.words["text"].values(), np.zeros(3))
        assert total == pytest.approx(explanation.evidence["text"], abs=1e-9)


def test_an_explanation_has_only_the_known_terms_as_they_are_written():
    model = trained(table(["late parcels", "a parcel 太慢"] * 5, "pq" * 5))

    words = model.explain({"text": "Late parcels: parcel, zebra 太慢"}).words["text"]

    assert set(words) == {"late", "parcels", "parcel", "late parcels", "太", "慢", "太慢"}
    assert model.explain({"text": None}).words == {"text": {}}


def test_only_text_attributes_have_words():
    data = mixed(0, rows=50)
    explanation = trained(data).explain(data[0])
    assert list(explanation.words) == ["note"]
    with pytest.raises(nb.DataError, match="'tint' has no words"):
        explanation.ranked_words("tint")


@both_families
def test_the_deciding_word_leads(family):
    model = trained(data := reviews(), family)

    assert model.top_words("text", 1) == {"p": ["splendid"], "q": ["dreadful"]}
    for row in data[:20]:
        word, odds = model.explain(row).ranked_words("text")[0]
        assert word == {"p": "splendid", "q": "dreadful"}[row["k"]] and odds > 0
        assert f"  {word}  " in str(model.explain(row))


def test_the_deciding_word_leads_in_the_shared_case(shared):
    data = nb.load_csv(shared / "data" / "cases" / "deciding_words.csv")
    model, expected = trained(data), {"good": "splendid", "bad": "dreadful"}

    assert {label: words[0] for label, words in model.top_words("text").items()} == expected
    for row in data:
        assert model.explain(row).ranked_words("text")[0][0] == expected[row["k"]]


def test_top_words_can_be_found_in_the_texts():
    data = reviews("好吃", "太慢了", "我们 今天 包裹", space="")
    top = trained(data).top_words("text", 30)

    assert "好吃" in top["p"][:3] and "太慢了" in top["q"][:6]
    for label, terms in top.items():
        own = [row["text"] for row in data if row["k"] == label]
        assert all(any(term in text for text in own) for term in terms)
        assert len(set(terms)) == len(terms)


@both_families
def test_top_words_do_not_depend_on_the_order_of_rows(family):
    expected = trained(QUERIES, family).top_words("text", 5)
    assert by_row(QUERIES[::-1], family).top_words("text", 5) == expected
    assert [len(terms) for terms in expected.values()] == [5, 5, 5]


def test_without_two_classes_no_word_speaks_for_one():
    nothing = {"p": [], "q": [], "r": []}
    assert trained(HEADER).top_words("text") == nothing
    assert trained(table(["a b"], "p")).top_words("text") == nothing
    assert trained(QUERIES).top_words("text", 0) == nothing


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nots"], r"is not in the model.*'note'"),
        (["tint"], "is nominal, not text"),
        (["a"], "is not in use"),
        (["note", -1], "count must be a whole number"),
        (["note", 1.5], "count must be a whole number"),
    ],
)
def test_top_words_names_a_bad_argument(arguments, message):
    with pytest.raises(nb.DataError, match=message):
        trained(mixed(0, rows=50), ignore=["a"]).top_words(*arguments)
