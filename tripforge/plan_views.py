"""Trips, plans and places as the pages draw them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, TypedDict

from tripforge.errors import InputError
from tripforge.pages import Shelf
from tripforge.plans import Activity
from tripforge.queries import Trip
from tripforge.sandbox import City, Sandbox
from tripforge.sandbox.layout import PLACE_TABLES

PlanRows = list[Any]  # for each day, a row for each activity
CityPlaces = list[tuple[str, tuple[float, float, str]]]  # a name, with its latitude, longitude and label


class TripView(TypedDict):
    start: str
    target: str
    days: int
    people: int


def trip_view(trip: Trip) -> TripView:
    return TripView(start=trip.start_city, target=trip.target_city, days=trip.days, people=trip.people)


def _row(activity: Activity) -> tuple[Any, ...]:
    """The fields that `stopsOf` in plan.js names."""
    journey = ends = None
    if legs := activity["transports"]:
        ride = legs[len(legs) // 2]
        journey = ride["mode"], legs[0]["start_time"], legs[-1]["end_time"], ride["cost"], ride.get("cars")
    if not (place := activity.get("position")):
        ends = activity["start"], activity["end"]
        place = f"{activity.get('TrainID') or activity['FlightID']} {' → '.join(ends)}"
    times = activity["start_time"], activity["end_time"]
    return activity["type"], place, *times, activity["cost"], activity.get("rooms"), journey, ends


def plan_rows(plan: Any, like: Any = None) -> PlanRows | None:
    """A plan's rows by day, with None for a day that is as in the plan `like`. None for a missing or malformed plan."""
    try:
        shared = like["itinerary"] if like else []
        return [
            None if [day] == shared[index : index + 1] else list(map(_row, day["activities"]))
            for index, day in enumerate(plan["itinerary"])
        ]
    except (LookupError, TypeError, AttributeError):
        return None


def _city_places(city: City) -> CityPlaces:
    labels = {name: place.label for kind in PLACE_TABLES for name, place in city.places(kind).items()}
    return [
        (name, (round(latitude, 4), round(longitude, 4), labels.get(name, "")))
        for name, (latitude, longitude) in city.positions.items()
    ]


def places_by_city(sandbox: Sandbox, cities: Iterable[str]) -> dict[str, CityPlaces]:
    """A city whose tables are missing or broken gets no map. Saying so is an audit's job."""
    places = {}
    for name in sorted(sandbox.cities.keys() & set(cities)):
        with suppress(InputError):
            places[name] = _city_places(sandbox.cities[name])
    return places


def places_shelf(places: Mapping[str, CityPlaces]) -> Shelf:
    shelf = Shelf(batch_size=1)
    for city, rows in places.items():
        shelf.add(city, "", rows)
    return shelf
