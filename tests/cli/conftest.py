import shutil
import subprocess
import sys

import pytest

from tests.cli.helpers import PLUGIN, PROGRAM
from tests.paths import SAMPLES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, with some of the sample files."""
    for name in ("iris", "weather", "penguins", "drift"):
        shutil.copy(SAMPLES / f"{name}.arff", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LINES", "60")  # `show` fits the screen, whose size must not matter here.
    monkeypatch.setenv("COLUMNS", "100")
    return tmp_path


@pytest.fixture
def plugin(folder, monkeypatch):
    """The module `my_plugin`, in the current folder."""
    (folder / "my_plugin.py").write_text(PLUGIN)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("my_plugin", None)


@pytest.fixture
def start():
    """Starts the program on pipes, and ends it after the test."""
    started = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen([*PROGRAM, *arguments], text=True, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.__exit__(None, None, None)
