"""What every rule on a record's programs is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from audit.findings import PROGRAMS, Code, FieldRef, Finding, Origin, Severity
from audit.probing import Behaviour, CityWords, behaviour_of, behaviours_of, city_words
from catalogs.catalog import Catalog
from catalogs.plugins import load_catalog
from tripforge.cities import BENCHMARK_CITIES, Cities
from tripforge.dsl import compile_program
from tripforge.queries import Query
from tripforge.requirements import leaves, read_program
from tripforge.requirements.model import AllOf, AnyOf, Constant, Requirement
from tripforge.sandbox import City, Sandbox

UNREADABLE_PROGRAM = "?"  # for the text checker, in place of a program that any clause may state


class ReadProgram(NamedTuple):
    """One of a query's programs that parses, as it reads and as it runs."""

    field: FieldRef
    source: str
    requirement: Requirement
    leaves: tuple[Requirement, ...]
    in_city: Behaviour  # with the names and labels of the destination, if a sandbox has them
    anywhere: Behaviour  # if all its names and labels existed

    @property
    def is_constant(self) -> bool:
        """Whether a slip in the program itself gives it one verdict on every plan."""
        return self.anywhere.verdict is not None


@dataclass(eq=False)
class QueryUnderAudit:
    query: Query
    source: Query | None = None
    sandbox: Sandbox | None = None
    source_sandbox: Sandbox | None = None  # the Chinese one, beside an English `sandbox`
    catalog: Catalog = field(default_factory=load_catalog)
    trust_catalog: bool = True

    @cached_property
    def parsed_programs(self) -> list[ReadProgram]:
        readings = {index: read_program(source) for index, source in enumerate(self.query.programs)}
        sources = {
            index: source for index, source in enumerate(self.query.programs) if _parses(source, readings[index])
        }
        behaviours = behaviours_of(list(sources.values()), self.query.trip, self.words, self.cities)
        programs = []
        for (index, source), in_city in zip(sources.items(), behaviours, strict=True):
            anywhere = behaviour_of(source, self.query.trip, None, self.cities) if in_city.cause else in_city
            parts = tuple(leaves(readings[index]))
            programs.append(ReadProgram(PROGRAMS.item(index), source, readings[index], parts, in_city, anywhere))
        return programs

    @cached_property
    def programs(self) -> list[ReadProgram]:
        """Those that can be taken to mean what they say. A constant one is reported as that, and as nothing else."""
        return [program for program in self.parsed_programs if not program.is_constant]

    @property
    def sandbox_in_language(self) -> Sandbox | None:
        return self.sandbox if self.sandbox and self.sandbox.lang == self.query.lang else None

    @property
    def cities(self) -> Cities:
        return self.sandbox.known_cities if self.sandbox else BENCHMARK_CITIES

    @cached_property
    def words(self) -> CityWords | None:
        return city_words(city, self.query.lang) if (city := self.city) else None

    def city_named(self, name: str) -> City | None:
        """The sandbox's city, whichever language its name is given in."""
        return self.sandbox.cities.get(self.cities.translate(name, self.sandbox.lang)) if self.sandbox else None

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
        program: ReadProgram,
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

    def _is_one_wish(self, program: ReadProgram) -> bool:
        """Whether its alternatives are the catalog's own way to say one thing, as G, D or C is for a fast train."""
        constraint = self.catalog.recognise(program.source)
        return constraint is not None and not constraint.branches

    def obstacles(self, code: Code, obstacle: Callable[[Requirement], str | None]) -> Iterator[Finding]:
        """A finding for each leaf that has an obstacle: an error, or a warning while another branch can hold."""
        for program in self.programs:
            reasons = {leaf: reason for leaf in program.leaves if (reason := obstacle(leaf))}
            if reasons:
                fatal = _can_never_hold(program.requirement, reasons.__contains__)
                if not fatal and self._is_one_wish(program):
                    continue
                for reason in dict.fromkeys(reasons.values()):
                    message = reason if fatal else f"{reason} Another branch can still hold."
                    yield code.at(self.query.uid, program.field, message, severity=None if fatal else "warning")


def _parses(source: str, reading: Requirement) -> bool:
    """A program that does not parse reads as a constant, so no other need be compiled to tell."""
    return not (isinstance(reading, Constant) and compile_program(source).problem)


def _can_never_hold(requirement: Requirement, is_dead: Callable[[Requirement], bool]) -> bool:
    if isinstance(requirement, AllOf | AnyOf):
        combine = any if isinstance(requirement, AllOf) else all
        return combine(_can_never_hold(part, is_dead) for part in requirement.parts)
    return is_dead(requirement)
