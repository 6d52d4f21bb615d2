"""A progress bar on standard error. It is only imported for a terminal."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

from nbframe.data import Stream
from nbframe.text import one_line


@contextmanager
def progress_bar(path: str) -> Iterator[tuple[Any, Callable[[Stream], object]]]:
    """Yield the source to read, and a function to update the bar, by bytes or else by rows."""
    style = {"desc": one_line(os.path.basename(path)), "unit_scale": True, "leave": False}
    if path == "-" or not os.path.isfile(path):
        with tqdm(unit=" rows", **style) as bar:
            yield path, lambda stream: bar.update(stream.position - bar.n)
        return
    with open(path, "rb") as file, tqdm(total=os.path.getsize(path), unit="B", **style) as bar:
        yield file, lambda stream: bar.update(file.tell() - bar.n)
