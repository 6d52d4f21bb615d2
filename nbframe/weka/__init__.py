"""Weka's Naive Bayes to the digit, as plug-ins: for reproducing figures that Weka gave."""

from nbframe.weka.classifier import NaiveBayes
from nbframe.weka.discrete import DiscreteEstimator, DiscretizedEstimator
from nbframe.weka.kernel import KernelEstimator
from nbframe.weka.normal import NormalEstimator
from nbframe.weka.poisson import PoissonEstimator

__all__ = [
    "DiscreteEstimator",
    "DiscretizedEstimator",
    "KernelEstimator",
    "NaiveBayes",
    "NormalEstimator",
    "PoissonEstimator",
]
