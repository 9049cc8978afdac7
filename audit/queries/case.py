"""What every rule on a record's programs is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from audit.findings import Code, Finding, Origin, Severity
from tripforge.cities import find_city
from tripforge.dsl import compile_program
from tripforge.queries import Query
from tripforge.requirements import leaves, read_program
from tripforge.requirements.model import AllOf, AnyOf, Constant, Requirement
from tripforge.sandbox import City, Sandbox


class Program(NamedTuple):
    """One of a query's programs that parses."""

    field: str
    source: str
    requirement: Requirement
    leaves: tuple[Requirement, ...]


@dataclass(eq=False)
class Case:
    query: Query
    source: Query | None = None
    sandbox: Sandbox | None = None
    source_sandbox: Sandbox | None = None  # the Chinese one, beside an English `sandbox`

    @cached_property
    def programs(self) -> list[Program]:
        readings = ((index, source, read_program(source)) for index, source in enumerate(self.query.programs))
        return [
            Program(f"hard_logic_py[{index}]", source, requirement, tuple(leaves(requirement)))
            for index, source, requirement in readings
            if not (isinstance(requirement, Constant) and compile_program(source).problem)
        ]

    def city_named(self, name: str) -> City | None:
        """The sandbox's city, whichever language its name is given in."""
        names = find_city(name)
        return self.sandbox.cities.get(names.in_lang(self.sandbox.lang)) if self.sandbox and names else None

    @property
    def city(self) -> City | None:
        return self.city_named(self.query.trip.target_city)

    @property
    def source_city(self) -> City | None:
        """The source's city in its own sandbox, if the query goes there too."""
        if self.source and self.source_sandbox and self.city:
            city = self.source_sandbox.cities.get(self.source.trip.target_city)
            return city if city and city.names == self.city.names and city.lang != self.city.lang else None
        return None

    def about_literal(
        self,
        code: Code,
        program: Program,
        literal: str,
        message: str,
        suggestion: str | None = None,
        severity: Severity | None = None,
        origin: Origin | None = None,
    ) -> Finding:
        """A finding that marks a string in a program, without its quotes."""
        starts = (program.source.find(quote + literal + quote) + 1 for quote in "'\"")
        span = next(((start, start + len(literal)) for start in starts if start), None)
        return code.at(
            self.query.uid, program.field, message, span=span, suggestion=suggestion, severity=severity, origin=origin
        )

    def obstacles(self, code: Code, obstacle: Callable[[Requirement], str | None]) -> Iterator[Finding]:
        """A finding for each leaf that has an obstacle: an error, or a warning while another branch can hold."""
        for program in self.programs:
            reasons = {leaf: reason for leaf in program.leaves if (reason := obstacle(leaf))}
            if reasons:
                fatal = can_never_hold(program.requirement, reasons.__contains__)
                for reason in dict.fromkeys(reasons.values()):
                    message = reason if fatal else f"{reason} Another branch can still hold."
                    yield code.at(self.query.uid, program.field, message, severity=None if fatal else "warning")


def can_never_hold(requirement: Requirement, is_dead: Callable[[Requirement], bool]) -> bool:
    if isinstance(requirement, AllOf | AnyOf):
        combine = any if isinstance(requirement, AllOf) else all
        return combine(can_never_hold(part, is_dead) for part in requirement.parts)
    return is_dead(requirement)
