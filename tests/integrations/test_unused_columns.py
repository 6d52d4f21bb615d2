"""Columns that give no evidence, in every container: ignored objects, and empty columns."""

import io
import json

import numpy as np
import pytest
from click.testing import CliRunner

import nbframe as nb
from nbframe.cli import main

pd = pytest.importorskip("pandas")
pa = pytest.importorskip("pyarrow")


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


CONTAINERS = {
    "dicts": list,
    "pandas": pd.DataFrame,
    "arrow": pa.Table.from_pylist,
    "instances": nb.Instances.from_rows,
    "loaded": lambda rows: nb.load_jsonl(io.StringIO(lines(rows))),
    "streamed": lambda rows: nb.stream_jsonl(io.StringIO(lines(rows))),
}
PLAIN = [{"x": i % 7 + 0.5, "y": "ab"[i % 2]} for i in range(18)]
NESTED = [{"z": {"n": i % 2, "deep": {"k": row["y"]}}} | row for i, row in enumerate(PLAIN)]
EMPTY = [{"e": None} | row for row in PLAIN]
EXPECTED = nb.NaiveBayes().build_classifier(PLAIN).distributions_for_instances(PLAIN)


class Mean(nb.Estimator):
    def __init__(self):
        self.count = self.total = 0.0

    def add_value(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value

    def get_probability(self, value):
        return 1 / (1 + abs(value - self.total / (self.count + 1)))


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("new_attributes", ["error", "add"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_an_ignored_object_is_left_out_with_all_its_fields(container, new_attributes, tmp_path):
    model = nb.NaiveBayes(ignore=["z"], new_attributes=new_attributes)
    model.build_classifier(CONTAINERS[container](NESTED)).save(tmp_path / "model.json")
    model = nb.load_model(tmp_path / "model.json")
    for make in CONTAINERS.values():
        assert np.allclose(model.distributions_for_instances(make(NESTED)), EXPECTED)
    for make in CONTAINERS.values():
        model.update_classifier(make(NESTED))
    model.update_classifier(NESTED[0]).update_classifier({"z.late": 1, "y": "a"})
    assert list(model.attribute_weights) == ["x"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_an_inner_object_can_be_ignored(container):
    model = nb.NaiveBayes(ignore=["z.deep"]).build_classifier(CONTAINERS[container](NESTED))
    assert list(model.attribute_weights) == ["z.n", "x"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_ignoring_a_plain_column_keeps_those_with_longer_names(container):
    rows = [{"pay": i % 3, "pay.tax": i % 4} | row for i, row in enumerate(PLAIN)]
    model = nb.NaiveBayes(ignore=["pay"]).build_classifier(CONTAINERS[container](rows))
    assert list(model.attribute_weights) == ["pay.tax", "x"]


def test_commands_skip_an_ignored_object_and_can_keep_a_field_of_it(tmp_path):
    data, model = tmp_path / "events.jsonl", tmp_path / "model.json"
    data.write_text(lines({"z": {"id": i, "tags": [1]}} | PLAIN[i % 18] for i in range(1500)))
    run("train", data, "--ignore", "z", "-o", model)
    assert list(nb.load_model(model).attribute_weights) == ["x"]
    for command in (["predict", model, data], ["stream", data, "--ignore", "z", "--predictions"]):
        assert run(*command, "--keep", "z.id").splitlines()[-1].startswith("1499,")


@pytest.mark.parametrize("value", ["hello", True, "2024-01-31", 3.5])
@pytest.mark.parametrize("container", CONTAINERS)
def test_a_column_that_was_empty_in_training_gives_no_evidence(container, value):
    model = nb.NaiveBayes().build_classifier(EMPTY)
    filled = CONTAINERS[container]([row | {"e": value} for row in EMPTY])
    assert np.allclose(model.distributions_for_instances(filled), EXPECTED)


@pytest.mark.parametrize("estimator", ["normal", "kernel", "mdl", "multinomial", Mean])
def test_such_a_column_refuses_text_once_it_has_learned_a_number(estimator):
    model = nb.NaiveBayes(estimators={"e": estimator}).build_classifier(EMPTY)
    row = PLAIN[0] | {"e": "hello"}
    assert np.allclose(model.distribution_for_instance(row), EXPECTED[0])
    with pytest.raises(nb.DataError, match="was empty in the first training rows"):
        model.update_classifier(row)
    model.update_classifier(row | {"e": 2})
    for rows in ([row], pd.DataFrame([row])):
        with pytest.raises(nb.DataError, match="not a number"):
            model.distributions_for_instances(rows)


def test_predict_takes_late_text_in_a_column_that_was_empty(tmp_path):
    train, test, model = (tmp_path / name for name in ("train.csv", "test.csv", "model.json"))
    train.write_text("x,e,y\n" + "".join(f"{row['x']},,{row['y']}\n" for row in PLAIN))
    test.write_text("x,e\n" + "0.5,\n" * 1200 + "0.5,hello\n")
    run("train", train, "-o", model)
    assert len(set(run("predict", model, test).splitlines()[1:])) == 1


def test_a_model_from_a_stream_takes_its_own_rows_with_null_fields():
    model = nb.NaiveBayes().build_classifier(CONTAINERS["streamed"](EMPTY))
    assert np.allclose(model.distributions_for_instances(EMPTY), EXPECTED)


def test_models_that_ignore_an_object_merge_and_refuse_its_fields_as_attributes():
    first, second = (
        nb.NaiveBayes(ignore=["z"]).build_classifier(CONTAINERS[name](rows))
        for name, rows in [("instances", NESTED[:9]), ("pandas", NESTED[9:])]
    )
    assert np.allclose(first.merge(second).distributions_for_instances(NESTED), EXPECTED)
    for name in ("z", "z.late"):
        with pytest.raises(nb.DataError, match="ignore leaves out its object"):
            first.add_attribute(nb.Attribute(name))


def test_the_object_that_holds_the_class_cannot_be_ignored():
    with pytest.raises(nb.DataError, match=r"holds the class, 'z\.deep\.k'"):
        nb.NaiveBayes(ignore=["z"]).build_classifier(nb.Instances.from_rows(NESTED, "z.deep.k"))
