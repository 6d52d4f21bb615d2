"""Plots, as matplotlib figures, and an evaluation as one HTML page."""

try:
    import matplotlib  # noqa: F401
except ImportError as error:
    raise ImportError(
        "plots and the report page need matplotlib: pip install 'nbframe[plot]'", name="matplotlib"
    ) from error

from nbframe.report.attribute_plot import plot_attribute
from nbframe.report.page import save_report
from nbframe.report.plots import (
    plot_calibration,
    plot_confusion_matrix,
    plot_explanation,
    plot_learning_curve,
    plot_roc,
)
from nbframe.report.thresholds import plot_cost, plot_precision_recall

__all__ = [
    "plot_attribute",
    "plot_calibration",
    "plot_confusion_matrix",
    "plot_cost",
    "plot_explanation",
    "plot_learning_curve",
    "plot_precision_recall",
    "plot_roc",
    "save_report",
]
