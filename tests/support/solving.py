"""Programs and queries for tests of solving: three people, three days, from Beijing to Shanghai."""

import json

from tripforge.queries import Query

VISIT = "activity_type(a)=='attraction'"
STAY = "activity_type(a)=='accommodation'"
MEAL = "activity_type(a) in ['breakfast', 'lunch', 'dinner']"
SERVICE = "activity_type(a) in ['train', 'airplane']"
TAXI = "innercity_transport_type(activity_transports(a))=='taxi'"


def loop(start, test, step, result, over="allactivities(plan)"):
    return f"s={start}\nfor a in {over}:\n  if {test}: {step}\nresult={result}"


def budget(test, most):
    return loop(0, test, "s+=activity_cost(a)", f"(s<={most})")


def count(test, result):
    return loop(0, test, "s+=1", result)


def wants(test, name, over="allactivities(plan)"):
    return loop("set()", test, "s.add(activity_position(a))", f"({{{name!r}}}<=s)", over)


def bans(test, name):
    return loop("set()", test, "s.add(activity_position(a))", f"not({{{name!r}}}&s)")


def bans_label(label):
    return loop("set()", VISIT, "s.add(attraction_type(a, target_city(plan)))", f"not({{{label!r}}}&s)")


def visits(name, test):
    return loop(False, f"activity_position(a)=={name!r} and {test}", "s=True", "s")


def never(test):
    return loop(True, test, "s=False", "s")


def cars(number):
    return never(f"{TAXI} and taxi_cars(activity_transports(a))!={number}")


DAYS = "result=(day_count(plan)==3)"
TICKETS = never("activity_type(a) in ['attraction', 'train', 'airplane'] and activity_tickets(a)!=3")


def record(*programs, uid="q", **fields):
    trip = {"start_city": "Beijing", "target_city": "Shanghai", "days": 3, "people_number": 3}
    return {"uid": uid, **trip, "hard_logic_py": list(programs), "nature_language": ""} | fields


def query(*programs, **fields):
    return Query.from_record(record(*programs, **fields))


def write_queries(path, records):
    path.write_text("".join(json.dumps(one) + "\n" for one in records), encoding="utf-8")
    return path
