"""Records that tripforge generated: each constraint is recognised from its program and said again in English."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from catalogs.constraints import KINDS, Constraint, Kind, compose_text, detect_wording, recognise
from catalogs.constraints.compose import Wording
from translation.terms import TripTerms
from tripforge.hashing import digest
from tripforge.queries import Query

POLISH_FIELD = "polish_check"

_recognise_builtin = lru_cache(maxsize=2**12)(recognise)


class Generated(NamedTuple):
    programs: list[str]
    sentences: list[str]  # `hard_logic_nl`
    text: str


def polish_check(text: str) -> str:
    """Marks a text as a checked rewording, until someone edits it."""
    return digest(text)[:16]


def _wording(query: Query, constraints: list[Constraint]) -> Wording | None:
    """How the text was composed. One that was edited since may say more than its programs, so it has none."""
    profile = query.record.get("generation_profile")
    style, phrasings = (profile.get("style"), profile.get("phrasings")) if isinstance(profile, dict) else (None, None)
    stated = None
    if style in ("list", "prose") and isinstance(phrasings, list) and len(phrasings) == len(constraints):
        stated = Wording(style, tuple(phrasings)) if all(type(number) is int for number in phrasings) else None
    if stated and compose_text(query.trip, constraints, stated.phrasings, "zh", stated.style)[1] == query.text:
        return stated
    if query.record.get(POLISH_FIELD) == polish_check(query.text):
        return stated or Wording("list", (0,) * len(constraints))
    return detect_wording(query.trip, constraints, query.text, "zh")


def render_again(query: Query, terms: TripTerms, kinds: Mapping[str, Kind] = KINDS) -> Generated | None:
    """A generated record in English, in the same style and phrasings; None for any other. Raises `UnknownTerms`."""
    constraints = []
    for program in query.programs:
        constraint = _recognise_builtin(program) if kinds is KINDS else recognise(program, kinds)
        if constraint is None:
            return None
        constraints.append(constraint)
    wording = _wording(query, constraints)
    if wording is None:
        return None
    english = [constraint.translated(terms.english) for constraint in constraints]
    sentences, text = compose_text(query.trip, english, wording.phrasings, "en", wording.style)
    return Generated([constraint.program for constraint in english], sentences, text)
