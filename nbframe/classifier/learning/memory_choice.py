"""From a model's settings to its empty matrices."""

import math

from nbframe.classifier.learning.auto_half_life import HALF_LIVES, AutoMemory
from nbframe.classifier.learning.forgetting import ForgettingMatrix
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.options import Options
from nbframe.classifier.priors import ClassTable
from nbframe.estimators.tables.table import Owner


def make_memory(options: Options, class_name: str, owner: Owner) -> Memory:
    """Return a matrix for each half-life in use, without attributes or classes."""

    def matrix(half_life: float) -> Matrix:
        class_table = ClassTable(class_name, options.priors)
        if half_life == math.inf:
            return Matrix(class_table, owner)
        return ForgettingMatrix(class_table, owner, half_life)

    online = options.attribute_weights == "online"
    if options.half_life == "auto":
        return AutoMemory([matrix(each) for each in HALF_LIVES], online)
    return Memory([matrix(options.half_life or math.inf)], online)
