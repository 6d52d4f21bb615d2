"""Shared by all plots: the style, literal text labels, and SVG output."""

import io
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from nbframe.arrays import Floats
from nbframe.text import one_line

COLOURS = (
    *("#2b6cb0", "#dd6b20", "#2f9e6e", "#c53050", "#805ad5"),
    *("#8c613c", "#e377c2", "#17a8be", "#a8a818", "#2d3748"),
)
INK, MUTED, PALE = "#1f2933", "#66717e", "#d5dae0"
_COLOURS_FOR_MANY_CLASSES = 6
_MOST_PALE = 40


class Plot(Figure):
    """A figure that displays itself in a notebook without using pyplot."""

    def svg(self, salt: str = "") -> str:
        """Return an <svg> element with real text. Plots on one page need different `salt`s."""
        file = io.StringIO()
        settings: Any = {"svg.fonttype": "none", "svg.hashsalt": salt, "svg.image_inline": True}
        with matplotlib.rc_context(settings), warnings.catch_warnings():
            # The reader's browser draws the text, with fonts of its own.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            self.savefig(file, format="svg", metadata=metadata)
        markup = file.getvalue()
        return re.sub(r"<[^>]*>\s*(?=<)|<[^>]*>", _trimmed, markup[markup.index("<svg") :])

    _repr_svg_ = svg


def _trimmed(tag: re.Match[str]) -> str:
    """Shorten an SVG tag: remove needless digits, font lists, and ids that other plots repeat."""
    text = re.sub(r"font-family: [^;\"]*", "font-family: DejaVu Sans, sans-serif", tag[0])
    text = re.sub(r"(\.\d\d)\d+", r"\1", text) if text.startswith(("<path", "<text")) else text
    return re.sub(r'^<g id="[^"]*"', "<g", " ".join(text.split()))


def new_plot(width: float = 5.2, height: float = 3.9) -> tuple[Plot, Axes]:
    """Return a figure of this size in inches, and its axes."""
    figure = Plot((width, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(PALE)
    axes.tick_params(color=PALE, labelcolor=INK, labelsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=MUTED, size=9.5)
    return figure, axes


def shortened(text: str, most: int = 24) -> str:
    """Cut a text to `most` characters. The end is kept, because long names often differ there."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 9]}…{text[-8:]}"


def literal_text_style(*texts: str) -> dict[str, Any]:
    """Return text properties that draw these literally: no math markup, and a font per script."""
    fallbacks = {_family_with(letter) for letter in set("".join(texts)) if not letter.isascii()}
    families = [*matplotlib.rcParams["font.family"], *sorted(fallbacks - {""})]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


@cache
def _family_with(letter: str) -> str:
    return next((name for name, codes in _fonts() if ord(letter) in codes), "")


@cache
def _fonts() -> list[tuple[str, set[int]]]:
    """List the installed fonts, matplotlib's own first, with the characters that each has."""
    regular = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and not re.match("Last ?Resort", font.name)
    }
    fonts = []
    for name in sorted(regular, key=lambda name: (name != "DejaVu Sans", name)):
        with suppress(OSError, RuntimeError):  # Matplotlib's list may name deleted fonts.
            fonts.append((name, set(FT2Font(regular[name]).get_charmap())))
    return fonts


def set_title(axes: Axes, title: str) -> None:
    """Set a plot's title to text that may come from the data."""
    axes.set_title(title, loc="left", size=11, color=INK, **literal_text_style(title))


def set_y_labels(axes: Axes, labels: Sequence[str]) -> None:
    """Label the positions 0, 1, ... from the top down."""
    axes.set_yticks(range(len(labels)), labels, **literal_text_style(*labels))
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def add_legend(axes: Axes, entries: Sequence[tuple[Any, str]], place: str = "outside") -> None:
    """Add a legend of (artist, name) entries, by default to the right of the axes."""
    placement: dict[str, Any] = {"loc": place}
    if place == "outside":
        placement = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    handles = [handle for handle, _ in entries]
    # The names are set afterwards, since a legend drops those that start with an underscore.
    legend = axes.legend(
        handles, ["-"] * len(entries), frameon=False, fontsize=9, handlelength=1.3, **placement
    )
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, color=INK, **literal_text_style(name))


def class_colours(interest: Floats) -> tuple[dict[int, str], list[int]]:
    """Return colours by class index, and the classes to draw pale. NaN leaves a class out.

    If there are enough colours, each class has the same colour in every plot. Otherwise only the
    classes with the highest `interest` get one.
    """
    order = np.argsort(-interest, kind="stable")[: np.count_nonzero(interest == interest)].tolist()
    if len(interest) <= len(COLOURS):
        return {index: COLOURS[index] for index in sorted(order)}, []
    picked = sorted(order[:_COLOURS_FOR_MANY_CLASSES])
    return dict(zip(picked, COLOURS, strict=False)), order[len(picked) :][:_MOST_PALE]


def draw_curves(
    axes: Axes, curves: dict[int, tuple[Any, Any]], colours: dict[int, str], names: Sequence[str]
) -> list[tuple[Any, str]]:
    """Draw a curve for each class, pale if it has no colour, and return the legend's entries."""
    entries, others = [], []
    for index, (x, y) in curves.items():
        if index in colours:
            entries.append((axes.plot(x, y, color=colours[index], lw=1.7)[0], names[index]))
        else:
            others = [(axes.plot(x, y, color=PALE, lw=0.8, zorder=1)[0], "others")]
    return entries + others
