"""The optional packages, which only some commands need."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from tripforge.errors import InputError

Extra = Literal["agents", "cluster", "review"]


@contextmanager
def from_extra(extra: Extra, needed_by: str) -> Iterator[None]:
    """Wrap the imports of an extra's packages, so that a missing one is reported with its remedy."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise InputError(
            f"{needed_by} needs {package}, which is not installed. "
            f"Install tripforge with its `{extra}` extra: in a checkout, pip install '.[{extra}]'"
        ) from None
