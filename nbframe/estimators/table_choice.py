"""Which kind of table holds an estimator's cells."""

from nbframe.errors import EstimatorError, listed, shown
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.base import Estimator
from nbframe.estimators.serialization import same_state
from nbframe.estimators.statistics.base import Statistics
from nbframe.estimators.statistics.label_counts import LabelCounts
from nbframe.estimators.statistics.word_counts import WordCounts
from nbframe.estimators.support import check_support
from nbframe.estimators.tables.histogram_table import array_table
from nbframe.estimators.tables.object_table import ObjectTable
from nbframe.estimators.tables.overrides import WORK, OverrideTable
from nbframe.estimators.tables.shortcuts import SHORTCUTS
from nbframe.estimators.tables.table import Table
from nbframe.spellings import overrides


def make_table(estimator: Estimator) -> Table:
    """Return an empty table for this estimator, or raise `EstimatorError` if it is ill-formed."""
    check_support(estimator)
    if not isinstance(estimator, ArrayEstimator):
        return ObjectTable(estimator)
    _check_family(estimator)
    kind = type(estimator)
    overridden = {work for work, names in WORK.items() if overrides(kind, ArrayEstimator, *names)}
    return OverrideTable(estimator, overridden) if overridden else array_table(estimator)


def can_share_table(one: Estimator, other: Estimator) -> bool:
    """Tell whether the table of one estimator can hold the cells of another."""
    if isinstance(one, ArrayEstimator):
        return same_state(one, other)
    return type(one) is type(other) and one.support == other.support


def _check_family(family: ArrayEstimator) -> None:
    name, statistics = type(family).__name__, getattr(family, "statistics", None)
    if "_cell" in vars(family):
        raise EstimatorError(f"this {name} has been used. A model needs an unused one.")
    if not (isinstance(statistics, type) and issubclass(statistics, Statistics)):
        raise EstimatorError(
            f"{name} must set statistics to nb.Sums, nb.Moments, nb.LabelCounts, nb.Histogram or "
            "nb.WordCounts: the class, without brackets."
        )
    for kind, support in ((LabelCounts, "label"), (WordCounts, "text")):
        if issubclass(statistics, kind) and family.support != support:
            raise EstimatorError(f"{name} keeps {kind.__name__}, so set support = {support!r}.")
    if family.shortcut not in (None, *SHORTCUTS):
        raise EstimatorError(
            f"{name}'s shortcut is {shown(family.shortcut)}, "
            f"but must be {listed(SHORTCUTS)} or None."
        )
