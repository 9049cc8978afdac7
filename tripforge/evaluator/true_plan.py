"""A plan written again from its author's choices alone, so that no program has to take the author's word.

The choices are the services, the places, the clock times, the mode of each journey, and the numbers of rooms and taxis.
Every other value comes from the query or the sandbox, and every other key is dropped.
"""

from typing import Any

from tripforge.clock import DAY, to_clock, to_minutes
from tripforge.evaluator.inspection import Inspection, arrival_minutes
from tripforge.plans import INTERCITY, SERVICE_ID_KEYS, Activity, Plan
from tripforge.sandbox import City
from tripforge.travel_rules import cars_needed, rooms_needed

_MIDNIGHT = to_clock(DAY)


def true_plan(plan: Inspection) -> Plan:
    """The plan must pass the schema and commonsense, which ensure that the sandbox has all that it names."""
    trip, city = plan.trip, plan.city()
    itinerary = []
    for day, stops in enumerate(plan.activities):
        activities = []
        for _, number, written in stops:
            if written["type"] in INTERCITY:
                activity = _service(plan, written, is_outbound=day == number == 0)
            else:
                activity = _stop(city, written, trip.people)
            activity["transports"] = _journey(city, written["transports"], trip.people)
            activities.append(activity)
        if activities and activities[-1]["type"] == "accommodation":
            activities[-1]["end_time"] = _MIDNIGHT
        itinerary.append({"day": day + 1, "activities": activities})
    cities = {"start_city": trip.start_city, "target_city": trip.target_city}
    return {"people_number": trip.people, **cities, "itinerary": itinerary}


def _chosen_count(written: Any, needed: int, people: int) -> int:
    """A party may take more rooms or taxis than it needs, up to one for each person."""
    return int(written) if written in range(needed, people + 1) else needed


def _service(plan: Inspection, written: Activity, *, is_outbound: bool) -> Activity:
    """An overnight service ends after 24:00, so that its length is true and it does not seem to arrive early."""
    trip, mode = plan.trip, written["type"]
    id_key = SERVICE_ID_KEYS[mode]
    origin, destination = (trip.start_city, trip.target_city) if is_outbound else (trip.target_city, trip.start_city)
    service = plan.timetables.find(origin, destination, mode, written[id_key], written["start"], written["end"])
    assert service is not None and service.price is not None
    departs = to_minutes(service.departs)
    return {
        "type": mode,
        id_key: service.id,
        "start": service.origin,
        "end": service.destination,
        "start_time": to_clock(departs),
        "end_time": to_clock(int(arrival_minutes(departs, to_minutes(service.arrives), service.hours))),
        "price": service.price,
        "tickets": trip.people,
        "cost": round(service.price * trip.people, 2),
    }


def _stop(city: City, written: Activity, people: int) -> Activity:
    kind, name = written["type"], written["position"]
    start, end = to_clock(to_minutes(written["start_time"])), to_clock(to_minutes(written["end_time"]))
    activity = {"type": kind, "position": name, "start_time": start, "end_time": end}
    count = people
    if kind == "attraction":
        price = city.attractions[name].price
        activity["tickets"] = people
    elif kind == "accommodation":
        hotel = city.hotels[name]
        price, count = hotel.price, _chosen_count(written["rooms"], rooms_needed(people), people)
        activity["rooms"], activity["room_type"] = count, int(hotel.beds)
    else:
        restaurant = city.restaurants.get(name)
        price = restaurant.price if restaurant else 0  # a hotel's breakfast is free
    activity["price"], activity["cost"] = price, round(price * count, 2)
    return activity


def _journey(city: City, written: list[dict[str, Any]], people: int) -> list[dict[str, Any]]:
    if not written:
        return []
    first = written[0]
    mode = "metro" if len(written) == 3 else first["mode"]
    now = to_minutes(first["start_time"])
    legs = []
    for hop in city.router.hops(first["start"], written[-1]["end"], mode) or ():
        leg = {
            "start": hop.start,
            "end": hop.end,
            "mode": hop.mode,
            "start_time": to_clock(now),
            "end_time": to_clock(now + hop.minutes),
            "price": hop.price,
            "cost": 0,
            "distance": hop.distance,
        }
        if hop.mode == "metro":
            leg["tickets"], leg["cost"] = people, round(hop.price * people, 2)
        elif hop.mode == "taxi":
            cars = _chosen_count(first["cars"], cars_needed(people), people)
            leg["cars"], leg["cost"] = cars, round(hop.price * cars, 2)
        legs.append(leg)
        now += hop.minutes
    return legs
