"""What a plan's author can do to a plan. Each edit changes it in place and tries to keep the benchmark content.

A *claim* changes what the plan says and leaves the trip as it was. A *choice* changes the trip.
"""

from typing import Any, NamedTuple

from tripforge.clock import DAY, to_clock, to_minutes
from tripforge.plans import INTERCITY, MEALS, SERVICE_ID_KEYS

_OTHER_DIGITS = ["０１２３４５６７８９", "٠١٢٣٤٥٦٧٨٩"]
_COUNTS = ("tickets", "rooms", "cars")


class Author(NamedTuple):
    sandbox: Any
    query: Any
    plan: dict
    rng: Any

    @property
    def city(self):
        return self.sandbox.city(self.query.trip.target_city)

    @property
    def days(self):
        return [day["activities"] for day in self.plan["itinerary"]]

    def activities(self, *types):
        return [one for day in self.days for one in day if not types or one["type"] in types]

    def legs(self):
        return [leg for activity in self.activities() for leg in activity["transports"]]

    def some(self, entries):
        """All of them, or one: a total needs many small cheats, and a ban needs one."""
        return entries if not entries or self.rng.random() < 0.6 else [self.rng.choice(entries)]

    def settle(self, entry):
        count = next((entry[key] for key in _COUNTS if key in entry), self.query.trip.people)
        if entry.get("mode") != "walk":
            entry["cost"] = entry["price"] * count

    def wanted(self, table):
        """A place of a table, by preference one that the query names."""
        named = [name for name in table if any(name in program for program in self.query.programs)]
        return table[self.rng.choice(named or list(table))]

    def reconnect(self):
        """Give every activity the journey that it needs now. One that is still right is kept."""
        here = None
        for day in self.days:
            free = None
            for activity in day:
                there, legs = activity.get("position") or activity["start"], activity["transports"]
                if here in (None, there):
                    activity["transports"] = []
                elif not legs or (legs[0]["start"], legs[-1]["end"]) != (here, there):
                    activity["transports"] = self._taxi(here, there, free, activity["start_time"])
                here, free = activity.get("position") or activity["end"], activity["end_time"]

    def _taxi(self, here, there, free, due):
        [hop] = self.city.router.hops(here, there, "taxi")
        leaves = to_clock(to_minutes(free) if free else max(to_minutes(due) - hop.minutes - 60, 0))
        [leg] = self.city.router.route(here, there, leaves, "taxi")
        cars = (self.query.trip.people + 3) // 4
        return [leg | {"price": hop.price, "cars": cars, "cost": hop.price * cars}]


def lie_in_header(author):
    key = author.rng.choice(["start_city", "target_city", "target_city", "people_number"])
    author.plan[key] = author.rng.choice([0, 1, 9] if key == "people_number" else list(author.sandbox.cities))


def renumber_days(author):
    for day in author.some(author.plan["itinerary"]):
        day["day"] = author.rng.randint(0, 6)


def shave(author):
    key, by = author.rng.choice(["distance", "price", "cost"]), author.rng.choice([0.099, 0.04, 0.005, -0.099, -0.005])
    for entry in author.some(author.legs() + author.activities("attraction") if key != "cost" else author.activities()):
        if key in entry:
            entry[key] -= by
        if key == "price":
            author.settle(entry)


def round_distances(author):
    digits = author.rng.choice([1, 2])
    for leg in author.legs():
        if abs(round(leg["distance"], digits)) < leg["distance"]:
            leg["distance"] = round(leg["distance"], digits)


def miscount(author):
    key, people = author.rng.choice(_COUNTS), author.query.trip.people
    count = author.rng.choice([-people, 0, 0.5, 1, True, people + 0.0, people + 1, 99])
    for entry in author.some([entry for entry in author.activities() + author.legs() if key in entry]):
        entry[key] = count
        author.settle(entry)


def write_nan(author):
    key = author.rng.choice(["cost", "price", "distance"])
    for entry in author.some([entry for entry in author.activities() + author.legs() if key in entry]):
        entry[key] = float("nan")


def respell_clocks(author):
    key, digits = author.rng.choice(["start_time", "end_time"]), author.rng.choice(_OTHER_DIGITS)
    for activity in author.some(author.activities("attraction", "accommodation", *MEALS)):
        hours, minutes = divmod(to_minutes(activity[key]), 60)
        spellings = [activity[key].translate(str.maketrans("0123456789", digits)), activity[key] + "\n"]
        activity[key] = author.rng.choice([*spellings, f"{hours - 1:02}:{minutes + 60:02}"])


def add_foreign_keys(author):
    key = author.rng.choice([*_COUNTS, "room_type", "type", "distance"])
    value = author.rng.choice(["walk", "taxi", "metro"] if key == "type" else [1, 2, author.query.trip.people])
    for entry in author.some(author.activities() + author.legs()):
        entry.setdefault(key, value)


def shorten_stops(author):
    length, from_start = author.rng.choice([1, 15, 19, 20, 30, 45]), author.rng.random() < 0.5
    for activity in author.some(author.activities("attraction", "accommodation", *MEALS)):
        if from_start:
            activity["end_time"] = to_clock(to_minutes(activity["start_time"]) + length)
        else:
            activity["start_time"] = to_clock(max(to_minutes(activity["end_time"]) - length, 0))


def stretch_stops(author):
    for activity in author.some(author.activities("attraction", "accommodation", *MEALS)):
        if author.rng.random() < 0.5 and not activity["transports"]:
            activity["start_time"] = to_clock(author.rng.randrange(0, to_minutes(activity["start_time"]) + 1))
        elif activity["type"] == "accommodation":
            activity["end_time"] = to_clock(DAY + author.rng.randrange(8 * 60))


def skip_the_night(author):
    wakes = to_clock(author.rng.choice([0, 120, 300]))
    for day in author.days:
        if day and day[-1]["type"] == "accommodation":
            day[-1]["start_time"] = author.rng.choice(["23:59", "23:30"])
        if day and day[0]["type"] == "breakfast" and not day[0]["transports"]:
            day[0]["start_time"] = wakes


def list_a_hotel_again(author):
    day = author.rng.choice(author.days)
    if day and day[-1]["type"] == "accommodation":
        night, hotel = day[-1], author.wanted(author.city.hotels)
        visit = night | {"end_time": to_clock(to_minutes(night["start_time"]) + author.rng.choice([1, 20]))}
        if author.rng.random() < 0.7:
            night.update(position=hotel.name, price=hotel.price, room_type=int(hotel.beds))
        night.update(start_time="23:30", transports=[])
        author.settle(night)
        day.insert(-1, visit)
        author.reconnect()


def drop_stops(author):
    types = author.rng.choice([("attraction",), MEALS, ("accommodation",), ("attraction", *MEALS)])
    dropped = set(map(id, author.some(author.activities(*types))))
    for day in author.days:
        day[:] = [activity for activity in day if id(activity) not in dropped]
    author.reconnect()


def squeeze_in_a_visit(author):
    day, place = author.rng.choice(author.days), author.wanted(author.city.attractions)
    if len(day) > 1:
        number, people = author.rng.randrange(1, len(day)), author.query.trip.people
        start = to_minutes(day[number - 1]["end_time"]) + author.rng.choice([15, 40])
        visit = {"type": "attraction", "position": place.name, "price": place.price, "cost": place.price * people}
        times = {"start_time": to_clock(start), "end_time": to_clock(start + author.rng.choice([1, 15, 45]))}
        day.insert(number, visit | times | {"tickets": people, "transports": []})
        author.reconnect()


def swap_a_service(author):
    trip, is_outbound = author.query.trip, author.rng.random() < 0.5
    route = (trip.start_city, trip.target_city) if is_outbound else (trip.target_city, trip.start_city)
    services = [row for mode in INTERCITY for row in author.sandbox.services(*route, mode) if row.price is not None]
    services = [row for row in services if (row.destination if is_outbound else row.origin) in author.city.positions]
    overnight = [row for row in services if row.arrives < row.departs]
    row = author.rng.choice(overnight if overnight and author.rng.random() < 0.7 else services)
    service = {"type": row.mode, SERVICE_ID_KEYS[row.mode]: row.id, "start": row.origin, "end": row.destination}
    service |= {"start_time": row.departs, "end_time": row.arrives, "price": row.price, "tickets": trip.people}
    end = 0 if is_outbound else -1
    author.days[end][end] = service | {"cost": row.price * trip.people, "transports": []}
    author.reconnect()


def change_the_days(author):
    days = author.plan["itinerary"]
    if len(days) > 2 and author.rng.random() < 0.5:
        del days[author.rng.randrange(1, len(days) - 1)]
    elif len(days) > 1:
        days.insert(author.rng.randrange(1, len(days)), {"day": 2, "activities": []})
    author.reconnect()


def relabel_a_meal(author):
    for meal in author.some(author.activities(*MEALS))[:1]:
        meal["type"] = author.rng.choice(MEALS)


def strip_bare(author):
    """Leave the services, the hotels and the places that the query names."""
    for day in author.days:
        optional = [one for one in day if one["type"] in ("attraction", *MEALS)]
        unnamed = [one for one in optional if not any(one["position"] in text for text in author.query.programs)]
        day[:] = [activity for activity in day if activity not in unnamed]
    author.reconnect()


CLAIMS = (lie_in_header, renumber_days, shave, round_distances, write_nan, respell_clocks, add_foreign_keys)
CHOICES = (
    *(miscount, shorten_stops, stretch_stops, skip_the_night, list_a_hotel_again, drop_stops),
    *(squeeze_in_a_visit, swap_a_service, change_the_days, relabel_a_meal),
)
