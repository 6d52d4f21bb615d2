"""Cross-validate several settings on the same folds, and find the best."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.encoding.inputs import Rows
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.errors import DataError
from nbframe.evaluation.candidates import default_candidates
from nbframe.evaluation.hints import costs_hint
from nbframe.evaluation.holdout import cross_validate, in_memory
from nbframe.evaluation.metrics import Evaluation, fixed, percent
from nbframe.text import aligned, html_table

_SIGNIFICANCE = 0.05
# One shuffle of a small table is too noisy to choose by.
_MOST_ROWS_TO_REPEAT, _REPEATS = 1000, 3


@attrs.frozen(eq=False, kw_only=True)
class Comparison:
    """The result of `compare`. The dicts are keyed by model name; `results` has the best first.

    `best` is an unbuilt model, and `best_options` says how to make it. `ranked_by` names the
    figure that the models are ranked by, and `p_values` compare each model with the best on it.
    """

    results: dict[str, Evaluation] = attrs.field(repr=False)
    best: NaiveBayes = attrs.field(repr=False)
    best_options: str
    ranked_by: str
    p_values: dict[str, float]
    seconds: dict[str, float] = attrs.field(repr=False)

    @property
    def best_name(self) -> str:
        """The name of the best model."""
        return next(iter(self.results))

    @property
    def as_good_as_best(self) -> list[str]:
        """The names of the models that are not significantly worse than the best, at 5%."""
        return [name for name in self.results if self.p_values[name] >= _SIGNIFICANCE]

    def to_dict(self) -> dict[str, Any]:
        """Return the comparison as a dict that `json.dumps` accepts."""
        results = {
            name: result.to_dict() | {"p_value": self.p_values[name], "seconds": self.seconds[name]}
            for name, result in self.results.items()
        }
        names = ("best_options", "ranked_by", "as_good_as_best")
        return {"best": self.best_name, "results": results} | {n: getattr(self, n) for n in names}

    def _tables(self) -> list[list[list[str]]]:
        first = self.results[self.best_name]
        has_costs = bool(first.costs)
        rows = [["  Model", "Accuracy", "Spread", "Log loss", *["Mean cost"] * has_costs, "Time"]]
        for name, result in self.results.items():
            mark = "*" if name in self.as_good_as_best else " "
            figures = [percent(result.accuracy), percent(result.accuracy_std)]
            figures += [fixed(result.log_loss, 4), *[fixed(result.mean_cost, 4)] * has_costs]
            rows.append([f"{mark} {name}", *figures, f"{self.seconds[name]:.2f} s"])
        baseline = f"The majority class has {percent(first.majority_accuracy)}."
        if has_costs:
            baseline += f" Always predicting one class costs {fixed(first.baseline_cost, 4)}."
        notes = [
            baseline,
            "The spread is the standard deviation of the accuracy over the folds.",
            f"* Not significantly worse in {self.ranked_by.replace('_', ' ')} than the best "
            f"(corrected resampled t-test, {_SIGNIFICANCE:.0%}).",
        ]
        if hint := costs_hint(first):
            notes.append(f"By the best model, {hint}")
        return [
            [[f"{first.method}; the class is {first.class_name!r}"]],
            rows,
            [[note] for note in notes],
            [[f"Best: {self.best_options}"]],
        ]

    def __str__(self) -> str:
        return "\n\n".join(map(aligned, self._tables()))

    def _repr_html_(self) -> str:
        return "".join(map(html_table, self._tables()))


def compare(
    data: Rows,
    models: Mapping[str, NaiveBayes] | Iterable[NaiveBayes] | None = None,
    folds: int = 10,
    repeats: int | None = None,
    seed: int = 1,
    class_attribute: str | int = -1,
    progress: Callable[[list[str]], Iterable[str]] = iter,
    **settings: Any,
) -> Comparison:
    """Cross-validate models on the same folds, and rank them by log loss or, with costs, by cost.

    `models` is a dict from names to models, or a list of models. They are not changed. Without
    it, settings that suit the data are tried. `settings` are arguments of `NaiveBayes`, such as
    `ignore` and `costs`, for all models; with your own `models`, only `costs` is allowed.
    `repeats` is by default 3 for up to 1,000 rows, and 1 for more. `progress` wraps the list of
    names, as `tqdm` does. The other arguments are those of `cross_validate`.

    Return a `Comparison`. Raise `DataError` for bad data, or if the models' costs differ.
    """
    if isinstance(data, NaiveBayes):
        raise TypeError("compare takes the data first, and then any models.")
    base, options = NaiveBayes(**settings), {}
    if models is None:
        data = in_memory(data, base, class_attribute=class_attribute)
        named = {}
        candidates = default_candidates(data, settings | {"ignore": base.options.ignore})
        for name, own in candidates.items():
            named[name] = NaiveBayes(**settings | own)
            arguments = (f"{key}={value!r}" for key, value in (own | settings).items())
            options[name] = f"NaiveBayes({', '.join(arguments)})"
    else:
        named = _own_models(models, settings)
        ignored = set.intersection(*(set(model.options.ignore) for model in named.values()))
        data = in_memory(data, NaiveBayes(ignore=ignored), class_attribute=class_attribute)
    if repeats is None:
        repeats = _REPEATS if len(data) <= _MOST_ROWS_TO_REPEAT else 1
    results, seconds = dict[str, Evaluation](), {}
    for name in progress(list(named)):
        model, start = named[name].unbuilt(), time.perf_counter()
        model.warns = model.warns and not results  # Warn about the data only once.
        results[name] = cross_validate(model, data, folds, seed, repeats)
        seconds[name] = time.perf_counter() - start
    figure: Literal["mean_cost", "log_loss"] = "mean_cost" if model.costs else "log_loss"
    order = sorted(results, key=lambda n: (getattr(results[n], figure), results[n].log_loss))
    least = results[order[0]].by_fold(figure)
    return Comparison(
        results={name: results[name] for name in order},
        best=named[order[0]],
        best_options=options.get(order[0], order[0]),
        ranked_by=figure,
        p_values={n: corrected_t_test(results[n].by_fold(figure) - least, folds) for n in order},
        seconds=seconds,
    )


def _own_models(models: Any, settings: dict[str, Any]) -> dict[str, NaiveBayes]:
    if others := sorted(settings.keys() - {"costs"}):
        raise TypeError(f"with models of your own, give {' and '.join(others)} to each of them.")
    if not isinstance(models, Mapping):
        models = {f"model {number}": model for number, model in enumerate(models, 1)}
    if not models or not all(isinstance(model, NaiveBayes) for model in models.values()):
        raise TypeError("models must hold one or more models, such as {'plain': NaiveBayes()}.")
    named = {str(name): model.unbuilt() for name, model in models.items()}
    first = next(iter(named.values()))
    for model in named.values():
        model.costs = settings.get("costs", model.costs)
        if model.costs != first.costs:
            raise DataError(
                "the models' costs differ, so they cannot be ranked. Give them the same costs."
            )
    return named


def corrected_t_test(differences: Floats, folds: int) -> float:
    """Return the two-sided p-value of Nadeau and Bengio's test, given the differences by fold.

    Training sets overlap, so the ratio of test to training rows is added to the usual 1 / n.
    """
    from scipy.special import stdtr

    count = len(differences)
    if count < 2 or np.allclose(differences, 0, atol=1e-12):
        return 1.0
    error = np.sqrt((1 / count + 1 / (folds - 1)) * differences.var(ddof=1))
    return float(2 * stdtr(count - 1, -abs(differences.mean()) / error)) if error else 0.0
