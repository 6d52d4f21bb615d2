"""Tables with awkward names and values, for the laws of writing."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from nbframe import Attribute, Header, Instances

AWKWARD = ["?", "", "NA", "@data", "{3}", "1.0", "010", "=1+1", "-1", "sep=,", "e\u0301", "date"]
TEXTS = (
    st.sampled_from(AWKWARD)
    | st.text("a1 ,;'\"\\%{}?=-#\n\r\t\0\x1f\x85\xa0\ufeffé😀", max_size=6)
    | st.text(st.characters(codec="utf-8"), max_size=4)
)
MOMENTS = st.integers(-62_135_596_800_000, 253_402_300_799_999)


@st.composite
def headers(draw, relation, kinds):
    attributes = []
    for name in draw(st.lists(TEXTS, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(kinds))
        labels = draw(st.lists(TEXTS, max_size=3, unique=True)) if kind == "nominal" else ()
        bag = draw(headers(name, kinds[:-1])) if kind == "relational" else None
        attributes.append(Attribute(name, kind, labels, bag=bag))
    return Header(relation, attributes, None)


@st.composite
def rows(draw, header, weighted, moments):
    count = draw(st.integers(0, 4))

    def some(values):
        return draw(st.lists(values, min_size=count, max_size=count))

    matrix, beside = np.zeros((count, len(header.attributes))), {}
    for j, attribute in enumerate(header.attributes):
        if attribute.holds_objects:
            items = rows(attribute.bag, weighted, moments) if attribute.bag else TEXTS
            beside[j] = np.fromiter(some(st.none() | items), object, count)
        elif attribute.kind == "nominal":
            matrix[:, j] = some(st.sampled_from([*range(len(attribute.labels)), np.nan]))
        else:
            matrix[:, j] = some(
                st.just(np.nan) | (moments if attribute.kind == "date" else st.floats())
            )
    weights = np.array(some(st.just(1.0) | st.floats(0, 1e300))) if weighted else None
    matrix = sparse.csr_array(matrix) if draw(st.booleans()) else matrix
    return Instances(header, matrix, beside, weights)


@st.composite
def tables(draw, for_csv=False, moments=MOMENTS):
    kinds = ["numeric", "nominal", "string", "date", *([] if for_csv else ["relational"])]
    return draw(rows(draw(headers(draw(TEXTS), kinds)), not for_csv, moments))
