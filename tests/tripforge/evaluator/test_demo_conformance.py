"""The benchmark's rules on the demo sandbox: every flag, each limit from both sides, and all 35 functions.

The expected answers are worked out from the benchmark's described behaviour, and not recorded from this evaluator.
"""

from pathlib import Path

import pytest

from tests.support.tiny_world import at, query
from tripforge.dsl import FUNCTIONS
from tripforge.evaluator import Evaluator, summarise
from tripforge.queries import Trip
from tripforge.reading import read_json

TRIP = Trip("北京", "上海", 2, 3)
FLAGS = {
    "G": "Invalid or ungrounded activity entity",
    "I1": "Intercity transportation events must occur",
    "I2": "Invalid Trains or Airplanes, given TrainID/FlightID, origin and destination",
    "I3": "Incorrect Information of Intercity Transport on price or duration",
    "I4": "Incorrect Cost on Intercity Transportation",
    "A1": "Unavailable attractions",
    "A2": "Visiting attraction in their closed time",
    "A3": "Repeated attraction Choices",
    "A4": "Incorrect price Information of attraction",
    "A5": "Incorrect cost Information of attraction",
    "H1": "Unavailable Accommodation",
    "H2": "Incorrect Information of Accommodation on price or room type",
    "H3": "Incorrect cost Information of Accommodation",
    "H4": "Accomondation is necessary for trips longer than one day",
    "R1": "Unavailable Restruants",
    "R2": "Visiting Restruants in their closed time",
    "R3": "Repeated Restruants Choices",
    "R4": "Incorrect price Information of Restruants",
    "R5": "Incorrect cost Information of Restruants",
    "R6": "Inappropriate Meal Times",
    "R7": "Repeated Meal Types in One Day",
    "T1": "Unavailable Inner-City Transport",
    "T2": "Incorrect Information of Inner-City Transporton on price, distance, and duration",
    "T3": "Inccorrect cost information of Inner-City Transport",
    "C1": "Invalid duration information of each activity",
    "C2": "Does not follow Chronological Order",
    "S": "Invalid Transport information across positions",
    "X1": "Incorrect cost information of Inner-City Transport",
    "X2": "Incorrect Duration Information of Inner-City Transport",
    "CRASH": "Commonsense Evaluator Exception",
}
GONE = object()
FLIGHT, MUSEUM, LUNCH, DINNER, NIGHT = ((1, number) for number in range(1, 6))
BREAKFAST, ACADEMY, TRAIN = ((2, number) for number in range(1, 4))
TAXI, METRO, WALK = (*MUSEUM, 1), (*LUNCH, 2), (*NIGHT, 1)

# The changes to the sound plan, the flags that they set, and whether the plan still fits the schema.
CASES = [
    ({}, "", True),
    ({MUSEUM: {"TrainID": "G1"}}, "G", False),
    ({MUSEUM: {"type": "picnic"}}, "G", False),
    ({FLIGHT: {"TrainID": "G1"}}, "G", True),
    ({FLIGHT: {"FlightID": GONE}}, "G I1 I2 I3 I4", False),
    ({TRAIN: {"TrainID": "D1"}}, "I2 I3 I4", True),
    ({FLIGHT: {"start_time": "07:01"}}, "I3", True),
    ({TRAIN: {"price": 352.01}}, "I3", True),
    ({TRAIN: {"cost": 1056.09}}, "", True),
    ({TRAIN: {"cost": 1056.11}}, "I4", True),
    ({TRAIN: {"tickets": GONE}}, "I4", True),
    ({TRAIN: {"tickets": 1, "cost": 352}}, "", True),
    ({MUSEUM: {"position": "无名馆"}}, "A1 A2 A3 A4 A5 S", True),
    ({MUSEUM: {"end_time": "17:00"}}, "C2", True),
    ({MUSEUM: {"end_time": "17:01"}}, "A2 C2", True),
    ({ACADEMY: {"position": "清泉民俗馆", "price": 20, "cost": 60}}, "A3 S", True),
    ({MUSEUM: {"price": 20.9, "cost": 62.7}}, "", True),
    ({MUSEUM: {"price": 19.9, "cost": 59.7}}, "A4", True),
    ({MUSEUM: {"cost": 20}}, "A5", True),
    ({NIGHT: {"position": "无名客舍"}}, "H1 H2 H3 H4 S", True),
    ({NIGHT: {"room_type": 1}}, "H2", True),
    ({NIGHT: {"price": 174.01}}, "H2", True),
    ({NIGHT: {"rooms": 3}}, "H3", True),
    ({NIGHT: {"type": "rest"}}, "G H4", False),
    ({DINNER: {"position": "拾光客舍"}}, "R1 R2 R3 R4 R5 R6 R7 S", True),
    ({LUNCH: {"start_time": "10:30"}}, "C2", True),
    ({LUNCH: {"start_time": "10:29"}}, "R2 C2", True),
    ({DINNER: {"end_time": "26:00"}}, "C2", True),
    ({DINNER: {"end_time": "26:01"}}, "R2 C2", True),
    ({DINNER: {"position": "松风川菜馆", "price": 91, "cost": 273}}, "R3 S", True),
    ({LUNCH: {"price": 90, "cost": 270}}, "R4", True),
    ({BREAKFAST: {"price": 1, "cost": 3}}, "R4", True),
    ({LUNCH: {"tickets": 1, "cost": 91}}, "R5", True),
    ({LUNCH: {"start_time": "13:59", "end_time": "15:00"}}, "", True),
    ({LUNCH: {"start_time": "14:00", "end_time": "15:00"}}, "R6", True),
    ({BREAKFAST: {"start_time": "05:00", "end_time": "06:01"}}, "", True),
    ({BREAKFAST: {"start_time": "05:00", "end_time": "06:00"}}, "R6", True),
    ({DINNER: {"type": "breakfast"}}, "", True),
    ({LUNCH: {"type": "breakfast"}, DINNER: {"type": "breakfast"}}, "R7", True),
    ({METRO: {"end": "别处-地铁站"}}, "T1", True),
    ({METRO: {"mode": "taxi"}}, "T1", True),
    ({TAXI: {"distance": 35.05}}, "", True),
    ({TAXI: {"distance": 35.03}}, "T2", True),
    ({TAXI: {"end_time": "10:21"}}, "T2", True),
    ({TAXI: {"price": 150, "cost": 150}}, "T2", True),
    ({TAXI: {"mode": "metro"}}, "T1 T2 T3", True),
    ({TAXI: {"start": "别处"}}, "T1 T2 T3 S", True),
    ({TAXI: {"cars": 2}}, "X1", True),
    ({METRO: {"cost": 3}}, "X1", True),
    ({WALK: {"cost": 0.01}}, "X1", True),
    ({WALK: {"end_time": GONE}}, "T1 T2 T3 X2 CRASH", False),
    ({TAXI: {"cars": 2}, WALK: {"mode": "metro"}}, "CRASH", True),
    ({NIGHT: {"start_time": GONE}}, "C1", False),
    ({NIGHT: {"start_time": "19:39"}}, "", True),
    ({NIGHT: {"start_time": "19:38"}}, "C2", True),
    ({NIGHT: {"end_time": "07:00"}}, "C2", True),
    ({NIGHT: {"end_time": "次日23:00"}}, "", False),
    ({NIGHT: {"end_time": "late", "room_type": 1}, ACADEMY: {"transports": []}}, "H2 CRASH", False),
    ({ACADEMY: {"transports": []}}, "S", True),
    ({BREAKFAST: {"transports": GONE}}, "S", False),
    ({MUSEUM: {"type": ["attraction"]}}, "CRASH", False),
]
# Each call with its value. `a` is the list of activities, and `t` that of their journeys.
CALLS = {
    "day_count(plan)": 2,
    "people_count(plan)": 3,
    "start_city(plan)": "北京",
    "target_city(plan)": "上海",
    "len(allactivities(plan))": 8,
    "allactivities_count(plan)": 8,
    "len(dayactivities(plan, 2))": 3,
    "activity_position(a[0]) + activity_position(a[1])": "清泉民俗馆",
    "activity_type(a[2])": "lunch",
    "activity_cost(a[4])": 348,
    "activity_price(a[4])": 174,
    "activity_tickets(a[1]) + activity_tickets(a[2])": 3,
    "len(activity_transports(a[2]))": 3,
    "activity_start_time(a[1])": "10:40",
    "activity_end_time(a[1])": "12:10",
    "activity_time(a[1])": 90,
    "attraction_type(a[6], '上海')": "历史古迹",
    "restaurant_type(a[3], '上海') + restaurant_type(a[5], '上海')": "火锅empty",
    "accommodation_type(a[4], '上海')": "泳池",
    "room_count(a[4])": 2,
    "room_type(a[4])": 2,
    "poi_recommend_time('上海', '清泉民俗馆')": 90,
    "int(1000 * poi_distance('上海', '纸鸢火锅', '拾光客舍'))": 771,
    "innercity_transport_type(t[2]) + innercity_transport_type(t[0])": "metroempty",
    "innercity_transport_cost(t[2])": 9,
    "innercity_transport_price(t[2])": 3,
    "innercity_transport_distance(t[2], 'metro')": 4.77,
    "innercity_transport_time(t[2])": 11,
    "innercity_transport_start_time(t[2])": "12:10",
    "innercity_transport_end_time(t[2])": "12:21",
    "metro_tickets(t[2])": 3,
    "[taxi_cars(t[1]), taxi_cars(t[4])]": [1, "invalid input"],
    "intercity_transport_type(a[0])": "airplane",
    "intercity_transport_origin(a[7])": "上海",
    "intercity_transport_destination(a[7])": "北京",
}
_LISTS = "a = allactivities(plan)\nt = []\nfor one in a: t.append(one['transports'])\n"


@pytest.fixture(scope="module")
def judge(demo_zh):
    evaluator = Evaluator(demo_zh)
    return lambda plan, *programs: evaluator.judge(query(*programs, trip=TRIP), plan)


def changed(changes):
    plan = read_json(Path(__file__).with_name("demo_plan.json"))
    for where, values in changes.items():
        entry = at(plan, *where)
        entry.update(values)
        for key in [key for key, value in values.items() if value is GONE]:
            del entry[key]
    return plan


def flags(names):
    return {flag: int(short in names.split()) for short, flag in FLAGS.items()}


@pytest.mark.parametrize(("changes", "names", "fits_schema"), CASES)
def test_a_change_sets_the_benchmarks_flags_and_no_other(judge, changes, names, fits_schema):
    verdict = judge(changed(changes))
    assert (verdict.commonsense, verdict.schema) == (flags(names), fits_schema)


@pytest.mark.parametrize("plan", [{}, None, [], {"days": []}])
def test_what_is_no_plan_sets_the_regular_flags(judge, plan):
    assert judge(plan).commonsense == flags(" ".join(list(FLAGS)[:27]))


def test_every_function_gives_the_benchmarks_value(judge):
    programs = [f"{_LISTS}result = {call} {sign} {value!r}" for call, value in CALLS.items() for sign in ("==", "!=")]
    assert judge(changed({}), *programs).outcomes == ["holds", "fails"] * len(CALLS)


def test_the_cases_cover_every_flag_and_function():
    assert {name for _, names, _ in CASES for name in names.split()} == FLAGS.keys()
    assert all(any(f"{name}(" in call for call in CALLS) for name in FUNCTIONS)


def test_the_metrics_are_the_benchmarks(judge):
    yes, no = "result = True", "result = False"
    sound, faulty = changed({}), changed({TAXI: {"cars": 2}, MUSEUM: {"cost": 20}})
    scores = summarise([judge(sound, yes), judge(sound, yes, no), judge(faulty, yes, yes), judge({}, no)])
    journey_minutes = (52 + 11 + 6 + 9 + 6 + 25) / 6
    expected = {
        **{"schema_rate": 75, "MicEPR": 100 * (1 - 29 / (4 * 28)), "MacEPR": 50, "FPR": 25},
        **{"MicLPR": 100 * 4 / 6, "MacLPR": 50, "C-LPR": 100 * 2 / 6, "MacC-LPR": 25},
        **{"DAV": 25 * 2 / 8, "ATT": 25 * (120 - journey_minutes) / 105, "DDR": 25 * 3 / 6},
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
