"""A plan near the least possible cost, for a party whose budget is to leave no room."""

from collections.abc import Iterator
from itertools import islice

from synthetic_query_generation.travellers.scene import Scene
from tripforge.planner import Draft
from tripforge.planner.draft import Slot, Stop
from tripforge.planner.edits import Editor
from tripforge.planner.schedule import realise
from tripforge.plans import MEALS, Plan
from tripforge.requirements.model import Scope
from tripforge.sandbox import Hotel, Place

_HOTEL_RADIUS_KM = 25
_DETOUR_KM = 7  # to a cheaper meal
_WALK_KM = 1.2
_METRO_WALK_KM = 1.6
_WORTH_SAVING = 10  # CNY a person; the metro there and back costs nearly as much
_TRIES = 3


def cheap_hotels(scene: Scene, beds: int | None) -> Iterator[Hotel]:
    """Those in reach of the centre, the cheapest first."""
    atlas, avoid = scene.planner.atlas(scene.city.name), scene.planner.avoid.get(scene.city.name, ())
    for hotel in atlas.by_price("accommodation"):
        if not isinstance(hotel, Hotel) or beds not in (None, hotel.beds) or hotel.name in avoid:
            continue
        if atlas.km_from_centre(hotel.name) < _HOTEL_RADIUS_KM:
            yield hotel


def book_the_cheapest(scene: Scene) -> None:
    """Settle the services and the hotel that the party's desires have left open."""
    taste, (outbounds, inbounds) = scene.taste, scene.services
    km_from_metro = scene.planner.atlas(scene.city.name).km_from_metro
    hotel = next((one for one in cheap_hotels(scene, taste.beds) if km_from_metro(one.name) <= _METRO_WALK_KM), None)
    scene.prefer(hotel=taste.hotel or (hotel and hotel.name))
    if scene.trip.days > 1:  # on a day trip the two must leave time between them
        scene.prefer(
            outbound=taste.outbound or min(outbounds, key=lambda row: (row.price, row.arrives)),
            inbound=taste.inbound or min(reversed(inbounds), key=lambda row: row.price or 0),
        )


def with_cheaper_meals(scene: Scene, draft: Draft) -> Draft:
    """Each meal is moved to the cheapest place in reach that fits the day. One of a desired sort stays."""
    editor = Editor(scene.planner, scene.trip, scene.rng)
    desired = set(scene.taste.liked)
    for slot, stop in list(draft.stops()):
        current = editor.place_of(stop) if stop.type in MEALS else None
        if current is None:
            continue
        if current.label in desired:
            desired.clear()
            continue
        for place in islice(_cheaper_meals(scene, editor, draft, slot, current), _TRIES):
            edited = _by_metro(editor, editor.put_place(draft, slot, place))
            if realise(edited, editor.city, scene.known_days):
                draft = edited
                break
    return draft


def _cheaper_meals(scene: Scene, editor: Editor, draft: Draft, slot: Slot, current: Place) -> Iterator[Place]:
    stop, atlas = draft.stop_at(slot), editor.atlas
    used = draft.places.union(scene.planner.avoid.get(scene.city.name, ()))
    for place in atlas.by_price("restaurant"):
        if place.price > current.price - _WORTH_SAVING:
            return
        is_free = place.name not in used and place.label not in scene.taste.avoided
        if is_free and atlas.km(current.name, place.name) < _DETOUR_KM and stop.type in atlas.custom(place).types:
            yield place


def _by_metro(editor: Editor, draft: Draft) -> Draft:
    """With the metro for every walk that an edit has made too long."""
    for slot in editor.slots(draft, Scope(mode="walk")):
        if editor.atlas.km(draft.place_before(slot), draft.stop_at(slot).place) > _WALK_KM:
            draft = editor.set_mode(draft, slot, "metro")
    return editor.set_mode(draft, None, "metro") if draft.last_mode == "walk" else draft


def cheaper_variants(scene: Scene, draft: Draft) -> Iterator[Plan]:
    """Counter-plans that a close budget still allows: without lunches, and in cheap hotels of the other room type."""
    stays = [stop for _, stop in draft.stops() if stop.type == "accommodation"]
    if not stays:
        return
    editor = Editor(scene.planner, scene.trip, scene.rng)
    if thinned := realise(_by_metro(editor, _without_lunches(draft)), editor.city, scene.known_days):
        yield thinned
    own = editor.city.hotels[stays[0].place]
    others = islice((hotel for hotel in cheap_hotels(scene, None) if hotel.beds != own.beds), _TRIES)
    for hotel in others:
        moved = _by_metro(editor, editor.put_hotel(draft, range(len(draft.days)), hotel.name))
        for variant in (moved, _by_metro(editor, _without_lunches(moved))):
            if plan := realise(variant, editor.city, scene.known_days):
                yield plan


def _without_lunches(draft: Draft) -> Draft:
    def thinned(stops: tuple[Stop, ...]) -> tuple[Stop, ...]:
        has_dinner = any(stop.type == "dinner" for stop in stops)
        return tuple(stop for stop in stops if stop.type != "lunch" or not has_dinner)

    return draft.replaced(days=tuple(map(thinned, draft.days)))
