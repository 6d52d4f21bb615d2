import os
import random
import signal
import time
from pathlib import Path

import pytest

import nbframe as nb
from nbframe.formats.atomic import drafts, replacing
from tests.cli.helpers import numbered_rows, refusal, rows_learned, run, wait_for, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

KILLS = int(os.environ.get("NBFRAME_KILLS", 3))


def position():
    return nb.load_model("m.json").stream_position if os.path.exists("m.json") else 0


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves_while_blocked_on_a_pipe_and_the_model_is_locked(start, name):
    process = start("stream", "-", "--model", "m.json", "--predictions")
    print(numbered_rows(1200), end="", file=process.stdin, flush=True)
    for _ in range(1201):
        assert process.stdout.readline()
    run("train iris.arff -o other.json")
    for line in ["train iris.arff -o", "merge other.json -o", "stream iris.arff --model"]:
        assert "another process" in refusal(f"{line} m.json")
    process.send_signal(signal.Signals[name])
    assert process.wait() == 128 + signal.Signals[name]
    assert "--skip 1200 " in process.stderr.read()
    assert rows_learned("m.json") == position() == 1200


def test_a_signal_saves_while_nobody_reads_the_predictions(start):
    write("rows.csv", numbered_rows(50_000))
    process = start("stream", "rows.csv", "--model", "m.json", "--predictions")
    assert process.stdout.readline() and process.stdout.readline()
    process.terminate()
    assert process.wait(60) == 128 + signal.SIGTERM
    assert rows_learned("m.json") == position() > 0


def test_a_signal_waits_for_the_chunk_to_be_learned_and_answered(plugin):
    write("rows.csv", numbered_rows(100))
    line = "stream rows.csv --model m.json --numeric my_plugin:Interrupting --checkpoint-every 40"
    before = signal.getsignal(signal.SIGTERM)
    assert len(run(f"{line} --predictions", code=143).stdout.splitlines()) == 41
    assert sum(cell.count for cell in nb.load_model("m.json").distributions["x"]) == 40
    assert rows_learned("m.json") == position() == 40
    assert signal.getsignal(signal.SIGTERM) == before


def test_kills_leave_a_whole_model_and_no_row_is_learned_twice(start):
    rows, chance = 2000 * KILLS, random.Random(1)
    write("rows.csv", numbered_rows(rows))
    line = "stream rows.csv --model m.json --skip saved"
    for _ in range(KILLS):
        before = position()
        process = start(*line.split(), "--checkpoint-every", "1")
        wait_for(lambda before=before: position() > before)
        time.sleep(chance.uniform(0, 0.03))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        assert rows_learned("m.json") == position()
    run(line)
    assert rows_learned("m.json") == rows
    assert not list(Path().glob(".*.tmp"))


def test_the_lock_holder_clears_its_own_drafts_only():
    ours, theirs = "m" * 60 + "1.json", "m" * 60 + "2.json"
    with replacing(ours):
        (draft,) = drafts(ours)
    write(draft, "{")
    with replacing(theirs):
        run(f"train iris.arff -o {ours}")
        assert (len(drafts(ours)), len(drafts(theirs))) == (0, 1)


@pytest.mark.parametrize(
    "line", ["update m.json iris.arff", "stream iris.arff --model m.json --checkpoint-every 50"]
)
def test_a_full_disk_leaves_the_model_as_it_was(start, line):
    import resource

    run("train iris.arff -o m.json")
    before = Path("m.json").read_bytes()
    limit = [resource.RLIMIT_FSIZE, (500, 500)]
    quiet = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    process = start(*line.split(), preexec_fn=lambda: resource.setrlimit(*limit), env=quiet)
    assert process.stderr.read().startswith("Error: m.json: File too large.")
    assert process.wait() == 1
    assert Path("m.json").read_bytes() == before
    assert not drafts("m.json")
