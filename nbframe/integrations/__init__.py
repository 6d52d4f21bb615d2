"""Adapters for scikit-learn, River and Dask. Each is a module that needs the extra of its name."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import into one that says which extra to install."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"nbframe.integrations.{extra} needs the extra {extra!r} ({error}). "
            f"Install it with: pip install 'nbframe[{extra}]'"
        ) from error
