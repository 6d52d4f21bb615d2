import math
import re

import attrs
import numpy as np
import pytest
from scipy import special

import nbframe as nb
from nbframe.estimators.registry import BUILT_IN
from tests import making


class Exponential(making.Exponential):
    """The same formula, with a rate that the broken estimators can replace."""

    @property
    def rate(self):
        return (self.count + 1) / (self.total + 1)

    def get_probability(self, value):
        return self.rate * math.exp(-self.rate * value)


@attrs.define
class Poisson(nb.Estimator):
    support = "count"
    _sum_of_values: float = attrs.field(default=0.0, init=False)
    _sum_of_weights: float = attrs.field(default=0.0, init=False)

    def add_value(self, value, weight=1.0):
        self._sum_of_values += weight * value
        self._sum_of_weights += weight

    def get_probability(self, value):
        rate = (self._sum_of_values + 1) / (self._sum_of_weights + 1)
        return math.exp(value * math.log(rate) - rate - math.lgamma(value + 1))


class FixedLabels(nb.Estimator):
    support = "label"

    def __init__(self, labels=0):
        self.counts = np.zeros(labels)

    def add_value(self, value, weight=1.0):
        self.counts[value] += weight

    def get_probability(self, value):
        return (self.counts[value] + 1) / (self.counts.sum() + len(self.counts))


class Labels(FixedLabels):
    def for_attribute(self, attribute):
        return type(self)(len(attribute.labels))

    def merge(self, other):
        self.counts = self.counts + other.counts

    def renumber(self, indexes, count):
        self.counts = np.bincount(indexes, self.counts, count)


def failed_rules(estimator):
    with pytest.raises(nb.EstimatorError) as caught:
        nb.check_estimator(estimator)
    return dict(re.findall(r"FAILED  (.*?): (.*)", str(caught.value)))


SETTINGS = ["binned(width=0.5)", "binned(edges=[0, 2])", "multinomial(complement=True)"]


@pytest.mark.parametrize("name", [*sorted(BUILT_IN.keys() - {"binned"}), *SETTINGS])
def test_built_ins_pass_with_nothing_left_out(name):
    skipped = nb.check_estimator(name).skipped
    depend_on_the_support = {
        "renumber moves the labels",
        "the density sums or integrates to 1",
        "the ends of the support work",
        "values far from zero work",
    }
    assert skipped.keys() <= depend_on_the_support


@pytest.mark.parametrize(
    "estimator",
    [
        making.Exponential,
        making.FullExponential(),
        Poisson,
        Labels,
        *map(FixedLabels, [2, 3, 9]),
        nb.DiscreteEstimator(7),
    ],
)
def test_right_plug_ins_pass(estimator):
    assert "the density sums or integrates to 1" in nb.check_estimator(estimator).passed


def test_the_report_lists_each_rule_and_why_it_is_skipped():
    text = str(nb.check_estimator(Exponential))
    assert "passed   weights count as copies" in text
    assert "skipped  merge equals the whole: it has no merge()" in text
    assert "normalized is False" in str(nb.check_estimator("bernoulli"))
    assert "renumber moves the labels" in nb.check_estimator(Labels).passed


def test_the_instance_is_left_unused():
    nb.check_estimator(estimator := making.FullExponential())
    assert estimator.count == 0


DENSITIES = {
    "cauchy": ("real", lambda x: 1 / (math.pi * (1 + (x - 1) ** 2))),
    "logistic that overflows": ("real", lambda x: math.exp(-x) / (1 + math.exp(-x)) ** 2),
    "very wide": ("real", lambda x: math.exp(-abs(x) / 1e7) / 2e7),
    "spike": ("real", lambda x: math.exp(-abs(x + 0.5) * 1e5) * 5e4),
    "steps": ("real", lambda x: (-7.3 < x < 11.1) / 18.4),
    "pareto": ((1, math.inf), lambda x: 0.2 * x**-1.2),
    "below a bound": ((-math.inf, 3), lambda x: math.exp(x - 3)),
    "arcsine": ((0, 1), lambda x: 1 / (math.pi * math.sqrt(x * (1 - x)))),
    "tiny range": ((1e-9, 3e-9), lambda x: 5e8),
    "gamma with a pole": ("positive", lambda x: x**-0.9 * math.exp(-x) / math.gamma(0.1)),
    "levy": ("positive", lambda x: x**-1.5 * math.exp(-0.5 / x) / math.sqrt(2 * math.pi)),
    "zeta": ("count", lambda k: (k + 1) ** -1.3 / special.zeta(1.3)),
    "factorial": ("count", lambda k: 0.5**k * math.exp(-0.5) / math.factorial(int(k))),
}


@pytest.mark.parametrize("name", DENSITIES)
def test_hard_densities_pass_and_fail_when_one_percent_off(name):
    class Fixed(Exponential):
        support, factor = DENSITIES[name][0], 1.0
        waived_rules = ("ends",) if name == "arcsine" else ()  # It is infinite at both.

        def get_probability(self, value):
            return self.factor * DENSITIES[name][1](value)

    assert "the density sums or integrates to 1" in nb.check_estimator(Fixed).passed
    for Fixed.factor in (0.99, 1.01):
        ((rule, example),) = failed_rules(Fixed).items()
        assert "integrates to 1" in rule
        assert float(re.search(r"s to (\S+)", example)[1]) == pytest.approx(Fixed.factor, abs=1e-3)


class Negative(Exponential):
    def get_probability(self, value):
        return super().get_probability(value) - 0.01


class Raises(Exponential):
    def add_value(self, value):
        pass


class Shared(Exponential):
    seen = []

    def add_value(self, value, weight=1.0):
        self.seen.append(value)

    rate = property(lambda self: (len(self.seen) + 1) / (sum(self.seen) + 1))


class NeedsValues(Exponential):
    rate = property(lambda self: self.count / self.total)


class WrongSupport(Exponential):
    support = "count"


class Floored(Exponential):
    def get_probability(self, value):
        return super().get_probability(value) + 1e-9


class HalfSmoothed(Labels):
    def get_probability(self, value):
        return (self.counts[value] + 1) / (self.counts.sum() + len(self.counts) - 1)


class Unweighted(Exponential):
    def add_value(self, value, weight=1.0):
        super().add_value(value)


class WholeWeights(Exponential):
    def add_value(self, value, weight=1.0):
        super().add_value(value, int(weight))


class KeepsLast(Exponential):
    def add_value(self, value, weight=1.0):
        self.total = value


class Stale(Exponential):
    cached = None

    @property
    def rate(self):
        self.cached = self.cached or super().rate
        return self.cached


class UnweightedArrays(Exponential):
    def add_values(self, values, weights):
        self.count += len(values)
        self.total += values.sum()


class WrongLogs(Exponential):
    def log_probabilities(self, values):
        return -self.rate * values


class HalfMerged(Exponential):
    def merge(self, other):
        self.count += other.count


class Aliased(FixedLabels):
    def merge(self, other):
        self.counts = self.counts + other.counts if self.counts.any() else other.counts


class HalfScaled(Exponential):
    def scale(self, factor):
        self.count *= factor


class NeverNegative(making.FullExponential):
    def scale(self, factor):
        super().scale(abs(factor))


class Unmoved(Labels):
    def renumber(self, indexes, count):
        self.counts = np.pad(self.counts, (0, count - len(self.counts)))


class Unsavable(Exponential):
    def __init__(self):
        super().__init__()
        self.link = math.log


class Forgetful(Exponential):
    def get_state(self):
        return {"count": self.count, "total": 0.0}


class Curved(nb.ExponentialEstimator):
    normalized, shortcut = False, "line"

    def log_density(self, x, slope, offset):
        return slope * x**2 + offset


BROKEN = [
    (Negative, "not negative", "is -0.00"),
    (Raises, "not negative", "TypeError"),
    (Shared, "share no state", "another copy"),
    (NeedsValues, "empty", "ZeroDivisionError"),
    (WrongSupport, "sums or integrates", "it sums to 1.05"),
    (Floored, "sums or integrates", "it integrates to"),
    (HalfSmoothed, "sums or integrates", "it sums to 1.1"),
    (Unweighted, "weights count", "after learning 0.25, 1.0, 0.5 with weights 1, 3, 2"),
    (WholeWeights, "weights count", "copies of weight 0.25"),
    (KeepsLast, "order", "reverse order"),
    (Stale, "asking", "cached"),
    (UnweightedArrays, "array and scalar", "add_values"),
    (WrongLogs, "array and scalar", "log_probabilities"),
    (Curved, "array and scalar", "shortcut"),
    (HalfMerged, "merge", "two parts"),
    (Aliased(4), "merge", "learns more"),
    (HalfScaled, "scale", "scale(0.25)"),
    (NeverNegative, "unlearning", "scale(-1)"),
    (Unmoved, "renumber", "renumber([1, 2, 3, 5], 6)"),
    (Unsavable, "saving", "link"),
    (Forgetful, "saving", "saved and loaded"),
]


@pytest.mark.parametrize(("estimator", "rule", "example"), BROKEN)
def test_a_broken_estimator_fails_its_rule_alone(estimator, rule, example):
    ((title, text),) = failed_rules(estimator).items()
    assert rule in title
    assert example in text


def test_every_failed_rule_is_named():
    class Worse(HalfMerged, Unweighted):
        pass

    assert list(failed_rules(Worse)) == ["weights count as copies", "merge equals the whole"]


@pytest.mark.parametrize("base", [nb.MDLEstimator, nb.MultinomialEstimator])
def test_faults_show_in_estimators_that_give_1_on_their_own(base):
    class Unmerged(base):
        class statistics(base.statistics):
            def merge(self, other, pairing):
                pass

    assert "merge equals the whole" in failed_rules(Unmerged)


class HourOfDay(nb.Estimator):
    support = (0, 24)

    def __init__(self):
        self.counts = [1.0] * 24

    def add_value(self, value, weight=1.0):
        self.counts[self.hour(value)] += weight

    def get_probability(self, value):
        return self.counts[self.hour(value)] / sum(self.counts)

    def hour(self, value):
        return int(value)


class Beta(Exponential):
    support = (0, 1)

    def get_probability(self, value):
        return self.rate * math.exp((self.rate - 1) * math.log(value))


class RawSums(nb.Estimator):
    count = total = squares = 0.0

    def add_value(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value
        self.squares += weight * value**2

    def get_probability(self, value):
        mean = self.total / (self.count or 1)
        variance = max(self.squares / (self.count or 1) - mean**2, 1e-2)
        return math.exp(-((value - mean) ** 2) / (2 * variance)) / math.sqrt(2 * math.pi * variance)


class RunningMean(Exponential):
    mean = 1.0
    rate = property(lambda self: 1 / (self.mean + 0.1))

    def add_value(self, value, weight=1.0):
        self.count += weight
        self.mean += (value - self.mean) * weight / self.count


@pytest.mark.parametrize(
    ("estimator", "rule", "example"),
    [
        (HourOfDay, "the ends of the support work", "IndexError"),
        (Beta, "the ends of the support work", "get_probability(0.0)"),
        (RawSums, "values far from zero work", "Raw sums"),
        (RunningMean, "weights count as copies", "ZeroDivisionError"),
    ],
)
def test_faults_at_the_extremes_are_found(estimator, rule, example):
    failed = failed_rules(estimator)

    assert list(failed) == [rule]
    assert example in failed[rule]


def test_the_mended_hour_of_day_passes():
    class Wrapped(HourOfDay):
        def hour(self, value):
            return int(value) % 24

    assert "the ends of the support work" in nb.check_estimator(Wrapped).passed


def test_a_rule_is_waived_by_name():
    report = nb.check_estimator(KeepsLast, skip=["order"])

    assert report.skipped["order does not matter"] == "it was waived"
    assert "weights count as copies" in report.passed
    with pytest.raises(nb.EstimatorError, match="skip names 'speed', which is not one rule"):
        nb.check_estimator(KeepsLast, skip="speed")


def test_the_users_own_values_are_tried():
    class Superstitious(Exponential):
        def add_value(self, value, weight=1.0):
            super().add_value(value, weight if value != 13 else math.nan)

    values = [*np.linspace(0, 100, 101), None]
    assert "order does not matter" in nb.check_estimator(Superstitious).passed
    assert "order does not matter" in nb.check_estimator("kernel", values=values).passed
    assert nb.check_estimator("normal", values=1.7e12 + np.arange(50) * 6e4).passed
    with pytest.raises(nb.EstimatorError, match=r"after learning values from 0\.0 to 100\.0"):
        nb.check_estimator(Superstitious, values=values)
    with pytest.raises(nb.EstimatorError, match="values holds -1, but the estimator needs"):
        nb.check_estimator(Superstitious, values=[-1])
