"""The model file: one JSON object, with a format version and a checksum."""

import hashlib
import json
import os
from typing import Any

import attrs

from nbframe.classifier.learner import Learner
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.classifier.options import Options
from nbframe.errors import DataError, EstimatorError, shown
from nbframe.estimators.registry import defined_class, saved_class, saved_name
from nbframe.estimators.state import decode, encode
from nbframe.formats.atomic import replacing

FORMAT = "nbframe model"
VERSION = 1
_PLAIN = "NaiveBayes"


def save_model(model: NaiveBayes, path: str | os.PathLike[str]) -> None:
    """Implement `NaiveBayes.save`."""
    kind, estimators = type(model), set[str]()
    with model.learner as learner:
        content = {
            "classifier": _PLAIN if kind is NaiveBayes else saved_name(kind),
            "fields": {k: v for k, v in vars(model).items() if k not in vars(NaiveBayes())},
            "options": attrs.asdict(model.options, recurse=False),
            "header": learner.schema.header,
            "templates": learner.templates,
            "attribute_weights": learner.attribute_weights,
            "floor": learner.matrix.floor,
            "stream_position": learner.stream_position,
            "errors": learner.errors,
        }
        body = encode(content, "model", estimators)
        body["matrices"] = [
            [
                encode(table.get_state(), type(table.estimator).__name__, estimators)
                for table in matrix.all_tables
            ]
            for matrix in learner.matrices
        ]
    text = _text(body)
    head = {"format": FORMAT, "version": VERSION, "estimators": sorted(estimators)}
    with replacing(path) as file:
        file.write(f'{_text(head | {"sha256": _digest(text)})[:-1]},\n"model":{text}}}\n'.encode())


def load_model(path: str | os.PathLike[str]) -> NaiveBayes:
    """Read a model that `NaiveBayes.save` wrote.

    Nothing that the file names is imported or run: its estimators must be built in, registered,
    or already defined.
    """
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
        raise DataError(f"{name} is truncated or damaged: it is no whole JSON ({error}).") from None
    if saved.get("format") != FORMAT:
        raise DataError(f"{name} is not an nbframe model file, or is damaged.")
    try:
        return _restored(saved)
    except (DataError, EstimatorError) as error:
        raise DataError(f"{name}: {error}") from None
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise DataError(f"{name} is damaged: {error!r}.") from None


def _restored(saved: dict[str, Any]) -> NaiveBayes:
    if saved["version"] != VERSION:
        newer = "is newer than" if saved["version"] > VERSION else "is not"
        raise DataError(
            f"its format version, {saved['version']}, {newer} the one that this nbframe reads, "
            f"{VERSION}. Upgrade nbframe."
        )
    for estimator in saved["estimators"]:
        saved_class(estimator)
    if _digest(_text(saved["model"])) != saved["sha256"]:
        raise DataError("the file is damaged or has been edited: its checksum does not match.")
    body = decode(saved["model"])
    kind = (
        NaiveBayes
        if body["classifier"] == _PLAIN
        else defined_class(body["classifier"], NaiveBayes)
    )
    if kind is None:
        raise DataError(
            f"the model is a {shown(body['classifier'])}, which is not defined. "
            "Import its module first; on the command line, add --plugin MODULE."
        )
    learner = Learner(Options(**body["options"]), body["header"], body["templates"])
    learner.weigh(body["attribute_weights"], body["floor"])
    learner.stream_position, learner.errors = body["stream_position"], body["errors"]
    for matrix, states in zip(learner.matrices, body["matrices"], strict=True):
        for table, state in zip(matrix.all_tables, states, strict=True):
            table.set_state(state)
    learner.elect()
    model = object.__new__(kind)
    NaiveBayes.__init__(model)
    vars(model).update(body["fields"], options=learner.options, _learner=learner)
    return model


def _text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
