"""The description of a table that `nbframe info` prints."""

from collections.abc import Iterator

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.features.data_warnings import warn_of_identifiers
from nbframe.data import Attribute, Instances
from nbframe.errors import shown
from nbframe.text import aligned, counted, value_text

_LABELS_SHOWN = 5
_CLASSES_SHOWN = 100


def summary(data: Instances, most: int | None) -> str:
    """Describe the table, its first `most` attributes (or all, for None) and its class."""
    header, class_attribute = data.header, data.header.class_attribute
    warn_of_identifiers(data, ())
    facts = [counted(len(data), "row"), counted(len(header.attributes), "attribute")]
    if data.is_sparse:
        facts.append("sparse")
    if (data.weights != 1).any():
        facts.append(f"total weight {value_text(data.weights.sum(), 7)}")
    title = f"Relation {shown(header.relation)}: {', '.join(facts)}\n"
    title += (
        f"The class is {shown(class_attribute.name)}" if class_attribute else "There is no class"
    )
    if class_attribute and class_attribute.kind != "nominal":
        title += f", which is {class_attribute.kind}: a model needs a nominal one, "
        title += "chosen with --class"
    listed = header.attributes[:most]
    rows = [["Attribute", "Kind", "Values", "Missing", "Distinct"]]
    rows += map(_attribute_cells, listed, _value_counts(data, len(listed)))
    if rest := len(header.attributes) - len(listed):
        rows.append([f"... and {rest} more, which --all lists"])
    parts = [f"{title}.", aligned(rows, left=3)]
    if class_attribute and class_attribute.kind == "nominal":
        parts.append(aligned(_class_table(data, class_attribute)))
    return "\n\n".join(parts)


def _value_counts(data: Instances, count: int) -> Iterator[tuple[Array, Array, int]]:
    """Yield each column's distinct values, their counts, and the number of missing values."""
    stored = data.matrix.tocsc() if data.is_sparse else None
    for j, attribute in enumerate(data.header.attributes[:count]):
        if attribute.holds_objects:
            items = [item for item in data.column(j).tolist() if item is not None]
            distinct = np.arange(len(set(items) if attribute.kind == "string" else items))
            yield distinct, distinct, len(data) - len(items)
            continue
        if stored is None or j in data.columns:
            values = data.column(j)
        else:  # A sparse column's zeros are counted without being stored.
            values = stored.data[stored.indptr[j] : stored.indptr[j + 1]]
        known = values[(values == values) & (values != 0)]
        missing = int(np.count_nonzero(values != values))
        distinct, counts = np.unique(known, return_counts=True)
        if zeros := len(data) - len(known) - missing:
            distinct, counts = np.append(distinct, 0.0), np.append(counts, zeros)
        yield distinct, counts, missing


def _attribute_cells(attribute: Attribute, value_counts: tuple[Array, Array, int]) -> list[str]:
    distinct, counts, missing = value_counts
    values = _values_text(attribute, distinct, counts) if len(distinct) else ""
    return [value_text(attribute.name), attribute.kind, values, str(missing), str(len(distinct))]


def _values_text(attribute: Attribute, distinct: Floats, counts: Array) -> str:
    if attribute.holds_objects:
        return ""
    if attribute.kind == "nominal":
        most_common = attribute.decode(distinct[np.lexsort((distinct, -counts))[:_LABELS_SHOWN]])
        return value_text(", ".join(most_common + ["..."] * (len(distinct) > _LABELS_SHOWN)))
    low, high = map(value_text, attribute.decode(np.array([distinct.min(), distinct.max()])))
    if attribute.kind == "date":
        return f"{low} to {high}"
    with np.errstate(all="ignore"):  # A file may hold infinity.
        return f"{low} to {high}, mean {value_text(distinct @ (counts / counts.sum()))}"


def _class_table(data: Instances, class_attribute: Attribute) -> list[list[str]]:
    codes = np.fmin(data.column(class_attribute.name), len(class_attribute.labels)).astype(np.intp)
    *weights, unknown = np.bincount(codes, data.weights, len(class_attribute.labels) + 1).tolist()
    shares = list(zip(class_attribute.labels, weights, strict=True))[:_CLASSES_SHOWN]
    shares += [("(missing)", unknown)] if unknown else []
    total = data.weights.sum() or 1.0
    rows = [[value_text(name), value_text(part, 7), f"{part / total:.1%}"] for name, part in shares]
    if len(weights) > _CLASSES_SHOWN:
        rows.append([f"... and {len(weights) - _CLASSES_SHOWN} more"])
    return [["Class", "Rows", "Share"], *rows]
