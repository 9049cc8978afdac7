"""Proofs that no plan at all passes the benchmark for a query.

A proof uses the benchmark's rules only, never a real traveller's, and only the parts of programs that are understood.
"""

import ast
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from tripforge.dsl import compile_program, parse_program
from tripforge.queries import Query, Trip
from tripforge.requirements import is_understood, leaves, named_cities, necessities, read_program
from tripforge.requirements.model import AllOf, HotelNear, Leaf, Members, Opaque, Requirement
from tripforge.sandbox import City, Sandbox
from tripforge.solver.branching import all_branches, count_branches
from tripforge.solver.proofs.budgets import overspending
from tripforge.solver.proofs.conflicts import RULES
from tripforge.solver.proofs.premises import Premises

_MOST_BRANCHES = 256
_MOST_SUBSETS = 300


class Proof(NamedTuple):
    conflict: tuple[int, ...]  # programs, from 0
    facts: tuple[str, ...]
    faulty: bool = False  # the query is broken, and not merely too demanding


def _ignores_plan(source: str) -> bool:
    if is_understood(read_program(source)):
        return False
    return not any(isinstance(node, ast.Name) and node.id == "plan" for node in ast.walk(parse_program(source)))


def _printable(fact: str) -> str:
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in fact)


def clash(sandbox: Sandbox, trip: Trip, programs: Iterable[str]) -> bool:
    """Whether the rules show that no ordinary plan, which names its own city and days, meets all these programs."""
    readings, city = AllOf(tuple(map(read_program, programs))), sandbox.city(trip.target_city)
    return count_branches(readings) <= _MOST_BRANCHES and all(
        _refutation(Premises(sandbox, trip, branch, city)) for branch in all_branches(readings)
    )


def _refutation(premises: Premises) -> list[str]:
    return next(([_printable(fact)] for rule in (*RULES, overspending) for fact in rule(premises)), [])


class Prover:
    def __init__(self, sandbox: Sandbox, query: Query) -> None:
        self._sandbox, self._query = sandbox, query
        self._asks_plans_city = any("target_city" in source for source in query.programs)

    @cached_property
    def _readings(self) -> list[Requirement]:
        return [self._reading(source) for source in self._query.programs]

    def _reading(self, source: str) -> Requirement:
        """A proof takes all look-ups to be in one city, so a program that may use another is left out."""
        cities = named_cities(source)
        if cities and (self._asks_plans_city or cities != (self._query.trip.target_city,)):
            return Opaque()
        return necessities(source)

    def proof(self) -> Proof | None:
        """A proof from as few programs as will do; None if these rules find none."""
        for index, source in enumerate(self._query.programs):
            program = compile_program(source)
            if program.problem:
                return Proof((index,), (f"the program cannot run ({program.problem})",), faulty=True)
            if _ignores_plan(source) and not (outcome := program.run({}, self._sandbox)).holds:
                fact = f"the program never looks at the plan, and does not hold ({outcome.reason})"
                return Proof((index,), (fact,), faulty=True)
        kept = list(range(len(self._readings)))
        if not self._facts(kept):
            return None
        for index in kept[:]:
            if self._facts([other for other in kept if other != index]):
                kept.remove(index)
        smaller = (subset for size in range(1, len(kept)) for subset in combinations(range(len(self._readings)), size))
        conflict = next(filter(self._facts, islice(smaller, _MOST_SUBSETS)), tuple(kept))
        return Proof(conflict, tuple(self._facts(conflict)))

    def refute(self, branch: Sequence[Leaf], named_city: City) -> list[str]:
        """The facts that rule out meeting all these leaves with a plan that names this as its target city."""
        return _refutation(Premises(self._sandbox, self._query.trip, branch, named_city))

    def _facts(self, programs: Sequence[int]) -> list[str]:
        """Why these programs cannot all hold, whichever branches are taken; empty if that is not shown."""
        parts: list[Requirement] = []
        for reading in sorted((self._readings[index] for index in programs), key=count_branches):
            if count_branches(AllOf((*parts, reading))) <= _MOST_BRANCHES:  # leaving a program out only weakens a proof
                parts.append(reading)
        facts: list[str] = []
        for city in self._cities_to_name(programs):
            for branch in all_branches(AllOf(tuple(parts))):
                if not (found := self.refute(branch, city)):
                    return []
                if city.name == self._query.trip.target_city:
                    facts += found
        return list(dict.fromkeys(facts))

    def nameable_cities(self) -> list[City]:
        """The trip's own first. Programs may look places up in the plan's city, and the benchmark lets it name any."""
        own = self._sandbox.cities[self._query.trip.target_city]
        others = [city for city in self._sandbox.cities.values() if city is not own]
        return [own, *others] if self._asks_plans_city else [own]

    def _cities_to_name(self, programs: Sequence[int]) -> list[City]:
        looks_up = any(
            isinstance(leaf, HotelNear) or (isinstance(leaf, Members) and leaf.feature == "label")
            for index in programs
            for leaf in leaves(self._readings[index])
        )
        return self.nameable_cities() if looks_up else self.nameable_cities()[:1]
