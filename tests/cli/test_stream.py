import json
from pathlib import Path

import numpy as np
import pytest

import nbframe as nb
from tests.cli.helpers import (
    assert_same_model,
    numbered_rows,
    refusal,
    rows_learned,
    run,
    table,
    trained,
    write,
)


def test_figures_and_curve_are_pythons():
    expected = nb.prequential(nb.NaiveBayes(half_life="auto"), nb.stream_arff("drift.arff"), 200)
    for _ in range(2):  # The second replaces the first one's curve.
        result = run("stream drift.arff --half-life auto --window 200 --curve c.csv --json")
    extra = {"bad_rows": 0, "stream_position": 3000}
    assert json.loads(result.stdout) == expected.to_dict() | extra
    head, *rows = table(Path("c.csv").read_text())
    assert head == list(expected.curve)
    np.testing.assert_allclose(np.array(rows, float).T, list(expected.curve.values()))


def test_predictions_are_the_loops_as_classes_appear():
    head = "@relation r\n@attribute x real\n@attribute k {a}\n@data\n"
    write("first.arff", head + "1,a\n2,a\n")
    write("more.csv", "id,x,k\nr1,8,b\nr2,9,b\nr3,8.5,?\nr4,1,c\n")
    run("train first.arff -o m.json")
    result = run("stream more.csv --model m.json --predictions --keep id")
    names, *rows = table(result.stdout)
    assert names == ["id", "prediction", "probability", "actual"]
    model = trained("first.arff")
    for row, (x, label) in zip(rows, [(8, "b"), (9, "b"), (8.5, None), (1, "c")], strict=True):
        assert (row[1], row[3]) == (model.classify_instance({"x": x}), label or "")
        assert float(row[2]) == pytest.approx(model.distribution_for_instance({"x": x}).max())
        model.update_classifier({"x": x, "k": label})
    assert "Accuracy" in result.stderr
    assert rows_learned("m.json") == 5


def test_a_model_without_classes_predicts_nothing():
    write("new.csv", "x,k\n1,?\n2,?\n")
    result = run("stream new.csv --class k --predictions")
    assert table(result.stdout)[1:] == [["", "0", ""]] * 2
    assert "No row had a class" in result.stderr


@pytest.mark.parametrize("bad", ["oops,1,loud,ok", "1e200,1,loud,ok"])
def test_a_bad_row_saves_and_no_row_is_learned_twice(bad):
    lines = Path("drift.arff").read_text().splitlines()
    lines.insert(lines.index("@data") + 1235, bad)
    write("bad.arff", "\n".join(lines))
    line = "stream bad.arff --model m.json --half-life 50 --checkpoint-every 500"
    message = refusal(line)
    assert "1234 rows were learned" in message and "--skip 1234 " in message
    assert "--skip 1234 " in run("show m.json").stdout
    assert "skipped 1 bad row." in run(f"{line} --skip 1234 --skip-bad-rows").stderr
    run(f"{line} --skip saved")
    assert nb.load_model("m.json").stream_position == 3001
    assert_same_model("m.json", trained("drift.arff", half_life=50), nb.load_arff("drift.arff"))


def test_only_a_stream_moves_the_position():
    write("rows.csv", numbered_rows(10))
    run("train rows.csv -o m.json")
    run("stream rows.csv --model m.json --skip saved")
    assert rows_learned("m.json") == 20
    write("few.csv", numbered_rows(4))
    run("update m.json few.csv")
    run("train few.csv -o other.json")
    run("merge other.json m.json -o m.json")
    run("merge m.json other.json -o new.json")
    assert "only 4 rows" in run("stream few.csv --model m.json --skip saved").stderr
    assert [nb.load_model(path).stream_position for path in ("m.json", "new.json")] == [10, 0]
    assert "got to row 10" in run("stream few.csv --model m.json").stderr
    write("bad.csv", "x,k\noops,a\n")
    assert "Nothing was saved" in refusal("stream bad.csv --model m.json")


def test_many_bad_rows_are_counted_but_not_all_shown():
    write("rows.csv", numbered_rows(100) + "1,2,3\n" * 30)
    result = run("stream rows.csv --skip-bad-rows --json")
    assert json.loads(result.stdout)["bad_rows"] == 30
    assert len(result.stderr.splitlines()) == 12


@pytest.mark.parametrize(
    "flag",
    [
        "--half-life 9",
        "--numeric kernel",
        "--ignore heat",
        "--priors uniform",
        "--estimator heat=kernel",
        "--attribute-weights heat=2",
        "--class sound",
    ],
)
def test_options_must_match_a_resumed_model(flag):
    run("stream drift.arff --skip 2990 --model plain.json")
    assert flag.split()[0] in refusal(f"stream drift.arff --model plain.json {flag}")
    for start in (2990, 2995):
        run(f"stream drift.arff --skip {start} --model own.json {flag}")
    assert rows_learned("own.json") > 9


def test_a_plugins_error_keeps_the_last_checkpoint(plugin):
    write("rows.csv", numbered_rows(40))
    line = "stream rows.csv --model m.json --checkpoint-every 10 --numeric my_plugin:Failing"
    assert "--skip 20 " in refusal(line)
    assert rows_learned("m.json") == 20


@pytest.mark.parametrize("weights", ["", "--attribute-weights online"])
def test_late_labels_give_pythons_figures(weights):
    model = nb.NaiveBayes(attribute_weights="online" if weights else None, half_life=200)
    expected = nb.prequential(model, nb.load_arff("drift.arff"), delay=30)
    result = run(f"stream drift.arff --half-life 200 --delay 30 {weights} --model m.json --json")
    figures = json.loads(result.stdout)
    assert figures["accuracy"] == pytest.approx(expected.accuracy)
    assert figures["log_loss"] == pytest.approx(expected.log_loss)
    assert figures["stream_position"] == 3000
    assert_same_model("m.json", model, nb.load_arff("drift.arff")[:50])


def test_costs_move_the_predictions_and_are_saved():
    plain = table(run("stream drift.arff --predictions").stdout)
    result = run("stream drift.arff --predictions --costs faulty=20 --model m.json")
    costed = table(result.stdout)
    assert sum(row[0] == "faulty" for row in costed) > sum(row[0] == "faulty" for row in plain)
    cost = {("faulty", "ok"): 20, ("ok", "faulty"): 1}
    mean = np.mean([cost.get((row[2], row[0]), 0) for row in costed[1:]])
    assert f"{mean:.4f}" in result.stderr
    assert nb.load_model("m.json").costs == {"faulty": 20}
    run("stream drift.arff --costs faulty=3 --model m.json")
    assert nb.load_model("m.json").costs == {"faulty": 3}


def events(count, start=0):
    rows = [{"x": i % 7, "kind": "ab"[i % 2]} for i in range(start, start + count)]
    return rows, lambda: "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("delay", [0, 5])
def test_json_lines_add_their_new_fields(delay):
    rows, text = events(3000)
    for row in rows[2500:]:
        row["user"] = {"plan": row["kind"] * 2}
    write("first.jsonl", text())
    result = run(f"stream first.jsonl --class kind --model m.json --delay {delay} --json")
    assert json.loads(result.stdout)["total"] >= 2990
    assert nb.load_model("m.json").classify_instance({"user.plan": "bb"}) == "b"
    rows, text = events(50)
    for row in rows:
        row["load"] = 100.0 * (row["kind"] == "a") + row["x"]
    write("second.jsonl", text())
    run("stream second.jsonl --model m.json")
    assert nb.load_model("m.json").classify_instance({"load": 102}) == "a"


def test_new_attributes_can_be_chosen():
    write("first.csv", "x,kind\n1,a\n9,b\n")
    write("second.csv", "x,y,kind\n1,5,a\n9,6,b\n")
    write("third.jsonl", '{"x": 1, "y": 2, "z": 3, "kind": "a"}\n')
    run("stream first.csv --model m.json")
    run("stream second.csv --model m.json")
    assert nb.load_model("m.json").header.names == ("x", "kind")
    run("stream second.csv --model m.json --new-attributes add")
    run("stream third.jsonl --model m.json --new-attributes error")
    assert nb.load_model("m.json").header.names == ("x", "kind", "y")


def test_a_short_first_text_on_a_pipe_does_not_make_it_labels(start):
    process = start("stream", "-", "--model", "m.json", "--predictions")
    process.stdin.write("note,kind\nThanks!,p\n")
    process.stdin.flush()
    process.stdout.readline(), process.stdout.readline()  # The first row has been answered.
    process.communicate("".join(f"this is {'pq'[n % 2]} {n},{'pq'[n % 2]}\n" for n in range(30)))

    model = nb.load_model("m.json")
    assert model.header.attribute("note").kind == "string"
    assert model.classify_instance({"note": "here is q"}) == "q"
