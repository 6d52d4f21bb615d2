"""Evaluation on rows that the model has not learned: a test table, or folds."""

import copy
from collections.abc import Iterator
from numbers import Integral
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.classifier.encoding.inputs import Rows
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Header, Instances, Stream
from nbframe.data.containers import as_instances
from nbframe.data.label_index import actual_classes
from nbframe.errors import DataError, EstimatorError, listed, shown, warn
from nbframe.evaluation.folds import shuffled, stratified_folds
from nbframe.evaluation.metrics import Evaluation, confusion, losses
from nbframe.spellings import overrides

# From this many rows per fold, it is faster to learn each fold once and merge the models.
_FEWEST_ROWS_TO_MERGE = 2000
# For each label, copying and merging models takes as long as learning this many values.
_VALUES_FOR_A_LABEL = 1000


def evaluate(model: NaiveBayes, test: Rows) -> Evaluation:
    """Measure a built model on test rows, which it does not learn.

    `test` is a table, a stream, a data frame or a list of dicts. A class that the model has never
    seen counts as a mistake, with a warning.

    Return an `Evaluation`. Raise `DataError` for bad data, or if no row has a class that the
    model knows.
    """
    test = in_memory(test, model)
    name, known = model.class_name, model.classes
    actual, unseen = actual_classes(test, name, known)
    _require_classes(test, name, actual)
    counts = np.bincount(actual + 1, test.weights, 1 + len(known) + len(unseen))[1 + len(known) :]
    if not (actual[actual >= 0] < len(known)).any():
        raise DataError(
            f"no test row has a class that the model knows. For {shown(name)}, the test data has "
            f"{listed(unseen)}, and the model has {listed(known)}. Rename them with relabel(), "
            "or --relabel OLD=NEW."
        )
    never_seen = dict(zip(unseen, counts.tolist(), strict=True))
    if never_seen:
        rows = ", ".join(
            f"{shown(label)} ({count:g})" for label, count in list(never_seen.items())[:8]
        )
        warn(f"the model has never seen these test classes, which count as wrong: {rows}.")
    logs = model.distributions_for_instances(test, log=True)[:, : len(known)]
    fold = np.zeros(len(test), np.intp)
    fields = {"method": "Test data", "class_name": name, "unseen_labels": never_seen}
    return _evaluation(
        (*known, *unseen), logs, actual, test.weights, model.costs, fold=fold, **fields
    )


def cross_validate(
    model: NaiveBayes,
    data: Rows,
    folds: int = 10,
    seed: int = 1,
    repeats: int = 1,
    class_attribute: str | int = -1,
) -> Evaluation:
    """Measure a model's settings on Weka's stratified folds. The model is not changed.

    `data` is a table, a stream, a data frame or a list of dicts, and `class_attribute` the name
    or position of its class. With `repeats`, the seeds are `seed`, `seed + 1` and so on, and the
    figures are means.

    Return an `Evaluation`. Raise `DataError` for bad data, or for more folds than rows.

    >>> data = Instances.from_arrays([[1.0], [1.5], [2.0], [8.0], [8.5], [9.0]], list("aaabbb"))
    >>> cross_validate(NaiveBayes(), data, folds=3).accuracy
    1.0
    """
    if not isinstance(model, NaiveBayes) or not isinstance(seed, int | Integral):
        raise TypeError("cross_validate takes a model, such as NaiveBayes(), and an integer seed.")
    data = in_memory(data, model, whole=True, class_attribute=class_attribute)
    if not isinstance(folds, int | Integral) or folds < 2:
        raise DataError(f"cross-validation needs 2 or more folds, not {shown(folds)}.")
    if not isinstance(repeats, int | Integral) or repeats < 1:
        raise DataError(f"repeats must be a whole number, 1 or more, not {shown(repeats)}.")
    # Check before splitting, so that an error gives the bad row's index in the whole table.
    model.unbuilt().check_rows(data)
    target = data.header.attributes[data.header.class_index or 0]
    if folds > len(data):
        raise DataError(f"there are more folds ({folds}) than rows ({len(data)}). Use fewer folds.")
    actual = actual_classes(data, target.name, target.labels)[0]
    _require_classes(data, target.name, actual)
    model.warn_about(data)
    runs = [_one_run(model, data, actual, folds, seed + repeat) for repeat in range(repeats)]
    if repeats == 1:
        return runs[0]
    return attrs.evolve(
        runs[0],
        method=f"{runs[0].method}, mean of {repeats} repeats",
        confusion_matrix=np.mean([run.confusion_matrix for run in runs], axis=0),
        log_loss=float(np.mean([run.log_loss for run in runs])),
        runs=tuple(runs),
    )


def percentage_split(data: Instances, percent: float, seed: int) -> tuple[Instances, Instances]:
    """Shuffle as Weka does, and return that percentage of the rows to train on, and the rest."""
    if not 0 < percent < 100:
        raise DataError(f"a split takes a percentage between 0 and 100, not {percent:g}.")
    count = int(len(data) * percent / 100 + 0.5)
    if not 0 < count < len(data):
        job = "test" if count else "train"
        raise DataError(f"a split at {percent:g}% of {len(data)} rows leaves none to {job} on.")
    order = shuffled(len(data), seed)
    return data[np.sort(order[:count])], data[np.sort(order[count:])]


def _one_run(
    model: NaiveBayes, data: Instances, actual: Indexes, folds: int, seed: int
) -> Evaluation:
    target = data.header.attributes[data.header.class_index or 0]
    tests = [np.sort(rows) for rows in stratified_folds(actual, folds, seed)]
    fold = np.empty(len(data), np.intp)
    for index, rows in enumerate(tests):
        fold[rows] = index
    logs = np.empty((len(target.labels), len(data))).T
    parts = [data[rows] for rows in tests]
    models: Iterator[NaiveBayes] = (
        built_without_warnings(model, data[fold != index]) for index in range(folds)
    )
    if _is_worth_merging(data, folds) and _merges_exactly(model, data.header):
        shards = [built_without_warnings(model, part) for part in parts]
        models = _merged_without_each(shards, built_without_warnings(model, data.header))
    for rows, part, trained in zip(tests, parts, models, strict=True):
        logs[rows] = trained.distributions_for_instances(part, log=True)
    fields = {"method": f"{folds}-fold cross-validation", "class_name": target.name}
    return _evaluation(target.labels, logs, actual, data.weights, model.costs, fold=fold, **fields)


def _is_worth_merging(data: Instances, folds: int) -> bool:
    # A merge visits every cell, while learning sparse rows visits only their stored values.
    if data.is_sparse or len(data) < _FEWEST_ROWS_TO_MERGE * folds:
        return False
    labels = sum(len(each.labels) for each in data.header.attributes)
    return len(data) * len(data.header.attributes) >= _VALUES_FOR_A_LABEL * labels


def _merges_exactly(model: NaiveBayes, header: Header) -> bool:
    own_build = overrides(type(model), NaiveBayes, "build_classifier", "update_classifier")
    if own_build or model.options.needs_all_rows(header):
        return False
    try:
        built_without_warnings(model, header).check_mergeable()
    except (DataError, EstimatorError):
        return False
    return True


def built_without_warnings(model: NaiveBayes, data: Instances | Header) -> NaiveBayes:
    """Build a fold's model, with the settings of another and without repeating its warnings."""
    fold_model = model.unbuilt()
    fold_model.warns = False
    fold_model.build_classifier(data)
    return fold_model


def _merged_without_each(shards: list[NaiveBayes], rest: NaiveBayes) -> Iterator[NaiveBayes]:
    """Yield, for each shard, `rest` merged with all the others. Recursion shares most merges."""
    if len(shards) == 1:
        yield rest
        return
    halves = shards[: len(shards) // 2], shards[len(shards) // 2 :]
    for half, other in (halves, halves[::-1]):
        merged = copy.deepcopy(rest)
        for shard in other:
            merged.merge(shard)
        yield from _merged_without_each(half, merged)


def in_memory(
    data: Rows, model: NaiveBayes, whole: bool = False, class_attribute: str | int = -1
) -> Instances:
    """Convert rows in any container to `Instances`.

    The default class is the rows' own, or else the model's, or else the last column. A built
    model decides the columns' kinds and which are parsed, unless `whole` asks for all columns.
    """
    if model.is_built and not whole:
        return as_instances(data, header=model.header, ignore=model.options.ignore)
    if model.is_built and class_attribute == -1 and not isinstance(data, Instances | Stream):
        class_attribute = model.class_name
    return as_instances(data, class_attribute, ignore=model.options.ignore)


def _require_classes(data: Instances, name: str, actual: Indexes) -> None:
    if not data.weights[actual >= 0].any():
        rows = f"row with a class {shown(name)} and a weight" if len(data) else "rows"
        raise DataError(f"the data has no {rows}, so nothing can be measured.")


def _evaluation(
    classes: tuple[str, ...],
    logs: Floats,
    actual: Indexes,
    weights: Floats,
    costs: dict[str, Any] | None,
    **fields: Any,
) -> Evaluation:
    """Evaluate log probabilities, which have no columns for classes that the model never saw."""
    known = logs.shape[1]
    if known < len(classes):
        logs = np.pad(logs, [(0, 0), (0, len(classes) - known)], constant_values=-np.inf)
    probabilities, counted = np.exp(logs), weights * (actual >= 0)
    predicted = decisions(probabilities[:, :known], costs, classes)
    matrix = confusion(predicted, actual, counted, len(classes))
    return Evaluation(
        classes=classes,
        confusion_matrix=matrix,
        log_loss=float(counted @ losses(probabilities, actual) / counted.sum()),
        majority_accuracy=float(matrix.sum(axis=1).max() / counted.sum()),
        probabilities=probabilities,
        log_probabilities=logs,
        costs=costs,
        actual=actual,
        weights=weights,
        **fields,
    )
