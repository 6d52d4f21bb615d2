"""The manual's examples run, its links lead somewhere, and public names are documented."""

import inspect
import re
import shutil
import sys
import types

import pytest

import nbframe as nb
from tests.paths import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def python_blocks(page):
    """Yield each block, after enough blank lines that a traceback gives the page's own lines."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield "\n" * text.count("\n", 0, block.start(1)) + block[1]


@pytest.mark.parametrize("page", [p for p in PAGES if any(python_blocks(p))], ids=lambda p: p.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "arff_data")
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType(f"manual_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    for block in python_blocks(page):
        exec(compile(block, str(page), "exec"), vars(module))


@every_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_calls_the_readmes_test_command():
    command = re.search(r"^python3 -m venv.*pytest$", (ROOT / ".ci/run").read_text(), re.MULTILINE)

    assert command[0] in (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", nb.__all__)
def test_public_names_have_docstrings(name):
    thing = getattr(nb, name)
    members = inspect.getmembers(
        thing, lambda each: inspect.isfunction(each) or isinstance(each, property)
    )

    assert thing.__doc__
    assert [name for name, each in members if name[0] != "_" and not inspect.getdoc(each)] == []
