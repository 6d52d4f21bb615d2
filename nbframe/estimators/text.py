"""Text in any script."""

from nbframe.estimators.words import WordsEstimator


class TextEstimator(WordsEstimator):
    """Free text: the default for string attributes."""
