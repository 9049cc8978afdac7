"""What a traveller's text is composed from, besides the trip and the constraints. It is the same in both languages."""

from collections.abc import Sequence
from random import Random
from typing import Literal

import msgspec

from catalogs.constraints import Constraint
from catalogs.phrasebook import figures
from catalogs.phrasebook.book import Register
from catalogs.phrasebook.grammar import Value
from catalogs.phrasebook.sayings import Speaker

# Which phrases a text may use: any, none of those reserved for later splits, or those wherever there is one.
Phrases = Literal["any", "common", "reserved"]


class Story(msgspec.Struct, frozen=True, kw_only=True):
    party: str  # a key of `PARTIES`
    register: Register
    topics: tuple[str, ...]  # parallel to the programs; empty for those that follow from the trip
    asides: tuple[str, ...] = ()  # the purpose, the reasons and the courtesies
    phrases: Phrases = "any"
    seed: int = 0  # settles every other choice


def choose_topics(speaker: Speaker, constraints: Sequence[Constraint], rng: Random) -> tuple[str, ...]:
    def topic(constraint: Constraint) -> str:
        sayings = speaker.sayings(constraint)
        return rng.choices(sayings, [saying.weight for saying in sayings])[0].topic

    return tuple("" if constraint.kind.family == "basic" else topic(constraint) for constraint in constraints)


def trip_slots(speaker: Speaker) -> dict[str, Value]:
    """All but the party's."""
    trip, lang = speaker.trip, speaker.book.lang
    slots = {
        "start": Value((trip.start_city,)),
        "target": Value((trip.target_city,)),
        "people": figures.count(trip.people, lang),
        "days": figures.count(trip.days, lang),
    }
    return slots | {"nights": figures.count(trip.days - 1, lang)} if trip.days > 1 else slots
