"""Cutting a stream into lists."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Lists of `size` items, of which the last may be shorter. Python has its own from 3.12."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
