"""Naive Bayes with Weka's design: load ARFF, train online, plug in your own estimators."""

from nbframe.data import Attribute, Header, Instance, Instances, Stream
from nbframe.errors import DataError, DataWarning, EstimatorError

__version__ = "0.1.0"
__all__ = [
    "Attribute",
    "DataError",
    "DataWarning",
    "EstimatorError",
    "Header",
    "Instance",
    "Instances",
    "Stream",
]
