"""Records that tripforge generated: each constraint is recognised from its program and said again in English."""

from audit.settling import stamp_of
from catalogs.catalog import Catalog, Telling
from translation.terms import TripTerms
from tripforge.hashing import digest
from tripforge.queries import Query

POLISH_FIELD = "polish_check"


def polish_check(text: str) -> str:
    """Marks a text as a verified rewording, until someone edits it."""
    return digest(text)[:16]


def render_again(query: Query, terms: TripTerms, catalog: Catalog) -> Telling | None:
    """A generated record in English, in the same style and phrasings; None for any other. Raises `UnknownTerms`.

    A text that was edited may say more than its programs, so it counts only if its new wording was verified.
    """
    is_verified_rewording = "polish_status" in query.record and (
        query.record.get(POLISH_FIELD) == polish_check(query.text) or stamp_of(query) is not None
    )
    return catalog.in_english(query, terms.english, cities=terms.glossary.cities, reworded=is_verified_rewording)
