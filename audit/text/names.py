"""Finding a program's names in a text, as written or nearly so."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from audit.text.reader.tokens import Span, plain

_NEAR_ENOUGH = 72  # of 100
_MOST_SLACK = 24  # characters
_LONGEST_NAME = 200


def is_inside_word(text: str, position: int) -> bool:
    pair = text[max(0, position - 1) : position + 1]
    return len(pair) == 2 and pair.isascii() and (pair.isalpha() or pair.isdigit())


def occurrences(text: str, name: str) -> Iterator[Span]:
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not (is_inside_word(text, start) or is_inside_word(text, end)):
            yield start, end
        start = text.find(name, end)


def _blank(text: str, span: Span) -> str:
    return text[: span[0]] + "\0" * (span[1] - span[0]) + text[span[1] :]


def squeeze(name: str) -> str:
    """A name without its spacing, case and width."""
    return "".join(unicodedata.normalize("NFKC", name).replace("’", "'").casefold().split())


def _respaced(text: str, name: str) -> Span | None:
    match = re.search(r"\s*+".join(map(re.escape, "".join(plain(name).split()))), plain(text))
    if match is None:
        return None
    span = match.span()
    return None if is_inside_word(text, span[0]) or is_inside_word(text, span[1]) else span


def _nearest(text: str, name: str) -> Span | None:
    """The stretch of whole words that is most like the name."""
    from rapidfuzz import fuzz

    rough = fuzz.partial_ratio_alignment(name.lower(), text.lower(), score_cutoff=_NEAR_ENOUGH - 20)
    if not rough or len(text) != len(text.lower()):
        return None
    words = [match.span() for match in re.finditer(r"[A-Za-z0-9]+|[^\s\0,.;:，。；：、]", text)]
    slack = min(4 + len(name) // 2, _MOST_SLACK)
    starts = [start for start, _ in words if abs(start - rough.dest_start) <= slack]
    ends = [end for _, end in words if abs(end - rough.dest_end) <= slack]

    def likeness(span: Span) -> float:
        stretch = text[slice(*span)]
        # "See Suzhou" and "Beijing with" are no misspelt names, as their small letters show.
        ends = [(name.split()[side][0], stretch.split()[side][0]) for side in (0, -1)]
        if not stretch.islower() and any(own.isupper() and written.islower() for own, written in ends):
            return 0
        if any(mark in stretch and mark not in name for mark in ("\0", "\n", ". ", "。")):
            return 0
        return max(fuzz.ratio(name, stretch), fuzz.token_sort_ratio(name.lower(), stretch.lower()) - 2)

    best = max(((start, end) for start in starts for end in ends if start < end), key=likeness, default=None)
    return best if best and likeness(best) >= _NEAR_ENOUGH else None


def find_names(text: str, names: Iterable[str]) -> dict[Span, str]:
    """Where each name stands. A name that is there less often than it is listed is also looked for loosely."""
    listed = sorted(filter(str.strip, names), key=len, reverse=True)
    found: dict[Span, str] = {}
    missing: list[str] = []
    for name in dict.fromkeys(listed):
        spans = list(occurrences(text, name))
        for span in spans:
            found[span] = name
            text = _blank(text, span)
        missing += [name] * (listed.count(name) - len(spans))
    for search in (_respaced, _nearest):
        for name in [name for name in missing if len(name) <= _LONGEST_NAME]:
            if near := search(text, name):
                found[near] = name
                text = _blank(text, near)
                missing.remove(name)
    return found
