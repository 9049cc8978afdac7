"""What a text asks for, as data."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from audit.text.reader.tokens import Span, Token
from tripforge.cities import Lang
from tripforge.requirements.model import AllOf, AnyOf, Requirement


class Stated(NamedTuple):
    """The days or the party, as some words give them."""

    value: int
    span: Span
    sure: bool = True  # False for an inference, as one person from "I" or three days from "two nights"
    is_total: bool = True  # False for a sum of the party's members


class StatedCity(NamedTuple):
    name: str
    span: Span


@dataclass(frozen=True, slots=True)
class TripReading:
    """The trip. A text may give its days or its party several times; the most trustworthy statement comes first."""

    start: StatedCity | None = None
    target: StatedCity | None = None
    days: tuple[Stated, ...] = ()
    people: tuple[Stated, ...] = ()
    is_directed: bool = False  # words such as "from" tell the cities apart, and not only their order


class Hedge(NamedTuple):
    """Words that make a wish less than a requirement: plainly, as "if possible", or perhaps, as "mainly"."""

    span: Span
    plain: bool


@dataclass(frozen=True, slots=True)
class Wish:
    """One thing that a text asks for. `requirement` says all of it only if `is_plain`."""

    requirement: Requirement  # the likeliest meaning
    span: Span
    alternatives: tuple[Requirement, ...] = ()  # other meanings that a fair reader could give the words
    stretches: tuple[Requirement, ...] = ()  # meanings that the words neither give nor rule out
    hedge: Hedge | None = None
    provisos: tuple[Span, ...] = ()  # conditions that were understood but that `requirement` lacks: "back to back"
    unread: tuple[Span, ...] = ()  # words of its clause that were not understood, and may change its meaning
    tokens: tuple[Token, ...] = ()  # its clause

    @property
    def is_plain(self) -> bool:
        return not (self.hedge or self.provisos or self.unread)


@dataclass(frozen=True, slots=True)
class Choice:
    """Wishes of which one branch is enough."""

    branches: tuple[tuple[Wish, ...], ...]
    span: Span
    provisos: tuple[Span, ...] = ()  # such as "but not both"

    @property
    def requirement(self) -> Requirement:
        return AnyOf(tuple(all_of([wish.requirement for wish in branch]) for branch in self.branches))


class Inexpressible(NamedTuple):
    """A wish that was understood, but that no program over the sandbox can check."""

    subject: str  # such as "guide" or "comfort"
    span: Span
    refused: bool
    kind: Literal["definite", "vague"]


class Mention(NamedTuple):
    """A thing that a text names, whether or not its clause was understood."""

    kind: str  # "name", "mode", "service", "bed", "extra", "vague", or the kind of place that a label is for
    value: str  # empty for words that only a convention gives a meaning
    convention: str | None
    span: Span
    refused: bool | None  # None if that is unclear


class Ambiguous(NamedTuple):
    """A name that several places share."""

    span: Span
    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reading:
    """A text's words are each part of the trip, part of a wish, harmless, inexpressible or unread."""

    text: str
    lang: Lang
    trip: TripReading
    wishes: tuple[Wish | Choice, ...]
    inexpressible: tuple[Inexpressible, ...]
    unread: tuple[Span, ...]  # ambiguous names included
    ambiguous: tuple[Ambiguous, ...]
    mentions: tuple[Mention, ...]
    tokens: tuple[Token, ...]

    @property
    def simple_wishes(self) -> list[Wish]:
        """Every wish, those inside choices too."""
        wishes: list[Wish] = []
        for item in self.wishes:
            wishes += [item] if isinstance(item, Wish) else [wish for branch in item.branches for wish in branch]
        return wishes

    def words(self, span: Span) -> str:
        return self.text[span[0] : span[1]]


def all_of(parts: list[Requirement]) -> Requirement:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(parts: list[Requirement]) -> Requirement:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))
