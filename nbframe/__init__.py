"""Naive Bayes with Weka's design: load ARFF, train online, plug in your own estimators."""

from typing import TYPE_CHECKING

from nbframe.lazy import exports

__version__ = "0.2.0"

_EXPORTS = {
    "nbframe.classifier.features.evidence": ["Evidence"],
    "nbframe.classifier.features.explanation": ["Explanation"],
    "nbframe.classifier.naive_bayes": ["NaiveBayes", "load_model"],
    "nbframe.data": ["Attribute", "Header", "Instance", "Instances", "Stream"],
    "nbframe.errors": ["DataError", "DataWarning", "EstimatorError"],
    "nbframe.estimators.array_estimator": ["ArrayEstimator"],
    "nbframe.estimators.base": ["Estimator"],
    "nbframe.estimators.bernoulli": ["BernoulliEstimator"],
    "nbframe.estimators.binned": ["BinnedEstimator"],
    "nbframe.estimators.checker.check": ["check_estimator"],
    "nbframe.estimators.discrete": ["DiscreteEstimator"],
    "nbframe.estimators.exponential": ["ExponentialEstimator"],
    "nbframe.estimators.kernel": ["KernelEstimator"],
    "nbframe.estimators.lognormal": ["LogNormalEstimator"],
    "nbframe.estimators.mdl": ["MDLEstimator"],
    "nbframe.estimators.multinomial": ["MultinomialEstimator"],
    "nbframe.estimators.negative_binomial": ["NegativeBinomialEstimator"],
    "nbframe.estimators.normal": ["NormalEstimator"],
    "nbframe.estimators.poisson": ["PoissonEstimator"],
    "nbframe.estimators.statistics.histogram": ["Histogram"],
    "nbframe.estimators.statistics.label_counts": ["LabelCounts"],
    "nbframe.estimators.statistics.moments": ["Moments"],
    "nbframe.estimators.statistics.sums": ["Sums"],
    "nbframe.estimators.statistics.word_counts": ["WordCounts"],
    "nbframe.estimators.text": ["TextEstimator"],
    "nbframe.estimators.words": ["WordsEstimator"],
    "nbframe.evaluation.comparison": ["Comparison", "compare"],
    "nbframe.evaluation.holdout": ["cross_validate", "evaluate"],
    "nbframe.evaluation.metrics": ["Evaluation"],
    "nbframe.evaluation.online": ["OnlineEvaluation", "prequential"],
    "nbframe.evaluation.ranking": ["rank_attributes"],
    "nbframe.formats": [
        "load_arff",
        "load_csv",
        "load_jsonl",
        "load_parquet",
        "save_arff",
        "save_csv",
        "save_jsonl",
        "save_parquet",
        "stream_arff",
        "stream_csv",
        "stream_jsonl",
        "stream_parquet",
    ],
}
_SUBPACKAGES = {f"nbframe.{name}": [name] for name in ("report", "weka")}

if TYPE_CHECKING:
    from nbframe import report as report
    from nbframe import weka as weka
    from nbframe.classifier.features.evidence import Evidence as Evidence
    from nbframe.classifier.features.explanation import Explanation as Explanation
    from nbframe.classifier.naive_bayes import NaiveBayes as NaiveBayes
    from nbframe.classifier.naive_bayes import load_model as load_model
    from nbframe.data import Attribute as Attribute
    from nbframe.data import Header as Header
    from nbframe.data import Instance as Instance
    from nbframe.data import Instances as Instances
    from nbframe.data import Stream as Stream
    from nbframe.errors import DataError as DataError
    from nbframe.errors import DataWarning as DataWarning
    from nbframe.errors import EstimatorError as EstimatorError
    from nbframe.estimators.array_estimator import ArrayEstimator as ArrayEstimator
    from nbframe.estimators.base import Estimator as Estimator
    from nbframe.estimators.bernoulli import BernoulliEstimator as BernoulliEstimator
    from nbframe.estimators.binned import BinnedEstimator as BinnedEstimator
    from nbframe.estimators.checker.check import check_estimator as check_estimator
    from nbframe.estimators.discrete import DiscreteEstimator as DiscreteEstimator
    from nbframe.estimators.exponential import ExponentialEstimator as ExponentialEstimator
    from nbframe.estimators.kernel import KernelEstimator as KernelEstimator
    from nbframe.estimators.lognormal import LogNormalEstimator as LogNormalEstimator
    from nbframe.estimators.mdl import MDLEstimator as MDLEstimator
    from nbframe.estimators.multinomial import MultinomialEstimator as MultinomialEstimator
    from nbframe.estimators.negative_binomial import (
        NegativeBinomialEstimator as NegativeBinomialEstimator,
    )
    from nbframe.estimators.normal import NormalEstimator as NormalEstimator
    from nbframe.estimators.poisson import PoissonEstimator as PoissonEstimator
    from nbframe.estimators.statistics.histogram import Histogram as Histogram
    from nbframe.estimators.statistics.label_counts import LabelCounts as LabelCounts
    from nbframe.estimators.statistics.moments import Moments as Moments
    from nbframe.estimators.statistics.sums import Sums as Sums
    from nbframe.estimators.statistics.word_counts import WordCounts as WordCounts
    from nbframe.estimators.text import TextEstimator as TextEstimator
    from nbframe.estimators.words import WordsEstimator as WordsEstimator
    from nbframe.evaluation.comparison import Comparison as Comparison
    from nbframe.evaluation.comparison import compare as compare
    from nbframe.evaluation.holdout import cross_validate as cross_validate
    from nbframe.evaluation.holdout import evaluate as evaluate
    from nbframe.evaluation.metrics import Evaluation as Evaluation
    from nbframe.evaluation.online import OnlineEvaluation as OnlineEvaluation
    from nbframe.evaluation.online import prequential as prequential
    from nbframe.evaluation.ranking import rank_attributes as rank_attributes
    from nbframe.formats import load_arff as load_arff
    from nbframe.formats import load_csv as load_csv
    from nbframe.formats import load_jsonl as load_jsonl
    from nbframe.formats import load_parquet as load_parquet
    from nbframe.formats import save_arff as save_arff
    from nbframe.formats import save_csv as save_csv
    from nbframe.formats import save_jsonl as save_jsonl
    from nbframe.formats import save_parquet as save_parquet
    from nbframe.formats import stream_arff as stream_arff
    from nbframe.formats import stream_csv as stream_csv
    from nbframe.formats import stream_jsonl as stream_jsonl
    from nbframe.formats import stream_parquet as stream_parquet
else:
    __all__ = sorted(name for names in _EXPORTS.values() for name in names)
    __getattr__ = exports(globals(), _EXPORTS | _SUBPACKAGES)
