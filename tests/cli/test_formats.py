import json

import pytest

import nbframe as nb
from tests.cli.helpers import refusal, run, write

JUNK = "x,junk,k\n" + "".join(
    f"{n % 7},{'oops' if n == 40 else n / 7},{'pq'[n % 2]}\n" for n in range(60)
)


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.gz", "parquet"])
def test_every_command_takes_the_format(suffix):
    run(f"convert penguins.arff p.{suffix}")
    run("train penguins.arff -o arff.json")
    run(f"train p.{suffix} -o m.json")

    assert "344 rows, 8 attributes" in run(f"info p.{suffix}").stdout
    assert (
        run(f"predict arff.json p.{suffix}").stdout == run("predict arff.json penguins.arff").stdout
    )
    assert "688 rows" in run(f"update m.json p.{suffix}").stdout
    for command in ("evaluate", "stream"):
        assert json.loads(run(f"{command} p.{suffix} --json").stdout)["accuracy"] > 0.9


def test_an_ignored_column_cannot_fail():
    write("junk.csv", JUNK)

    assert "junk.csv:42" in refusal("train junk.csv -o m.json")
    for command in ("train junk.csv -o m.json", "evaluate junk.csv", "stream junk.csv"):
        run(f"{command} --ignore junk")
    assert "oops" in run("predict m.json junk.csv --keep junk").stdout


def test_info_names_bad_cells_and_lines():
    write("junk.csv", JUNK + "1,2,3,4\n")

    result = run("info junk.csv")

    assert "60 rows" in result.stdout
    for part in ("junk.csv:42: attribute 'junk' is 'oops'", "junk.csv:62", "2 problems"):
        assert part in result.stderr


def test_skipped_rows_add_up():
    write("junk.csv", JUNK + "1,2,3,4\ninf,1,p\n")

    result = run("train junk.csv -o m.json --skip-bad-rows")

    assert "Read 59 rows" in result.stdout
    assert "skipped 3 bad rows" in result.stderr


def test_the_model_remembers_number_style_and_date_order():
    rows = ["2.400,50;25/02/2024;big", "2.600,25;26/02/2024;big"]
    rows += ["2,40;24/12/2024;small", "2,60;26/12/2024;small"]
    write("train.csv", "\n".join(["sum;day;k", *rows, ""]))
    write("sum.csv", "sum,day\n2.500,\n")
    write("day.jsonl", '{"day": "12/02/2024"}\n')
    run("train train.csv -o m.json")

    for name in ("sum.csv", "day.jsonl"):
        assert run(f"predict m.json {name}").stdout.splitlines()[1].startswith("big,")
    assert nb.load_model("m.json").classify_instance({"sum": "2.500"}) == "big"


def test_a_named_estimator_decides_the_kind():
    write("in.csv", "zip,msg,k\n7,hi,p\n10.0,ho,q\n007,hi,p\n")

    run("train in.csv -o m.json --estimator zip=discrete --estimator msg=words")

    header = nb.load_model("m.json").header
    assert (header.attributes[0].labels, header.attributes[1].kind) == (
        ("7", "10.0", "007"),
        "string",
    )
