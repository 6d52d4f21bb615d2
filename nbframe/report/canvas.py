"""What all plots share: their look, labels that stay text, and SVG."""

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
_PICKED_AMONG_MANY = 6
_MOST_PALE = 40


class Plot(Figure):
    """A figure that shows in a notebook, though pyplot does not know of it."""

    def svg(self, salt: str = "") -> str:
        """Return an <svg> element with real text. `salt` keeps its ids apart from other plots'."""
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
    """Drop what an SVG tag spends on spare digits, font lists, and ids that other plots repeat."""
    text = re.sub(r"font-family: [^;\"]*", "font-family: DejaVu Sans, sans-serif", tag[0])
    text = re.sub(r"(\.\d\d)\d+", r"\1", text) if text.startswith(("<path", "<text")) else text
    return re.sub(r'^<g id="[^"]*"', "<g", " ".join(text.split()))


def new_plot(width: float = 5.2, height: float = 3.9) -> tuple[Plot, Axes]:
    """Return a figure of so many inches, and its axes."""
    figure = Plot((width, height), layout="constrained")
    axes = figure.add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(PALE)
    axes.tick_params(color=PALE, labelcolor=INK, labelsize=9)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=MUTED, size=9.5)
    return figure, axes


def short(text: str, most: int = 24) -> str:
    """Fit a name or a label on one line. Its end is kept, where long names tend to differ."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 9]}…{text[-8:]}"


def literal(*texts: str) -> dict[str, Any]:
    """Return the text properties that draw these as they are: no mathematics, in any script."""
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
        with suppress(OSError, RuntimeError):  # Matplotlib's list may name fonts that have gone.
            fonts.append((name, set(FT2Font(regular[name]).get_charmap())))
    return fonts


def set_title(axes: Axes, title: str) -> None:
    """Head a plot with text that may come from the data."""
    axes.set_title(title, loc="left", size=11, color=INK, **literal(title))


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Label rows 0, 1, ... from the top down."""
    axes.set_yticks(range(len(labels)), labels, **literal(*labels))
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def add_legend(axes: Axes, entries: Sequence[tuple[Any, str]], place: str = "outside") -> None:
    """Name each artist; by default to the right of the axes."""
    options: dict[str, Any] = {"loc": place}
    if place == "outside":
        options = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    handles = [handle for handle, _ in entries]
    # The names are set afterwards, since a legend drops those that start with an underscore.
    legend = axes.legend(
        handles, ["-"] * len(entries), frameon=False, fontsize=9, handlelength=1.3, **options
    )
    for text, (_, name) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name, color=INK, **literal(name))


def class_colours(interest: Floats) -> tuple[dict[int, str], list[int]]:
    """Return colours by class index, and the classes to draw pale. NaN leaves a class out.

    Where there are colours enough, a class has the same in every plot. Otherwise they go to the
    classes of most interest.
    """
    order = np.argsort(-interest, kind="stable")[: np.count_nonzero(interest == interest)].tolist()
    if len(interest) <= len(COLOURS):
        return {index: COLOURS[index] for index in sorted(order)}, []
    picked = sorted(order[:_PICKED_AMONG_MANY])
    return dict(zip(picked, COLOURS, strict=False)), order[len(picked) :][:_MOST_PALE]


def draw_curves(
    axes: Axes, curves: dict[int, tuple[Any, Any]], colours: dict[int, str], names: Sequence[str]
) -> list[tuple[Any, str]]:
    """Draw a curve for each class, pale if it has no colour, and return the legend's entries."""
    entries, others = [], []
    for index, (across, up) in curves.items():
        if index in colours:
            entries.append((axes.plot(across, up, color=colours[index], lw=1.7)[0], names[index]))
        else:
            others = [(axes.plot(across, up, color=PALE, lw=0.8, zorder=1)[0], "others")]
    return entries + others
