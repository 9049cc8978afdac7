"""What a requirement means, worked out from a plan alone. Only tests need it: it keeps the reader honest."""

import operator
from dataclasses import replace
from functools import reduce

from tripforge.clock import to_minutes
from tripforge.dsl import compile_program
from tripforge.requirements import is_understood, model, place_kind, preconditions, read_program

OPS = {"==": "eq", "!=": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt"}


def _added(numbers):
    """Rounds as a program's `+=` does, which `sum` does not."""
    return reduce(operator.add, numbers, 0)


def _minutes(span):
    return to_minutes(span["end_time"]) - to_minutes(span["start_time"])


def _described(activity, day):
    legs = activity["transports"]
    journey_cost = _added(leg["cost"] for leg in legs)
    return (
        {"tickets": 0, "rooms": 0, "room_type": 0, "day": day, "name": activity.get("position", ""), "count": 1}
        | activity
        | {
            "train_type": activity.get("TrainID", "")[:1],
            "train_number": activity.get("TrainID", ""),
            "minutes": _minutes(activity),
            "mode": legs[len(legs) // 2]["mode"] if legs else "empty",
            "metro_tickets": legs[1]["tickets"] if len(legs) == 3 else None,
            "cars": legs[0].get("cars") if legs else None,
            "journey_cost": journey_cost,
            "journey_km": _added(leg["distance"] for leg in legs),
            "walk_km": _added(leg["distance"] for leg in legs if leg["mode"] == "walk"),
            "journey_minutes": sum(map(_minutes, legs)),
        }
    )


class Judge:
    def __init__(self, plan, sandbox):
        self.plan, self.sandbox, self.city = plan, sandbox, sandbox.city(plan["target_city"])
        self.stops = [_described(stop, n) for n, day in enumerate(plan["itinerary"], 1) for stop in day["activities"]]

    def within(self, scope):
        return [
            (index, stop)
            for index, stop in enumerate(self.stops)
            if (scope.types is None or stop["type"] in scope.types)
            and all(getattr(scope, key) in (None, stop[key]) for key in ("day", "name", "mode"))
            and not (scope.free and stop["cost"])
        ]

    def meets(self, stop, *conditions):
        return all(getattr(operator, OPS[test.op])(stop[test.field], test.value) for test in conditions)

    def figure(self, measure, scope):
        stops = [stop for _, stop in self.within(scope)]
        whole = {"days": len(self.plan["itinerary"]), "people": self.plan["people_number"]}
        whole["distinct_names"] = len({stop["name"] for stop in stops})
        parts = ["cost", "journey_cost"] if measure == "total_cost" else [measure]
        return whole[measure] if measure in whole else _added(stop[part] for stop in stops for part in parts)

    def members(self, feature, relation, wanted, scope):
        if feature == "label":
            kind = place_kind(scope)
            places, blank = self.city.places(kind), "empty" if kind == "restaurant" else ""
            names = [stop["name"] for _, stop in self.within(scope)]
            found = {places[name].label if name in places else blank for name in names}
        else:
            found = {stop[feature] for _, stop in self.within(scope)} - ({"empty"} if feature == "mode" else set())
        relations = {"all": wanted <= found, "any": bool(wanted & found), "none": not wanted & found}
        return (relations | {"only": found <= wanted, "exactly": found == wanted})[relation]

    def order(self, order):
        firsts, seconds = ([index for index, _ in self.within(scope)] for scope in (order.first, order.second))
        one, other = {"any": (0, -1), "first": (0, 0), "last": (-1, -1), "all": (-1, 0)}[order.visits]
        return bool(seconds) and (firsts[one] < seconds[other] if firsts else not order.both_required)

    def truth(self, requirement):
        """True, False, or None where an `Opaque` part decides."""
        if (scope := getattr(requirement, "scope", None)) and scope.daily:
            days = list(range(1, len(self.plan["itinerary"]) + 1))
            days = {"every": days, "but_last": days[:-1], "full": days[1:-1]}[scope.daily]
            return all(self.truth(replace(requirement, scope=replace(scope, day=day, daily=None))) for day in days)
        match requirement:
            case model.AllOf(parts) | model.AnyOf(parts):
                deciding, verdicts = isinstance(requirement, model.AnyOf), [self.truth(part) for part in parts]
                return deciding if deciding in verdicts else None if None in verdicts else not deciding
            case model.Total(measure, op, value, scope):
                return getattr(operator, OPS[op])(self.figure(measure, scope), value)
            case model.Members(feature, relation, values, scope):
                return self.members(feature, relation, set(values), scope)
            case model.Some(scope, conditions):
                return any(self.meets(stop, *conditions) for _, stop in self.within(scope))
            case model.Every(scope, condition, when):
                return all(self.meets(stop, condition) for _, stop in self.within(scope) if self.meets(stop, *when))
            case model.Order():
                return self.order(requirement)
            case model.Intercity(direction, condition):
                return self.meets(self.stops[0 if direction == "outbound" else -1], condition)
            case model.HotelNear(place, op, km, every_night):
                hotels = [stop["name"] for stop in self.stops if stop["type"] == "accommodation"]
                if not hotels or place not in self.city.positions:
                    return False
                distances = [self.city.router.distance(place, hotel) for hotel in hotels]
                return all(
                    getattr(operator, OPS[op])(far, km) for far in (distances if every_night else distances[-1:])
                )
            case model.HotelEveryNight():
                nights = {stop["day"] for stop in self.stops if stop["type"] == "accommodation"}
                return nights >= set(range(1, len(self.plan["itinerary"])))
            case model.Constant(holds):
                return holds
        return None

    def check(self, source):
        """Assert what the model promises of a reading, and give the program's verdict."""
        holds = compile_program(source).holds(self.plan, self.sandbox)
        requirement = model.AllOf((read_program(source), *preconditions(source)))
        verdict = self.truth(requirement)
        assert verdict == holds if is_understood(requirement) else verdict is not False or not holds, (
            f"{source}\nholds={holds}, read as {requirement}"
        )
        return holds
