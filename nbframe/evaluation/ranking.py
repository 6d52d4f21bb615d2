"""Ranking the attributes of a table."""

from nbframe.classifier.encoding.inputs import Rows
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Instances
from nbframe.evaluation.holdout import in_memory


def rank_attributes(
    model: NaiveBayes, data: Rows, class_attribute: str | int = -1, learned: bool = True
) -> list[tuple[str, float]]:
    """Return pairs of an attribute's name and its score, best first. The model is not changed.

    The score is the share of the class's entropy, from 0 to 1, that the attribute removes on its
    own, with the model's estimator, on held-out rows. The model need not be built. To score a built
    model on rows that it has not seen, pass `learned=False`. `data` and `class_attribute` are as
    for `cross_validate`. Raise `DataError` for bad data.

    >>> data = Instances.from_arrays([[5, 1.5], [5, 2.5], [5, 8.5], [5, 9.5]] * 3, list("aabb" * 3))
    >>> [(name, round(score, 1)) for name, score in rank_attributes(NaiveBayes(), data)]
    [('x1', 1.0), ('x0', 0.0)]
    """
    if not isinstance(model, NaiveBayes):
        raise TypeError("rank_attributes takes a model, such as NaiveBayes(), and then the data.")
    table: Instances = in_memory(data, model, whole=learned, class_attribute=class_attribute)
    if learned and not (model.is_built and model.header == table.header):
        model = model.unbuilt().build_classifier(table)
    return model.rank_attributes(table, learned)
