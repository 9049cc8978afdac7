"""Drawing the party, and what it says besides its wishes."""

from collections.abc import Sequence
from random import Random

from catalogs.constraints import Constraint
from catalogs.parties import PARTIES, Sort
from catalogs.phrasebook.book import Register
from catalogs.phrasebook.story import Phrases, Story, choose_topics
from catalogs.phrasebook.topics import REASONS, REMARKS, TOPICS
from synthetic_query_generation.travellers.scene import Scene

_REGISTERS: dict[Register, float] = {"terse": 0.12, "plain": 0.76, "chatty": 0.12}
# For each register, the chance of a purpose, of each reason that fits, and of each courtesy.
_PURPOSE_CHANCE = {"terse": 0.02, "plain": 0.04, "chatty": 0.4}
_REASON_CHANCE = {"terse": 0.01, "plain": 0.015, "chatty": 0.15}
_COURTESY_CHANCES = {
    "terse": {"anything_else": 0.03, "closing": 0.08},
    "plain": {"greeting": 0.01, "anything_else": 0.06, "closing": 0.13},
    "chatty": {"greeting": 0.1, "anything_else": 0.12, "closing": 0.35},
}
_REMARK_CHANCE = {"terse": 0.015, "plain": 0.05, "chatty": 0.06}
_MOST_REASONS, _MOST_REMARKS = 2, 2
_LIKELY_REMARKS = {"any_service": 5, "any_ride": 1.5, "clean_hotel": 1.5}
# Reasons that only some parties have. Those parties give them readily.
_REASON_OF: dict[str, tuple[Sort, ...]] = {
    "still_students": ("students",),
    "company_rules": ("business",),
    "elders": ("elders", "generations"),
    "young_child": ("family", "generations"),
}
_READILY = 4
_PLAIN_PARTIES = ("alone", "with_friend", "friends", "group")


def draw_party(sizes: range, rng: Random, *, plain: bool) -> tuple[str, int]:
    """A party and its size. A `plain` one is named by its number alone, as in the benchmark's own splits."""
    fitting = {
        name: possible
        for name, party in PARTIES.items()
        if (possible := [size for size in sizes if size in party.sizes]) and (name in _PLAIN_PARTIES or not plain)
    }
    name = rng.choices(list(fitting), [PARTIES[name].weight for name in fitting])[0]
    return name, rng.choices(fitting[name], [1 / size for size in fitting[name]])[0]


def draw_story(scene: Scene, constraints: Sequence[Constraint], phrases: Phrases, *, plain: bool) -> Story:
    rng = scene.rng
    topics = choose_topics(scene.catalog.speaker(scene.trip), constraints, rng)
    register = "official" if plain else rng.choices(list(_REGISTERS), list(_REGISTERS.values()))[0]
    asides = ("closing",) if plain else _asides(scene, topics, register)
    return Story(
        party=scene.party, register=register, topics=topics, asides=asides, phrases=phrases, seed=rng.getrandbits(32)
    )


def _asides(scene: Scene, topics: Sequence[str], register: Register) -> tuple[str, ...]:
    rng = scene.rng
    purposes = [rng.choice(PARTIES[scene.party].purposes)] if rng.random() < _PURPOSE_CHANCE[register] else []
    courtesies = [name for name, chance in _COURTESY_CHANCES[register].items() if rng.random() < chance]
    reasons, unexplained = [], set(topics)
    for reason, explains in rng.sample(list(REASONS.items()), len(REASONS)):
        if unexplained.intersection(explains) and rng.random() < _REASON_CHANCE[register] * _readiness(scene, reason):
            reasons.append(reason)
            unexplained -= set(explains)
    remarks = [
        name
        for name, remark in REMARKS.items()
        if set(topics).isdisjoint(remark.unless)
        and rng.random() < _REMARK_CHANCE[register] * _LIKELY_REMARKS.get(name, 1)
    ]
    if scene.trip.days == 1 or not set(topics) <= {"", *TOPICS}:  # nothing is known of what a kind's own words ask
        remarks = []
    return (*purposes, *reasons[:_MOST_REASONS], *remarks[:_MOST_REMARKS], *courtesies)


def _readiness(scene: Scene, reason: str) -> float:
    if reason in _REASON_OF:
        return _READILY * (scene.sort in _REASON_OF[reason])
    if reason == "short_of_money":
        return 2 * (scene.purse == "tight" and scene.sort != "business")
    return 0 if reason == "tired" and scene.sort == "students" else 1
