import nbframe as nb
from tests.cli.helpers import refusal, run, trained, write


def lines(command):
    return [" ".join(line.split()) for line in run(command).stdout.splitlines()]


def test_info_counts_gaps_and_classes():
    assert set(lines("info penguins.arff")) > {
        "Relation 'penguins': 344 rows, 8 attributes",
        "The class is 'species'.",
        "sex nominal male, female 11 2",
        "body_mass_g numeric 2700 to 6300, mean 4201.8 2 94",
        "Chinstrap 68 19.8%",
    }


def test_info_on_wide_sparse_data():
    names = "".join(f"@attribute w{j} numeric\n" for j in range(1500))
    rows = "{1499 6,1500 q},{2}\n{0 ?}\n{1499 3}\n"
    write("wide.arff", f"@relation r\n{names}@attribute k {{p,q}}\n@data\n{rows}")
    assert "... and 501 more, which --all lists" in lines("info wide.arff")
    assert set(lines("info wide.arff --all")) > {
        "Relation 'r': 3 rows, 1501 attributes, sparse, total weight 4",
        "w0 numeric 0 to 0, mean 0 1 1",
        "w1499 numeric 0 to 6, mean 3 0 3",
        "q 2 50.0%",
    }


def test_data_without_a_class():
    write("prices.csv", "day,price\n" + "".join(f"2024-01-{n:02},{n}.5\n" for n in range(1, 31)))
    assert "--no-class" in refusal("info prices.csv")
    assert "day date 2024-01-01 00:00:00 to 2024-01-30 00:00:00 0 30" in lines(
        "info prices.csv --no-class"
    )
    run("convert prices.csv prices.arff --no-class")
    assert "which is numeric" in run("info prices.arff").stdout


def test_convert_there_and_back():
    run("convert penguins.arff p.csv.gz")
    assert "344 rows" in run("convert p.csv.gz p.arff").stdout
    assert list(nb.load_arff("p.arff")) == list(nb.load_arff("penguins.arff"))


def test_convert_relabels_and_skips():
    write("in.csv", "k,x\na.,1\nb,2,3\nb,4\n")
    assert "in.csv:3" in refusal("convert in.csv out.arff --class k")
    result = run("convert in.csv out.arff --class k --relabel a.=a --skip-bad-rows")
    assert "--class 'k'" in result.stderr
    assert list(nb.load_arff("out.arff")) == [{"k": "a", "x": 1}, {"k": "b", "x": 4}]


def test_show_prints_the_matrix():
    run("train weather.arff -o m.json")
    assert run("show m.json").stdout == f"{trained('weather.arff')}\n"


def test_estimators_are_listed_and_checked(plugin):
    assert any(line.startswith("kernel KernelEstimator ") for line in lines("estimators"))
    report = lines("estimators --check my_plugin:Waiting")
    assert "passed weights count as copies" in report
    assert "skipped merge equals the whole: it has no merge()" in report
    assert "integrates" in refusal("estimators --check my_plugin:Flat")


def test_a_rule_of_the_checker_can_be_waived(plugin):
    text = run("estimators --check my_plugin:Flat --skip integrates").stdout
    assert "skipped  the density sums or integrates to 1: it was waived" in text
    assert "not one rule" in refusal("estimators --check normal --skip unheard")
    assert "needs --check" in refusal("estimators --skip order")
