"""The basic programs of a request, which give way to what it says about rooms."""

from collections.abc import Iterable

from catalogs.constraints import Constraint, basic_constraints
from tripforge.requirements import conjuncts, read_program
from tripforge.requirements.model import Every
from tripforge.travel_rules import rooms_needed
from tripforge.trip import Trip


def rooms_for(programs: Iterable[str], trip: Trip) -> int:
    """One room for every two people, or as few as the programs allow: a family of three may ask for one."""
    rooms = rooms_needed(trip.people)
    for program in programs:
        for part in conjuncts(read_program(program)):
            if isinstance(part, Every) and part.condition.field == "rooms" and part.condition.op in ("==", "<="):
                rooms = max(min(rooms, int(part.condition.value)), 1)
    return rooms


def shares_rooms(programs: Iterable[str], trip: Trip) -> bool:
    return rooms_for(programs, trip) < rooms_needed(trip.people)


def basics_for(trip: Trip, wishes: Iterable[str]) -> list[Constraint]:
    """The days, the party and its tickets, and last its rooms and cars."""
    *others, capacity = basic_constraints(trip)
    return [*others, capacity.kind.of(**capacity.params | {"rooms": rooms_for(wishes, trip)})]
