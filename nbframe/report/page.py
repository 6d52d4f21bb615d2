"""An evaluation as one HTML page that needs no other file, no script and no network."""

import os
import warnings
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from nbframe.classifier.features.reasons import text_attributes
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Instances
from nbframe.data.label_index import actual_classes
from nbframe.errors import DataError, DataWarning
from nbframe.evaluation.hints import beats_baseline, hints
from nbframe.evaluation.holdout import in_memory
from nbframe.evaluation.metrics import Evaluation, evaluated_rows, fixed
from nbframe.evaluation.online import OnlineEvaluation
from nbframe.evaluation.ranking import rank_attributes
from nbframe.formats.atomic import replacing
from nbframe.report.attribute_plot import plot_attribute
from nbframe.report.canvas import Plot, shortened
from nbframe.report.mistakes import Mistake, confident_mistakes, is_cross_validation
from nbframe.report.plots import (
    bar_lengths,
    class_index,
    explanation_terms,
    log_odds_text,
    plot_calibration,
    plot_confusion_matrix,
    plot_learning_curve,
    plot_roc,
    probability_text,
)
from nbframe.report.thresholds import plot_cost, plot_precision_recall
from nbframe.text import html_table, one_line, value_text

_MOST_CLASS_ROWS = 200
_ATTRIBUTES_SHOWN_AT_FIRST, _MOST_ATTRIBUTES, _PLOTTED_ATTRIBUTES = 12, 1000, 6
_MISTAKES, _TERMS_OF_A_MISTAKE = 6, 6
_CLASSES_IN_A_THIRD_OF_THE_PAGE, _CLASSES_IN_HALF_THE_PAGE = 5, 16
_LONGEST_LABEL_IN_A_NARROW_TABLE = 5
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def save_report(
    path: str | os.PathLike[str], evaluation: Evaluation, model: NaiveBayes, data: Instances
) -> None:
    """Write an evaluation's figures, plots, attributes and worst mistakes as a page, atomically.

    `path` is the HTML file to write. `data` is the table that was evaluated. `model` is built on
    the training data, which after a cross-validation is all of `data`.

    Raise `DataError` if `data` or `model` does not match the evaluation, or if the evaluation
    is of a stream. The old file is then unchanged.
    """
    data = in_memory(data, model)
    rows = evaluated_rows(evaluation)[1]
    actual = actual_classes(data, model.class_name, evaluation.classes)[0]
    if len(rows) != len(data) or (actual != rows)[data.weights > 0].any():
        raise DataError(
            "the report needs the table that was evaluated, with its rows in the same order. "
            "After evaluate(model, test), that is the test data."
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # The evaluation has already warned.
        page = "\n".join(_page(evaluation, model, data))
    with replacing(path) as file:
        file.write(page.encode())


def _page(evaluation: Evaluation, model: NaiveBayes, data: Instances) -> Iterator[str]:
    title = _escaped(data.header.relation or "Naive Bayes", 80)
    online = isinstance(evaluation, OnlineEvaluation)
    learned = online or is_cross_validation(evaluation)
    # The command line recognises its own pages by this beginning: see cli/files.py.
    yield '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f'<title>{title}: nbframe report</title><link rel="icon" href="data:,">'
    yield f"<style>{files(__package__).joinpath('page.css').read_text('utf-8')}</style>"
    yield f"</head><body><h1>{title}</h1>"
    yield from _summary_section(evaluation, model, data, learned)
    yield from _predictions_section(evaluation)
    yield from _attributes_section(model, data, learned)
    if not online:  # The model has changed since it predicted each row.
        yield from _mistakes_section(evaluation, model, data)
    yield "</body></html>\n"


def _escaped(text: str, most: int = 60) -> str:
    return escape(shortened(text, most))


def _cards(cards: Iterable[str], kind: str = "cards") -> str:
    return f'<div class="{kind}">{"".join(f"<div>{card}</div>" for card in cards)}</div>'


def _figure(plot: Plot, name: str) -> str:
    return f'<figure aria-label="{escape(name)}">{plot.svg(salt=name)}</figure>'


def _summary_section(
    evaluation: Evaluation, model: NaiveBayes, data: Instances, learned: bool
) -> Iterator[str]:
    sizes = [
        (len(data), "row", "rows"),
        (len(model.distributions), "attribute", "attributes"),
        (len(evaluation.classes), "class", "classes"),
    ]
    facts = [f"Naive Bayes for <b>{_escaped(evaluation.class_name)}</b>", escape(evaluation.method)]
    facts += [f"{count:,} {one if count == 1 else many}" for count, one, many in sizes]
    yield f'<p class="note">{" · ".join(facts)}</p>'
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        warning_model = model.unbuilt()
        warning_model.warns = True
        warning_model.warn_about(data)
        if not learned:  # This warns of labels that the model does not know.
            model.distributions_for_instances(data)
    notices = [str(warning.message) for warning in caught] + hints(evaluation)
    if unseen := evaluation.unseen_labels:
        rows = value_text(sum(unseen.values()), 7)
        notices.append(f"Rows of classes that the model never saw count as wrong: {rows}.")
    yield from (f'<p class="notice">{escape(one_line(notice))}</p>' for notice in notices)
    figures = Evaluation.summary_rows(evaluation)
    meanings = [
        f"{figures[0][2].strip('()')} right",
        "the accuracy to beat",
        "0 is chance, 1 is perfect",
        "lower is better",
    ]
    if evaluation.runs:
        meanings[0] += f", ± {evaluation.accuracy_std:.2%} by fold"
    if evaluation.costs:  # With costs, the mean cost matters more than the accuracy.
        figures.insert(0, ["Mean cost", fixed(evaluation.mean_cost, 4), ""])
        meanings.insert(0, f"always one class: {fixed(evaluation.baseline_cost, 4)}")
        meanings[2] = "its share of the rows"
    tiles = (
        f"{name}<strong>{figure}</strong><small>{meaning}</small>"
        for (name, figure, _), meaning in zip(figures, meanings, strict=True)
    )
    yield _cards(tiles, "tiles good" if beats_baseline(evaluation) else "tiles poor")


def _predictions_section(evaluation: Evaluation) -> Iterator[str]:
    head, *rows = evaluation.class_rows()
    shown = [[shortened(label, 40), *figures] for label, *figures in rows[:_MOST_CLASS_ROWS]]
    if len(rows) > len(shown):
        shown.append([f"and {len(rows) - len(shown):,} more classes"])
    by_class = f'<div class="scroll">{html_table([head, *shown])}</div>'
    drawn = {
        "Confusion matrix": plot_confusion_matrix(evaluation),
        "ROC curves": plot_roc(evaluation),
        "Calibration": plot_calibration(evaluation),
    }
    if len(rows) == 2 and evaluation.confusion_matrix.sum(axis=1).all():
        rarer = evaluation.classes[class_index(evaluation, None)]
        drawn["Precision and recall"] = plot_precision_recall(evaluation)
        drawn["Calibration of the rarer class"] = plot_calibration(evaluation, rarer)
        drawn["Cost against threshold"] = plot_cost(evaluation)
    if few := len(rows) <= _CLASSES_IN_A_THIRD_OF_THE_PAGE:
        for plot in drawn.values():
            plot.set_size_inches(3.9, 3.5)
    confusion, *curves = (_figure(plot, name) for name, plot in drawn.items())
    yield "<h2>Predictions</h2>"
    if isinstance(evaluation, OnlineEvaluation):
        yield _cards([_figure(plot_learning_curve(evaluation), "Learning curve")], "wide")
    if few:
        yield _cards([confusion, *curves], "cards three") + _cards([by_class], "wide")
    else:
        narrow = max(map(len, evaluation.classes)) <= _LONGEST_LABEL_IN_A_NARROW_TABLE
        narrow &= len(rows) <= _CLASSES_IN_HALF_THE_PAGE
        yield _cards([confusion, by_class], "cards" if narrow else "wide") + _cards(curves)


def _attributes_section(model: NaiveBayes, data: Instances, learned: bool) -> Iterator[str]:
    ranked = rank_attributes(model, data, learned=learned)
    if not ranked:
        return
    weights = model.attribute_weights

    def table(attributes: list[tuple[str, float]]) -> str:
        rows = (
            f"<tr><td>{_escaped(name)}<td>{_escaped(type(model.distributions[name][0]).__name__)}"
            f"<td>{weights[name]:.2f}<td>{share:.1%}"
            f'<td><i style="width:{share / (ranked[0][1] or 1):.1%}"></i>'
            for name, share in attributes
        )
        head = "<tr><th>Attribute<th>Estimator<th>Weight<th>Information<th>"
        return f'<table class="ranking">{head}{"".join(rows)}</table>'

    yield "<h2>Attributes</h2>"
    yield (
        '<p class="note">Information is the share of the uncertainty about the class that an '
        "attribute removes on its own, measured on held-out rows.</p>"
    )
    ranking = table(ranked[:_ATTRIBUTES_SHOWN_AT_FIRST])
    if rest := ranked[_ATTRIBUTES_SHOWN_AT_FIRST:_MOST_ATTRIBUTES]:
        ranking += f"<details><summary>{len(rest):,} more</summary>{table(rest)}</details>"
    if len(ranked) < len(weights) or len(ranked) > _MOST_ATTRIBUTES:
        which = "that are least often 0" if data.is_sparse else "that come first"
        among = f", among the {len(ranked):,} {which}" * (len(ranked) < len(weights))
        listed = min(len(ranked), _MOST_ATTRIBUTES)
        ranking += f'<p class="note">Listed: {listed:,} of {len(weights):,} attributes{among}.</p>'
    yield _cards([ranking], "wide")
    cards, texts = [], text_attributes(model)
    for place, (name, _) in enumerate(ranked[:_PLOTTED_ATTRIBUTES], 1):
        plot = plot_attribute(model, name, data)
        cards.append(_figure(plot, f"Attribute {place}: {shortened(name)}"))
        if name in texts:
            cards.append(_top_words_card(model, name))
    yield _cards(cards)


def _top_words_card(model: NaiveBayes, name: str) -> str:
    by_class = list(model.top_words(name).items())
    rows = "".join(
        f"<tr><td>{_escaped(label, 30)}<td>"
        + " ".join(f"<span>{_escaped(str(word), 30)}</span>" for word in words)
        for label, words in by_class[:_MOST_CLASS_ROWS]
    )
    if (rest := len(by_class) - _MOST_CLASS_ROWS) > 0:
        rows += f'<tr><td colspan="2">and {rest:,} more classes'
    title = f"<h3>The words in <b>{_escaped(name, 40)}</b> that most favour each class</h3>"
    return f'{title}<div class="words"><table>{rows}</table></div>'


def _mistakes_section(evaluation: Evaluation, model: NaiveBayes, data: Instances) -> Iterator[str]:
    mistakes = confident_mistakes(evaluation, model, data, _MISTAKES)
    yield "<h2>The most confident mistakes</h2>"
    if not mistakes:
        yield '<p class="note">There were none.</p>'
        return
    fold_note = " Each comes from the model of its own fold." * is_cross_validation(evaluation)
    yield (
        '<p class="note">The worst for each pair of true and predicted class come first. The terms '
        f"add up to the log odds of the prediction against the runner-up.{fold_note}</p>"
    )
    yield _cards(_mistake_card(mistake, data) for mistake in mistakes)


def _mistake_card(mistake: Mistake, data: Instances) -> str:
    row, actual, explanation = mistake
    characters = 200 if len(explanation.evidence) <= 2 else 40
    terms = explanation_terms(explanation, _TERMS_OF_A_MISTAKE, characters)
    lines = "".join(
        ('<tr class="word">' if is_word else "<tr>")
        + f"<td>{escape(label)}<td>{log_odds_text(odds)}<td>"
        f'<i class="{"against" if odds < 0 else "for"}" style="width:{abs(length) / 2:.1%}"></i>'
        for (label, odds, is_word), length in zip(terms, bar_lengths(terms), strict=True)
    )
    total = sum(term.odds for term in terms if not term.is_word)
    place = f"Line {data.origin.lines[row]}" if data.origin else f"Row {row}"
    winner, second = _escaped(explanation.prediction, 30), _escaped(explanation.runner_up, 30)
    return (
        f"<h3>{place}: <b>{_escaped(actual, 30)}</b>, taken for <b>{winner}</b> "
        f"at {probability_text(explanation)}</h3>"
        f'<table class="terms">{lines}'
        f"<tr><th>{winner} against {second}<th>{log_odds_text(total)}<th></table>"
    )
