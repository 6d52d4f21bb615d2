from tests.benchmarks import growth
from tests.benchmarks.__main__ import main


def test_the_comparisons_run_at_a_tiny_size_and_both_sides_agree(capsys):
    assert main(["--scale", "0.001", "--seconds", "0"]) == 0
    assert "GaussianNB" in capsys.readouterr().out


def test_the_growth_cases_run_at_a_tiny_size(capsys, tmp_path):
    growth.report(tmp_path, scale=0.001, seconds=0)

    assert capsys.readouterr().out.count("×") > 40
