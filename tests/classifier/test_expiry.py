"""Forgetting frees the labels and words that have faded."""

import json

import numpy as np
import pandas as pd
import pytest

import nbframe as nb

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")


def visits(count, words=True):
    """Rows with a new ID, and perhaps new words, in each."""
    random = np.random.default_rng(0)
    rows = []
    for i in range(count):
        kind = "ab"[random.integers(2)]
        tint = kind if random.random() < 0.8 else "c"
        row = {"id": f"u{i}", "tint": tint, "x": round(random.normal(kind == "a"), 3)}
        note = {"note": f"the {kind} page w{i} and v{i} was read"} if words else {}
        rows.append(row | note | {"kind": kind})
    return rows


def learned_by_row(rows, **settings):
    header = nb.Header.from_example(rows[0], string=["note"] if "note" in rows[0] else [])
    model = nb.NaiveBayes(**settings).build_classifier(header)
    for row in rows:
        model.update_classifier(row)
    return model


def labels(model, name):
    return model.header.attribute(name).labels


def assert_same(model, expected, rows):
    assert set(labels(model, "id")) == set(labels(expected, "id"))
    order = [model.classes.index(label) for label in expected.classes]
    np.testing.assert_allclose(
        model.distributions_for_instances(rows)[:, order],
        expected.distributions_for_instances(rows),
        atol=1e-8,
    )


@pytest.mark.parametrize("string", ["text", "words"])
def test_ten_times_the_rows_leave_the_file_under_twice_the_size(tmp_path, string):
    sizes = []
    for count in (1024, 10240):
        table = nb.Instances.from_rows(visits(count), string=["note"])
        model = nb.NaiveBayes(half_life=50, string=string).build_classifier(table)
        model.save(path := tmp_path / f"{count}.json")
        sizes.append(path.stat().st_size)
        assert f"u{count - 1}" in labels(model, "id") and "u0" not in labels(model, "id")
        assert set(labels(model, "tint")) == set("abc")
    assert sizes[1] < 2 * sizes[0]


def test_declared_labels_and_classes_stay():
    tint = nb.Attribute("tint", "nominal", ["rare", "usual"])
    header = nb.Header("r", [tint, nb.Attribute("kind", "nominal")])
    model = nb.NaiveBayes(half_life=2).build_classifier(header)
    model.update_classifier([{"tint": "rare", "kind": "old"}, {"tint": "met", "kind": "old"}])
    model.update_classifier([{"tint": "usual", "kind": "new"}] * 600)
    assert (labels(model, "tint"), model.classes) == (("rare", "usual"), ("old", "new"))


def test_a_categorical_declares_its_labels():
    tints = pd.Categorical(["rare"] + ["usual"] * 600)
    frame = pd.DataFrame({"declared": tints, "met": list(tints), "kind": "a"})
    model = nb.NaiveBayes(half_life=2).build_classifier(frame)
    assert (labels(model, "declared"), labels(model, "met")) == (("rare", "usual"), ("usual",))


@pytest.mark.parametrize(
    "settings", [{"half_life": 10}, {"half_life": "auto"}, {"attribute_weights": "online"}], ids=str
)
def test_the_container_does_not_matter(tmp_path, settings):
    rows = visits(600, words=False)
    expected = learned_by_row(rows, **settings)
    pd.DataFrame(rows).to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    for data in (
        rows,
        pd.DataFrame(rows),
        nb.load_csv(tmp_path / "rows.csv"),
        nb.stream_csv(tmp_path / "rows.csv"),
        nb.stream_jsonl(tmp_path / "rows.jsonl"),
    ):
        assert_same(nb.NaiveBayes(**settings).build_classifier(data), expected, rows[-20:])


def test_labels_expire_alike_after_saving_and_in_test_then_train(tmp_path):
    rows = visits(900)
    expected = learned_by_row(rows, half_life=10)
    learned_by_row(rows[:300], half_life=10).save(tmp_path / "model.json")
    resumed = nb.load_model(tmp_path / "model.json")
    same_header = nb.Instances.from_rows(rows[290:300], header=resumed.header)
    nb.prequential(resumed, rows[300:])
    assert_same(resumed, expected, rows[-20:])
    # The table's header has the labels that the model was loaded with, which have since gone.
    assert_same(resumed, expected, same_header)


def test_a_header_that_was_read_earlier_keeps_its_labels():
    rows = visits(600, words=False)
    model = learned_by_row(rows[:3], half_life=5)
    early = model.header
    model.update_classifier(rows[3:])
    assert early.attribute("id").labels == ("u0", "u1", "u2")


def test_reading_the_header_does_not_copy_the_labels():
    model = learned_by_row(visits(5, words=False))
    assert "labels" not in vars(model.header.attribute("id"))
    assert labels(model, "id") == ("u0", "u1", "u2", "u3", "u4")
