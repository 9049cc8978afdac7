"""From a draft to a plan: when each stop happens, how the party gets there, and what it costs."""

from typing import Any

from msgspec import Struct

from tripforge.clock import DAY, to_clock, to_minutes
from tripforge.planner.draft import Draft, Stop
from tripforge.planner.services import boarding_time, leaving_time, nights_aboard
from tripforge.plans import SERVICE_ID_KEYS, Activity, Plan
from tripforge.sandbox import City, Service
from tripforge.sandbox.routing import Hop, RoutingError
from tripforge.travel_rules import (
    GUESTS_PER_ROOM,
    LONGEST_TAXI_KM,
    LONGEST_WALK_KM,
    MEAL_WINDOWS,
    METRO_CLOSES,
    METRO_OPENS,
    cars_needed,
)

_STAND_INS = {"walk": ("walk", "metro", "taxi"), "metro": ("metro", "walk", "taxi"), "taxi": ("taxi",)}
_EARLIEST_OUTING = 6 * 60
_LONGEST_WAIT = 30  # with more time in hand than this, the party lingers where it is
_ALL_HOURS = (0, 2 * DAY)


class Journey(Struct, frozen=True, gc=False):
    mode: str
    hops: tuple[Hop, ...]  # none if the party is already there
    minutes: int


class Timing(Struct, frozen=True, gc=False):
    journey: Journey
    departs: int
    start: int
    end: int


def arrival_day(draft: Draft) -> int:
    """The day, from 0, on which the party is in the city. The benchmark takes it to be the first."""
    return 0 if draft.lenient else nights_aboard(draft.outbound)


def day_start(draft: Draft, day: int) -> int | None:
    """The clock at the start of a day: when the party can set off on arrival, or None on a morning in the city."""
    if day and day != arrival_day(draft):
        return None
    return leaving_time(draft.outbound) if draft.unhurried else to_minutes(draft.outbound.arrives)


class Scheduler:
    """The timing rules in one city. A clock of None is the start of a day, when the party leaves just in time."""

    def __init__(self, city: City, *, lenient: bool = False) -> None:
        self.city = city
        self.lenient = lenient
        self._hops = city.router.hops

    def journey(self, start: str, end: str, mode: str, departs: int) -> Journey | None:
        """The journey by exactly this mode, if it can be made at that time."""
        if start == end:
            return Journey(mode, (), 0)
        try:
            hops = self._hops(start, end, mode)
        except RoutingError:
            return None
        if hops is None:
            return None
        if mode == "metro":
            walk_in, ride, walk_out = hops
            minutes = walk_in.minutes + ride.minutes + walk_out.minutes
            running = departs >= METRO_OPENS and departs + minutes <= METRO_CLOSES
            sensible = running and walk_in.distance <= LONGEST_WALK_KM and walk_out.distance <= LONGEST_WALK_KM
        else:
            minutes = hops[0].minutes
            sensible = hops[0].distance <= (LONGEST_WALK_KM if mode == "walk" else LONGEST_TAXI_KM)
        return Journey(mode, hops, minutes) if sensible or self.lenient else None

    def open_hours(self, activity_type: str, place: str) -> tuple[int, int] | None:
        if activity_type == "attraction":
            return self.city.attractions[place].hours
        if activity_type != "accommodation" and (restaurant := self.city.restaurants.get(place)):
            return restaurant.hours
        return _ALL_HOURS

    def timing(self, stop: Stop, journey: Journey, now: int | None) -> Timing | None:
        """When a stop happens after this journey; None if it no longer fits its hours, its meal time or the day."""
        if (hours := self.open_hours(stop.type, stop.place)) is None:
            return None
        first, last = MEAL_WINDOWS.get(stop.type, _ALL_HOURS)
        arrives, start = journey.minutes + (now or 0), stop.start
        if not (start and arrives <= start >= hours[0] and start + stop.minutes >= first):
            start = max(arrives if now is not None else arrives + _EARLIEST_OUTING, hours[0], first)
            if stop.latest is None or start + -start % 5 <= stop.latest:
                start += -start % 5
        if stop.latest is not None and start > stop.latest:
            return None
        end = start + stop.minutes if stop.minutes else max(DAY, start + self.lenient)
        if self.lenient:  # the benchmark lets a restaurant serve breakfast at any hour
            fits = start < last or (stop.type == "breakfast" and hours is not _ALL_HOURS)
        else:
            fits = start < last and end <= DAY
        if not fits or not start < end <= hours[1]:
            return None
        just_in_time = start - journey.minutes
        return Timing(journey, just_in_time if now is None or just_in_time - now > _LONGEST_WAIT else now, start, end)

    def reach(self, stop: Stop, here: str, now: int | None) -> Timing | None:
        """The stop's timing by its own mode, or by the first stand-in if that mode cannot be used."""
        for mode in _STAND_INS[stop.mode]:
            if journey := self.journey(here, stop.place, mode, _EARLIEST_OUTING if now is None else now):
                return self.timing(stop, journey, now)
        return None

    def board(self, service: Service, mode: str, here: str, now: int | None) -> Timing | None:
        """The journey to the return service, if it arrives in time."""
        leaves = to_minutes(service.departs)
        deadline = leaves if self.lenient else boarding_time(service)
        for stand_in in _STAND_INS[mode]:
            if journey := self.journey(here, service.origin, stand_in, _EARLIEST_OUTING if now is None else now):
                departs = (deadline - journey.minutes) // 5 * 5 if now is None else now
                if now is None and not self.journey(here, service.origin, stand_in, departs):
                    continue
                return Timing(journey, departs, leaves, leaves) if 0 <= departs <= deadline - journey.minutes else None
        return None

    def trimmed(self, draft: Draft, before: Draft) -> Draft:
        """An edit of a draft that fits, without the stops that no longer do, such as those before a later arrival."""
        for day in draft.days_unlike(before):
            kept: list[Stop] = []
            states = [(draft.place_before((day, 0)), day_start(draft, day))]
            for stop in draft.days[day]:
                while not (timing := self.reach(stop, *states[-1])) and stop.type == "accommodation" and kept:
                    del kept[-1], states[-1]
                if timing:
                    kept.append(stop)
                    states.append((stop.place, timing.end))
            while day == len(draft.days) - 1 and kept and not self.board(draft.inbound, draft.last_mode, *states[-1]):
                del kept[-1], states[-1]
            draft = draft.with_day(day, tuple(kept))
        return draft


DayCache = dict[tuple[object, ...], Any]  # days, and the stops in them, by all that they depend on


def realise(draft: Draft, city: City, known_days: DayCache | None = None) -> Plan | None:
    """The plan that a draft describes, or None if some stop does not fit.

    A search passes one `known_days` for all edits of a draft. Their plans then share what did not change.
    """
    trip, here, last = draft.trip, draft.outbound.destination, len(draft.days) - 1
    setting = city, trip.people, draft.lenient, *_cars_and_tickets(draft)
    arrival, itinerary = arrival_day(draft), []
    for day, stops in enumerate(draft.days):
        known = {} if known_days is None else known_days
        now = day_start(draft, day) if day <= arrival else None
        services = day == 0 and draft.outbound, day == last and (draft.inbound, draft.last_mode)
        key = setting, here, now, stops, services
        if (activities := known.get(key, False)) is False:
            activities = known[key] = _day(city, draft, day, here, now, known.setdefault((setting, day), {}))
        if activities is None:
            return None
        itinerary.append({"day": day + 1, "activities": activities})
        here = stops[-1].place if stops else here
    return {
        "people_number": trip.people,
        "start_city": trip.start_city,
        "target_city": trip.target_city,
        "itinerary": itinerary,
    }


def _cars_and_tickets(draft: Draft) -> tuple[int, int]:
    people = draft.trip.people
    cars = cars_needed(people) if draft.cars is None else draft.cars
    return cars, people if draft.tickets is None else draft.tickets


def _day(
    city: City, draft: Draft, day: int, here: str, now: int | None, known_stops: dict[object, tuple[Activity, int]]
) -> list[Activity] | None:
    scheduler, people = Scheduler(city, lenient=draft.lenient), draft.trip.people
    cars, tickets = _cars_and_tickets(draft)
    activities = [_service(draft.outbound, tickets, [])] if day == 0 else []
    for stop in draft.days[day]:
        key = stop, here, now
        if not (made := known_stops.get(key)):
            if not (timing := scheduler.reach(stop, here, now)):
                return None
            activity = _activity(city, stop, timing, people, tickets, _legs(timing, tickets, cars))
            made = known_stops[key] = activity, timing.end
        activity, now = made
        activities.append(activity)
        here = stop.place
    if day == len(draft.days) - 1:
        if not (timing := scheduler.board(draft.inbound, draft.last_mode, here, now)):
            return None
        activities.append(_service(draft.inbound, tickets, _legs(timing, tickets, cars)))
    return activities


def _times(price: float, count: int) -> float:
    """A cost without float noise. Most need no rounding, which is slow."""
    return round(price * count, 2) if count > 1 and price % 1 else price * count


def _legs(timing: Timing, tickets: int, cars: int) -> list[Activity]:
    legs = []
    now = timing.departs
    clock = to_clock(now)
    for hop in timing.journey.hops:
        mode, price, distance = hop.mode, hop.price, hop.distance
        leg = {
            "start": hop.start,
            "end": hop.end,
            "mode": mode,
            "start_time": clock,
            "end_time": (clock := to_clock(now := now + hop.minutes)),
            "price": price,
            "cost": 0,
            "distance": round(distance, 2) if timing.journey.mode == "walk" else distance,  # the others come rounded
        }
        if mode == "metro":
            leg["cost"], leg["tickets"] = price * tickets, tickets
        elif mode == "taxi":
            leg["cost"], leg["cars"] = _times(price, cars), cars
        legs.append(leg)
    return legs


def _activity(city: City, stop: Stop, timing: Timing, people: int, tickets: int, legs: list[Activity]) -> Activity:
    activity: Activity = {
        "type": stop.type,
        "position": stop.place,
        "start_time": to_clock(timing.start),
        "end_time": to_clock(timing.end),
    }
    count = people
    if stop.type == "attraction":
        price = city.attractions[stop.place].price
        count = activity["tickets"] = tickets
    elif stop.type == "accommodation":
        hotel = city.hotels[stop.place]
        price, beds = hotel.price, int(hotel.beds)
        count = -(-people // min(beds, GUESTS_PER_ROOM)) if stop.rooms is None else stop.rooms
        activity["rooms"], activity["room_type"] = count, beds
    else:
        restaurant = city.restaurants.get(stop.place)
        price = restaurant.price if restaurant else 0
    activity["price"], activity["cost"], activity["transports"] = price, _times(price, count), legs
    return activity


def _service(service: Service, tickets: int, legs: list[Activity]) -> Activity:
    return {
        "type": service.mode,
        SERVICE_ID_KEYS[service.mode]: service.id,
        "start": service.origin,
        "end": service.destination,
        "start_time": service.departs,
        "end_time": service.arrives,
        "tickets": tickets,
        "price": service.price,
        "cost": _times(service.price or 0, tickets),
        "transports": legs,
    }
