import tracemalloc
from collections import Counter
from datetime import UTC, datetime
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import nbframe as nb
from tests.making import HEADER, assert_same, every_family, mixed, model_of, numbers
from tests.paths import SAMPLES


@pytest.fixture
def weather():
    return nb.load_arff(SAMPLES / "weather.arff")


@pytest.mark.parametrize("numeric", ["normal", "kernel"])
@pytest.mark.parametrize(
    ("case", "answers"),
    [
        ("small_scale", "q"),
        ("constant_column", "q"),
        ("missing", "q"),
        ("constant_in_class", "p"),
        ("class_without_rows", "p"),
        ("far_query", "qq"),
        ("unseen_value", "p"),
    ],
)
def test_model_cases(shared, case, answers, numeric):
    data = nb.load_arff(shared / "data" / "cases" / f"{case}.arff")
    online = nb.NaiveBayes(numeric=numeric).build_classifier(data.header)
    for row in data:
        online.update_classifier(row)

    for model in (online, nb.NaiveBayes(numeric=numeric).build_classifier(data)):
        assert model.classify_instances(data[np.isnan(data.column("k"))]) == list(answers)


def test_labels_meet_by_text(shared):
    train, test = (
        nb.load_arff(shared / f"data/cases/label_order_{n}.arff") for n in ("train", "test")
    )

    model = nb.NaiveBayes().build_classifier(train)

    assert model.distributions_for_instances(test)[0] == pytest.approx([0.8, 0.2])


def test_declared_and_undeclared_labels():
    model = nb.NaiveBayes().build_classifier(
        HEADER.replace({5: nb.Attribute("k", "nominal", "pq")})
    )
    model.update_classifier({"tint": "teal", "k": "p"}, 3).update_classifier(
        {"tint": "plum", "k": "q"}
    )

    assert model.distribution_for_instance({"tint": "gold"})[0] == pytest.approx(4 / 7)
    assert model.distribution_for_instance({"tint": "rust"})[0] == pytest.approx(4 / 6)
    assert model.header.attribute("tint").labels == ("teal", "plum", "gold")


def test_python_values_meet_labels(weather):
    model = nb.NaiveBayes().build_classifier(weather)
    digits = nb.Instances.from_arrays([[1], [2], [2]], [0, 1, 1], nominal=[0])
    by_number = nb.NaiveBayes().build_classifier(digits)

    for windy in (True, np.True_):
        expected = model.distribution_for_instance({"windy": "TRUE"})
        assert model.distribution_for_instance({"windy": windy}) == pytest.approx(expected)
    assert [by_number.classify_instance({"x0": x}) for x in (1, 1.0, "1", True)] == list("0001")
    assert by_number.classify_instances(nb.Instances.from_arrays([[1.0], [2.0]])) == ["0", "1"]


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
def test_missing_values(weather, missing):
    model = nb.NaiveBayes().build_classifier(weather)
    row = dict.fromkeys(weather.header.names, missing)

    model.update_classifier(row).update_classifier(
        {**weather[0], "outlook": "fog", "play": missing}
    )

    assert model.distribution_for_instance(row) == pytest.approx([10 / 16, 6 / 16])
    assert model.header == weather.header


def test_any_mapping_or_frame_serves(weather):
    model = nb.NaiveBayes().build_classifier(weather)
    frame, counter = weather.to_frame(), Counter(humidity=70)

    expected = model.distributions_for_instances(weather)
    assert model.distributions_for_instances(frame) == pytest.approx(expected)
    assert_same(nb.NaiveBayes().build_classifier(frame), model, weather)
    assert model.distribution_for_instance(frame.iloc[0]) == pytest.approx(expected[0])
    assert_same(
        model.unbuilt().build_classifier(weather.header).update_classifier(frame), model, weather
    )
    assert (
        model.distribution_for_instance(counter)[0]
        == model.distribution_for_instance({**counter})[0]
    )


def test_a_model_from_plain_dicts_grows():
    day = datetime(2031, 3, 9, tzinfo=UTC)
    first = {"at": day, "n": 1, "on": True, "k": 7}
    model = nb.NaiveBayes(ignore=["id"]).build_classifier(nb.Header.from_example(first, "k"))
    model.update_classifier(first).add_attribute(nb.Attribute("town", "nominal"))
    model.update_classifier({"id": 5, "at": day.replace(year=2035), "town": "Elm", "k": 8})
    first["n"] = "changed later"

    assert model.classes == ("7", "8")
    assert model.distributions.keys() == ["at", "n", "on", "town"]
    assert model.distributions["town"]["7"].describe() == {0: 0}
    assert model.classify_instance({"at": day.replace(year=2034)}) == "8"


def test_a_class_without_rows_is_never_predicted():
    model = nb.NaiveBayes().build_classifier(HEADER)
    assert model.distribution_for_instance({"a": 1}) == pytest.approx([1 / 3] * 3)

    model.update_classifier([{"a": 1, "k": "q"}, {"a": 2, "k": "q"}, {"a": 9, "k": "r"}])

    p, q, r = model.distribution_for_instance({"a": 5})
    assert p == pytest.approx(max(q, r) / 5)


def test_ties_go_to_the_first_class():
    model = nb.NaiveBayes().build_classifier(numbers([0.1, 0.3, 0.7, 0.9], "aabb"))

    assert model.classify_instance({"x0": 0.5}) == "a"
    assert model.classify_instances(numbers([0.5], "b")) == ["a"]


def test_one_class_no_attributes_and_no_weight():
    assert nb.NaiveBayes().build_classifier(numbers([1], "a")).distribution_for_instance({}) == [1]
    weightless = nb.NaiveBayes().build_classifier(numbers([1, 1e9], "ab", [0, 0]))
    assert weightless.distribution_for_instance({"x0": 1}).tolist() == [0.5, 0.5]
    bare = nb.NaiveBayes(ignore="x0").build_classifier(numbers([1, 2, 3], "abb"))
    assert bare.classify_instances(numbers([1], "a")) == ["b"]


def test_a_wild_value_does_not_drown_other_evidence():
    data = numbers([[0, 1], [1, 2], [0, 8], [1, 9]], "aabb")

    for numeric in ("normal", "kernel"):
        model = nb.NaiveBayes(numeric=numeric).build_classifier(data)
        assert model.classify_instance({"x0": 1e30, "x1": 9}) == "b"
        assert model.classify_instances(numbers([[1e30, 9], [0, 1]], "aa")) == ["b", "a"]


def test_log_probabilities_keep_their_order_where_probabilities_round_to_one():
    model = nb.NaiveBayes().build_classifier(numbers(np.tile([[0], [2], [1], [3]], 200), "aabb"))

    logs = model.distributions_for_instances(
        numbers(np.tile([[1.8], [2], [2.2]], 200), "bbb"), log=True
    )

    assert (np.exp(logs[:, 1]) == 1).all()
    assert (np.diff(logs[:, 1]) > 0).all()
    assert (np.diff(logs[:, 0]) < 0).all()


def test_given_priors_are_kept():
    model = nb.NaiveBayes(priors={"p": 0.7, "q": 0.2, "r": 0.1}).build_classifier(mixed(0, rows=50))
    model.update_classifier({"k": "r"}, weight=500)

    assert model.distribution_for_instance({}) == pytest.approx([0.7, 0.2, 0.1])
    assert model.class_distribution.get_probability(0) == pytest.approx(0.7)
    with pytest.raises(nb.DataError, match="priors has no value for the class 's'"):
        model.update_classifier({"k": "s"})
    assert model.classes == ("p", "q", "r")


def test_a_subclass_may_replace_combine_or_wekas_methods(weather):
    class Voting(nb.NaiveBayes):
        def combine(self, evidence, log):
            votes = sum(each for _, each in evidence.probabilities()) + evidence.prior[:, None]
            return (votes / votes.sum(axis=0)).T

    class Contrary(nb.NaiveBayes):
        def distributionForInstance(self, row):
            return super().distributionForInstance(row)[::-1]

    voting = Voting().build_classifier(weather)
    votes = np.array([1 / 4 + 3 + 10 / 16, 1 / 2 + 3 + 6 / 16])
    assert voting.distribution_for_instance({"outlook": "sunny"}) == pytest.approx(
        votes / votes.sum()
    )
    plain = nb.prequential(nb.NaiveBayes(), weather).probabilities
    assert nb.prequential(Contrary(), weather).probabilities == pytest.approx(plain[:, ::-1])
    assert (
        nb.cross_validate(Contrary(), weather).correct
        == 14 - nb.cross_validate(nb.NaiveBayes(), weather).correct
    )


@every_family
@pytest.mark.parametrize("seed", range(4))
def test_an_explanation_adds_up_to_the_prediction(family, seed):
    model = model_of(family, attribute_weights={"b": 0.4}).build_classifier(mixed(seed, family))

    for row in [*mixed(9, family, 3), {"a": 1e9}]:
        explained = model.explain(row)
        logs = explained.prior + sum(explained.evidence.values())
        shares = np.exp(logs - logs.max())
        assert shares / shares.sum() == pytest.approx(
            model.distribution_for_instance(row), abs=1e-9
        )
        assert explained.prediction == model.classify_instance(row)


def test_an_explanation_ranks_the_evidence(weather):
    explained = (
        nb.NaiveBayes().build_classifier(weather).explain({"outlook": "sunny", "windy": False})
    )

    assert (explained.prediction, explained.runner_up) == ("yes", "no")
    assert explained.evidence["outlook"] == pytest.approx(np.log([3 / 12, 4 / 8]))
    assert explained.ranked()[0] == ("outlook", pytest.approx(np.log(0.5)))
    assert "sunny" in str(explained)


def test_the_model_reads_as_a_table(weather):
    model = nb.NaiveBayes().build_classifier(weather.relabel("outlook", {"sunny": "<b>\x1b"}))

    assert "mean           73    74.6" in str(model)
    assert "\x1b" not in str(model)
    assert "&lt;b&gt;" in model._repr_html_()
    assert "and 2 more attributes" in model.describe(most=2)


def test_identifiers_get_one_warning_and_stay():
    random = np.random.default_rng(0)
    X = np.column_stack([np.arange(60), random.permutation(60) + 500, random.normal(size=60)])
    X = np.column_stack([X, random.integers(0, 10**6, 60), np.arange(60)])
    data = nb.Instances.from_arrays(X, np.arange(60) // 30, nominal=[4])

    for job in (lambda m: m.build_classifier(data), lambda m: nb.cross_validate(m, data)):
        with pytest.warns(nb.DataWarning, match=r"^'x0', 'x1', 'x4' look like .*ignore") as caught:
            job(nb.NaiveBayes())
        assert [each.filename for each in caught] == [__file__]
    assert len(nb.NaiveBayes(ignore=["x0", "x1", "x4"]).build_classifier(data).distributions) == 2


def test_a_table_with_no_known_label_gets_a_warning(weather):
    model = nb.NaiveBayes().build_classifier(weather)

    with pytest.warns(nb.DataWarning, match=r"'outlook' has labels .* 14 of 14 rows: 'SUNNY'"):
        model.classify_instances(weather.relabel("outlook", str.upper))


def test_wide_sparse_data_stays_sparse():
    random = np.random.default_rng(0)
    X = sparse.random_array((2000, 20_000), density=0.002, rng=random, format="csr").ceil()
    data = nb.Instances.from_arrays(X, random.integers(0, 3, 2000))

    tracemalloc.start()
    with pytest.warns(nb.DataWarning, match='numeric="multinomial"'):
        model = nb.NaiveBayes().build_classifier(data)
    answers = model.distributions_for_instances(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 40e6  # Dense, the data alone would take 320 MB.
    assert answers[5] == pytest.approx(model.distribution_for_instance(data[5]), abs=1e-9)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda m, d: m.classify_instance({"outlok": "sunny"}), "'outlok'. Did you mean 'outlook'"),
        (lambda m, d: m.update_classifier({**d[0], "wind": 1}), "Did you mean 'windy'"),
        (
            lambda m, d: m.classify_instance({**d[0], "humidity": "damp"}),
            "'damp', which is not a number",
        ),
        (lambda m, d: m.classify_instance({**d[0], "humidity": np.inf}), "'humidity' is inf"),
        (lambda m, d: m.classify_instance({**d[0], "windy": []}), "not a single value"),
        (lambda m, d: m.update_classifier(d[0], weight=-1), "weight is -1"),
        (lambda m, d: m.update_classifier(dict(d[0]), weight=np.nan), "weight is nan"),
        (lambda m, d: m.update_classifier(dict(d[0]), weight=None), "weight is None"),
        (lambda m, d: m.update_classifier(d, weight=-1), "weight is -1"),
        (lambda m, d: m.classify_instances(numbers([1], "a")), "needs the attribute 'outlook'"),
        (lambda m, d: m.classify_instance(numbers([1], "a")[0]), "needs the attribute"),
        (lambda m, d: m.add_attribute(nb.Attribute("windy")), "already has"),
        (
            lambda m, d: m.add_attribute(nb.Attribute("bag", "relational")),
            "'bag' is relational.*ignore",
        ),
        (lambda m, d: nb.NaiveBayes().classify_instance({}), "build_classifier first"),
        (lambda m, d: nb.NaiveBayes(ignore=["windi"]).build_classifier(d.header), "'windy'"),
        (
            lambda m, d: nb.NaiveBayes(estimators={"z": "kernel"}).build_classifier(d),
            "no such attribute",
        ),
        (lambda m, d: nb.NaiveBayes(ignore=["play"]).build_classifier(d), "is the class"),
        (lambda m, d: nb.NaiveBayes(priors={"yes": -1}), "not negative"),
        (lambda m, d: nb.NaiveBayes(priors={"yes": 1, "nO": 1}).build_classifier(d), "'nO'"),
        (lambda m, d: nb.NaiveBayes(half_life=0), "half_life must be"),
        (
            lambda m, d: nb.NaiveBayes(attribute_weights="learn").build_classifier(d.header),
            "bare header",
        ),
        (
            lambda m, d: m.build_classifier(nb.Header("r", d.header.attributes, "humidity")),
            "'humidity' is numeric.*class_attribute=NAME.*'outlook', 'windy', 'play'",
        ),
        (
            lambda m, d: m.build_classifier(
                nb.Header("r", [nb.Attribute("k", "nominal", range(10_001))])
            ),
            "limit is 10,000",
        ),
        (
            lambda m, d: m.build_classifier(
                nb.Header("r", [nb.Attribute(name, "nominal", range(5000)) for name in "xk"])
            ),
            "limit of 20,000,000 cells",
        ),
    ],
)
def test_bad_input_is_named_and_changes_nothing(weather, act, message):
    model = nb.NaiveBayes().build_classifier(weather)
    before = str(model)

    with pytest.raises(nb.DataError, match=message):
        act(model, weather)

    assert str(model) == before


@pytest.mark.parametrize("bad", ["inf", "foo"])
def test_a_stream_goes_on_after_a_bad_row_and_no_row_is_lost_or_learned_twice(bad):
    text = f"@relation r\n@attribute x real\n@attribute k {{a,b}}\n@data\n1,a\n{bad},a\n2,b\n3,b\n"
    stream = nb.stream_arff(StringIO(text))
    model = nb.NaiveBayes().build_classifier(stream.header)
    with pytest.raises(nb.DataError, match=r":6: .* 1 row was learned"):
        model.update_classifier(stream)
    assert model.stream_position == 1

    model.update_classifier(stream)

    assert (model.stream_position, model.class_distribution.describe()) == (4, {0: 1, 1: 2})


def test_a_build_from_a_spent_stream_keeps_the_old_model():
    stream = nb.stream_arff(SAMPLES / "weather.arff")
    model = nb.NaiveBayes().build_classifier(stream)

    with pytest.raises(nb.DataError, match="read to its end"):
        model.build_classifier(stream)

    assert "14 rows" in str(model)


def test_a_subclass_in_wekas_style_is_obeyed(weather):
    class Doubling(nb.NaiveBayes):
        def __init__(self):
            super().__init__()
            self.builds = []

        def buildClassifier(self, data):
            self.builds.append(len(data))
            super().buildClassifier(data)

        def updateClassifier(self, instance):
            super().updateClassifier(instance, 2)

        def classifyInstance(self, instance):
            return super().classifyInstance(instance).upper()

    model = Doubling()
    model.build_classifier(weather)
    model.unlearn(weather[0])

    assert "26 rows" in str(model)
    assert set(model.classify_instances(weather)) == {"YES", "NO"}
    assert (nb.cross_validate(model, weather).total, model.builds) == (14, [14])


def test_a_frame_meets_the_model_by_its_class_and_may_hold_anything_else():
    frame = pd.DataFrame({"k": [2**53 + 1, 2**53 + 2] * 2, "x": [1.0, 8, 2, 9]})
    model = nb.NaiveBayes().build_classifier(nb.Instances.from_frame(frame, "k"))

    assert nb.cross_validate(model, frame, 2).class_name == "k"
    frame["lists"] = [[1]] * 4
    assert len(model.update_classifier(frame).classes) == 2
    assert nb.evaluate(model, frame).accuracy == 1


def test_options_may_name_attributes_that_are_still_to_come():
    header = nb.Header.from_example({"user_age": 3, "sensor_1": 2, "k": "a"})
    model = nb.NaiveBayes(ignore="user_id", estimators={"sensor_2": "kernel"}).build_classifier(
        header
    )

    model.add_attribute(nb.Attribute("sensor_2"))

    assert isinstance(model.distributions["sensor_2"][0], nb.KernelEstimator)


def test_the_position_is_that_of_the_last_stream_even_if_it_fails_at_once():
    data = numbers([1, 2, np.inf], "aab")
    model = nb.NaiveBayes().build_classifier(nb.Stream(data.header, [data[:2]]))

    with pytest.raises(nb.DataError, match="0 rows were learned"):
        model.update_classifier(nb.Stream(data.header, [data[2:]]))

    assert model.stream_position == 0


def test_bools_are_the_same_in_a_row_and_in_a_table():
    rows = [{"a": a, "k": "ppqq"[i]} for i, a in enumerate(["True", "true", "False", "TRUE"])]
    header = nb.Header("r", [nb.Attribute(name, "nominal") for name in "ak"])
    singly, together = (nb.NaiveBayes().build_classifier(header) for _ in range(2))
    by_number = nb.NaiveBayes().build_classifier(numbers([0, 1], "ab"))

    nb.prequential(together, pd.DataFrame(rows))

    assert_same(singly.update_classifier(rows), together, rows)
    assert by_number.classify_instances(pd.DataFrame({"x0": [True, False]})) == ["b", "a"]
