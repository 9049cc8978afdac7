"""What every query asks for. These follow from the trip and are never sampled."""

from functools import lru_cache, partial

from catalogs.constraints.kind import Constraint, Kind
from catalogs.constraints.params import AT, COUNT
from catalogs.constraints.programs import JOURNEY, JOURNEY_MODE_OF, each_activity, never
from tripforge.travel_rules import cars_needed, rooms_needed
from tripforge.trip import Trip

_basic = partial(Kind, family="basic", category="basic", tags=("basic",), profile="familiar")

TRIP_DAYS = _basic(
    key="trip_days",
    params={"days": COUNT},
    program="result=(day_count(plan)==$days)",
    draw=lambda context: {"days": context.trip.days},
    meaning="行程天数等于给定值。",
    zh=("行程共{days}天。", "这次旅行安排{days}天。", "整个行程为期{days}天。"),
    en=(
        "The trip must last {days} {days:day|days}.",
        "Make it a trip of {days} {days:day|days}.",
        "The itinerary must cover {days} {days:day|days}.",
    ),
)
PEOPLE_NUMBER = _basic(
    key="people_number",
    params={"people": COUNT},
    program="result=(people_count(plan)==$people)",
    draw=lambda context: {"people": context.trip.people},
    meaning="出行人数等于给定值。",
    zh=("出行人数为{people}人。", "{people:只有|一共}{people}人出行。", "请按{people}人出行来安排。"),
    en=(
        "The trip is for {people} {people:person|people}.",
        "Plan for {people} {people:person|people}.",
        "There will be {people} {people:traveler|travelers}.",
    ),
)
TICKETS = _basic(
    key="tickets_match_people",
    params={"tickets": COUNT},
    program=never(
        "activity_type(activity) in ['attraction', 'airplane', 'train'] and activity_tickets(activity)!=$tickets",
        f"{JOURNEY_MODE_OF}=='metro' and metro_tickets({JOURNEY})!=$tickets",
    ),
    draw=lambda context: {"tickets": context.trip.people},
    meaning="每个景点、每段航班、火车和地铁行程的票数都等于出行人数。",
    zh=(
        "景点门票、机票、火车票和地铁票每次都买{tickets}张。",
        "每次进景点、坐飞机、坐火车或坐地铁，都要买{tickets}张票。",
        "凡是景点、飞机、火车和地铁，每次都按{tickets}张票购买。",
    ),
    en=(
        "Buy {tickets} {tickets:ticket|tickets} for every attraction, flight, train and metro ride.",
        "Every attraction, flight, train and metro ride needs exactly {tickets} {tickets:ticket|tickets}.",
        "For each attraction, flight, train and metro ride, book {tickets} {tickets:ticket|tickets}.",
    ),
)
PARTY_CAPACITY = _basic(
    key="party_capacity",
    profile=None,
    params={"rooms": COUNT, "cars": COUNT},
    program="\n".join(
        [
            "result=True",
            "for day in plan['itinerary'][:-1]:",
            "  has_hotel=False",
            "  for activity in day['activities']:",
            f"    if {AT['accommodation']}: has_hotel=True",
            "  if not has_hotel: result=False",
            each_activity(
                f"if {AT['accommodation']} and room_count(activity)<$rooms: result=False",
                f"if {JOURNEY_MODE_OF}=='taxi' and taxi_cars({JOURNEY})<$cars: result=False",
            ),
        ]
    ),
    draw=lambda context: _capacity(context.trip.people),
    meaning="除最后一天外每晚都住酒店，每两人至少一间房；每次打车每四人至少一辆车。",
    zh=(
        "如需过夜，每晚都要住酒店且至少订{rooms}间房，打车时每次至少叫{cars}辆车。",
        "在外过夜的每一晚都要住酒店，房间不少于{rooms}间，每次打车不少于{cars}辆车。",
        "凡是过夜，每晚都要在酒店订至少{rooms}间房，如果打车，每次至少要{cars}辆车。",
    ),
    en=(
        "Every night away needs a hotel with at least {rooms} {rooms:room|rooms}, "
        "and every taxi ride at least {cars} {cars:car|cars}.",
        "Book at least {rooms} hotel {rooms:room|rooms} for each night away, "
        "and at least {cars} {cars:car|cars} for any taxi ride.",
        "Any night away must be spent in a hotel with at least {rooms} {rooms:room|rooms} booked, "
        "and any taxi ride must use at least {cars} {cars:car|cars}.",
    ),
)
KINDS = (TRIP_DAYS, PEOPLE_NUMBER, TICKETS, PARTY_CAPACITY)


def _capacity(people: int) -> dict[str, int]:
    return {"rooms": rooms_needed(people), "cars": cars_needed(people)}


def basic_constraints(trip: Trip, party_capacity: bool = True) -> list[Constraint]:
    """Days, party size and tickets; then, unless switched off, enough rooms and cars."""
    *always, capacity = _basics(trip.days, trip.people)
    return [*always, capacity] if party_capacity else always


@lru_cache(maxsize=256, typed=True)
def _basics(days: int, people: int) -> tuple[Constraint, ...]:
    """A constraint works out its program once, so trips of one size share these."""
    capacity = PARTY_CAPACITY.of(**_capacity(people))
    return TRIP_DAYS.of(days=days), PEOPLE_NUMBER.of(people=people), TICKETS.of(tickets=people), capacity
