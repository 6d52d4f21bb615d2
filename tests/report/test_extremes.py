"""Dates and numbers at the ends of their ranges."""

import io

import numpy as np
import pytest
from matplotlib.dates import date2num

import nbframe as nb
from nbframe import report
from tests.report.samples import built

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def table(kind, values):
    rows = "".join(f"{value},{label}\n" for value in values for label in "abab")
    head = f"@relation r\n@attribute x {kind}\n@attribute k {{a,b}}\n@data\n"
    return nb.load_arff(io.StringIO(head + rows))


def dates(values):
    moments = np.array(values, "datetime64[ms]")
    return table("date \"yyyy-MM-dd'T'HH:mm:ss.SSS\"", np.datetime_as_string(moments))


def drawn_axes(data, with_data=True, **options):
    figure = report.plot_attribute(built(data, **options), "x", data if with_data else None)
    figure.svg()
    return figure.axes[0]


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize(
    "values",
    [
        ["2020-01-01", "2021-01-01", "9999-12-31"],
        ["0001-01-01", "2020-01-01", "9999-12-31"],
        ["9999-12-29", "9999-12-30", "9999-12-31"],
        ["0001-01-01", "0001-01-02", "0001-01-03"],
        ["9999-12-31T23:59:57.000", "9999-12-31T23:59:59.999"],
        ["1969-12-31T22:00", "1970-01-01T05:00"],
        ["2024-01-01", "2024-09-01"],
    ],
)
def test_any_dates_are_in_view_and_the_ticks_are_true(values, with_data):
    axes = drawn_axes(dates(values), with_data)
    low, high = axes.get_xlim()
    positions = date2num(np.array(values, "datetime64[ms]"))
    assert low - 1e-9 <= positions.min() and positions.max() <= high + 1e-9
    assert high - low < 10 * np.ptp(positions)
    labels = np.array([label.get_text() for label in axes.get_xticklabels()], "datetime64[ms]")
    assert 2 <= len(labels) <= 7
    assert axes.get_xticks() == pytest.approx(date2num(labels), rel=0, abs=1e-9)


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize(
    "values",
    [["0001-01-01"], ["9999-12-31"], ["9999-12-31T23:59:59.997", "9999-12-31T23:59:59.998"]],
)
def test_a_constant_date_at_the_end_of_the_calendar(values, with_data):
    low, high = drawn_axes(dates(values), with_data).get_xlim()
    assert low <= date2num(np.datetime64(values[0])) <= high < low + 10


@pytest.mark.parametrize("numeric", ["normal", "kernel"])
@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize("unit", [1e-30, 1e20, 1e99])
def test_numbers_of_any_size_fill_the_plot(unit, with_data, numeric):
    data = table("real", unit * np.array([1, 2.1, 2.5, 3, 4.3]))
    low, high = np.divide(drawn_axes(data, with_data, numeric=numeric).get_xlim(), unit)
    assert -10 < low < 1 and 4.3 < high < 15


def test_numbers_too_close_for_a_density_are_drawn_as_one():
    heights, edges, _ = drawn_axes(table("real", [0, 5e-324, 1e-323])).patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(1)


def test_a_page_with_the_last_date(tmp_path):
    data = dates(["2020-01-01", "2021-01-01", "9999-12-31"])
    model = built(data)
    report.save_report(tmp_path / "p.html", nb.cross_validate(model, data, 2), model, data)
    assert ">8000</text>" in (tmp_path / "p.html").read_text(encoding="utf-8")
