"""What the readers of single wishes know besides their clause, and what they give back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from audit.text.reader.tokens import Span
from catalogs.conventions import Convention
from tripforge.cities import Lang
from tripforge.requirements import ACTIVITY_TYPES, INTERCITY_TYPES
from tripforge.requirements.model import Requirement, Scope
from tripforge.sandbox import City
from tripforge.sandbox.layout import PlaceKind

SIGHTS, MEALS, HOTELS = (Scope(ACTIVITY_TYPES[kind]) for kind in ("attraction", "restaurant", "accommodation"))
SERVICES = Scope(INTERCITY_TYPES)


@dataclass(frozen=True, slots=True)
class Context:
    lang: Lang
    days: int | None
    people: int | None
    target: str | None  # the city's name
    city: City | None  # its tables
    kinds: Mapping[str, PlaceKind]  # of the places that are known
    conventions: Mapping[str, Convention]


class Meaning(NamedTuple):
    """The first four fields of a `Wish`, without the words."""

    requirement: Requirement
    alternatives: tuple[Requirement, ...] = ()
    stretches: tuple[Requirement, ...] = ()
    provisos: tuple[Span, ...] = ()
