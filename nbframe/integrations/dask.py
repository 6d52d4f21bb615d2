"""Training and prediction on Dask: a model for each partition or file, and `merge`."""

import copy
import os
from collections.abc import Iterable
from decimal import Decimal
from functools import partial
from typing import Any

import attrs
import numpy as np

from nbframe.classifier.encoding.inputs import is_row, table_for
from nbframe.classifier.encoding.kinds import named_kinds
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Header, Instances
from nbframe.data.frame_columns import is_frame
from nbframe.data.header import as_list
from nbframe.errors import DataError
from nbframe.formats.any_format import load_data, stream_data
from nbframe.integrations import needing

with needing("dask"):
    import dask.dataframe as dd
    import pandas as pd
    from dask.delayed import delayed

_SAMPLED_ROWS = 10_000
_MERGED_AT_ONCE = 8


def train(
    model: NaiveBayes, data: Any, class_attribute: str | int | None = None, **reading: Any
) -> NaiveBayes:
    """Return a copy of the model that has learned a Dask data frame, or a list of files.

    A model that is not built yet takes its attributes from the first rows. `reading` holds
    options of `stream_csv`. The work runs on Dask's current scheduler.
    """
    reading = {"ignore": model.options.ignore} | reading
    is_dask = hasattr(data, "map_partitions")
    parts = data.to_delayed() if is_dask else _paths(data)
    start = (
        copy.deepcopy(model) if model.is_built else _built(model, parts, class_attribute, reading)
    )
    start.check_mergeable("training by partitions")
    shipped = delayed(start.blank(), traverse=False)
    shards = [delayed(_learned)(shipped, part, reading) for part in parts]
    while len(shards) > 1:
        starts = range(0, len(shards), _MERGED_AT_ONCE)
        shards = [delayed(_merged)(*shards[at : at + _MERGED_AT_ONCE]) for at in starts]
    learned = shards[0].compute()
    if is_dask and not model.is_built:
        start.build_classifier(_with_sorted_classes(learned.header, data))
    return start.merge(learned)


def predict(model: NaiveBayes, data: Any, **reading: Any) -> Any:
    """Return a lazy series of labels, as text, for a Dask data frame or a list of files."""
    probabilities = predict_proba(model, data, **reading)
    return probabilities.map_partitions(partial(_best, model.costs), meta=("prediction", "str"))


def predict_proba(model: NaiveBayes, data: Any, **reading: Any) -> Any:
    """Return a lazy data frame of probabilities, with a column for each class."""
    reading = {"ignore": model.options.ignore} | reading
    meta = pd.DataFrame(columns=list(model.classes), dtype="float64")
    # A copy, so that what the model learns before the result is computed does not change it.
    shipped = delayed(copy.deepcopy(model), traverse=False)
    if hasattr(data, "map_partitions"):
        return data.map_partitions(_scored, shipped, {}, meta=meta.reindex(data._meta.index))
    return dd.from_delayed(
        [delayed(_scored)(path, shipped, reading) for path in _paths(data)], meta
    )


def _paths(data: Any) -> list[str]:
    paths = [data] if isinstance(data, str | os.PathLike) else data
    is_list = isinstance(paths, Iterable) and not is_frame(paths) and not is_row(paths)
    paths = list(paths) if is_list else [None]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(
            f"expected a Dask data frame or a list of files, not {type(data).__name__}. "
            "dask.dataframe.from_pandas makes one."
        )
    # A worker's current folder need not be ours.
    if not (paths := [os.path.abspath(path) for path in paths]):
        raise DataError("the list of files is empty.")
    return paths


def _built(
    model: NaiveBayes, parts: list[Any], class_attribute: str | int | None, reading: dict[str, Any]
) -> NaiveBayes:
    """Fix the kinds once: left to guess, partitions might differ and then fail to merge."""
    shipped = delayed(model, traverse=False)
    samples = (delayed(_sample)(shipped, p, class_attribute, reading).compute() for p in parts)
    for sample in samples:
        if len(sample):
            break
    header = sample.header
    # A column with no values so far, or too few to rule out text, is decided by a later part.
    while _undecided(header) and (later := next(samples, None)) is not None:
        for name in _undecided(header) & later.header.positions.keys() if len(later) else ():
            old, new = header.attribute(name), later.header.attribute(name)
            if old.kind == "nominal" and new.kind != "string":
                new = attrs.evolve(old, provisional=new.provisional)
            header = header.replace({header.position(name): new})
    # Otherwise only some of the parts might turn labels into text.
    open_labels = [j for j in header.positions_of("nominal") if header.attributes[j].provisional]
    header = header.replace(
        {j: attrs.evolve(header.attributes[j], provisional=None) for j in open_labels}
    )
    if model.options.needs_all_rows(sample.header):
        raise DataError(
            "learned attribute weights, and estimators with for_column(), need all rows at once. "
            "Build the model on some of the rows, then train it on the others."
        )
    model.warn_about(sample)
    model.options.check_names(sample.header, complete=True)
    return model.unbuilt().build_classifier(header)


def _undecided(header: Header) -> set[str]:
    return {attribute.name for attribute in header.attributes if attribute.provisional}


def _sample(
    model: NaiveBayes, part: Any, class_attribute: str | int | None, reading: dict[str, Any]
) -> Instances:
    if not isinstance(part, str):
        return table_for(model, part.head(_SAMPLED_ROWS), class_attribute)
    for kind, names in named_kinds(model.options.estimators).items():
        reading = reading | {kind: [*as_list(reading.get(kind)), *names]}
    with stream_data(part, -1 if class_attribute is None else class_attribute, **reading) as stream:
        first = next(stream.chunks(), None)
    return Instances.concatenate(stream.header, [first[:_SAMPLED_ROWS]] if first else [])


def _learned(blank: NaiveBayes, part: Any, reading: dict[str, Any]) -> NaiveBayes:
    model, name = copy.deepcopy(blank), blank.class_name
    if not isinstance(part, str):
        data = table_for(model, part)
        # An empty partition may declare Dask's stand-in for unknown categories.
        return model.declare(data.header).update_classifier(data) if len(data) else model
    with stream_data(part, name, header=model.header, **reading) as stream:
        return model.update_classifier(stream).declare(*stream.headers)


def _merged(first: NaiveBayes, *others: NaiveBayes) -> NaiveBayes:
    merged = copy.deepcopy(first)  # Dask may run a task again on the same arguments.
    for other in others:
        merged.merge(other)
    return merged


def _with_sorted_classes(header: Header, frame: Any) -> Header:
    """Order the classes as one process would, whichever partition met them first."""
    position = header.class_index or 0
    target = header.attributes[position]
    kind = frame.dtypes.rename(str).get(target.name, np.dtype(object))  # It may be in a struct.
    if isinstance(kind, pd.CategoricalDtype):
        return header
    labels = sorted(target.labels, key=Decimal if kind.kind in "iuf" else str)
    return header.replace({position: attrs.evolve(target, labels=labels)})


def _scored(part: Any, model: NaiveBayes, reading: dict[str, Any]) -> Any:
    is_file = isinstance(part, str)
    data = load_data(part, header=model.header, **reading) if is_file else part
    probabilities = model.distributions_for_instances(data)
    return pd.DataFrame(probabilities, None if is_file else part.index, list(model.classes))


def _best(costs: Any, probabilities: Any) -> Any:
    classes = probabilities.columns
    labels = classes.take(decisions(probabilities.to_numpy(), costs, list(classes)))
    return pd.Series(labels, probabilities.index, name="prediction")
