"""Windows, simulated: its pipes, wildcards, files in use and Ctrl-Break."""

import errno
import io
import os
import select
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

import pytest

import nbframe as nb
from nbframe.cli import main
from nbframe.formats import atomic, stream_data
from nbframe.formats.source import Source
from tests.cli.helpers import numbered_rows, refusal, rows_learned, run, write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it simulates Windows with POSIX")


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    """Only these modules see the name "nt": pathlib would refuse to work with it."""
    nt = SimpleNamespace(**vars(os) | {"name": "nt"})
    for module in ("cli.options", "cli.program", "formats.pipes"):
        monkeypatch.setattr(f"nbframe.{module}.os", nt)
    monkeypatch.setattr("click.core.os", nt)


class WindowsPipe(io.BufferedReader):
    def seekable(self):
        return True


@pytest.fixture
def pipe(monkeypatch):
    """A pipe that claims to be seekable, and that only PeekNamedPipe can watch."""
    real_select = select.select

    def peek(descriptor):
        return len(real_select([descriptor], [], [], 0)[0]), 0

    monkeypatch.setattr(select, "select", mock.Mock(side_effect=OSError(10038, "Not a socket")))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(get_osfhandle=int))
    monkeypatch.setitem(sys.modules, "_winapi", SimpleNamespace(PeekNamedPipe=peek))
    out, into = os.pipe()
    with (
        WindowsPipe(io.FileIO(out)) as reader,
        ThreadPoolExecutor(1) as pool,
        open(into, "wb", 0) as writer,
    ):
        yield reader, writer, lambda *call: pool.submit(*call).result(20)


def test_each_row_on_a_pipe_is_read_as_it_arrives(pipe, monkeypatch):
    monkeypatch.setattr("nbframe.formats.csv.layout.PATIENCE_SECONDS", 0.01)
    reader, writer, without_hanging = pipe
    writer.write(b"x,k\r\n1.5,plum\r\n")
    stream = without_hanging(stream_data, reader)
    assert without_hanging(next, stream) == {"x": 1.5, "k": "plum"}
    writer.write(b"2.5,teal\r\n")
    assert without_hanging(next, stream) == {"x": 2.5, "k": "teal"}
    writer.close()
    assert without_hanging(list, stream) == []


def test_waiting_input_is_noticed_and_a_wait_can_be_interrupted(pipe, monkeypatch):
    reader, writer, without_hanging = pipe
    writer.write(b"first\n")
    source = without_hanging(Source, reader)
    next(source)
    assert not source.has_more(0.01)
    writer.write(b"second\n")
    assert source.has_more(0) and next(source).data == b"second\n"
    monkeypatch.setattr("time.sleep", mock.Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        without_hanging(next, source)


def program(monkeypatch, *arguments):
    """Run with the process's own arguments, which are the ones that click would expand."""
    monkeypatch.setattr(sys, "argv", ["nbframe", *arguments])
    with pytest.raises(SystemExit) as ended:
        main.main()
    return ended.value.code


def test_wildcards_expand_in_input_files_only(monkeypatch, folder):
    monkeypatch.setenv("HOME", str(folder))
    for name in ("a1.csv", "a2.csv", "b[1].csv", "b1.csv"):
        write(name, "x,k\n1,p\n*,q\n3,q\n" + "4,p\n" * (name == "b1.csv"))
    words = ["train", "a*.csv", "b[1].csv", "--missing", "*", "-o", "~/m.json"]
    assert program(monkeypatch, *words) == 0
    assert nb.load_model("m.json").header.attribute("x").kind == "numeric"
    assert rows_learned("m.json") == 9
    assert "none*.csv: there is no such file" in refusal("train none*.csv -o m.json")


class ClosedPipe(io.RawIOBase):
    def writable(self):
        return not self.closed

    def write(self, data):
        if data:
            raise OSError(errno.EINVAL, "Invalid argument")
        return 0


@pytest.mark.parametrize("line", ["predict m.json iris.arff", "show m.json", "weka -t iris.arff"])
def test_a_closed_pipe_is_quiet(monkeypatch, line):
    run("train iris.arff -o m.json")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(ClosedPipe(), "utf-8", write_through=True))
    monkeypatch.setattr(sys, "stderr", messages := io.StringIO())
    assert program(monkeypatch, *line.split()) == 1
    assert messages.getvalue() == ""


def test_a_model_in_use_does_not_end_a_stream(monkeypatch):
    in_use = PermissionError(errno.EACCES, "Access is denied")
    rename = mock.Mock(wraps=os.replace, side_effect=[mock.DEFAULT, in_use, mock.DEFAULT])
    monkeypatch.setattr(os, "replace", rename)
    monkeypatch.setattr(atomic, "WAIT_SECONDS", 0)
    write("rows.csv", numbered_rows(100))
    result = run("stream rows.csv --model m.json --checkpoint-every 10")
    assert "a checkpoint was skipped" in result.stderr
    assert rows_learned("m.json") == nb.load_model("m.json").stream_position == 100


def test_ctrl_break_saves(monkeypatch, plugin):
    monkeypatch.setattr(signal, "SIGBREAK", signal.SIGUSR1, raising=False)
    monkeypatch.setattr(os, "kill", lambda *_: signal.raise_signal(signal.SIGBREAK))
    write("rows.csv", numbered_rows(100))
    line = "stream rows.csv --model m.json --numeric my_plugin:Interrupting --checkpoint-every 40"
    before = signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    try:
        run(line, code=128 + signal.SIGBREAK)
    finally:
        signal.signal(signal.SIGBREAK, before)
    assert rows_learned("m.json") == 40
