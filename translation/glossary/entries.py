"""What a glossary holds."""

from typing import Literal, NamedTuple, get_args

from tripforge.sandbox import PlaceKind

TermKind = Literal[
    "railway_station",
    "airport",
    "attraction",
    "restaurant",
    "accommodation",
    "poi",  # routable, but in no table
    "metro_station",
    "metro_line",
    "attraction_type",
    "cuisine",
    "hotel_feature",
    "train_type",
    "dish",
]
# Of two claims to one name, the earlier wins.
Origin = Literal["person", "paired", "learned", "catalog", "model", "rule"]
Review = Literal[
    "",
    "doubtful",  # the rules had to guess
    "romanised",  # and what they made is pinyin alone
    "outdated",  # kept from an earlier glossary, where today's rules give another name
    "disputed",  # the sources that it was learned from disagree
    "renamed",  # changed so that it differs from another name, or holds its city
    "ambiguous",  # the English sandbox gives this name to another place too
    "differs",  # the English sandbox describes the place differently
    "unpaired",  # the English sandbox does not have it
]

KINDS: tuple[TermKind, ...] = get_args(TermKind)
ORIGINS: tuple[Origin, ...] = get_args(Origin)
REVIEWS: tuple[Review, ...] = get_args(Review)
TERMINALS: tuple[TermKind, ...] = ("railway_station", "airport")
PLACES: tuple[TermKind, ...] = (*TERMINALS, "attraction", "restaurant", "accommodation", "poi")
LABELS: dict[PlaceKind, TermKind] = {
    "attraction": "attraction_type",
    "restaurant": "cuisine",
    "accommodation": "hotel_feature",
}
CITYLESS: tuple[TermKind, ...] = (*LABELS.values(), "train_type", "dish")


class Section(NamedTuple):
    """Terms that are named together. A city's places are one section, because plans and routes know only names."""

    city: str
    group: str  # `places`, or one other kind


class Term(NamedTuple):
    city: str  # a slug; empty for a kind that is the same everywhere
    kind: TermKind
    zh: str

    @property
    def section(self) -> Section:
        return Section(self.city, "places" if self.kind in PLACES else self.kind)

    def __str__(self) -> str:
        return f"{self.kind.replace('_', ' ')} {self.zh!r}" + (f" in {self.city.capitalize()}" if self.city else "")


class GlossaryEntry(NamedTuple):
    term: Term
    en: str
    origin: Origin
    review: Review = ""
    confidence: int = 100  # from 1 to 100; it orders names, and is not a probability


def name_key(name: str) -> str:
    """Names with the same key are one name to a reader."""
    return " ".join(name.casefold().split())
