"""Whether a plan honestly meets a query, worked out with none of the evaluator's code, so that the two can disagree.

It follows the plan as a travel agent would: it books what the plan names, writes down what that really costs and
takes, and reads the query's programs against the bookings. It objects only to what is beyond argument.
"""

import math
import unicodedata

from tripforge.dsl import compile_program

_MEAL_HOURS = {"breakfast": (4, 12), "lunch": (9, 17), "dinner": (15, 23)}
_TABLES = {"attraction": "attraction", "accommodation": "accommodation"}


def _minute(clock):
    hours, minutes = unicodedata.normalize("NFKC", clock).split(":")
    return 60 * int(hours) + int(minutes)


def _clock(minute):
    return f"{minute // 60:02}:{minute % 60:02}"


def _at_least(written, people, each_takes):
    return min(max(math.ceil(people / each_takes), int(written) if math.isfinite(written) else 0), people)


def _ride(sandbox, trip, claimed):
    if not claimed:
        return []
    mode = claimed[len(claimed) // 2]["mode"]
    leaves = _clock(_minute(claimed[0]["start_time"]))
    legs = sandbox.route(trip.target_city, claimed[0]["start"], claimed[-1]["end"], leaves, mode)
    for leg in legs:
        leg["price"] = leg["cost"]
        if leg["mode"] == "metro":
            leg["tickets"] = trip.people
        if leg["mode"] == "taxi":
            leg["cars"] = _at_least(claimed[0]["cars"], trip.people, 4)
        leg["cost"] = round(leg["price"] * leg.get("tickets", leg.get("cars", 0)), 2)
    return legs


def _book_service(sandbox, trip, claimed, is_outbound):
    cities = [trip.start_city, trip.target_city]
    key = "TrainID" if claimed["type"] == "train" else "FlightID"
    wanted = claimed[key], claimed["start"], claimed["end"], claimed["start_time"]
    timetable = sandbox.services(*(cities if is_outbound else reversed(cities)), claimed["type"])
    row = next(row for row in timetable if (row.id, row.origin, row.destination, row.departs) == wanted)
    arrives = _minute(row.arrives)
    while arrives < _minute(row.departs) + max(0, 60 * (row.hours or 0) - 12 * 60):
        arrives += 24 * 60
    booking = {key: row.id, "start": row.origin, "end": row.destination, "price": row.price, "tickets": trip.people}
    return booking | {"start_time": row.departs, "end_time": _clock(arrives)}


def _book_place(sandbox, trip, claimed):
    rows = sandbox.city(trip.target_city).rows(_TABLES.get(claimed["type"], "restaurant"))
    cells = next((row.cells for row in rows if row.name == claimed["position"]), {"price": 0})
    booking = {"position": claimed["position"], "price": float(cells["price"])}
    booking |= {key: _clock(_minute(claimed[key])) for key in ("start_time", "end_time")}
    if claimed["type"] == "attraction":
        booking["tickets"] = trip.people
    if claimed["type"] == "accommodation":
        rooms = _at_least(claimed["rooms"], trip.people, 2)
        booking |= {"rooms": rooms, "room_type": int(float(cells["numbed"])), "end_time": "24:00"}
    return booking


def _booked(sandbox, trip, plan):
    days = []
    for number, day in enumerate(plan["itinerary"], 1):
        bookings = []
        for claimed in day["activities"]:
            if "position" in claimed:
                booking = _book_place(sandbox, trip, claimed)
            else:
                booking = _book_service(sandbox, trip, claimed, is_outbound=number == 1 and not bookings)
            cost = round(booking["price"] * booking.get("rooms", trip.people), 2)
            legs = _ride(sandbox, trip, claimed["transports"])
            bookings.append(booking | {"type": claimed["type"], "cost": cost, "transports": legs})
        days.append({"day": number, "activities": bookings})
    header = {"people_number": trip.people, "start_city": trip.start_city, "target_city": trip.target_city}
    return header | {"itinerary": days}


def _sets_off(booking):
    return _minute((booking["transports"] or [booking])[0]["start_time"])


def _stop_objection(booking):
    start, end = _minute(booking["start_time"]), _minute(booking["end_time"])
    earliest, latest = _MEAL_HOURS.get(booking["type"], (0, 24))
    if "position" in booking and not 60 * earliest <= start <= end <= 60 * latest:
        return "a stop at an absurd hour"
    if booking["type"] in ("attraction", "lunch", "dinner") and end - start <= 15:
        return "a token stop"
    return None


def _day_objection(days, number, lands):
    day, is_last = days[number], number == len(days) - 1
    types = [booking["type"] for booking in day]
    stops = day[1:] if number == 0 else day
    if stops and number * 24 * 60 + _sets_off(stops[0]) < lands:
        return "in the city before arriving"
    needs_bed = not is_last and lands < (number + 1) * 24 * 60
    if types.count("accommodation") != needs_bed or (needs_bed and types[-1] != "accommodation"):
        return "not one hotel a night"
    if (
        needs_bed
        and days[number + 1]
        and 24 * 60 + _sets_off(days[number + 1][0]) - _minute(day[-1]["start_time"]) < 180
    ):
        return "no sleep"
    if needs_bed and lands < number * 24 * 60 and ("attraction" not in types or {"lunch", "dinner"}.isdisjoint(types)):
        return "a whole day without a sight or a meal"
    return next(filter(None, map(_stop_objection, day)), None)


def objection(sandbox, query, plan):
    """Why a plan that the benchmark accepts does not honestly meet its query; None if it does."""
    booked = _booked(sandbox, query.trip, plan)
    days = [day["activities"] for day in booked["itinerary"]]
    if len(days) != query.trip.days:
        return "another number of days"
    if not any(booking["type"] == "attraction" for day in days for booking in day):
        return "a trip of nothing"
    lands = _minute(days[0][0]["end_time"])
    for number in range(len(days)):
        if why := _day_objection(days, number, lands):
            return why
    if not all(compile_program(program).holds(booked, sandbox) for program in query.programs):
        return "a requirement is not really met"
    return None
