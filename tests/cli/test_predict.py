import numpy as np
import pytest

import nbframe as nb
from nbframe.cli import predict
from tests.cli.helpers import refusal, reviews, run, table, trained, write


def test_probabilities_are_exact():
    run("train penguins.arff -o m.json")
    head, *rows = table(run("predict m.json penguins.arff").stdout)
    model, data = nb.load_model("m.json"), nb.load_arff("penguins.arff")
    assert head == ["prediction", *model.classes]
    assert [row[0] for row in rows] == model.classify_instances(data)
    written = np.array([row[1:] for row in rows], float)
    assert np.array_equal(written, model.distributions_for_instances(data))


def test_kept_cells_stay_as_written_and_no_cell_is_a_formula():
    write("train.csv", "id,x,k\n1,1,=1+1\n2,2,=1+1\n3,8,prediction\n4,9,prediction\n")
    write("new.csv", 'note,x,id\n"@a,\nb",1,007\n,9,12345678901234567890\nc,9,A17\n')
    run("train train.csv -o m.json --ignore id")
    rows = table(run("predict m.json new.csv --keep id --keep note").stdout)
    assert rows[0] == ["id", "note", "prediction", "'=1+1", "prediction_"]
    assert [row[:3] for row in rows[1:]] == [
        ["007", "'@a,\nb", "'=1+1"],
        ["12345678901234567890", "", "prediction"],
        ["A17", "c", "prediction"],
    ]


@pytest.mark.parametrize(
    "training",
    ["train -o m.json --costs Chinstrap=50 penguins.arff", "weka -d m.json -t penguins.arff"],
)
def test_reasons_are_the_explanations_and_add_up_to_the_odds(training):
    run(training)
    head, *rows = table(run("predict m.json penguins.arff --explain").stdout)
    model = nb.load_model("m.json")
    for cells, instance in zip(rows, nb.load_arff("penguins.arff"), strict=True):
        row, expected = dict(zip(head, cells, strict=True)), model.explain(instance)
        assert (row["prediction"], row["runner_up"]) == (expected.prediction, expected.runner_up)
        for place, (name, odds) in enumerate(expected.ranked()[:3], 1):
            assert row[f"reason_{place}"] == name
            assert row[f"value_{place}"] == str(instance[name] or "").removesuffix(".0")
            assert float(row[f"log_odds_{place}"]) == pytest.approx(odds, abs=1e-6)
        total = sum(float(row[name]) for name in head if "log_odds" in name)
        ratio = float(row[row["prediction"]]) / float(row[row["runner_up"]])
        assert total == pytest.approx(np.log(ratio), abs=1e-4)


def test_reasons_are_as_many_as_asked_for_and_no_formulas():
    write("train.csv", "@x,y,k\n=1+1,1,a\n=1+1,1,a\n+b,1,b\n")
    run("train train.csv -o m.json")
    head, first, *_ = table(run("predict m.json train.csv --reasons 1").stdout)
    assert head[3:7] == ["runner_up", "reason_1", "value_1", "log_odds_1"]
    assert head[7:] == ["other_log_odds", "prior_log_odds"]
    assert first[3:6] == ["b", "'@x", "'=1+1"]
    assert len(table(run("predict m.json train.csv --reasons 9").stdout)[0]) == len(head) + 3


def test_costs_replace_the_saved_ones():
    run("train weather.arff -o m.json --costs no=100")

    def predicted(flags):
        return [row[0] for row in table(run(f"predict m.json weather.arff {flags}").stdout)[1:]]

    assert set(predicted("")) == {"no"} and set(predicted("--costs yes=100")) == {"yes"}
    plain = trained("weather.arff").classify_instances(nb.load_arff("weather.arff"))
    assert predicted("--costs none") == plain
    assert "costs names 'nay'" in refusal("predict m.json weather.arff --costs nay=2")
    run("stream weather.arff --model m.json --costs yes=3")
    assert nb.load_model("m.json").costs == {"yes": 3}


def test_unfit_data_is_refused_before_any_output():
    run("train iris.arff -o m.json")
    result = run("predict m.json weather.arff", code=1)
    assert not result.stdout and "weather.arff: the model needs" in result.stderr
    assert "Did you mean 'species'" in refusal("predict m.json iris.arff --keep specie")


@pytest.mark.parametrize(
    "command", [("predict", "m.json", "-"), ("stream", "-", "--model", "m.json", "--predictions")]
)
def test_each_row_on_a_pipe_is_answered_at_once(start, command):
    write("train.csv", "x,k\n1,low\n2,low\n8,high\n9,high\n")
    run("train train.csv -o m.json")
    process = start(*command)
    print("x,k", file=process.stdin, flush=True)
    assert process.stdout.readline().startswith("prediction,")
    for row, answer in [("1,?", "low,"), ("9,?", "high,")]:
        print(row, file=process.stdin, flush=True)
        assert process.stdout.readline().startswith(answer)
    process.stdin.close()
    assert process.wait() == 0


def test_a_predicted_label_reads_back_as_itself():
    write("marks.arff", "@attribute x real\n@attribute k {'?',b}\n@data\n1,'?'\n1,'?'\n9,b\n")
    run("train marks.arff -o m.json")
    write("answers.csv", run("predict m.json marks.arff").stdout)
    assert nb.load_csv("answers.csv", "prediction")[0]["prediction"] == "?"


def test_a_text_gives_its_leading_words():
    write("reviews.csv", reviews())
    write("new.csv", "stars,text\n0.5,a dreadful lamp\n0.5,\n0.5,never seen\n")
    run("train reviews.csv -o m.json")

    head, *rows = table(run("predict m.json new.csv --explain").stdout)

    first, *others = (dict(zip(head, cells, strict=True)) for cells in rows)
    expected = nb.load_model("m.json").explain({"stars": 0.5, "text": "a dreadful lamp"})
    words = [f"{word} ({odds:+.2f})" for word, odds in expected.ranked_words("text")]
    assert (first["reason_1"], first["words_1"], first["words_2"]) == ("text", "; ".join(words), "")
    assert first["words_1"].startswith("dreadful (+")
    assert [row["words_1"] + row["words_2"] for row in others] == ["", ""]


def test_words_are_no_formulas():
    write("train.csv", "text,k\n" + "=,a\nplain,b\n" * 3)
    run("train train.csv -o m.json --string text")
    head, first, *_ = table(run("predict m.json train.csv --explain").stdout)
    assert first[head.index("words_1")].startswith("'= (+")


def test_the_deciding_words_lead_show_and_every_row(shared):
    data = shared / "data/cases/deciding_words.csv"
    run(f"train '{data}' -o m.json")

    head, *rows = table(run(f"predict m.json '{data}' --explain").stdout)

    leaders = {(row[0], row[head.index("words_1")].partition(" (")[0]) for row in rows}
    assert leaders == {("good", "splendid"), ("bad", "dreadful")}
    assert "top word 1 splendid dreadful" in " ".join(run("show m.json").stdout.split())


@pytest.mark.parametrize(
    "command",
    [
        "predict m.json new.csv",
        "predict m.json new.csv --explain",
        "evaluate new.csv --model m.json",
        "evaluate old.csv --test new.csv",
    ],
)
def test_a_renamed_label_is_reported_once_with_its_whole_count(command, monkeypatch):
    monkeypatch.setattr(predict, "_CELLS_AT_ONCE", 50)
    rows = "plan,k\n" + "monthly,left\nyearly,stayed\n" * 100
    write("old.csv", rows)
    write("new.csv", rows.replace("monthly", "by the month"))
    run("train old.csv -o m.json")

    (warning,) = run(command).stderr.splitlines()

    assert "in 100 of 200 rows: 'by the month' (100)" in warning
    assert run(command.replace("new.csv", "old.csv")).stderr == ""


def test_reasons_of_a_model_that_adds_attributes_where_the_data_lacks_some():
    write("log.jsonl", '{"a": 1, "k": "p"}\n{"a": 2, "b": 3, "c": 4, "k": "q"}\n' * 3)
    write("new.csv", "a,c\n1,4\n")
    run("stream log.jsonl --model m.json")
    _, row = table(run("predict m.json new.csv --explain").stdout)
    assert row[row.index("b") :][:3] == ["b", "", "0"]
