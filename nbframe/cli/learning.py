"""Training a model on whole files, for `train` and `update`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.cli.reading import Reader
from nbframe.data import Header, Instances, Stream
from nbframe.data.labels import plain_spelling
from nbframe.data.streaming import StreamStopped
from nbframe.errors import DataError, EstimatorError, listed, warn


@contextmanager
def then_saved(model: NaiveBayes, path: str) -> Iterator[None]:
    """Save the model if there is no error, and otherwise say that the file is unchanged."""
    try:
        yield
        model.save(path)
    except (DataError, EstimatorError, OSError) as error:
        error.add_note(f"Nothing was saved to {path}.")
        raise


def learn_files(model: NaiveBayes, reader: Reader, paths: Sequence[str]) -> int:
    """Build the model from files, or update it if it is built. Return the number of rows."""
    is_new, ignore, rows = not model.is_built, model.options.ignore, 0
    position = 0 if is_new else model.stream_position  # Only `nbframe stream` moves it.
    like = None if is_new else model.header
    adds = model.new_attributes == "add"
    first = reader.stream(paths[0], like, ignore, new_attributes=adds)

    def parts() -> Iterator[Instances]:
        nonlocal like, rows
        for index, path in enumerate(paths):
            stream = reader.stream(path, like, ignore, new_attributes=adds) if index else first
            for chunk in reader.feed(stream, lambda chunk, position: chunk):
                rows += len(chunk)
                yield chunk
            yield (end := reader.no_rows(stream, path))
            if like:
                _warn_of_respelt_classes(path, like, end.header)
            like = model.header if model.is_built else like or end.header

    files = Stream(reader.no_rows(first, paths[0]).header, parts())
    files.fields_vary = first.fields_vary

    def skip_bad_row(error: DataError) -> None:
        nonlocal rows
        rows -= 1
        reader.count_bad_row(error)

    files.on_bad_row = skip_bad_row if first.on_bad_row else None
    try:
        if is_new:
            model.build_classifier(files)
        else:
            model.update_classifier(files).declare(*files.headers)
    except StreamStopped as error:
        raise error.cause from None  # The rows before it are not saved, so do not count them.
    model.stream_position = position
    return rows


def _warn_of_respelt_classes(path: str, before: Header, after: Header) -> None:
    old, new = before.class_attribute, after.class_attribute
    if old and new:
        spellings = set(map(plain_spelling, old.labels))
        added = [label for label in new.labels if label not in old.indexes]
        if twins := [label for label in added if plain_spelling(label) in spellings]:
            warn(
                f"{path} adds the classes {listed(twins)}, which differ only in spelling from "
                f"some of {listed(old.labels)}. If they mean the same, use --relabel OLD=NEW."
            )
