"""The manual's examples run, its links lead somewhere, and public names are documented."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
import types
from operator import attrgetter

import pytest

import nbframe as nb
from tests.paths import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NAME = attrgetter("name")


def blocks(page, language):
    """Yield each block, after enough blank lines that a traceback gives the page's own lines."""
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield "\n" * text.count("\n", 0, block.start(1)) + block[1]


def commands(page):
    """List the arguments of each `nbframe` command in a page's shell blocks."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True) for line in lines if line.startswith("nbframe ")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "arff_data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks(p, "python"))], ids=NAME)
def test_the_examples_run(page, folder, monkeypatch):
    module = types.ModuleType(f"manual_{page.stem}")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), vars(module))


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=NAME)
def test_the_commands_run(page, folder):
    # The estimators page has its reader put the first plug-in in this file.
    plugin = next(b for b in blocks(ROOT / "docs/estimators.md", "python") if "class " in b)
    source = "import nbframe as nb\n" + plugin.partition("\nmodel = ")[0]
    (folder / "waits.py").write_text(source, encoding="utf-8")

    for command in commands(page):
        run = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
        assert (run.returncode, run.stderr) == (0, ""), command


@pytest.mark.parametrize("page", PAGES, ids=NAME)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))

    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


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


def api_sections():
    """Map each heading of the API reference to the names in its table's first column."""
    sections = (ROOT / "docs/api.md").read_text(encoding="utf-8").split("\n## ")[1:]
    return {
        section.partition("\n")[0]: {
            name
            for cell in re.findall(r"^\|([^|]*)", section, re.MULTILINE)
            for name in re.findall(r"`(\w+)[^`]*`", cell)
        }
        for section in sections
    }


def public_members(thing):
    if inspect.ismodule(thing):
        return set(thing.__all__)
    names = {*vars(thing), *inspect.get_annotations(thing)}
    return {name for name in names if name[0] != "_" and not hasattr(thing.__base__, name)}


def test_the_api_reference_has_exactly_the_public_names():
    listed = set()
    for heading, names in api_sections().items():
        if heading.startswith("`"):
            assert names == public_members(getattr(nb, heading.strip("`"))), heading
            listed.add(heading.strip("`"))
        else:
            listed |= names

    assert listed == {*nb.__all__, "report", "weka"}


@pytest.mark.parametrize("base", [nb.Estimator, nb.ArrayEstimator])
def test_the_estimators_page_has_every_member_of_the_base_classes(base):
    page = (ROOT / "docs/estimators.md").read_text(encoding="utf-8")

    assert [name for name in public_members(base) if not re.search(rf"`\.?{name}\b", page)] == []


def test_the_reading_path_exists_and_is_about_as_long_as_it_says():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    section = page.partition("## The reading path")[2].partition("\n## ")[0]
    files = [ROOT / "nbframe" / name for name in re.findall(r"`([\w/]+\.py)`", section)]

    assert 1500 < sum(path.read_text(encoding="utf-8").count("\n") for path in files) < 2200
