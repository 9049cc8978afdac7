"""How each desire shapes the plan, and how it is then read off that plan.

An `Arrange` narrows the scene's taste and returns the reader, or None if the trip cannot offer what is desired.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from catalogs import descriptions
from catalogs.constraints import BUILTIN_KINDS, Constraint, Context
from catalogs.conventions import EASY_PACE_VISITS, FAMOUS_SIGHTS
from catalogs.parties import Sort
from catalogs.short_names import short_names
from synthetic_query_generation.travellers.scene import Scene
from tripforge.cities import Lang
from tripforge.clock import to_clock, to_minutes
from tripforge.sandbox import PlaceKind, Service

Read = Callable[[Context], Constraint | None]
Arrange = Callable[[Scene, str], Read | None]  # its second argument is the desire's key

_WELL_KNOWN = 2 * FAMOUS_SIGHTS  # people name no sight from further down the city's table
_DEAREST_ROOM = 1200
_LONGEST_NAME = {"zh": 7, "en": 36}
_SHORT_RIDE = 2.5  # hours; nobody asks to fly where a train is as quick as this
_LONGEST_RIDE = 9.5  # hours; nobody asks for a train beyond this
_DOUBLE_BED_CHANCE: dict[Sort, float] = {"alone": 0.85, "couple": 0.92, "family": 0.6, "generations": 0.35}
# The least and the most room over the plan's cost, and what more a round figure may add for each person.
_ROOM = {"ample": (0.03, 0.25), "close": (0.0, 0.04), "tight": (0.0, 0.0)}
_FOR_ROUNDNESS = {"ample": 500, "close": 100, "tight": 70}
_ROUND_SUMS = (5000, 1000, 500, 100)


def stated(key: str, **values: Any) -> Read:
    """A wish whose values are settled before the plan is made."""
    return lambda context: BUILTIN_KINDS[key].of(**values).in_city(context.city.name)


def as_found(scene: Scene, key: str) -> Read:
    """Whatever the kind reads off the plan."""
    return scene.catalog.kinds[key].sample


def preferring(**taste: Any) -> Arrange:
    def arrange(scene: Scene, key: str) -> Read:
        scene.prefer(**taste)
        return as_found(scene, key)

    return arrange


def budget(scene: Scene, key: str) -> Read:
    def read(context: Context) -> Constraint | None:
        found = BUILTIN_KINDS[key].sample(context)
        if found is None:
            return None
        cost = found.observed["actual_cost"]
        wanted = cost * (1 + context.rng.uniform(*_ROOM[scene.purse]))
        most = wanted + min(_FOR_ROUNDNESS[scene.purse] * scene.trip.people, cost / 3)
        limits = [(math.floor(wanted / step) + 1) * step for step in _ROUND_SUMS]
        return replace(found, values=(next((limit for limit in limits if limit <= most), limits[-1]),))

    return read


def beds(scene: Scene, key: str) -> Read | None:
    if scene.taste.hotel:
        return None  # the hotel has settled them
    chance = _DOUBLE_BED_CHANCE.get(scene.sort, 0.85 if scene.trip.people == 1 else 0.15)
    scene.prefer(beds=1 if scene.rng.random() < chance else 2)
    return as_found(scene, key)


def _ride(scene: Scene, leg: int, accept: Callable[[Service], bool]) -> Service | None:
    """One of the services that make the most of the day; the cheapest if money is tight."""
    accepted = list(filter(accept, scene.services[leg]))
    rows = [row for row in accepted if (row.hours or 0) <= _LONGEST_RIDE]
    if not rows:
        return None
    if scene.purse == "tight":
        return min(accepted, key=lambda row: row.price or 0)
    few = scene.rng.choices(rows, k=4)
    return min(few, key=lambda row: max(row.arrives, "09:00")) if leg == 0 else max(few, key=lambda row: row.departs)


def _is_next_door(scene: Scene) -> bool:
    return any(row.mode == "train" and 0 < (row.hours or 0) <= _SHORT_RIDE for row in scene.services[0])


def _is_flight(service: Service) -> bool:
    return service.mode == "airplane"


def travelling(mode: str, *legs: int, **values: str) -> Arrange:
    """By `rail` or `air` on the outbound (0) and return (1) legs, where the route has another way too."""
    accept = descriptions.is_high_speed if mode == "rail" else _is_flight

    def arrange(scene: Scene, key: str) -> Read | None:
        if mode == "air" and _is_next_door(scene):
            return None
        rides = {("outbound", "inbound")[leg]: _ride(scene, leg, accept) for leg in legs}
        if not all(rides.values()) or all(accept(row) for leg in legs for row in scene.services[leg]):
            return None
        scene.prefer(**rides)
        return stated(key, **values)

    return arrange


def described_service(leg: int) -> Arrange:
    """The train or flight that the kind describes, if a party could really take it."""

    def arrange(scene: Scene, key: str) -> Read | None:
        look_up = BUILTIN_KINDS[key].look_up
        assert look_up
        answer = look_up({}, scene.trip, scene.planner.sandbox)

        def is_it(row: Service) -> bool:
            if "fare" in answer:
                return _is_flight(row) and row.price == answer["fare"]
            return descriptions.is_high_speed(row) and row.departs == answer["departs"]

        if ("fare" in answer and _is_next_door(scene)) or not (ride := _ride(scene, leg, is_it)):
            return None
        scene.prefer(**{("outbound", "inbound")[leg]: ride})
        return as_found(scene, key)

    return arrange


def departure(leg: int, param: str, hours: range) -> Arrange:
    """On the hour: the outbound service leaves by it, or the return not before it."""

    def read(key: str, context: Context) -> Constraint | None:
        hour = to_minutes(context.facts.services[leg]["start_time"]) // 60 + (leg == 0)
        return stated(key, **{param: to_clock(hour * 60)})(context) if hour in hours else None

    return lambda scene, key: lambda context: read(key, context)


def never_by(*banned: str) -> Arrange:
    def arrange(scene: Scene, key: str) -> Read:
        scene.prefer(modes=tuple(mode for mode in ("walk", "metro", "taxi") if mode not in banned))
        return stated(key, forbidden_modes=banned)

    return arrange


def _convention(scene: Scene, weights: dict[str, float]) -> tuple[str, ...]:
    name = scene.draw({name: weight * bool(scene.labels(name)) for name, weight in weights.items()})
    return scene.labels(name) if name else ()


def _of_kind(scene: Scene, kind: PlaceKind, weights: dict[str, float], *, explicit: bool) -> dict[str, float]:
    """A weight for each convention of a table. One that is not listed, such as a user's own, has the weight 1."""
    by_party = {"for_children": 8 * (scene.sort in ("family", "generations"))}
    by_party |= {"family_rooms": 6 * (scene.sort in ("family", "generations"))}
    return {
        name: (weights | by_party).get(name, 1)
        for name, meaning in scene.catalog.conventions.items()
        if meaning.kind == kind and not (explicit and meaning.is_implicit)
    }


def liking(kind: PlaceKind, *, explicit: bool = False, **weights: float) -> Arrange:
    """Some sight or meal of a sort that a convention names."""

    def arrange(scene: Scene, key: str) -> Read | None:
        return _liked(scene, key, _convention(scene, _of_kind(scene, kind, weights, explicit=explicit)))

    return arrange


def local_food(scene: Scene, key: str) -> Read | None:
    """By any convention whose meaning depends on the city, so that a phrasebook can add one for a new city."""
    conventions = scene.catalog.conventions.items()
    local = {name: 1.0 for name, meaning in conventions if meaning.kind == "restaurant" and meaning.wanted_in}
    return _liked(scene, key, _convention(scene, local))


def _liked(scene: Scene, key: str, labels: tuple[str, ...]) -> Read | None:
    if not labels or scene.taste.avoided.intersection(labels[:1]):
        return None
    scene.prefer(liked=scene.taste.liked.union(labels) - scene.taste.avoided)
    return stated(key, types=labels)


def refusing(*conventions: str) -> Arrange:
    def arrange(scene: Scene, key: str) -> Read | None:
        labels = scene.labels(scene.rng.choice(conventions), "refused")
        if not labels or scene.taste.liked.intersection(labels):
            return None
        scene.prefer(avoided=scene.taste.avoided.union(labels))
        return stated(key, forbidden_types=labels)

    return arrange


def _stay_at(scene: Scene, names: Sequence[str]) -> bool:
    """Book the party into one of these hotels, if the planner would use any and an ordinary party could pay."""
    hotels = scene.planner.atlas(scene.city.name).usable["accommodation"]
    usable = {place.name for place in hotels if place.price <= _DEAREST_ROOM}
    if choices := [name for name in names if name in usable]:
        scene.prefer(hotel=scene.rng.choice(choices), beds=None)
    return bool(choices)


def _feature(scene: Scene, *, explicit: bool = False) -> tuple[str, ...]:
    weights = {"pool": 5, "view": 4, "gym": 2, "parking": 0.5, "butler": 0.3}
    return _convention(scene, _of_kind(scene, "accommodation", weights, explicit=explicit))


def hotel_with(*, explicit: bool) -> Arrange:
    def arrange(scene: Scene, key: str) -> Read | None:
        labels, atlas = _feature(scene, explicit=explicit), scene.planner.atlas(scene.city.name)
        hotels = [place for place in atlas.usable["accommodation"] if place.label in labels]
        central = sorted(hotels, key=lambda place: atlas.km_from_centre(place.name))[:8]
        cheaper = sorted(central, key=lambda place: place.price)[:5]
        return stated(key, types=labels) if _stay_at(scene, [place.name for place in cheaper]) else None

    return arrange


def _described_hotel(scene: Scene, key: str, **description: Any) -> Read | None:
    look_up = BUILTIN_KINDS[key].look_up
    assert look_up
    names = look_up(description, scene.trip, scene.planner.sandbox)["names"]
    is_clear = len(names) == 1 and names[0] not in scene.planner.avoid.get(scene.city.name, ())
    return stated(key, **description, names=names) if is_clear and _stay_at(scene, names) else None


def cheapest_hotel(scene: Scene, key: str) -> Read | None:
    labels = _feature(scene)
    return _described_hotel(scene, key, features=labels) if labels else None


def nearest_hotel(scene: Scene, key: str) -> Read | None:
    atlas = scene.planner.atlas(scene.city.name)
    usable = {place.name for place in atlas.usable["attraction"] if _is_sayable(place.name, scene.city.lang)}
    central = [
        name for name in descriptions.famous_sights(scene.city) if name in usable and atlas.km_from_centre(name) < 15
    ]
    return _described_hotel(scene, key, landmark=scene.rng.choice(central)) if central else None


def _is_sayable(name: str, lang: Lang) -> bool:
    """People use a short name or none: nobody types out a long entry of the table."""
    return name in short_names(lang) or (len(name) <= _LONGEST_NAME[lang] and not re.search("[(（·]", name))


def _well_known(context: Context) -> list[str]:
    """The plan's sights that people would name, the best-known first, and none that is part of another."""
    known, names = list(context.city.attractions)[:_WELL_KNOWN], list[str]()
    for name in context.best_known_sights:
        if name in known and _is_sayable(name, context.city.lang) and not any(other in name for other in names):
            names.append(name)
    return names


def named_sights(scene: Scene, key: str) -> Read:
    scene.prefer(famous=0.9)
    most = scene.rng.choice((1, 1, 1, 2, 2, 3))

    def read(context: Context) -> Constraint | None:
        names = _well_known(context)[: min(most, context.trip.days)]
        return stated(key, names=names)(context) if names else None

    return read


def about_a_sight(scene: Scene, key: str) -> Read:
    """What the kind reads off the plan, if it is about a sight that people know."""
    scene.prefer(famous=0.9)

    def read(context: Context) -> Constraint | None:
        unknown = set(context.best_known_sights) - set(_well_known(context))
        return BUILTIN_KINDS[key].sample(replace(context, avoid=unknown.union(context.avoid)))

    return read


def seen_before(scene: Scene, key: str) -> Read:
    def read(context: Context) -> Constraint | None:
        seen = {stop.name for stop in context.facts.stops["attraction"]}.union(context.avoid)
        name = context.pick([name for name in descriptions.famous_sights(context.city)[:5] if name not in seen])
        return stated(key, forbidden_names=(name,))(context) if name else None

    return read


def easy_pace(scene: Scene, key: str) -> Read:
    limit = scene.rng.choice((2, EASY_PACE_VISITS, EASY_PACE_VISITS, EASY_PACE_VISITS))
    scene.prefer(visits=limit)
    return stated(key, limit=limit)
