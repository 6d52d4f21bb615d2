"""The text estimator: its formula, the laws, and its place beside other attributes."""

import copy
import math
import pickle
import tracemalloc
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbframe as nb
from nbframe.estimators.statistics import sparse_counts, word_counts
from tests.making import assert_same, seeds, with_weights

HEADER = nb.Header("r", [nb.Attribute("text", "string"), nb.Attribute("k", "nominal", "pqr")])
WORDS = "the a parcel parcels late later lately ! ? 503 😡 太 慢 了 ดี Café नमस्ते OK".split()  # noqa: SIM905
FAMILIES = ["text", "text(ngrams=1)", "text(ngrams=3, stop_words=['the'])", "words"]
every_family = pytest.mark.parametrize("family", FAMILIES)
few = settings(max_examples=10)


def table(texts, classes, weights=None):
    matrix = np.column_stack([np.zeros(len(texts)), ["pqr".index(each) for each in classes]])
    return nb.Instances(HEADER, matrix, {0: np.array(texts, object)}, weights)


def random_table(seed, rows=None):
    """Weighted texts of several scripts. Some are empty, some missing, and some words are rare."""
    random = np.random.default_rng(seed)
    rows = rows or int(random.choice([3, 20, 150]))
    classes, texts = random.integers(0, 3, rows), []
    for index in classes:
        words = [*WORDS[3 * index : 12 + 3 * index], f"rare{random.integers(200)}"]
        text = " ".join(random.choice(words, random.integers(0, 7)))
        texts.append(None if random.random() < 0.1 else text)
    return table(texts, ["pqr"[index] for index in classes], random.choice([0, 0.3, 1, 2.5], rows))


QUERIES = random_table(1, 100)


def trained(data, family="text", **options):
    model = nb.NaiveBayes(string=family, **options)
    model.warns = False
    return model.build_classifier(data)


def by_row(data, family="text", **options):
    model = trained(HEADER, family, **options)
    for row in data:
        model.update_classifier(row)
    return model


def counts(model):
    return [model.distributions["text"][label].counts for label in model.classes]


def assert_same_words(model, expected):
    assert_same(model, expected, QUERIES)
    assert counts(model) == [pytest.approx(each) for each in counts(expected)]


# The method


def terms_of(text):
    words = text.split()
    stems = {("stem", word[:4]) for word in words if len(word) >= 4}
    return {*words, *pairwise(["^", *words, "$"]), *stems}


def test_it_computes_the_formula_in_the_manual():
    texts = ["late parcel late", "a parcel", "later on a parcel came", "all is well", "well on"]
    classes, query = "ppqrr", "later a parcel is lately lost"
    learned = {label: Counter() for label in "pqr"}
    for text, label in zip(texts, classes, strict=True):
        learned[label].update(dict.fromkeys(terms_of(text), len(terms_of(text)) ** -0.5))
    totals = np.array([each.total() for each in learned.values()])
    sizes, vocabulary = np.array([2, 1, 2]), set().union(*learned.values())
    share, known, scores = totals / totals.sum(), terms_of(query) & vocabulary, np.zeros(3)
    for term in known:
        x = np.array([each[term] for each in learned.values()]) * totals.sum() / len(texts)
        by_chance = share * x.sum()
        smoothing = 0.5 + 0.01 * by_chance
        for voter, is_voter in enumerate(np.eye(3)):
            rest = np.maximum(x - is_voter, 0) + smoothing
            ratios = rest / (by_chance + smoothing)
            spread, doubt = ratios.var() / ratios.mean() ** 2, math.sqrt(x.sum() + 2)
            boost = 36 * (spread * min(x.sum() / len(texts), 1)) ** 2 / 2
            vote = (is_voter - share) * np.sqrt((spread + boost + 0.5 / doubt) / rest)
            scores += x[voter] * vote / share**0.375 / doubt
    scores /= math.sqrt(len(known)) + 2 * len(known) / len(texts)
    expected = np.exp(scores) * (sizes + 1)

    model = trained(table(texts, classes))

    assert model.distribution_for_instance({"text": query}) == pytest.approx(
        expected / expected.sum()
    )


def test_it_is_the_default_for_strings():
    model = nb.NaiveBayes().build_classifier(HEADER)
    assert type(model.distributions["text"]["p"]) is nb.TextEstimator


@pytest.mark.parametrize("text", ["zebra quartz", "parcelled latest", "parc", "", " ", None])
def test_unknown_words_give_the_prior_and_change_nothing(text):
    model = trained(table(["late parcel", "a parcel", "all well", ""], "ppqr"))
    before = counts(model)

    assert model.distribution_for_instance({"text": text}) == pytest.approx([3 / 7, 2 / 7, 2 / 7])
    assert counts(model) == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("not good but bad", "not bad but good"),
        ("stop it stop it", "it stop it stop"),
        ("fine 👍", "fine 👎"),
        ("status 200", "status 503"),
        ("上海自来水", "水来自海上"),
        ("ดีมาก", "แย่มาก"),
    ],
)
def test_what_a_bag_of_words_misses_decides(first, second):
    model = trained(table([first, second] * 10, "pq" * 10))
    assert model.distribution_for_instance({"text": first})[0] > 0.9
    assert model.distribution_for_instance({"text": second})[1] > 0.9


def test_words_with_one_stem_share_their_evidence():
    texts = ["refunds", "refunded", "refunding", "shipped", "shipping", "ships"]
    model = trained(table([*texts * 5, "refund shipment", "refund shipment"], "pppqqq" * 5 + "pq"))
    assert model.distribution_for_instance({"text": "refund"})[0] > 0.9
    assert model.distribution_for_instance({"text": "shipment"})[1] > 0.9


def test_two_texts_do_not_make_it_certain():
    first, second = (" ".join(f"{letter}{i}" for i in range(300)) for letter in "ab")
    model = trained(table([first, second], "pq"))
    assert 0.5 < model.distribution_for_instance({"text": first})[0] < 0.99


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({}, "A b, a", "a|b|,|a b|b ,|, a"),
        ({"ngrams": 1}, "a b parcel", "a|b|parcel"),
        ({"ngrams": 3}, "a b c", "a|b|c|a b|b c|a b c"),
        ({"stop_words": ["THE"]}, "at the end", "at|end|at end"),
        ({}, "太慢了 ok", "太|慢|了|ok|太慢|慢了|了 ok|太慢了"),
    ],
)
def test_settings_decide_the_terms(options, text, expected):
    cell = nb.TextEstimator(**options)
    cell.add_value(text, 2)
    assert set(cell.counts) == set(expected.split("|"))
    assert cell.weight == 2


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("ngrams", value) for value in (0, 6, 1.5, "2")],
        *[("alpha", value) for value in (0, math.nan)],
        *[("stop_words", value) for value in ("english", [1], 3)],
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(nb.EstimatorError, match=name):
        nb.TextEstimator(**{name: value})


class Tags(nb.TextEstimator):
    def tokenize(self, text):
        return (tag if tag.isalpha() else (tag, len(tag)) for tag in text.split(";"))


def test_tokenize_is_obeyed_in_tables_rows_and_saved_models(tmp_path):
    data = table(["Red;a b", "red;a c"] * 50, "pq" * 50)
    model = trained(data, Tags)
    model.save(tmp_path / "model.json")

    assert {"Red", ("a b", 3)} < set(counts(model)[0])
    assert nb.evaluate(model, data).accuracy == 1
    assert_same(model, by_row(data, Tags), data)
    assert_same(model, nb.load_model(tmp_path / "model.json"), data)


def test_a_tokenizer_that_fails_is_named_with_its_text():
    class Failing(nb.TextEstimator):
        def tokenize(self, text):
            return [str(1 / len(text))]

    with pytest.raises(nb.EstimatorError, match=r"Failing.*'text' and value ''.*ZeroDivision"):
        trained(table(["a", ""], "pq"), Failing)


# The laws


@pytest.mark.parametrize("family", [nb.TextEstimator(), nb.TextEstimator(3), nb.WordsEstimator()])
def test_it_passes_the_checker(family):
    assert "weights count as copies" in nb.check_estimator(family).passed


@every_family
@few
@given(seed=seeds, half_life=st.sampled_from([None, 5]))
def test_one_model_however_the_rows_arrive(family, seed, half_life):
    data = random_table(seed)
    in_chunks = by_row(data[:2], family, half_life=half_life)
    in_chunks.update_classifier(data[2:90])
    in_chunks.update_classifier(list(data[90:]))

    expected = trained(data, family, half_life=half_life)
    assert_same_words(in_chunks, expected)
    assert_same_words(by_row(data, family, half_life=half_life), expected)


@every_family
def test_a_table_is_scored_as_its_rows_are(family, monkeypatch):
    monkeypatch.setattr(word_counts, "_CHARACTERS_AT_ONCE", 1 << 14)
    monkeypatch.setattr(sparse_counts, "_SMALLEST_BLOCK", 500)
    data = random_table(2, 1500)  # Several blocks, and several merges of recent rows.
    model = by_row(data[:300], family)

    expected = [model.distribution_for_instance(row) for row in data]
    np.testing.assert_allclose(model.distributions_for_instances(data), expected, 0, 1e-9)
    assert_same_words(model, trained(data[:300], family))


@every_family
@few
@given(seed=seeds)
def test_a_weight_is_that_many_copies(family, seed):
    data = random_table(seed)
    copies = np.random.default_rng(seed).integers(0, 4, len(data))
    repeated = with_weights(data, np.ones(len(data)))[np.arange(len(data)).repeat(copies)]
    assert_same_words(trained(with_weights(data, copies), family), trained(repeated, family))


@every_family
@few
@given(seed=seeds)
def test_shards_merge_to_the_whole(family, seed):
    data = random_table(seed)
    model = by_row(data[1::2], family)
    model.merge(trained(data[::2], family))
    assert_same_words(model, trained(data, family))


def test_other_settings_do_not_merge():
    with pytest.raises(nb.DataError, match="estimator of attribute 'text'"):
        trained(QUERIES).merge(trained(QUERIES, "text(ngrams=1)"))


@every_family
@few
@given(seed=seeds)
def test_unlearning_gives_the_model_without_those_rows(family, seed):
    data = random_table(seed)
    model = by_row(data, family)
    model.unlearn(data[::2])
    assert_same_words(model, trained(data[1::2], family))

    model.unlearn(data[1::2])
    assert counts(model) == [{}, {}, {}]


def test_unlearning_a_text_that_was_never_learned_changes_nothing():
    model = trained(QUERIES)
    with pytest.raises(nb.DataError, match="cannot unlearn: attribute 'text'"):
        model.unlearn({"text": "the zebra", "k": "p"})
    assert_same_words(model, trained(QUERIES))


@every_family
@few
@given(seed=seeds)
def test_forgetting_is_a_weight_that_halves(family, seed):
    data = with_weights(random_table(seed, 40), np.ones(40))
    faded = with_weights(data, 0.5 ** (np.arange(40)[::-1] / 8))
    assert_same_words(by_row(data, family, half_life=8), trained(faded, family))


@every_family
@few
@given(seed=seeds, half_life=st.sampled_from([None, 5, "auto"]))
def test_saved_and_resumed_equals_the_whole(family, tmp_path, seed, half_life):
    data = random_table(seed, 30)
    first = by_row(data[:15], family, half_life=half_life)
    first.save(tmp_path / "model.json")
    expected = trained(data, family, half_life=half_life)

    copies = pickle.loads(pickle.dumps(first)), copy.deepcopy(first)
    for model in (nb.load_model(tmp_path / "model.json"), *copies):
        model.update_classifier(data[15:])
        assert_same_words(model, expected)


@pytest.mark.parametrize(
    "options", [{}, {"half_life": 5}, {"attribute_weights": "online"}], ids=str
)
@few
@given(seed=seeds)
def test_test_then_train_equals_the_loop(options, seed):
    data, model, expected = random_table(seed, 60), trained(HEADER, **options), []
    for row in data:
        expected.append(model.distribution_for_instance(row))
        model.update_classifier(row)

    at_once = trained(HEADER, **options)
    np.testing.assert_allclose(at_once.test_then_train(data), expected, 0, 1e-7)
    assert_same(at_once, model, QUERIES, 1e-7)


@few
@given(seed=seeds, weight=st.sampled_from([1e-12, 1e-3, 1e12]))
def test_probabilities_are_finite_at_any_weight(seed, weight):
    data = random_table(seed)
    model = trained(with_weights(data, data.weights * weight))
    assert model.distributions_for_instances(QUERIES).sum(axis=1) == pytest.approx(1)


# Memory


@pytest.mark.parametrize("family", ["text", "words"])
def test_forgetting_drops_faded_terms_and_keeps_the_others(family, tmp_path):
    texts = [f"{'left' if i % 2 else 'right'} w{i} x{i}y 太{chr(0x4E00 + i)}" for i in range(5120)]
    data, sizes = table(texts, "pq" * 2560), []
    for rows in (512, 5120):
        model = trained(data[:rows], family, half_life=10)
        model.save(tmp_path / "model.json")
        sizes.append((tmp_path / "model.json").stat().st_size)

    assert sizes[1] < 1.2 * sizes[0]
    assert {"right", "w5118"} <= set(counts(model)[0]) and "w4800" not in counts(model)[0]
    assert model.distribution_for_instance({"text": "left"})[1] > 0.8
    assert_same_words(
        trained(data[:600], family, half_life=10), by_row(data[:600], family, half_life=10)
    )


@pytest.mark.parametrize("family", ["text", "words"])
def test_memory_grows_with_the_counts_and_not_with_terms_times_classes(family):
    rows = [{"text": f"w{i} x{i} y{i} and z{i}", "k": f"c{i % 500}"} for i in range(10_000)]
    data = nb.Instances.from_rows(rows, string=["text"])
    long = {"text": " ".join(row["text"] for row in rows), "k": "c0"}
    trained(data[:100], family).distributions_for_instances(data[:100])  # Imports take memory.

    tracemalloc.start()
    try:
        model = trained(data, family)
        model.update_classifier(long)
        assert model.classify_instance(long) == "c0"
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert peak < 50e6  # One array of the words by the classes would take 160 MB.


def test_more_short_texts_than_fit_in_a_block():
    data = table(["a", "b"] * 20_000, "pq" * 20_000)
    assert nb.evaluate(trained(data), data).accuracy == 1


@pytest.mark.parametrize("arrive", [trained, by_row])
def test_counts_past_the_limit_are_refused(arrive, monkeypatch):
    monkeypatch.setattr(word_counts, "MOST_COUNTS", 200)
    arrive(table(["the same few words"] * 100, "pq" * 50))
    with pytest.raises(nb.DataError, match=r"limit of 200 counts.*ngrams"):
        arrive(table([f"w{i} x{i}" for i in range(100)], "pq" * 50))


# Beside other attributes


def tickets(seed, rows, words, telling):
    """A number and a label that tell much, and a text in which this share of words tells."""
    random, result = np.random.default_rng(seed), []
    for kind in random.integers(0, 2, rows).tolist():
        ranks = random.zipf(1.2, words) % 3000
        marks = np.where(random.random(words) < telling, "ab"[kind], "")
        text = " ".join(f"{mark}w{rank}" for mark, rank in zip(marks, ranks, strict=True))
        tint = "ab"[kind ^ (random.random() < 0.2)]
        result.append({"x": random.normal(2 * kind), "tint": tint, "text": text, "k": "pq"[kind]})
    return nb.Instances.from_rows(result, string=["text"])


@pytest.mark.parametrize(("rows", "words"), [(60, 200), (600, 10), (300, 200)])
def test_a_text_of_noise_does_not_drown_a_number_and_a_label(rows, words):
    test, losses = tickets(9, 600, words, 0), []
    for seed in range(4):
        train = tickets(seed, rows, words, 0)
        both, without = (nb.evaluate(trained(train, ignore=each), test) for each in ([], ["text"]))
        losses.append((without.accuracy - both.accuracy, both.log_loss - without.log_loss))
    assert (np.mean(losses, axis=0) < [0.02, 0.04]).all()


def noise(random, rows, words, vocabulary):
    frequencies = 1 / np.arange(1, vocabulary + 1)
    ranks = random.choice(vocabulary, (rows, words), p=frequencies / frequencies.sum())
    return [" ".join(f"w{rank}" for rank in row) for row in ranks.tolist()]


def beside_a_number(random, texts, classes):
    rows = [
        {"x": random.normal(2 * index), "text": text, "k": f"c{index}"}
        for text, index in zip(texts, classes.tolist(), strict=True)
    ]
    return nb.Instances.from_rows(rows, string=["text"])


@pytest.mark.parametrize(
    ("sizes", "words", "vocabulary"),
    [
        ([900, 100], 100, 5000),
        ([900, 100], 10, 5000),
        ([490, 10], 200, 20_000),
        ([80, 20], 50, 5000),
        ([1800, 200], 30, 100),
        ([300 // rank for rank in range(1, 21)], 50, 5000),
    ],
)
def test_a_text_of_noise_favours_no_class(sizes, words, vocabulary):
    random, classes, means = np.random.default_rng(0), np.arange(len(sizes)).repeat(sizes), []
    for _ in range(6):
        texts = noise(random, len(classes) + 100, words, vocabulary)
        model = trained(beside_a_number(random, texts[100:], classes), ignore=["x"])
        logs = np.log(model.distributions_for_instances([{"text": each} for each in texts[:100]]))
        means.append(logs.mean(axis=0) - np.log(model.distribution_for_instance({"text": None})))
    assert np.ptp(np.mean(means, axis=0)) < 0.3


def test_a_text_of_noise_does_not_hide_a_rare_class():
    random = np.random.default_rng(0)
    data = beside_a_number(random, noise(random, 3000, 100, 5000), 1 * (random.random(3000) < 0.1))
    models = trained(data[:1000]), trained(data[:1000], ignore=["text"])
    both, without = (nb.evaluate(model, data[1000:]) for model in models)
    rare = models[0].classes.index("c1")
    assert both.recall[rare] == pytest.approx(without.recall[rare], abs=0.07)
    assert both.log_loss < without.log_loss + 0.03


def test_a_note_from_a_few_templates_adds_to_a_number():
    notes = [
        "payment was very late again",
        "all is fine",
        "paid on time as usual",
        "call me back soon",
    ]
    random, chances = np.random.default_rng(0), [[0.15, 0.35, 0.3, 0.2], [0.4, 0.15, 0.15, 0.3]]
    classes = 1 * (random.random(3000) < 0.3)
    texts = [f"{random.choice(notes, p=chances[k])} {random.integers(999)}" for k in classes]
    data = beside_a_number(random, texts, classes)
    both, without = (nb.cross_validate(nb.NaiveBayes(ignore=each), data) for each in ([], ["text"]))
    assert both.log_loss < without.log_loss
    assert both.accuracy >= without.accuracy


def test_a_text_that_tells_adds_to_a_number_and_a_label():
    train, test = tickets(0, 600, 40, 0.05), tickets(1, 1000, 40, 0.05)
    both, *parts = (
        nb.evaluate(trained(train, ignore=each), test) for each in ([], ["text"], ["x", "tint"])
    )
    assert both.accuracy > max(each.accuracy for each in parts) + 0.02
    assert both.log_loss < min(each.log_loss for each in parts)


# The shared cases


@pytest.mark.filterwarnings("error::nbframe.DataWarning")
@pytest.mark.parametrize("name", ["chinese", "emoji", "status_codes"])
def test_cases_that_words_cannot_read(shared, name):
    data = nb.load_csv(shared / "data" / "cases" / f"{name}.csv")
    assert data.header.attribute("text").kind == "string"
    assert nb.cross_validate(nb.NaiveBayes(), data).accuracy >= 0.97


def test_phrases_with_new_places(shared):
    train, test = (shared / "data" / "cases" / f"phrases_{part}.csv" for part in ("train", "test"))
    model = trained(nb.load_csv(train, string=["text"]))
    assert nb.evaluate(model, nb.load_csv(test, string=["text"])).accuracy == 1
