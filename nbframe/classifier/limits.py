"""How large a model may become."""

from nbframe.errors import ClassChoiceError, DataError, shown

MOST_CLASSES = 10_000
MOST_CELLS = 20_000_000


def check_size(class_name: str, classes: int, rows: int, matrices: int = 1) -> None:
    """Refuse matrices with this many classes, and rows for attributes and labels."""
    if classes > MOST_CLASSES:
        raise ClassChoiceError(
            f"the class {shown(class_name)} has {classes:,} labels, and the limit is "
            f"{MOST_CLASSES:,}. Choose another with class_attribute=NAME, or --class NAME."
        )
    if classes * rows * matrices > MOST_CELLS:
        each = "the matrix" if matrices == 1 else f"each of the {matrices} matrices of 'auto'"
        raise DataError(
            f"{rows:,} attributes and labels by {classes:,} classes are past the limit of "
            f"{MOST_CELLS // matrices:,} cells in {each}. Ignore some attributes, or merge labels."
        )
