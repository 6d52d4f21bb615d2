"""Arrow arrays as numpy arrays. pyarrow's own conversion imports pandas, which is slow."""

from typing import Any

import numpy as np

from nbframe.arrays import Array


def to_numpy(array: Any, dtype: type[np.number[Any]]) -> Array:
    """View an Arrow array of this type. One with nulls is copied, to hold NaN in their place."""
    if not len(array):
        return np.empty(0, dtype)
    validity, data = array.buffers()
    end = array.offset + len(array)
    values = np.frombuffer(data, dtype, end)[array.offset :]
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")
    return np.where(valid[array.offset :].view(bool), values, np.nan)
