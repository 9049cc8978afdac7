"""A made-up English sandbox with the odd rows that the evaluator must handle, and sound plans on it."""

import json

from tripforge.clock import to_clock, to_minutes
from tripforge.queries import Query, Trip
from tripforge.sandbox import layout, open_sandbox

TRIP = Trip("Shanghai", "Suzhou", days=3, people=5)
HOME, STATION = "Shanghai Station", "Suzhou Station"

_POSITIONS = {
    STATION: (31.30, 120.60),
    "Moon Pagoda": (31.31, 120.61),
    "Fisherman's Wharf": (31.34, 120.66),
    "Night Market": (31.311, 120.611),
    "Shut Hall": (31.312, 120.612),
    "Far Peak": (32.9, 120.6),
    "Lake Tower": (31.35, 120.67),
    "Heron Teahouse": (31.315, 120.615),
    "Noodle Bar": (31.32, 120.61),
    "Pine Inn": (31.32, 120.62),
    "Elm Inn": (31.321, 120.621),
}
_TABLES = {
    "attraction": [
        "0,Moon Pagoda,temple,0,0,08:00,18:00,40.0,1.5,2",
        "1,Fisherman's Wharf,park,0,0,00:00,24:00,0.0,1,2",
        "2,Night Market,street,0,0,18:00,02:00,0.0,1,2",
        "3,Shut Hall,museum,0,0,closed,closed,0.0,1,2",
        "4,Far Peak,park,0,0,00:00,24:00,0.0,1,2",
        "5,Lake Tower,park,0,0,00:00,24:00,0.0,1,2",
    ],
    "restaurant": ["0,Heron Teahouse,0,0,60.0,Tea,06:00,22:00,buns", "1,Noodle Bar,0,0,20.0,Noodles,06:00,22:00,soup"],
    "accommodation": ["0,Pine Inn,Pine Inn,Garden,0,0,180,2", "1,Elm Inn,Elm Inn,Sauna,0,0,200,1"],
}
# id, departure, arrival, hours, price
_OUTBOUND = [
    ("G1", "09:00", "10:00", 1, 60.0),
    ("G1", "08:00", "09:00", 1, 50.0),
    ("K2", "22:00", "07:00", 9, 30.0),
    ("K3", "06:00", "07:00", 25, 20.0),
    ("G4", "08:00", "09:00", 1, None),
]
_RETURN = [("G9", "14:00", "15:00", 1, 50.0), ("K8", "14:30", "06:30", 16, 30.0)]


def write_tiny_sandbox(folder):
    def write(name, content):
        path = folder / "database_en" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")

    for slug in "shanghai", "suzhou", "beijing":
        write(layout.poi_file(slug), [{"name": name, "position": place} for name, place in _POSITIONS.items()])
        for kind, table in layout.PLACE_TABLES.items():
            write(table.file(slug), "\n".join([",".join(table.columns), *_TABLES[kind]]))
    stations = [{"name": "Gate", "position": "120.612,31.312"}, {"name": "Lake", "position": "120.658,31.338"}]
    write(layout.SUBWAYS_FILE, {"suzhou": [{"name": "Line 1", "stations": stations}]})
    write(layout.FLIGHTS_FILE, "")
    keys = "TrainID", "BeginTime", "EndTime", "Duration", "Cost", "From", "To"
    for pair, rows in {
        "上海_to_苏州": [(*row, HOME, STATION) for row in _OUTBOUND],
        "苏州_to_上海": [(*row, STATION, HOME) for row in _RETURN],
        "北京_to_苏州": [],
    }.items():
        write(f"{layout.TRAINS_FOLDER}/from_{pair}.json", [dict(zip(keys, row, strict=True)) for row in rows])
    return open_sandbox(folder, "en")


def query(*programs, uid="q1", trip=TRIP, **fields):
    record = {"start_city": trip.start_city, "target_city": trip.target_city, "days": trip.days}
    return Query.from_record(
        {"uid": uid, **record, "people_number": trip.people, "hard_logic_py": list(programs), **fields}
    )


def sound_days():
    """Each stop is (type, place or train, start, end, mode of the journey to it)."""
    return [
        [
            ("train", "G1"),
            ("attraction", "Moon Pagoda", "10:00", "11:30", "taxi"),
            ("accommodation", "Pine Inn", "20:00", "24:00", "walk"),
        ],
        [
            ("breakfast", "Pine Inn", "07:30", "08:00", None),
            ("attraction", "Fisherman's Wharf", "10:00", "11:30", "metro"),
            ("lunch", "Heron Teahouse", "12:00", "13:00", "taxi"),
            ("accommodation", "Pine Inn", "20:00", "24:00", "walk"),
        ],
        [("train", "G9")],
    ]


def make_plan(sandbox, days=None, people=TRIP.people):
    """Right prices, counts and routes. Each journey ends as its stop starts, or 30 minutes before a train."""
    city, here, itinerary = sandbox.city("Suzhou"), None, []
    for number, stops in enumerate(days or sound_days(), 1):
        itinerary.append({"day": number, "activities": []})
        for kind, name, *times in stops:
            if kind == "train":
                _, start, end, _, price = next(row for row in reversed(_OUTBOUND + _RETURN) if row[0] == name)
                ends = (STATION, HOME) if here else (HOME, STATION)
                activity = {"TrainID": name, "start": ends[0], "end": ends[1], "tickets": people}
                legs = here and _journey(sandbox, here, STATION, "taxi", to_minutes(start) - (times or [30])[0], people)
                here = STATION
            else:
                start, end, mode = times
                row = {**city.attractions, **city.restaurants, **city.hotels}[name]
                price = 0 if kind == "breakfast" and name in city.hotels else row.price
                activity = {"position": name}
                if kind == "accommodation":
                    activity |= {"rooms": (people + 1) // 2, "room_type": int(row.beds)}
                elif kind == "attraction":
                    activity["tickets"] = people
                legs = mode and _journey(sandbox, here, name, mode, to_minutes(start), people)
                here = name
            cost = (price or 0) * activity.get("rooms", people)
            activity |= {"start_time": start, "end_time": end, "price": price, "cost": cost, "transports": legs or []}
            itinerary[-1]["activities"].append({"type": kind, **activity})
    return {"people_number": people, "start_city": "Shanghai", "target_city": "Suzhou", "itinerary": itinerary}


def _journey(sandbox, start, end, mode, arrival, people):
    duration = sum(hop.minutes for hop in sandbox.city("Suzhou").router.hops(start, end, mode))
    legs = sandbox.route("Suzhou", start, end, to_clock(arrival - duration), mode)
    for leg in legs:
        count = {"metro": {"tickets": people}, "taxi": {"cars": (people + 3) // 4}}.get(leg["mode"], {})
        leg |= {"price": leg["cost"], "cost": round(leg["cost"] * sum(count.values()), 2), **count}
    return legs


def at(plan, day, number, leg=None):
    """An activity, or a leg of the journey to it, counting from 1."""
    activity = plan["itinerary"][day - 1]["activities"][number - 1]
    return activity if leg is None else activity["transports"][leg - 1]
