"""From a model's settings to its empty matrices."""

from nbframe.classifier.learning.auto_half_life import HALF_LIVES, AutoMemory
from nbframe.classifier.learning.forgetting import ForgettingMatrix
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.options import Options
from nbframe.classifier.priors import ClassTable
from nbframe.classifier.schema import only_declared
from nbframe.data import Header
from nbframe.estimators.base import has_method
from nbframe.estimators.tables.table import Owner


def make_memory(options: Options, class_name: str, owner: Owner) -> Memory:
    """Return a matrix for each half-life in use, without attributes or classes."""

    def matrix(half_life: float | None) -> Matrix:
        class_table = ClassTable(class_name, options.priors)
        if half_life is None:
            return Matrix(class_table, owner)
        return ForgettingMatrix(class_table, owner, half_life)

    online = options.attribute_weights == "online"
    if options.half_life == "auto":
        return AutoMemory([matrix(each) for each in HALF_LIVES], online)
    return Memory([matrix(options.half_life)], online)


def starting_header(options: Options, header: Header) -> Header:
    """Leave out the labels that a model must not know before their first rows.

    A table's header has all the labels that its rows use, a stream's has some, and a dict has
    none. Where the order of the rows matters, that would change what is learned.
    """
    if options.half_life is None and options.attribute_weights != "online":
        return header
    nominal = {j: header.attributes[j] for j in header.positions_of("nominal")}
    later = {
        j: only_declared(attribute)
        for j, attribute in nominal.items()
        if j != header.class_index and attribute.declared_count is not None
        # Such an estimator is made for a fixed list of labels.
        if not has_method(options.estimator_for(attribute), "for_attribute")
    }
    return header.replace(later) if later else header
