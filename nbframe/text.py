"""Figures and tables as plain text."""

from collections.abc import Sequence
from datetime import datetime
from numbers import Real


def value_text(value: object, digits: int = 5) -> str:
    """Write a value briefly, on one line, with ? for missing."""
    if value is None or (isinstance(value, float) and value != value):
        return "?"
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").removesuffix("+00:00")
    if isinstance(value, Real) and not isinstance(value, bool):
        number = float(value)
        return f"{number:.0f}" if 10**digits <= abs(number) < 1e15 else f"{number:.{digits}g}"
    text = one_line(str(value))
    return text if len(text) <= 60 else f"{text[:57]}..."


def one_line(text: str) -> str:
    """Escape line breaks and control codes, which would break a table or control a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Format rows as a table. The first `left` columns are left-aligned, the rest right-aligned.

    A row of one cell is a heading, and may run across the columns.
    """
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [0] * max(map(len, rows), default=0)
    for row in rows:
        for column, cell in enumerate(row if len(row) > 1 else ()):
            widths[column] = max(widths[column], len(cell))
    return "\n".join(
        "  ".join(
            cell.ljust(widths[column]) if column < left else cell.rjust(widths[column])
            for column, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def html_table(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Format rows as `aligned` does, but in escaped HTML. The first row is the table's head."""
    from html import escape

    def line(row: Sequence[str], tag: str) -> str:
        if len(row) == 1:
            style = f'colspan="{max(map(len, rows))}" style="text-align:left"'
            return f"<tr><th {style}>{escape(row[0])}</th></tr>"
        sides = ("left" if column < left else "right" for column in range(len(row)))
        cells = (
            f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>'
            for side, cell in zip(sides, row, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    body = "".join(line(row, "td") for row in rows[1:] if row)
    # The class keeps notebooks from showing text between dollar signs as a formula.
    table = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{table}<thead>{line(rows[0], 'th')}</thead><tbody>{body}</tbody></table>"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun.

    >>> counted(1, "row"), counted(2, "row")
    ('1 row', '2 rows')
    """
    return f"{count} {noun}{'' if count == 1 else 's'}"
