"""An estimator's state as plain JSON values, and back, bit for bit.

Numbers, text, lists and dicts with text keys are stored as they are. Anything else is an object
whose "$" names its type.
"""

import base64
import inspect
import math
import zlib
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

import attrs
import numpy as np

from nbframe.data import Attribute, Header
from nbframe.errors import EstimatorError
from nbframe.estimators.base import Estimator
from nbframe.estimators.registry import saved_class, saved_name
from nbframe.spellings import overrides

# A larger array is compressed. As a list of Python numbers, it would need far more memory.
_MOST_LISTED = 256
_SEQUENCES: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"dict": dict, "Counter": Counter, "OrderedDict": OrderedDict}
_FACTORIES: dict[str, Any] = {"int": int, "float": float, "list": list} | _SEQUENCES | _MAPPINGS


def encode(value: Any, field: str, names: set[str] | None = None) -> Any:
    """Turn a value into JSON's types. `names` collects the saved names of any estimators in it."""

    def inner(item: Any, where: str = field) -> Any:
        return encode(item, where, names)

    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is float:
        return {"$": "float", "text": repr(value)}
    if kind is list:
        return [inner(item) for item in value]
    if kind is dict and all(type(key) is str and key != "$" for key in value):
        return {key: inner(item, f"{field}.{key}") for key, item in value.items()}
    if kind in _SEQUENCES.values() or kind is deque:
        longest = {"longest": value.maxlen} if kind is deque else {}
        return {"$": kind.__name__, "items": inner(list(value))} | longest
    factory = value.default_factory if kind is defaultdict else None
    if kind in _MAPPINGS.values() or factory in _FACTORIES.values():
        default = {"default": factory.__name__} if factory else {}
        items = inner([list(pair) for pair in value.items()])
        return {"$": kind.__name__, "items": items} | default
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufUO":
        shape = list(value.shape) if kind is np.ndarray else None
        array = {"$": "array", "type": value.dtype.str, "shape": shape}
        if value.size > _MOST_LISTED and value.dtype.kind != "O":
            compressed = zlib.compress(np.ascontiguousarray(value).data, 1)
            return array | {"zlib": base64.b64encode(compressed).decode()}
        items = np.ravel(value).tolist()
        if value.dtype.kind == "O" or (value.dtype.kind == "f" and not np.isfinite(value).all()):
            items = inner(items)
        return array | {"items": items}
    if kind in (Attribute, Header):
        fields = attrs.asdict(value, recurse=False)
        if kind is Header:
            fields |= {"attributes": list(value.attributes), "class_attribute": value.class_index}
        fields = {name: item for name, item in fields.items() if item not in (None, ())}
        return {"$": kind.__name__} | {name: inner(item) for name, item in fields.items()}
    if isinstance(value, Estimator):
        if names is not None:
            names.add(saved_name(kind))
        state = inner(value.get_state(), kind.__name__)
        return {"$": "estimator", "name": saved_name(kind), "state": state}
    raise EstimatorError(
        f"the field {field} holds a {kind.__name__}, which cannot be saved. Keep numbers, strings, "
        "lists, dicts and arrays, or write get_state and set_state."
    )


def decode(value: Any) -> Any:
    """Undo `encode`. It creates only the types above, and estimators that are already known."""
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    kind = value.get("$")
    if kind == "array":
        return _decode_array(value)
    fields = {key: decode(item) for key, item in value.items() if key != "$"}
    match kind:
        case None:
            return fields
        case "float":
            return float(fields["text"])
        case "deque":
            return deque(fields["items"], fields["longest"])
        case "defaultdict":
            return defaultdict(_FACTORIES[fields["default"]], fields["items"])
        case "Attribute":
            return Attribute(**fields)
        case "Header":
            return Header(fields["relation"], fields["attributes"], fields.get("class_attribute"))
        case "estimator":
            estimator: Estimator = object.__new__(saved_class(fields["name"]))
            estimator.set_state(fields["state"])
            return estimator
    if kind in _MAPPINGS:
        return _MAPPINGS[kind](dict(fields["items"]))
    return _SEQUENCES[kind](fields["items"])


def _decode_array(saved: dict[str, Any]) -> Any:
    kind, items = np.dtype(saved["type"]), saved.get("items", ())
    if "zlib" in saved:
        # Decompress no more than the shape needs, whatever the file holds.
        size = math.prod(saved["shape"]) * kind.itemsize
        data = zlib.decompressobj().decompress(base64.b64decode(saved["zlib"]), max(size, 1))
        array = np.frombuffer(data, kind).copy()
    elif kind.hasobject:
        array = np.fromiter(decode(items), object, len(items))
    else:
        array = np.array(decode(items) if dict in set(map(type, items)) else items, kind)
    return array[0] if saved["shape"] is None else array.reshape(saved["shape"])


def same_state(one: Any, other: Any) -> bool:
    """Tell whether two estimators, or any parts of their state, are equal."""
    if type(one) is not type(other) and not (np.isscalar(one) and np.isscalar(other)):
        return False
    if isinstance(one, Estimator):
        return same_state(one.get_state(), other.get_state())
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(same_state(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same_state, one, other))
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    if not overrides(type(one), object, "__eq__") and not inspect.isroutine(one):
        return not isinstance(one, type) or one is other  # Copies of other objects are never equal.
    return bool(one == other) or (one != one and other != other)
