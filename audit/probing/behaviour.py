"""Whether a program can both hold and fail, and if not, why."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache

from audit.probing.likeness import ANY_TRIP, representative
from audit.probing.search import Search, TestRecord
from audit.probing.setting import (
    LIKE_A_CLOCK,
    TYPES_AND_MODES,
    CityWords,
    Setting,
    is_free,
    offers_containing,
    offers_of,
    seen_by,
)
from audit.probing.variation import Variation
from audit.probing.watching import watched
from tripforge.cities import BENCHMARK_CITIES, Cities
from tripforge.dsl import Lifted, compile_program, lift_literals, parse_program
from tripforge.queries import Trip
from tripforge.requirements import terms

# How the benchmark writes an either-or: each branch ends with the first line, and the others follow the last branch.
_OPENING, _BRANCH_END = "result_list=[]\n", re.compile(r"\nresult_list\.append\(result\)\s*\n")
_ANY_BRANCH = "result=False\nfor r in result_list:\n  result=result or r"
_SHOWN_CHARACTERS = 120
_STEPS_A_QUERY = 20_000_000


@dataclass(frozen=True)
class Behaviour:
    verdict: bool | None = None  # the one that it gave on every plan; None if it gave both
    cause: str = ""  # of that verdict, or else of a part that does nothing; empty for a sound program
    raises: bool = False  # it ends in an error on every ordinary plan
    has_dead_branch: bool = False  # the part that does nothing is a branch of an either-or that can never hold
    respellings: tuple[
        tuple[str, str], ...
    ] = ()  # strings of the program, each with the type, mode or time it nearly is
    is_unknown: bool = False  # it does too much work to be run on enough plans
    steps: int = 0  # of the DSL's budget, that it took to find this out

    @property
    def in_words(self) -> str:
        if self.verdict is not None:
            return f"It can never {'fail' if self.verdict else 'hold'}: {self.cause}."
        if self.has_dead_branch:
            return f"One of its branches can never hold: {self.cause}. Another branch still can."
        return f"A part of it does nothing: {self.cause}."


def behaviours_of(
    sources: Sequence[str], trip: Trip, words: CityWords | None = None, cities: Cities = BENCHMARK_CITIES
) -> Iterator[Behaviour]:
    """`behaviour_of` each program of one query, within one limit on the work."""
    steps = 0
    for source in sources:
        behaviour = behaviour_of(source, trip, words, cities) if steps < _STEPS_A_QUERY else Behaviour(is_unknown=True)
        steps += behaviour.steps
        yield behaviour


def behaviour_of(
    source: str, trip: Trip, words: CityWords | None = None, cities: Cities = BENCHMARK_CITIES
) -> Behaviour:
    """Run a program that parses. `words` are the destination's; without them any name or label may exist."""
    strings = _free_strings(source)
    if not strings:
        return _behaviour(source, ANY_TRIP, None)
    names_a_city = any(text in (trip.start_city, trip.target_city) or cities.find(text) for text in strings)
    return _behaviour(
        source, Setting(trip.start_city, trip.target_city, (), cities) if names_a_city else ANY_TRIP, words
    )


@lru_cache(maxsize=4096)
def _lifted(source: str) -> Lifted:
    """The shape is empty for a program with a rare spelling of a literal."""
    if lifted := lift_literals(source):
        return lifted
    values = (node.value for node in ast.walk(parse_program(source)) if isinstance(node, ast.Constant))
    return Lifted("", tuple(value for value in values if isinstance(value, str | int | float)))


@lru_cache(maxsize=4096)
def _free_strings(source: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text for text in _lifted(source).literals if isinstance(text, str) and is_free(text)))


@lru_cache(maxsize=4096)
def _behaviour(source: str, setting: Setting, words: CityWords | None) -> Behaviour:
    branches = [_behaviour(branch, setting, words) for branch in _branches(source)]
    if not branches:
        return _whole(source, setting, words, watching=True)
    whole = _of_faulty_branches(branches) or _whole(source, setting, words, watching=False)
    return replace(whole, steps=whole.steps + sum(branch.steps for branch in branches))


def _of_faulty_branches(branches: Sequence[Behaviour]) -> Behaviour | None:
    """What follows for an either-or from a fault in a branch. One that raises fails them all."""
    for branch in branches:
        if branch.raises or branch.is_unknown:
            return branch
    for branch in branches:
        if branch.verdict:
            return replace(branch, cause=f"one branch of its either-or always holds, as {branch.cause}")
    if all(branch.verdict is False for branch in branches):
        return replace(branches[0], cause=f"no branch of its either-or can, the first as {branches[0].cause}")
    for branch in branches:
        if branch.cause:
            return replace(branch, verdict=None, has_dead_branch=branch.verdict is False)
    return None


def _branches(source: str) -> list[str]:
    """The branches of an either-or, if each is a program by itself."""
    if not source.startswith(_OPENING):
        return []
    *branches, ending = _BRANCH_END.split(source.removeprefix(_OPENING))
    if ending.strip() != _ANY_BRANCH or any(compile_program(branch).problem for branch in branches):
        return []
    return branches


def _whole(source: str, setting: Setting, words: CityWords | None, *, watching: bool) -> Behaviour:
    """A program is sound if its representative is. Only a fault has to be found again in the program itself.

    Without `watching` its tests are known to be sound, and the extreme plans alone are tried first.
    """
    lifted, strings = _lifted(source), _free_strings(source)
    exact = seen_by(source, (offer for text in strings for offer in offers_of(text, words))) if strings else ()
    like = representative(lifted, setting._replace(offers=exact)) if lifted.shape else None
    if like and not watching and _varies_at_the_extremes(*like):
        return Behaviour()
    if like and not (alike := _searched(*like)).cause:
        return alike
    longer = seen_by(source, (offer for text in strings for offer in offers_containing(text, words)))
    return _searched(source, setting._replace(offers=exact + longer))


@lru_cache(maxsize=4096)
def _varies_at_the_extremes(source: str, setting: Setting) -> bool:
    program, statuses = compile_program(source), set()
    for mock in Variation(source, _lifted(source).literals, setting).extremes():
        statuses.add(program.status(mock.as_plan(setting), mock.sandbox(setting)))
        if statuses >= {"holds", "fails"}:
            return True
    return False


@lru_cache(maxsize=4096)
def _searched(source: str, setting: Setting) -> Behaviour:
    absent = [
        term.text
        for term in terms(source)
        if term.role != "city" and not any(term.text in offer.text for offer in setting.offers)
    ]
    variation = Variation(source, _lifted(source).literals, setting)
    search = Search(watched(source), variation, setting, lacks_a_term=bool(absent))
    if not search.run():
        return Behaviour(is_unknown=True, steps=search.steps)
    if search.always_raises and search.raised_on:
        plan, sandbox = search.raised_on.as_plan(setting), search.raised_on.sandbox(setting)
        reason = compile_program(source).run(plan, sandbox).reason.partition(", at ")[0]
        return Behaviour(False, f"it ends in an error ({reason})", raises=True, steps=search.steps)
    verdict = None if len(search.verdicts) == 2 else min(search.verdicts)
    if verdict is None and not search.idle_tests:
        return Behaviour(steps=search.steps)
    if search.idle_tests:
        cause = _why_idle(search.idle_tests[0])
    elif absent:
        cause = f"no place at the destination has the name or label {absent[0]!r}"
    else:
        cause = f"it {'held' if verdict else 'failed'} on all {search.plans_run:,} plans made to meet and to break it"
    strings = [text for text in _lifted(source).literals if isinstance(text, str)]
    respellings = tuple(dict.fromkeys(_respellings(strings)))
    cause += "".join(f". {written!r} may be a slip for {meant!r}" for written, meant in respellings[:3])
    return Behaviour(verdict, cause, respellings=respellings, steps=search.steps)


def _why_idle(record: TestRecord) -> str:
    test = f"`{record.test.source:.{_SHOWN_CHARACTERS}}` is never {'false' if True in record.outcomes else 'true'}"
    if record.mixes_types:
        return f"{test}, because it compares text with a number"
    if record.is_hopeless:
        return f"{test}; the values that occur there are {', '.join(map(repr, sorted(record.words_seen)))}"
    return test


def _respellings(strings: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each string that is nearly a type, a mode or a time, with the right spelling."""
    for text in strings:
        if clock := LIKE_A_CLOCK.fullmatch(text):
            nearest = [f"{clock[1]:0>2}:{clock[2]:0>2}"]
        else:
            nearest = get_close_matches(text.strip().lower(), sorted(TYPES_AND_MODES), 1, cutoff=0.8)
        yield from ((text, meant) for meant in nearest if meant != text)
