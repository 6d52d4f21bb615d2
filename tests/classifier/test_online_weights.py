import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import nbframe as nb
from tests.making import HEADER, assert_same, mixed, model_of, numbers, seeds, without_labels
from tests.paths import SAMPLES


def online(family="normal", **options):
    return model_of(family, attribute_weights="online", **options)


def copies_of_a_weak_column(rows=3000):
    random = np.random.default_rng(0)
    classes = random.integers(0, 2, rows)
    weak, strong = random.normal(0.5 * classes), random.normal(2.0 * classes)
    return numbers(np.column_stack([*[weak] * 12, strong]), classes)


def test_copies_of_a_column_stop_counting_many_times():
    data = copies_of_a_weak_column()
    plain, weighted = nb.prequential(nb.NaiveBayes(), data), nb.prequential(model := online(), data)

    assert weighted.accuracy > max(plain.accuracy + 0.05, 0.83)
    assert weighted.log_loss < 0.6 * plain.log_loss
    assert model.attribute_weights["x0"] < 0.3 < 0.7 < model.attribute_weights["x12"]


def test_it_follows_the_stated_rule():
    data = copies_of_a_weak_column(100)
    plain = nb.NaiveBayes().build_classifier(data[:10])
    weights, correction, bias = np.ones(13), np.zeros((2, 13)), np.zeros(2)
    model = online().build_classifier(data.header)
    for name, cells in zip(plain.distributions.keys(), plain.distributions, strict=True):
        for label, cell in enumerate(cells):
            model.distributions[name][label].merge(cell)
    model.class_distribution.merge(plain.class_distribution)
    sums, squares, expected = [0, 0, 0], [0, 0, 0], []
    for count, row in enumerate(data[10:], 1):
        terms = np.array(list(plain.explain(row).evidence.values())).T
        terms = np.maximum(terms - terms.max(axis=0), -12)
        scores = np.exp(plain.explain(row).prior + bias + ((weights + correction) * terms).sum(1))
        expected.append(scores / scores.sum())
        errors = expected[-1] - np.eye(2)[int(row["class"])]
        steps = errors @ terms, errors[:, None] * terms, errors
        sums = [total + step for total, step in zip(sums, steps, strict=True)]
        if count % 16 == 0:
            squares = [old + total**2 for old, total in zip(squares, sums, strict=True)]
            moves = [total / np.sqrt(1 + old) for total, old in zip(sums, squares, strict=True)]
            weights = np.maximum(weights - 0.3 * moves[0], 0)
            correction, bias, sums = correction - 0.2 * moves[1], bias - 0.5 * moves[2], [0, 0, 0]
        plain.update_classifier(row)

    assert nb.prequential(model, data[10:]).probabilities == pytest.approx(np.array(expected))


@pytest.mark.parametrize("family", ["normal", "kernel", "poisson", "mdl", "plug-in", "subclass"])
@settings(max_examples=5)
@given(seed=seeds, half_life=st.sampled_from([None, 9, "auto"]), declared=st.booleans())
def test_only_the_order_of_the_rows_matters(family, seed, half_life, declared, tmp_path):
    data, queries = mixed(seed, family, 70), list(mixed(seed + 1, family, 5))
    header = HEADER if declared else without_labels(HEADER)
    table, asked, silent, resumed, thin = (
        online(family, half_life=half_life).build_classifier(header) for _ in range(5)
    )
    blocks = nb.prequential(table, data).probabilities
    loop = [(asked.distribution_for_instance(row), asked.update_classifier(row))[0] for row in data]
    silent.update_classifier(list(data))
    resumed.update_classifier(data[: seed % 70]).save(tmp_path / "m.json")
    resumed = copy.deepcopy(nb.load_model(tmp_path / "m.json")).update_classifier(data[seed % 70 :])
    thin.update_classifier(
        nb.Instances(HEADER, sparse.csr_array(data.matrix), data.columns, data.weights)
    )

    for row, answer in zip(blocks, loop, strict=True):
        assert row[: len(answer)] == pytest.approx(answer, abs=1e-7)
    for model in (asked, silent, resumed, thin):
        assert_same(model, table, queries, 1e-7)


def test_tables_sparse_rows_and_single_rows_are_scored_alike():
    data = mixed(0, rows=200)
    model = online().build_classifier(data)
    thin = nb.Instances(HEADER, sparse.csr_array(data.matrix), data.columns)

    expected = np.array([model.distribution_for_instance(row) for row in data])
    assert model.distributions_for_instances(data) == pytest.approx(expected)
    assert model.distributions_for_instances(thin) == pytest.approx(expected)


def test_late_attributes_and_classes_start_afresh_and_leave_the_others_alone():
    model = online().build_classifier(mixed(0, rows=200))
    before, answer = model.attribute_weights, model.distribution_for_instance({"a": 2.0})

    model.add_attribute(nb.Attribute("later"))
    assert model.attribute_weights == before | {"later": 1.0}
    assert model.distribution_for_instance({"a": 2.0}) == pytest.approx(answer)
    model.update_classifier([{"later": x % 2 * 9 + x / 99, "k": "ps"[x % 2]} for x in range(99)])
    assert model.classify_instance({"later": 9.5}) == "s"


def test_given_priors_are_not_undone():
    data = copies_of_a_weak_column()
    even, tilted = (online(priors=p).build_classifier(data) for p in ("uniform", {0: 9, 1: 1}))

    odds = [np.divide(*model.distribution_for_instance(data[0])) for model in (even, tilted)]
    assert odds[1] == pytest.approx(9 * odds[0])


@pytest.mark.parametrize(
    "options",
    [
        {"attribute_weights": "online"},
        {"half_life": "auto"},
        {"attribute_weights": "online", "half_life": "auto"},
    ],
)
def test_explanations_add_up(options):
    for data in (mixed(0, rows=300), nb.load_arff(SAMPLES / "drift.arff")[:1100]):
        model = model_of(**options).build_classifier(data)
        for row in data[:30]:
            explanation = model.explain(row)
            scores = explanation.prior + sum(explanation.evidence.values())
            shares = np.exp(scores - scores.max())
            assert shares / shares.sum() == pytest.approx(model.distribution_for_instance(row))


def test_merging_and_unlearning_are_refused():
    data = mixed(0, rows=50)
    model = online().build_classifier(data)

    for act in (lambda: model.merge(model), lambda: model.unlearn(data[0])):
        with pytest.raises(nb.DataError, match="impossible with attribute_weights='online'"):
            act()


@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")
def test_real_streams(shared):
    from tests.benchmarks import streams

    results = [
        streams.ours(streams.load(name), attribute_weights="online") for name in streams.NAMES
    ]

    accuracy, log_loss = np.mean(results, axis=0)
    assert accuracy >= 0.876
    assert log_loss <= 0.39
