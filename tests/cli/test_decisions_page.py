"""What docs/decisions.md says about its commands' output is true."""

import json
import shlex
import shutil

import pytest

from tests.cli.helpers import run, table
from tests.paths import ROOT, SAMPLES
from tests.test_docs import commands

PAGE = ROOT / "docs/decisions.md"


def test_from_a_raw_file_to_a_costed_and_explained_model(folder):
    pytest.importorskip("matplotlib")
    shutil.copytree(SAMPLES, folder / "arff_data")
    lines = [shlex.join(command[1:]) for command in commands(PAGE)]

    _, plain, compared, costed, _, _, explained, stricter = (run(x).stdout for x in lines)

    assert "'id' looks like a row number or ID" in run("info arff_data/loans.csv").stderr
    assert "no better than the majority class" in plain
    assert "'default' is hardly ever predicted" in compared
    assert "--attribute-weights learn" in compared.splitlines()[-1]
    assert costed.endswith("--attribute-weights learn --ignore id --costs default=5\n")
    figures = json.loads(run(f"{lines[4]} --json").stdout)
    assert figures["recall"][1] == pytest.approx(0.5, abs=0.1)
    head, *rows = table(explained)
    by_id = {row[0]: dict(zip(head, row, strict=True)) for row in rows}
    assert all((row[1] == "default") == (float(row[3]) > 1 / 6) for row in rows)
    assert all((row[1] == "default") == (float(row[3]) > 1 / 11) for row in table(stricter)[1:])
    page = PAGE.read_text(encoding="utf-8").splitlines()
    names, *quoted = (x.strip("| ").split(" | ") for x in page if x.startswith("| "))
    assert len(quoted) == 2
    for cells in quoted:
        for name, cell in zip(names, cells, strict=True):
            found = by_id[cells[0]][name]
            assert found == cell or f"{float(found):.{len(cell) - 2}f}" == cell
