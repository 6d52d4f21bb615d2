"""Teaching a model whole files, for `train` and `update`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import attrs
import numpy as np

from nbframe.classifier.binding import bind
from nbframe.classifier.building import needs_table
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.cli.reading import Reader
from nbframe.data import Header, Instances, Stream
from nbframe.data.instances import dense_table, recode
from nbframe.data.values import find_label
from nbframe.errors import DataError, EstimatorError, listed, shown, warn


@contextmanager
def then_saved(model: NaiveBayes, path: str) -> Iterator[None]:
    """Save the model if all goes well, and otherwise say that the file is untouched."""
    try:
        yield
        model.save(path)
    except (DataError, EstimatorError, OSError) as error:
        error.add_note(f"Nothing was saved to {path}.")
        raise


def build(model: NaiveBayes, reader: Reader, paths: Sequence[str]) -> int:
    """Build a model from files, and return the number of rows read."""
    stream = reader.stream(paths[0])
    header = reader.no_rows(stream, paths[0]).header
    model.options.check_names(header, complete=True)
    if needs_table(model.options, header):
        return _build_in_memory(model, reader, stream, paths)
    model.build_classifier(header)
    return _learn(model, reader, stream, paths[0], is_first=True) + update(model, reader, paths[1:])


def update(model: NaiveBayes, reader: Reader, paths: Sequence[str]) -> int:
    """Teach a built model more files, and return the number of rows read."""
    return sum(_learn(model, reader, reader.stream(path, model), path) for path in paths)


def _learn(
    model: NaiveBayes, reader: Reader, stream: Stream, path: str, is_first: bool = False
) -> int:
    rows, known = 0, model.classes

    def step(chunk: Instances, position: int) -> None:
        nonlocal rows
        model.update_classifier(chunk)
        if is_first and not rows:
            model.warn_about(chunk)
        rows += len(chunk)

    for _ in reader.feed(stream, step):
        pass
    # With the labels that no row has used, as a model of this file alone would have them.
    model.declare(reader.no_rows(stream, path).header)
    if not is_first:
        _warn_of_respelt(path, known, model.classes)
    return rows


def _warn_of_respelt(path: str, known: Sequence[str], classes: Sequence[str]) -> None:
    from nbframe.formats.csv.cells import plain_spelling

    spellings = set(map(plain_spelling, known))
    if twins := [label for label in classes[len(known) :] if plain_spelling(label) in spellings]:
        warn(
            f"{path} adds the classes {listed(twins)}, which differ only in spelling from some of "
            f"{listed(known)}. If they mean the same, use --relabel OLD=NEW."
        )


def _build_in_memory(
    model: NaiveBayes, reader: Reader, stream: Stream, paths: Sequence[str]
) -> int:
    """Serve the settings that must see whole columns, of all the files."""
    # It types the later files, checks rows while their file and line are known, and gathers labels.
    guide = model.unbuilt()
    guide.options = attrs.evolve(model.options, attribute_weights=None)
    guide.build_classifier(reader.no_rows(stream, paths[0]).header)

    def checked(chunk: Instances, position: int) -> Instances:
        bind(guide.learner.schema, guide.learner.matrix.tables, chunk, 1.0)
        return chunk

    chunks: list[Instances] = []
    for index, path in enumerate(paths):
        stream, known = reader.stream(path, guide) if index else stream, guide.classes
        chunks += reader.feed(stream, checked)
        guide.declare(reader.no_rows(stream, path).header)
        if index:
            _warn_of_respelt(path, known, guide.classes)
    header = guide.header
    parts = [_in_terms_of(header, chunk, model.options.ignore) for chunk in chunks]
    model.build_classifier(Instances.concatenate(header, parts))
    return sum(map(len, parts))


def _in_terms_of(header: Header, chunk: Instances, ignore: Sequence[str]) -> Instances:
    """Give a chunk the header's order of attributes and of labels."""
    columns = {}
    for j, wanted in enumerate(header.attributes):
        if wanted.name in ignore:  # Later files may lack it, or hold anything in it.
            columns[j] = np.full(len(chunk), None if wanted.holds_objects else np.nan)
            continue
        given = chunk.header.attribute(wanted.name)
        if given.kind != wanted.kind:
            raise DataError(
                f"{chunk.place(0)}: attribute {shown(given.name)} is {given.kind} here, but "
                f"{wanted.kind} in the first file."
            )
        if given.labels != wanted.labels[: len(given.labels)]:
            codes = [find_label(wanted.indexes, label) for label in given.labels]
            columns[j] = recode(chunk.column(given.name), codes).astype(float)
    if chunk.is_sparse and chunk.header.names == header.names:
        return Instances(header, chunk.matrix, chunk.columns | columns, chunk.weights)
    every = [columns[j] if j in columns else chunk.column(n) for j, n in enumerate(header.names)]
    return dense_table(header, every, len(chunk), chunk.weights)
