import pytest

from tests.benchmarks import growth, online, peers
from tests.benchmarks.__main__ import compare, main
from tests.benchmarks.measure import Run

UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6}


def table(text):
    """The cells of a Markdown table, without its heading."""
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()[2:]]


def seconds(cell):
    number, unit = cell.split()
    return float(number) * UNITS[unit]


def assert_is_ratio(cell, numerator, denominator):
    expected = seconds(numerator) / seconds(denominator)
    number = cell.removesuffix("×")
    rounding = 0.5 * 10 ** -len(number.split(".")[1])
    assert abs(float(number) - expected) <= rounding + 0.011 * expected


def test_the_comparisons_run_at_a_tiny_size_and_both_sides_agree(capsys):
    assert main(["--scale", "0.001", "--seconds", "0"]) == 0

    timed = [row for row in table(capsys.readouterr().out) if row[3]]
    peers_met = {row[1] for row in timed}
    assert {"liac-arff", "pandas", "GaussianNB", "MultinomialNB", "River"} <= peers_met
    for _, _, ours, theirs, ratio, *_ in timed:
        assert_is_ratio(ratio, theirs, ours)


def test_the_plain_loop_gives_the_models_probabilities_for_every_row():
    for job in list(online.plug_ins(None, lambda full: 50))[:2]:
        ours, theirs = job.ours().result, job.theirs().result

        assert ours.shape == (50, 2)
        assert ours == pytest.approx(theirs, abs=1e-12)


def test_a_side_that_does_not_learn_fails_the_run(capsys, monkeypatch):
    monkeypatch.setattr(online.PlainLoop, "learn_one", lambda *arguments: None)

    assert main(["plug_ins", "--scale", "0.001", "--seconds", "0"]) == 1
    assert "a two-method plug-in" in capsys.readouterr().out.split("DIFFERENT")[0]


@pytest.mark.parametrize(("figure", "agree"), [(0.9, True), (0.8, False)])
def test_a_comparison_reports_a_missed_goal_and_sides_that_differ(capsys, figure, agree):
    job = peers.Job("Work", "Peer", 4, lambda: Run(2.0, 10, 0.9), lambda: Run(6.0, 30, figure))

    assert compare(job, seconds=0, scale=1) == agree
    row = "| Work | Peer | 2 s | 6 s | 3.0× | 4×, missed | 10 / 30 |"
    assert capsys.readouterr().out == row + ("\n" if agree else " DIFFERENT: 0.9, 0.8\n")


def test_every_growth_case_runs_at_a_tiny_size(capsys, tmp_path):
    growth.report(tmp_path, scale=0.001, seconds=0)

    rows = table(capsys.readouterr().out)
    assert [row[0] for row in rows] == list(growth.cases(tmp_path))
    for _, _, small, large, ratio, _ in rows:
        assert_is_ratio(ratio, large, small)


def test_quadratic_work_shows_a_growth_of_100(capsys, tmp_path, monkeypatch):
    cases = {"Pairs": (20, lambda size: lambda: Run(size**2 / 1000, size, None))}
    monkeypatch.setattr(growth, "cases", lambda folder: cases)
    growth.report(tmp_path, scale=1, seconds=0)

    assert table(capsys.readouterr().out) == [["Pairs", "20", "400 ms", "40 s", "100.0×", "200"]]
