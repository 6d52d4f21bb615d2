"""One run of `nbframe weka`: do what the flags ask, and print it as Weka does."""

import math
import time
from collections.abc import Iterator
from typing import TypeVar

import attrs
import numpy as np

from nbframe.classifier.naive_bayes import load_model
from nbframe.data import Header, Instances
from nbframe.data.label_index import actual_classes
from nbframe.errors import ClassChoiceError, DataError, shown
from nbframe.evaluation.folds import shuffled, stratified_folds
from nbframe.formats.any_format import load_data
from nbframe.weka.classifier import NaiveBayes
from nbframe.weka.digits import rounded_text
from nbframe.weka.figure_text import figure_text, prediction_text
from nbframe.weka.figures import Figures, Predictions
from nbframe.weka.model_text import model_text

T = TypeVar("T")


@attrs.frozen(kw_only=True)
class WekaRun:
    """The flags of `nbframe weka`, by name. `report` does the work."""

    train: str | None = None
    test: str | None = None
    class_position: str | None = None
    folds: int | None = None
    seed: int = 1
    kernel: bool = False
    discretize: bool = False
    updateable: bool = False
    no_cv: bool = False
    split_percentage: float | None = None
    preserve_order: bool = False
    no_model: bool = False
    no_training_figures: bool = False
    predictions: str | None = None
    distribution: bool = False
    save: str | None = None
    load: str | None = None

    def __attrs_post_init__(self) -> None:
        split, folds = self.split_percentage is not None, self.folds is not None
        conflicts = {
            "give a training file with -t, or a model with -l": not (self.train or self.load),
            "-l needs a test file, -T": self.load and not self.test,
            "-l takes -K and -D from the model": self.load and (self.kernel or self.discretize),
            "-l with -t continues training, which needs --updateable": (
                self.load and self.train and not self.updateable
            ),
            "-D cannot be used with --updateable": self.discretize and self.updateable,
            "-split-percentage cannot be used with -T": split and self.test,
            "-split-percentage cannot be used with -x": split and folds,
            "-split-percentage must be above 0 and below 100": (
                split and not 0 < (self.split_percentage or 0) < 100
            ),
            "-preserve-order needs -split-percentage": self.preserve_order and not split,
            "-no-cv cannot be used with -T, which already turns the folds off": (
                self.no_cv and self.test
            ),
            "-x must be 2 or more": folds and (self.folds or 0) < 2,
            "-distribution needs -p 0": self.distribution and self.predictions is None,
            "-p is supported only as -p 0, without attributes": self.predictions not in (None, "0"),
        }
        for message, found in conflicts.items():
            if found:
                raise DataError(f"{message}.")

    def report(self) -> Iterator[str]:
        """Yield Weka's output, a part at a time."""
        loaded = self._loaded() if self.load else None
        train = self._read(self.train, loaded) if self.train else None
        if train is not None and self._cross_validates and len(train) < (self.folds or 10):
            raise DataError(
                f"there are more folds ({self.folds or 10}) than rows ({len(train)}). "
                "Ask for fewer with -x, or for none with -no-cv."
            )
        started = time.perf_counter()
        model = self._trained(loaded, train)
        building = _time_taken("build model", started)
        test = self._read(self.test, model) if self.test else None
        if self.save:
            model.save(self.save)
        if self.predictions is not None:
            held_out = self._held_out_predictions(model, train, test)
            tested_on, predictions = held_out or _training_predictions(model, _not_none(train))
            title = "under cross-validation" if tested_on == "folds" else f"on {tested_on}"
            listing = prediction_text(
                f"Predictions {title}", predictions, model.classes, self.distribution
            )
            yield f"\n\n{listing}\n"
            return
        if not self.no_model:
            if self.kernel or self.discretize:
                yield f"\nOptions: {'-K' if self.kernel else '-D'} \n"
            yield f"\n=== Classifier model (full training set) ===\n\n{model_text(model)}\n"
            yield building
        if train is not None and not self.no_training_figures:
            started = time.perf_counter()
            yield self._figures(*_training_predictions(model, train), model, started)
        started = time.perf_counter()
        if held_out := self._held_out_predictions(model, train, test):
            yield self._figures(*held_out, model, started)
        yield "\n"

    @property
    def _cross_validates(self) -> bool:
        return not (self.test or self.no_cv or self.split_percentage)

    def _loaded(self) -> NaiveBayes:
        model = load_model(_not_none(self.load))
        if not isinstance(model, NaiveBayes):
            raise DataError(
                f"{self.load} holds a model with nbframe's own arithmetic, not Weka's. "
                "Use it with nbframe predict, or save another with nbframe weka -d."
            )
        return model

    def _read(self, path: str, model: NaiveBayes | None) -> Instances:
        if model is not None:
            return load_data(path, header=model.header)
        given = self.class_position
        if given in (None, "first", "last"):
            return load_data(path, 0 if given == "first" else -1)
        if not (given and given.isdecimal() and int(given) > 0):
            raise DataError(f"-c must be a position from 1, first or last, not {shown(given)}.")
        try:
            return load_data(path, int(given) - 1)
        except ClassChoiceError as error:
            error.add_note(f"(-c is {given}, but positions in messages count from 0.)")
            raise

    def _built(self, data: Instances | Header) -> NaiveBayes:
        model = NaiveBayes(self.kernel, self.discretize)
        model.warns = False
        return model.build_classifier(data)

    def _trained(self, loaded: NaiveBayes | None, train: Instances | None) -> NaiveBayes:
        if train is None:
            return _not_none(loaded)
        if self.updateable:
            return (loaded or self._built(train.header)).update_classifier(train)
        return self._built(train if self.discretize else _in_build_order(train))

    def _held_out_predictions(
        self, model: NaiveBayes, train: Instances | None, test: Instances | None
    ) -> tuple[str, list[Predictions]] | None:
        if test is not None:
            return "test data", [Predictions.of(model, test, train)]
        data = _not_none(train)
        if self.split_percentage:
            order = np.arange(len(data)) if self.preserve_order else shuffled(len(data), self.seed)
            size = math.floor(len(data) * self.split_percentage / 100 + 0.5)
            return "test split", [self._train_and_predict(data[order[:size]], data[order[size:]])]
        if self.no_cv:
            return None
        actual, _ = actual_classes(data, model.class_name, model.classes)
        return "folds", [
            self._train_and_predict(data[np.delete(np.arange(len(data)), rows)], data[rows])
            for rows in stratified_folds(actual, self.folds or 10, self.seed)
        ]

    def _train_and_predict(self, train: Instances, test: Instances) -> Predictions:
        return Predictions.of(self._built(train), test, train)

    def _figures(
        self, tested_on: str, predictions: list[Predictions], model: NaiveBayes, started: float
    ) -> str:
        if tested_on == "folds":
            title = "Stratified cross-validation"
            time_taken = _time_taken("perform cross-validation", started) + "\n"
        else:
            title = f"Error on {tested_on}"
            time_taken = _time_taken(f"test model on {tested_on}", started)
        text = figure_text(title, Figures(predictions), model.classes, bool(self.train))
        return f"{time_taken}\n{text}"


def _training_predictions(model: NaiveBayes, train: Instances) -> tuple[str, list[Predictions]]:
    return "training data", [Predictions.of(model, train, train)]


def _in_build_order(data: Instances) -> Instances:
    """Sort by the last numeric attributes, much as a batch build in Weka leaves the rows.

    The order of the sums decides the last digits of fractional counts, which the table shows.
    """
    numeric = [each.name for each in data.header.attributes if each.kind == "numeric"]
    return data[np.lexsort([data.column(name) for name in numeric[-2:]])] if numeric else data


def _time_taken(job: str, started: float) -> str:
    return f"\nTime taken to {job}: {rounded_text(time.perf_counter() - started, 2)} seconds\n"


def _not_none(value: T | None) -> T:
    """Tell the type checker that the checks of the flags have ruled out None."""
    assert value is not None
    return value
