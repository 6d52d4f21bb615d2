"""The model file: one JSON object, with a format version and a checksum."""

import hashlib
import json
import os
import zlib
from typing import Any, TypeVar

import attrs

from nbframe.classifier.options import Options
from nbframe.classifier.state import ModelState
from nbframe.errors import DataError, EstimatorError, shown
from nbframe.estimators.registry import defined_class, saved_class, saved_name
from nbframe.estimators.serialization import decode, encode
from nbframe.formats.atomic import replacing

Model = TypeVar("Model")

FORMAT = "nbframe model"
VERSION = 2
_PLAIN = "NaiveBayes"


def save(model: Any, path: str | os.PathLike[str], base: type) -> None:
    """Implement `NaiveBayes.save`. `base` is the class `NaiveBayes`."""
    kind, estimators = type(model), set[str]()
    standard = {"_state", *vars(base())}
    with (state := model._state).lock:
        content = {
            "classifier": _PLAIN if kind is base else saved_name(kind),
            "fields": {k: v for k, v in vars(model).items() if k not in standard},
            "options": attrs.asdict(model.options, recurse=False),
            "header": state.schema.header,
            "templates": state.templates,
            "attribute_weights": state.attribute_weights,
            "costs": model.costs,
            "floor": state.matrix.floor,
            "stream_position": state.stream_position,
            "rows_until_expiry": state.expiry and state.expiry.rows_left,
        } | state.memory.get_state()
        body = encode(content, "model", estimators)
        body["matrices"] = [
            [
                encode(table.get_state(), type(table.estimator).__name__, estimators)
                for table in matrix.all_tables
            ]
            for matrix in state.memory.matrices
        ]
    text = _text(body)
    del body  # A large model's text is not held more often than need be.
    head = {"format": FORMAT, "version": VERSION, "estimators": sorted(estimators)}
    with replacing(path) as file:
        file.writelines(
            [_text(head | {"sha256": _digest(text)})[:-1], b',\n"model":', text, b"}\n"]
        )


def load(path: str | os.PathLike[str], base: type[Model]) -> Model:
    """Implement `load_model`."""
    name = os.fspath(path)
    try:
        with open(path, "rb") as file:
            start = file.read(64)
            if not start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
                what = "is not an nbframe model file" if start else "is empty"
                raise DataError(f"{name} {what}. Make one with save(), or nbframe train.")
            saved = json.loads(start + file.read())
    except OSError as error:
        raise DataError(f"{name}: {error.strerror}.") from None
    except DataError:
        raise
    except (ValueError, RecursionError) as error:
        raise DataError(
            f"{name} is truncated or damaged: it is not complete JSON ({error})."
        ) from None
    if saved.get("format") != FORMAT:
        raise DataError(f"{name} is not an nbframe model file, or is damaged.")
    try:
        return _restored(saved, base)
    except (DataError, EstimatorError) as error:
        raise DataError(f"{name}: {error}") from None
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
        zlib.error,
    ) as error:
        raise DataError(f"{name} is damaged: {error!r}.") from None


def _restored(saved: dict[str, Any], base: type[Model]) -> Model:
    if saved["version"] not in range(1, VERSION + 1):
        newer = "is newer than" if saved["version"] > VERSION else "is not among"
        raise DataError(
            f"its format version, {saved['version']}, {newer} those that this nbframe reads, "
            f"1 to {VERSION}. Upgrade nbframe."
        )
    for estimator in saved["estimators"]:
        saved_class(estimator)
    if _digest(_text(saved["model"])) != saved["sha256"]:
        raise DataError("the file is damaged or has been edited: its checksum does not match.")
    body = decode(saved.pop("model"))
    kind = base if body["classifier"] == _PLAIN else defined_class(body["classifier"], base)
    if kind is None:
        raise DataError(
            f"the model is a {shown(body['classifier'])}, which is not defined. "
            "Import its module first; on the command line, add --plugin MODULE."
        )
    state = ModelState(Options(**body["options"]), body["header"], body["templates"], is_saved=True)
    state.set_attribute_weights(body["attribute_weights"], body["floor"])
    state.stream_position, memory = body["stream_position"], state.memory
    for matrix, tables in zip(memory.matrices, body["matrices"], strict=True):
        for table, learned in zip(matrix.all_tables, tables, strict=True):
            table.set_state(learned)
    memory.set_state(body)
    if state.expiry:
        state.expiry.rows_left = body.get("rows_until_expiry", state.expiry.period)
    model = object.__new__(kind)
    base.__init__(model)
    vars(model).update(
        body["fields"], options=state.options, _costs=body.get("costs"), _state=state
    )
    return model


def _text(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()
