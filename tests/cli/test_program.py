import os
import subprocess
import sys
from pathlib import Path

import pytest

from nbframe.cli.program import COMMANDS
from tests.cli.helpers import numbered_rows, refusal, run, write


def imports(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "nbframe", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_needs_no_numpy_and_a_small_file_no_heavy_package():
    assert "numpy" not in imports("--help")
    loaded = imports("evaluate", "iris.arff")
    assert "numpy" in loaded
    assert not loaded & {"pyarrow", "scipy", "tqdm", "filelock", "json", "importlib.metadata"}


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "weka"])
def test_help_has_an_example(command):
    assert command in run("--help").stdout
    assert f"  nbframe {command} " in run(f"{command} --help").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluat iris.arff", "No such command"),
        ("--nothing", "No such option"),
        ("evaluate", "Missing argument"),
        ("evaluate none.arff", "no such file"),
        ("evaluate iris.arff --folds 151", "more folds"),
        ("evaluate iris.arff --folds x", "--folds"),
        ("evaluate iris.arff --test iris.arff --folds 3", "--test replaces"),
        ("evaluate iris.arff --split 50 --repeats 3", "--split replaces"),
        ("evaluate iris.arff --split 50 --test iris.arff", "Give one"),
        ("evaluate iris.arff --split 100", "between 0 and 100"),
        ("evaluate iris.arff --split 0.1", "none to train on"),
        ("evaluate iris.arff --numeric mdl --numeric=kernel", "--numeric is given more than once"),
        ("train iris.arff -o a.json --output b.json", "--output is given more than once"),
        ("weka -t iris.arff -x 3 -x 4", "-x is given more than once"),
        ("evaluate iris.arff --costs 5", "neither none"),
        ("evaluate iris.arff --costs {a}", "not JSON"),
        ("estimators --skip order", "needs --check"),
        ("evaluate iris.arff --class specie", "Did you mean 'species'"),
        ("evaluate weather.arff --class humidity", "--class NAME"),
        ("evaluate iris.arff --numeric kernal", "Did you mean 'kernel'"),
        ("evaluate iris.arff --estimator 'binned(width=5)'", "NAME=ESTIMATOR"),
        ("evaluate weather.arff --estimator 'humidity=binned(width=id(1))'", "literals"),
        ("evaluate weather.arff --priors yes", "neither uniform"),
        ("evaluate weather.arff --priors yes=1,no=-1", "not negative"),
        ("evaluate weather.arff --priors yes=1,yes=2", "two values"),
        ("evaluate iris.arff --half-life soon", "nor auto"),
        ("evaluate iris.arff --relabel x", "OLD=NEW"),
        ("evaluate iris.arff --plugin no_such_module", "cannot be imported"),
        ("evaluate weather.arff --nominal humidity", "--nominal cannot change"),
        ("evaluate weather.arff --names a,b,c,d,e", "--names is for CSV"),
        ("evaluate weather.arff --missing sunny", "--missing is for CSV"),
        ("evaluate iris.arff --encoding none", "no text encoding"),
        ("train iris.arff -o no/m.json", "no folder"),
        ("train iris.arff -o -", "name of a file"),
        ("update none.json iris.arff", "no such model"),
        ("predict iris.arff iris.arff", "not an nbframe model"),
        ("convert iris.arff iris.xlsx", ".arff, .csv or .tsv"),
        ("stream iris.arff --checkpoint-every 5", "need --model"),
        ("stream iris.arff --skip -1", "number of rows"),
        ("stream iris.arff --keep species", "needs --predictions"),
        ("stream iris.arff --window 0", "1 or more"),
    ],
)
def test_bad_input_exits_1_with_its_cause(line, cause):
    assert cause in refusal(line)


def test_standard_input_is_read_once():
    assert "named twice" in refusal("evaluate - --test -", Path("iris.arff").read_text())


def test_a_warning_is_one_plain_line():
    write("ids.csv", "id,k\n" + "".join(f"{row},{'ab'[row // 20]}\n" for row in range(40)))
    (line,) = run("train ids.csv -o m.json --attribute-weights learn").stderr.splitlines()
    assert line.startswith("Warning: 'id' looks like a row number")


def test_control_codes_do_not_reach_the_reader():
    write("odd.csv", "a\x1b[2J,b\x9b,k\x07\n" + "u\x1b,1,p\x1b[0m\nv,2,q\n" * 5)
    for line in [
        "info odd.csv",
        "evaluate odd.csv",
        "stream odd.csv",
        "train odd.csv -o m.json --ignore b\x9b",
        "show m.json",
    ]:
        output = run(line).output
        assert "\\x07" in output
        assert output.replace("\n", "").isprintable()
    assert "\\x1b" in refusal("info no\x1bne.csv")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_escaped_predictions(start):
    import termios

    def on_terminal(name, *arguments):
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (24, 80))
        assert start(*arguments, **{name: theirs}).wait() == 0
        text = os.read(ours, 1 << 16).decode()
        os.close(ours)
        os.close(theirs)
        return text

    write("odd.csv", "x,k\n1,p\x1b[2J\n2,q\n1,q\n1,q\n")
    assert "odd.csv:   0%" in on_terminal("stderr", "train", "odd.csv", "-o", "m.json")
    assert "p\\x1b[2J" in on_terminal("stdout", "predict", "m.json", "odd.csv")


def test_a_closed_pipe_is_quiet(start):
    write("rows.csv", numbered_rows(20_000))
    run("train rows.csv -o m.json")
    process = start("predict", "m.json", "rows.csv")
    assert process.stdout.readline() == "prediction,b,a\n"
    process.stdout.close()
    assert process.stderr.read() == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_message(start):
    with open("/dev/full", "w") as full:
        process = start("info", "iris.arff", stdout=full)
    assert (process.stderr.read(), process.wait()) == ("Error: No space left on device.\n", 1)


@pytest.mark.parametrize(
    "line",
    [
        "train iris.arff -o iris.arff",
        "train weather.arff -o iris.arff",
        "train iris.arff -o link.json",
        "merge m.json -o iris.arff",
        "update iris.arff m.json",
        "convert iris.arff ./iris.arff",
        "evaluate iris.arff --report iris.arff",
        "evaluate iris.arff --report m.json",
        "stream iris.arff --model iris.arff",
        "stream iris.arff --curve iris.arff",
        "stream iris.arff --model m.json --curve m.json",
        "stream iris.arff --model new.json --curve new.json",
    ],
)
def test_no_command_overwrites_another_kind_of_file(line):
    run("train iris.arff -o m.json")
    os.symlink("iris.arff", "link.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "ame another file" in refusal(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_checker_waives_the_rules_that_are_named():
    assert "it was waived" not in run("estimators --check poisson").stdout
    assert "it was waived" in run("estimators --check poisson --skip order").stdout
