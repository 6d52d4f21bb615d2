import json

import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from nbframe.evaluation.candidates import default_candidates
from nbframe.evaluation.comparison import corrected_t_test
from nbframe.evaluation.hints import hints
from tests.paths import SAMPLES

table = nb.Instances.from_arrays


def copied_signal(rows=400, rare=0.25):
    """One weak signal, twelve times: plain Naive Bayes is far too sure."""
    random = np.random.default_rng(0)
    y = random.random(rows) < rare
    signal = random.normal(0.8 * y)
    return table(signal[:, None] + random.normal(0, 0.1, (rows, 12)), np.where(y, "yes", "no"))


def test_the_t_test_on_a_worked_example():
    # The mean is 3 and the variance 2.5, so t = 3 / sqrt((1/5 + 1/4) * 2.5) = sqrt(8). With four
    # degrees of freedom, p = 1 - t (t^2 + 6) / (t^2 + 4)^1.5. Uncorrected, p would be 0.013.
    expected = 1 - 8**0.5 * 14 / 12**1.5

    assert corrected_t_test(np.array([1.0, 2, 3, 4, 5]), folds=5) == pytest.approx(expected)
    assert expected == pytest.approx(0.0474, abs=1e-4)
    assert corrected_t_test(np.zeros(5), 5) == 1
    assert corrected_t_test(np.ones(5), 5) == 0


def test_the_default_candidates_find_learned_weights():
    data, shown = copied_signal(), []

    result = nb.compare(data, repeats=1, progress=lambda n: shown.extend(n) or n)

    assert len(shown) == 6 and set(shown) == set(result.results)
    losses = [each.log_loss for each in result.results.values()]
    assert losses == sorted(losses)
    assert all("learned" in name for name in result.as_good_as_best)
    assert not result.best.is_built
    for model in (result.best, eval(result.best_options, vars(nb) | {"NaiveBayes": nb.NaiveBayes})):
        assert nb.cross_validate(model, data).log_loss == losses[0]
    assert str(result).endswith(f"Best: {result.best_options}")
    assert "<table" in result._repr_html_()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["best"] == result.best_name


def test_own_models_are_ranked_by_cost_on_the_same_folds():
    data = copied_signal()
    models = {"blind": nb.NaiveBayes(ignore=data.header.names[:-1]), "plain": nb.NaiveBayes()}

    assert nb.compare(data, models).best_name == "blind"
    result = nb.compare(data, models, costs={"yes": 3})

    assert (result.best_name, result.ranked_by) == ("plain", "mean_cost")
    assert (result.best.costs, models["plain"].costs) == ({"yes": 3}, None)
    plain, blind = result.results.values()
    assert len(plain.runs) == 3 and np.array_equal(plain.runs[2].fold, blind.runs[2].fold)
    gaps = blind.by_fold("mean_cost") - plain.by_fold("mean_cost")
    assert result.p_values == {"plain": 1, "blind": corrected_t_test(gaps, 10)}


def test_models_that_cannot_be_compared_are_refused():
    data = copied_signal(40)
    with pytest.raises(nb.DataError, match="costs differ"):
        nb.compare(data, [nb.NaiveBayes(), nb.NaiveBayes(costs={"yes": 2})])
    with pytest.raises(TypeError, match="give ignore to each"):
        nb.compare(data, [nb.NaiveBayes()], ignore=["x0"])
    with pytest.raises(TypeError, match="one or more models"):
        nb.compare(data, [])


@pytest.mark.parametrize(
    ("data", "fixed", "expected"),
    [
        (table([[0.5, 1]], ["a"]), {}, "normal kernel mdl"),
        (table([[-1, 1]], ["a"]), {}, "normal kernel mdl"),
        (
            table([[0.5, 1, np.nan]], ["a"]),
            {"ignore": ["x0"]},
            "normal kernel mdl poisson negative_binomial multinomial",
        ),
        (
            table(sparse.csr_array([[0, 2]]), ["a"]),
            {},
            "normal multinomial multinomial(complement=True) bernoulli",
        ),
        (table([[1]], ["a"], nominal=[0]), {}, "plain"),
        (table([[1]], ["a"]), {"numeric": "kernel"}, "plain"),
    ],
)
def test_the_candidates_suit_the_data(data, fixed, expected):
    names = expected.split()
    assert list(default_candidates(data, fixed)) == [
        *names,
        *(f"{name}, learned weights" for name in names),
    ]
    assert list(default_candidates(data, fixed | {"attribute_weights": "learn"})) == names


@pytest.mark.parametrize("container", ["pandas", "dicts", "instances"])
def test_any_container_with_the_class_anywhere(container):
    data = nb.load_arff(SAMPLES / "iris.arff")
    names = ["species", *data.header.names[:-1]]
    rows = [{name: row[name] for name in names} for row in data]
    given = {
        "pandas": lambda: pytest.importorskip("pandas").DataFrame(rows),
        "dicts": lambda: rows,
        "instances": lambda: nb.Instances.from_rows(rows, None),
    }[container]()
    by_name = {"class_attribute": "species"}

    for model in (nb.NaiveBayes(), nb.NaiveBayes().build_classifier(data)):
        expected = nb.cross_validate(model, data).log_loss
        assert nb.cross_validate(model, given, **by_name).log_loss == pytest.approx(expected)
        (result,) = nb.compare(given, [model], repeats=1, **by_name).results.values()
        assert result.log_loss == pytest.approx(expected)
        ranked = dict(nb.rank_attributes(model, given, **by_name))
        assert ranked == pytest.approx(dict(nb.rank_attributes(model, data)))
    assert nb.evaluate(model, given).correct == nb.evaluate(model, data).correct


@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")
def test_attributes_are_ranked_on_rows_that_were_not_learned():
    rows = [
        {"id": f"n{i}", "sure": i % 2, "half": i % 4 == 0, "k": "ab"[i % 2]} for i in range(400)
    ]
    data = nb.Instances.from_rows(rows, nominal=["id", "sure"])
    model = nb.NaiveBayes().build_classifier(data)

    ranked = nb.rank_attributes(nb.NaiveBayes(), data)

    # Where half is false, a third of the rows are a: 1 - 3/4 * H(1/3) = 0.311 bits.
    assert dict(ranked) == pytest.approx({"sure": 1, "half": 0.311, "id": 0}, abs=0.02)
    assert [name for name, _ in ranked] == ["sure", "half", "id"]
    assert model.rank_attributes(data) == ranked
    assert dict(nb.rank_attributes(model, data, learned=False))["id"] > 0.3


def test_hints_name_compare_and_costs():
    data = copied_signal(rare=0.1)

    def said(**settings):
        return hints(nb.cross_validate(nb.NaiveBayes(**settings), data))

    (line,) = said()
    assert "majority class" in line and "priors" in line and "nbframe compare" in line
    assert "--costs yes=" in said(attribute_weights="learn")[-1]
    assert said(attribute_weights="learn", costs={"yes": 9}) == []
    assert "costs no less" in said(costs={"yes": 0.5})[0]


def test_the_published_tables(shared):
    def load(name, *arguments):
        return nb.load_csv(shared / "data/tables" / f"{name}.csv.gz", *arguments)

    telco = nb.compare(load("telco"), ignore=["customerID"])
    attrition = nb.compare(load("attrition", "Attrition"), ignore=["EmployeeNumber"])
    stroke = nb.cross_validate(nb.NaiveBayes(ignore=["id"], costs={1: 15}), load("stroke"))

    assert telco.results[telco.best_name].accuracy > 0.795
    assert attrition.results[attrition.best_name].accuracy >= 0.87
    assert stroke.log_loss <= 0.29
    assert stroke.recall[stroke.classes.index("1")] > 0.6
