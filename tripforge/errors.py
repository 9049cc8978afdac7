"""The errors that a command reports in one line, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class TripforgeError(Exception):
    """The work ran and fell short."""

    exit_code = 1


class InputError(TripforgeError, ValueError):
    """Bad usage or input. The message names the file, the field and the remedy."""

    exit_code = 2


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the nearest known words; empty if none is near."""
    nearest = get_close_matches(word, list(known), n=3)
    return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""
