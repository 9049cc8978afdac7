"""Requests that are nearly the same, as when a form was sent twice or one answer was copied."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from audit.findings import TEXT, Code, Finding
from tripforge.queries import Query

NEAR_DUPLICATE = Code("near_duplicate", "warning", "An earlier query has nearly the same text.", "source")

# How alike two texts must be, in per cent of their letters: if they ask just the same, and if they do not.
_SAME_WISHES, _OTHER_WISHES = 70, 90
_NOT_A_LETTER = re.compile(r"[\W_]+")


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def near_duplicates(queries: Iterable[Query]) -> Iterator[Finding]:
    """A finding on each later query. Only queries on one route are compared, since people share turns of phrase."""
    from rapidfuzz import fuzz, process

    by_route: dict[Hashable, dict[str, str]] = defaultdict(dict)
    by_wishes: dict[Hashable, dict[str, str]] = defaultdict(dict)
    for query in queries:
        letters, trip = _letters(query.text), query.trip
        same_wishes, same_route = (
            by_wishes[trip, frozenset(query.programs)],
            by_route[trip.start_city, trip.target_city],
        )
        for earlier, least in ((same_wishes, _SAME_WISHES), (same_route, _OTHER_WISHES)):
            if letters and (best := process.extractOne(letters, earlier, scorer=fuzz.ratio, score_cutoff=least)):
                asks = ", and asks the same" if earlier is same_wishes else ""
                yield NEAR_DUPLICATE.at(query.uid, TEXT, f"The text is {best[1]:.0f}% that of {best[2]}{asks}.")
                break
        same_wishes[query.uid] = same_route[query.uid] = letters
