import io
import json
import warnings

import attrs
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import nbframe as nb
from nbframe import weka
from nbframe.classifier.encoding.inputs import table_for
from nbframe.classifier.features.unknown_labels import reporting_unknown_labels
from tests.paths import ROOT

BARE = nb.Header("events", [nb.Attribute("k", "nominal")])


def growing(**options):
    return nb.NaiveBayes(new_attributes="add", **options).build_classifier(BARE)


def events(count=60):
    random, rows = np.random.default_rng(0), []
    for index in range(count):
        k = int(random.integers(2))
        row = {"n": float(random.poisson(2 + 3 * k)), "id": [index]}
        row["user"] = {"tier": "abc"[k + random.integers(2)]} if index > 6 else None
        row["size"] = float(random.poisson(1 + 2 * k)) if index > 20 else "?"
        topic = ["refund my broken order", "love the quick delivery"][k]
        row["msg"] = f"{topic} w{random.integers(30)}" if index else "Thanks!"
        rows.append(row | {"k": None if index == 7 else "pq"[k]})
    return rows


@pytest.mark.parametrize(
    "options", [{}, {"numeric": "multinomial"}, {"half_life": 20}, {"half_life": "auto"}]
)
@pytest.mark.parametrize("size", [1, 7, 60])
def test_new_attributes_do_not_depend_on_chunks(options, size, tmp_path):
    rows = events()
    loop, tested, updated, listed = (growing(ignore="id", **options) for _ in range(4))
    expected = np.zeros((len(rows), 2))
    for own, row in zip(expected, rows, strict=True):
        answer = loop.distribution_for_instance(row)
        own[: len(answer)] = answer
        loop.update_classifier(row)
    table = nb.Instances.from_rows([row | {"id": 0} for row in rows], "k", nominal="msg")
    # This is how a stream reads the column if it has seen only the first value.
    guess = attrs.evolve(table.header.attribute("msg"), provisional=True)
    table.header = table.header.replace({table.header.position("msg"): guess})

    for start in range(0, len(rows), size):
        part = slice(start, start + size)
        answers = tested.test_then_train(table[part])
        assert_allclose(answers, expected[part, : answers.shape[1]], atol=1e-9)
        updated.update_classifier(table[part])
        listed.update_classifier(rows[part]).save(tmp_path / "m.json")
        listed = nb.load_model(tmp_path / "m.json")

    assert [(each.name, each.kind) for each in loop.header.attributes] == [
        ("k", "nominal"),
        ("n", "numeric"),
        ("msg", "string"),
        ("user.tier", "nominal"),
        ("size", "numeric"),
    ]
    for model in (tested, updated, listed):
        assert model.header == loop.header
        assert_allclose(
            model.distributions_for_instances(table), loop.distributions_for_instances(rows)
        )


def test_a_short_first_text_gives_the_model_of_a_text_column():
    rows = events()
    late, known = growing(ignore="id"), growing(ignore="id", estimators={"msg": "text"})

    assert_allclose(
        late.update_classifier(rows).distributions_for_instances(rows),
        known.update_classifier(rows).distributions_for_instances(rows),
    )


@pytest.mark.parametrize("form", [lambda rows: rows[-1], list, pd.DataFrame])
@pytest.mark.parametrize("bad", [{"x": "oops"}, {"z": np.inf}, {"z": -1.0}, {"z": [1]}])
def test_a_bad_row_adds_nothing(form, bad):
    model = growing(numeric="poisson").update_classifier({"x": 1, "k": "p"})
    before = model.header

    with pytest.raises(nb.DataError, match=f"attribute '{next(iter(bad))}'"):
        model.update_classifier(form([{"new": "a", "k": "q"}, {"new": "b", "k": "q"} | bad]))

    assert (model.header, model.class_distribution.weight) == (before, 1)


@pytest.mark.parametrize("options", [{}, {"new_attributes": "add", "ignore": "not_yet"}])
def test_a_build_from_a_stream_takes_late_fields(options):
    rows = [{"x": n % 3, "k": "pq"[n % 2]} for n in range(3000)]
    text = "".join(json.dumps(row) + "\n" for row in [*rows, {"late": 5, "k": "p"}])

    model = nb.NaiveBayes(**options).build_classifier(nb.stream_jsonl(io.StringIO(text)))

    assert model.distributions["late"]["p"].mean == 5


def test_a_named_estimator_decides_the_kind():
    rows = [
        {"msg": "hi", "zip": 7, "n": "12", "k": "p"},
        {"msg": "a b", "zip": 9, "n": "3", "k": "q"},
    ]
    options = {"estimators": {"msg": "words", "zip": "discrete", "n": "poisson"}}
    table = nb.Instances.from_rows(rows)
    bare = nb.NaiveBayes(**options).build_classifier(nb.Header.from_example(rows[0]))
    built = [
        nb.NaiveBayes(**options).build_classifier(data)
        for data in (rows, pl.DataFrame(rows), table, nb.Stream(table.header, [table]))
    ]

    for model in [*built, bare.update_classifier(rows), growing(**options).update_classifier(rows)]:
        kinds = [model.header.attribute(name).kind for name in ("msg", "zip", "n")]
        assert kinds == ["string", "nominal", "numeric"]
        assert model.distributions["n"]["p"].mean == 12


def test_the_class_may_be_chosen():
    rows = [{"k": 1, "columns": 1.5}, {"k": 2, "columns": 9.5}]
    for data in (rows, pd.DataFrame(rows), nb.Instances.from_rows(rows, None)):
        model = nb.NaiveBayes().build_classifier(data, class_attribute="k")
        assert model.classify_instance(pd.Series({"columns": 9})) == "2"
        assert table_for(nb.NaiveBayes(), data, "k").header.class_attribute.labels == ("1", "2")
        with pytest.raises(nb.DataError, match="the model's class is 'k'"):
            table_for(model, data, "columns")


@pytest.mark.parametrize("names", [None, ["size", "code"]])
def test_a_model_from_arrays_takes_arrays(names):
    X = np.array([[1.0, 7], [2, 7], [8, 3], [9, 3]])
    data = nb.Instances.from_arrays(X, list("aabb"), nominal=[1], names=names)
    model = nb.NaiveBayes().build_classifier(data)
    expected = model.distributions_for_instances(data)

    for matrix in (X, X.tolist(), sparse.csr_array(X)):
        assert_allclose(model.distributions_for_instances(matrix), expected)
    assert_allclose(model.distribution_for_instance(X[2]), expected[2])
    with pytest.raises(nb.DataError, match="1 columns, but the model was built on 2"):
        model.classify_instances(X[:, :1])


@pytest.mark.parametrize(
    ("method", "data", "cure"),
    [
        ("classify_instance", pd.DataFrame({"x": [1]}), r"iloc\[0\]"),
        ("explain", pl.DataFrame({"x": [1]}), "named=True"),
        ("classify_instances", pl.LazyFrame({"x": [1]}), "collect"),
        ("classify_instances", {"x": 1}, "in a list"),
        ("classify_instances", np.ones((2, 1)), "names="),
        ("classify_instances", [{"x": 1}, {"x": "a"}], "^row 1: attribute 'x'"),
        ("update_classifier", "data.csv", "load_csv"),
        ("build_classifier", np.ones((2, 1)), "from_arrays"),
    ],
)
def test_what_cannot_be_taken_gets_a_cure(method, data, cure):
    model = nb.NaiveBayes().build_classifier([{"x": 1, "k": "p"}])

    with pytest.raises(nb.DataError, match=cure):
        getattr(model, method)(data)


def plans(labels):
    return [{"plan": label, "k": "pq"[n % 2]} for n, label in enumerate(labels)]


def test_unknown_labels_are_reported_once_with_their_counts():
    model = nb.NaiveBayes().build_classifier(plans(["Month-to-month", "Yearly", "Free"] * 100))
    rows = plans(["Monthly", "Yearly", "Free"] * 20)
    table = nb.Instances.from_rows(rows)

    def in_chunks(_):
        with reporting_unknown_labels(model):
            for start in range(60):
                model.classify_instances(table[start : start + 1])

    stream = nb.Stream(table.header, [table[:30], table[30:]])
    jobs = [(model.classify_instances, data) for data in (rows, pd.DataFrame(rows), stream)]
    for job, data in [*jobs, (in_chunks, None), (lambda data: nb.evaluate(model, data), table)]:
        with pytest.warns(nb.DataWarning, match=r"20 of 60 rows: 'Monthly' \(20\)") as caught:
            job(data)
        assert len(caught) == 1


def test_unknown_labels_that_training_leads_one_to_expect_are_not_reported():
    labels = [f"town{n}" for n in np.random.default_rng(0).zipf(1.3, 2000)]
    model = nb.NaiveBayes().build_classifier(plans(labels[:1000]))

    with warnings.catch_warnings(action="error"):
        assert len(model.classify_instances(plans(labels[1000:]))) == 1000


def test_unknown_sentences_are_pointed_to_string():
    model = nb.NaiveBayes().build_classifier(plans(["paid at the bakery", "paid at the bus"] * 50))

    with pytest.warns(nb.DataWarning, match=r"string=\['plan'\], or --string"):
        model.classify_instances(plans(["paid at a bakery", "paid for a taxi"]))


def test_liac_arffs_document_is_rows_and_not_one_row():
    table = nb.Instances.from_rows([{"x": 1.0, "k": "p"}, {"x": 4.0, "k": "q"}])
    model = nb.NaiveBayes().build_classifier(table)

    assert model.update_classifier(table.to_liac()).class_distribution.weight == 4
    assert model.unlearn(table.to_liac()).class_distribution.weight == 2
    assert [name for name, _ in model.rank_attributes(table.to_liac(), learned=False)] == ["x"]


def test_a_field_may_be_named_attributes_or_columns():
    row = {"attributes": "red", "data": 3, "columns": 2, "k": "p"}
    model = nb.NaiveBayes().build_classifier([row]).update_classifier(row)

    assert model.distributions["columns"]["p"].weight == 2


@pytest.mark.parametrize("new_attributes", ["error", "add"])
def test_a_built_model_checks_rows_against_its_own_attributes(new_attributes):
    unbuilt = nb.NaiveBayes(new_attributes=new_attributes)
    model = unbuilt.unbuilt().build_classifier([{"x": 1.5, "k": "p"}])
    table = nb.Instances.from_rows([{"x": "red", "k": "q"}])

    unbuilt.check_rows(table)
    model.check_rows([{"x": 2, "k": "q"}])
    with pytest.raises(nb.DataError, match="row 0: attribute 'x' is 'red'"):
        model.check_rows(table)
    assert (model.classes, unbuilt.is_built) == (("p",), False)


SENTENCES = [{"a": f"this is message {n}", "k": "pq"[n % 2]} for n in range(40)]


@pytest.mark.parametrize("way", ["rows", "list", "test_then_train"])
def test_a_short_first_value_does_not_make_sentences_labels(way):
    first = {"a": "Thanks!", "k": "p"}
    model = nb.NaiveBayes().build_classifier(nb.Header.from_example(first))
    chosen = nb.NaiveBayes().build_classifier(nb.Header.from_example(first, nominal=["a"]))

    for each in (model, chosen):
        learn = each.test_then_train if way == "test_then_train" else each.update_classifier
        for part in SENTENCES if way == "rows" else [SENTENCES[:24], SENTENCES[24:]]:
            learn(part)

    expected = nb.NaiveBayes().build_classifier(SENTENCES)
    assert model.header.attribute("a").kind == "string"
    assert model.distributions_for_instances(SENTENCES) == pytest.approx(
        expected.distributions_for_instances(SENTENCES)
    )
    assert chosen.header.attribute("a").kind == "nominal"


def test_sentences_are_never_called_an_id():
    table = nb.Instances.from_rows(SENTENCES, nominal=["a"])

    assert nb.NaiveBayes().build_classifier(table).is_built  # A warning would be an error.


def test_declared_labels_do_not_become_text():
    attributes = [nb.Attribute("a", "nominal", ["no answer given"]), nb.Attribute("k", "nominal")]
    model = nb.NaiveBayes(new_attributes="add").build_classifier(nb.Header("r", attributes))

    assert model.update_classifier(SENTENCES[:10]).header.attribute("a").kind == "nominal"


@pytest.mark.parametrize("ordered", [False, True])
def test_a_measurement_with_a_few_repeats_is_not_an_id(ordered):
    rates = np.random.default_rng(0).integers(2000, 27000, 1470)
    X = (np.sort(rates) if ordered else rates)[:, None]
    table = nb.Instances.from_arrays(X, np.arange(1470) % 6 == 0)

    assert nb.NaiveBayes().build_classifier(table).is_built  # A warning would be an error.


def test_only_the_real_id_of_the_attrition_table_is_named(shared):
    table = nb.load_csv(shared / "data/tables/attrition.csv.gz", "Attrition")

    with pytest.warns(nb.DataWarning, match="^'EmployeeNumber' looks like"):
        nb.NaiveBayes().build_classifier(table)


def test_wekas_classifier_takes_any_container_and_class():
    rows = [{"k": "p", "x": 1.0}, {"k": "q", "x": 4.0}]

    assert weka.NaiveBayes().build_classifier(rows, "k").classify_instance({"x": 4}) == "q"
    with pytest.raises(nb.DataError, match="is string, which Weka's NaiveBayes refuses"):
        weka.NaiveBayes().build_classifier(SENTENCES)


def test_the_manual_names_every_public_member():
    page = (ROOT / "docs/model.md").read_text(encoding="utf-8")
    members = [name for name in dir(nb.NaiveBayes()) if name[0] != "_" and name.islower()]

    assert [name for name in members if f"`{name}" not in page] == []
