"""The design's laws, for every built-in estimator, a plug-in and a subclass."""

import copy
import pickle
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import nbframe as nb
from tests.making import (
    HEADER,
    assert_same,
    every_family,
    mixed,
    model_of,
    numbers,
    seeds,
    with_weights,
    without_labels,
)

few = settings(max_examples=12)


def parts_of(data, seed):
    cuts = np.sort(np.random.default_rng(seed).integers(0, len(data) + 1, 2)).tolist()
    return [data[start:stop] for start, stop in zip([0, *cuts], [*cuts, len(data)], strict=True)]


def as_sparse(data):
    return nb.Instances(data.header, sparse.csr_array(data.matrix), data.columns, data.weights)


@every_family
@few
@given(seed=seeds)
def test_one_model_however_the_rows_arrive(family, seed):
    data, queries = mixed(seed, family), mixed(seed + 1, family, 10)
    whole = model_of(family).build_classifier(data)
    by_row, by_dict, by_chunk = (model_of(family).build_classifier(HEADER) for _ in range(3))
    for row in data:
        by_row.update_classifier(row)
        by_dict.update_classifier(dict(row), weight=row.weight)
        by_dict.distribution_for_instance(row)
    for part in parts_of(data, seed):
        by_chunk.update_classifier(part)
    shuffled = data[np.random.default_rng(seed).permutation(len(data))]
    streamed = nb.Stream(HEADER, parts_of(data, seed))
    rebuilt = [model_of(family).build_classifier(d) for d in (shuffled, as_sparse(data), streamed)]

    for model in (by_row, by_dict, by_chunk, *rebuilt):
        assert_same(model, whole, queries)
    expected = whole.distributions_for_instances(queries)
    assert whole.distributions_for_instances(as_sparse(queries)) == pytest.approx(
        expected, abs=1e-9
    )
    assert whole.distributions_for_instances(list(queries)) == pytest.approx(expected, abs=1e-9)


@every_family
@few
@given(seed=seeds)
def test_shards_that_meet_labels_in_any_order_merge_to_the_whole(family, seed):
    data, queries, bare = mixed(seed, family), mixed(seed + 1, family, 10), without_labels(HEADER)
    whole = model_of(family).build_classifier(bare).update_classifier(data)
    shards = [model_of(family).build_classifier(bare) for _ in range(3)]
    for shard, part in zip(shards, parts_of(data, seed), strict=True):
        shard.update_classifier(list(part))

    merged = shards[2].merge(shards[0]).merge(shards[1])

    assert_same(merged, whole, list(queries))


@every_family
@few
@given(seed=seeds, half_life=st.sampled_from([None, 7, "auto"]))
def test_saved_and_resumed_equals_the_whole(family, tmp_path, seed, half_life):
    data, queries = mixed(seed, family, 16), mixed(seed + 1, family, 5)
    whole = model_of(family, half_life=half_life).build_classifier(data)
    half = model_of(family, half_life=half_life).build_classifier(data[:7])
    half.update_classifier(data[7]).save(tmp_path / "model.json")

    copies = [nb.load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(half))]
    for resumed in [*copies, copy.deepcopy(half)]:
        assert_same(resumed, half, queries, tolerance=0)
        assert_same(resumed.update_classifier(data[8:]), whole, queries)


@every_family
@few
@given(seed=seeds)
def test_unlearning_gives_the_model_without_those_rows(family, seed):
    data, queries = mixed(seed, family), mixed(seed + 1, family, 10)
    first, second, third = parts_of(data, seed)
    model = model_of(family).build_classifier(data).unlearn(first)
    for row in third:
        model.unlearn(row)

    assert_same(model, model_of(family).build_classifier(second), queries, 1e-7)


@every_family
@few
@given(seed=seeds, weights=st.sampled_from([None, {"a": 0.5, "tint": 2, "note": 0}]))
def test_the_matrix_is_the_model(family, seed, weights):
    model = model_of(family, attribute_weights=weights).build_classifier(mixed(seed, family, 50))
    query = mixed(seed + 1, family, 1)
    model.distributions["a"]["q"].add_value(3.0, 2.0)
    model.class_distribution.add_value(2, 4.0)

    expected = np.array([model.class_distribution.get_probability(c) for c in range(3)])
    for attribute, cells in zip(HEADER.attributes, model.distributions, strict=False):
        value, weight = query.column(attribute.name)[0], model.attribute_weights[attribute.name]
        if value is not None and value == value:
            logs = np.array([cell.log_probabilities([value])[0] for cell in cells])
            assert np.exp(logs) == pytest.approx([cell.get_probability(value) for cell in cells])
            expected *= np.exp(weight * (logs - logs.max()))

    assert model.distribution_for_instance(query[0]) == pytest.approx(expected / expected.sum())


@every_family
def test_a_cell_is_live_in_both_directions(family):
    model = model_of(family).build_classifier(mixed(0, family, 60))
    cell, query = model.distributions["a"][0], {"a": 9.0}
    predicted, before = model.distribution_for_instance(query), cell.get_probability(9.0)

    model.update_classifier({"a": 9.0, "tint": "new", "k": "p"}, weight=20)
    model.add_attribute(nb.Attribute("later"))
    model.update_classifier({"a": 9.0, "k": "p"}, weight=20)
    assert cell.get_probability(9.0) != before

    predicted = model.distribution_for_instance(query)
    cell.add_value(9.0, 30.0)
    assert model.distribution_for_instance(query)[0] != pytest.approx(predicted[0], abs=1e-6)


@every_family
@few
@given(seed=seeds)
def test_a_weight_is_that_many_copies(family, seed):
    data, queries = mixed(seed, family, weighted=False), mixed(seed + 1, family, 10)
    copies = np.random.default_rng(seed).integers(0, 4, len(data))

    weighted = model_of(family).build_classifier(with_weights(data, copies))
    repeated = model_of(family).build_classifier(data[np.arange(len(data)).repeat(copies)])

    assert_same(weighted, repeated, queries)


@pytest.mark.parametrize("family", ["normal", "textbook", "kernel"])
@pytest.mark.parametrize(("factor", "shift"), [(1e-6, 0), (1e6, 0), (-1, 0), (1, 1e9)])
@few
@given(seed=seeds, rows=st.sampled_from([30, 3000]))
def test_units_do_not_matter(family, factor, shift, seed, rows):
    random = np.random.default_rng(seed)
    classes = np.arange(rows) % 3
    values = random.normal(classes[:, None], 1, (rows, 2))
    changed = values * [factor, 1] + [shift, 0]

    answers = [
        model_of(family).build_classifier(data).distributions_for_instances(data)
        for data in (numbers(values, classes), numbers(changed, classes))
    ]

    on_a_grid = family == "kernel" and rows > 1024
    assert answers[1] == pytest.approx(
        answers[0], abs=0.05 if on_a_grid else 1e-4 if shift else 1e-9
    )


@every_family
@few
@given(seed=seeds, rows=st.integers(0, 6), query=st.sampled_from([0, 1, 1e6, -1e6, 1e100]))
def test_probabilities_are_finite_and_sum_to_one(family, seed, rows, query):
    model = model_of(family).build_classifier(mixed(seed, family, rows))
    table = numbers([[query, 2]], ["p"])
    renamed = nb.Header("r", [nb.Attribute("a"), nb.Attribute("b")], None)
    reduced = model_of(family, ignore=["tint", "note", "size"])
    reduced.build_classifier(mixed(seed, family, rows))

    for answer in (
        model.distribution_for_instance({"a": query, "b": 2, "tint": "gold", "note": "elm"}),
        reduced.distributions_for_instances(nb.Instances(renamed, table.matrix))[0],
    ):
        assert np.isfinite(answer).all()
        assert answer.sum() == pytest.approx(1)


@pytest.mark.parametrize("family", ["normal", "textbook", "kernel", "lognormal"])
@pytest.mark.parametrize("constant", [0.1, 5.0, 1e9 + 0.7])
def test_a_constant_column_gives_no_evidence(family, constant):
    data = numbers([constant] * 3001, "ab" * 1000 + "b" * 1001, np.full(3001, 0.7))
    online = model_of(family).build_classifier(data.header)
    nb.prequential(online, data)

    for model in (model_of(family).build_classifier(data), online):
        prior = model.distribution_for_instance({})
        assert model.distribution_for_instance({"x0": constant}) == pytest.approx(prior)
        assert model.distribution_for_instance({"x0": 77.0}) == pytest.approx(prior)


def test_ten_thousand_attributes_do_not_underflow():
    random = np.random.default_rng(0)
    data = numbers(random.normal(np.arange(20)[:, None] % 2, 1, (20, 10_000)), "ab" * 10)
    model = nb.NaiveBayes().build_classifier(data)

    assert model.classify_instances(data) == list("ab" * 10)
    assert np.isfinite(model.distributions_for_instances(data, log=True)).all()


@every_family
@few
@given(seed=seeds)
def test_data_meets_the_model_by_name(family, seed):
    data, queries = mixed(seed, family), mixed(seed + 1, family, 10)

    def scrambled(table):
        attributes, columns = [nb.Attribute("extra")], {0: np.ones(len(table))}
        for attribute in table.header.attributes[::-1]:
            column = table.column(attribute.name)
            columns[len(attributes)] = (
                len(attribute.labels) - 1 - column if attribute.labels else column
            )
            attributes.append(nb.Attribute(attribute.name, attribute.kind, attribute.labels[::-1]))
        header = nb.Header("other", attributes, None)
        return nb.Instances(header, np.empty((len(table), 0)), columns, table.weights)

    whole = model_of(family).build_classifier(data)
    other = model_of(family).build_classifier(HEADER).update_classifier(scrambled(data))

    assert_same(other, whole, queries)
    expected = whole.distributions_for_instances(queries)
    assert whole.distributions_for_instances(scrambled(queries)) == pytest.approx(expected)


@every_family
@few
@given(seed=seeds, bad=st.sampled_from([np.inf, -np.inf, 1e101]))
def test_bad_data_changes_nothing(family, seed, bad):
    model = model_of(family).build_classifier(mixed(seed, family))
    before = copy.deepcopy(model)
    more = mixed(seed + 1, family, 9).relabel("k", str.upper).relabel("tint", str.upper)
    more.matrix[7, 2] = bad

    for attempt in (model.update_classifier, model.build_classifier, model.unlearn):
        with pytest.raises(nb.DataError, match="row 7: attribute 'b' is"):
            attempt(more)
    for rows in (more[7], list(more)):
        with pytest.raises(nb.DataError, match="attribute 'b' is"):
            model.update_classifier(rows)

    assert model.header == before.header
    assert_same(model, before, mixed(seed + 2, family, 10), tolerance=0)


@every_family
def test_a_stream_stops_at_a_whole_row(family):
    data = mixed(3, family, 50)
    data.matrix[[31, 40], 0] = np.inf
    model = model_of(family).build_classifier(HEADER)

    with pytest.raises(nb.DataError, match=r"infinite.* 31 rows were learned"):
        model.update_classifier(nb.Stream(HEADER, [data[:20], data[20:]]))

    assert model.stream_position == 31
    assert_same(model, model_of(family).build_classifier(data[:31]), data[:30])


@pytest.mark.parametrize("family", ["normal", "kernel", "plug-in"])
def test_threads_see_whole_updates(family):
    data = mixed(5, family, 200, weighted=False)
    model, faults = model_of(family).build_classifier(without_labels(HEADER)), []
    model.update_classifier({"k": "p"})

    def work(rows):
        try:
            for row in rows:
                model.update_classifier(row)
                assert model.distribution_for_instance(row).sum() == pytest.approx(1)
            copy.deepcopy(model)
        except Exception as error:
            faults.append(error)

    threads = [threading.Thread(target=work, args=[data[start::4]]) for start in range(4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)

    assert not faults
    whole = model_of(family).build_classifier(data).update_classifier({"k": "p"})
    assert_same(model, whole, data)
