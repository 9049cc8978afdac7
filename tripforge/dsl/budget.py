"""The budget of one run of a program, and what its values cost.

A step is about one syntax node run, one item visited or made, or four characters. Work is paid for before it is done,
so the budget bounds memory as well as time.
"""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from tripforge.dsl.syntax import MAX_INTEGER_BITS

MAX_STEPS = 2_000_000
MAX_QUERY_STEPS = 3 * MAX_STEPS  # for all the programs of one query on one plan
MAX_VALUE_DEPTH = 32
MAX_CPU_SECONDS = 2  # a backstop for what steps cannot see, such as keys chosen to share a hash
MAX_QUERY_CPU_SECONDS = 2 * MAX_CPU_SECONDS

_INSTALMENT = 10_000
NEW_CONTAINER = 8
_SCALARS = frozenset([float, bool, type(None)])
_CONTAINERS = (list, tuple, set, dict)

# What a program makes has these types, and only they can be changed: a plain list or dict belongs to the plan.
OwnList: type[list[Any]] = type("list", (list,), {"__slots__": ()})
OwnDict: type[dict[Any, Any]] = type("dict", (dict,), {"__slots__": ()})


class ForbiddenError(Exception):
    """A running program passed a limit or tried to change the plan."""


class OverQueryLimit(ForbiddenError):
    """The programs of one query have together used up its `QueryBudget`."""


class QueryBudget:
    """What the programs of one query may spend on one plan, beyond the first instalment that each one gets."""

    __slots__ = ("_deadline", "_steps")

    def __init__(self) -> None:
        self._steps = MAX_QUERY_STEPS
        self._deadline = 0.0

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise OverQueryLimit(f"the query's programs are together over the limit of {MAX_QUERY_STEPS:,} steps")
        self._deadline = self._deadline or time.thread_time() + MAX_QUERY_CPU_SECONDS
        if time.thread_time() > self._deadline:
            raise OverQueryLimit(f"the query's programs are together over {MAX_QUERY_CPU_SECONDS} CPU seconds")


class Budget:
    __slots__ = ("deadline", "reserve", "shared", "steps")

    def __init__(self, shared: QueryBudget | None = None) -> None:
        self.shared = shared
        self.steps = _INSTALMENT
        self.reserve = MAX_STEPS - _INSTALMENT
        self.deadline = 0.0

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            self.refill()

    @property
    def spent(self) -> int:
        return MAX_STEPS - self.reserve - self.steps

    def refill(self) -> None:
        self.reserve += self.steps
        if self.reserve < 0:
            raise ForbiddenError(f"the program is over the limit of {MAX_STEPS:,} steps")
        if self.shared:
            self.shared.spend(_INSTALMENT - self.steps)
        self.steps = min(self.reserve, _INSTALMENT)
        self.reserve -= self.steps
        self.deadline = self.deadline or time.thread_time() + MAX_CPU_SECONDS
        if time.thread_time() > self.deadline:
            raise ForbiddenError(f"the program is over the limit of {MAX_CPU_SECONDS} CPU seconds")

    def weigh(self, value: Any, times: int = 1, depth: int = 0) -> Any:
        """Pay for visiting all of a value, as comparing, hashing or printing it may; a shared part counts each time."""
        kind = type(value)
        if kind is str or kind is bytes:
            self.steps -= times * (len(value) >> 2)
        elif kind is int:
            self.steps -= times * (value.bit_length() >> 4)
        elif kind is range:
            self.steps -= times * len(value)
        elif kind is slice:  # Python 3.12 could hash it
            raise TypeError("a slice cannot be part of a key")
        elif kind not in _SCALARS and isinstance(value, _CONTAINERS):
            if depth > MAX_VALUE_DEPTH:
                raise ForbiddenError(f"a value is nested more than {MAX_VALUE_DEPTH} deep")
            self.spend(2 * times * len(value))
            for item in (*value, *value.values()) if isinstance(value, dict) else value:
                self.weigh(item, times, depth + 1)
        if self.steps < 0:
            self.refill()
        return value

    def searched(self, value: Any) -> Any:
        """The right side of `in`."""
        return value if isinstance(value, set | dict) else self.weigh(value)

    def argument(self, value: Any) -> Any:
        """An argument of a DSL function, which does not go deep into the plan's own data."""
        kind = type(value)
        if kind is list:
            self.steps -= len(value)
        elif kind is not dict:
            self.weigh(value)
        return value

    def own(self, value: Any) -> Any:
        """Pay for a value that was just made, and let the program change it."""
        kind = type(value)
        if kind is list or kind is dict or kind is set:
            self.spend(NEW_CONTAINER + len(value))
            return value if kind is set else OwnList(value) if kind is list else OwnDict(value)
        if kind is int and (bits := value.bit_length()) > 64:
            check_bits(bits)
            self.spend(bits >> 5)
        return value

    def turns(self, items: Any, steps: int) -> Any:
        """What a loop walks, at so many steps a turn. A short list that the program cannot change is paid at once."""
        if type(items) is list:
            if len(items) * steps < _INSTALMENT:
                self.spend(len(items) * steps)
                return items
            self.spend(len(items))
        return self._paid_in_turn(self.ordered(items), steps)

    def _paid_in_turn(self, items: Any, steps: int) -> Iterator[Any]:
        for item in items:
            self.spend(steps)
            yield item

    def ordered(self, items: Any) -> Any:
        """A set's order would change from one process to the next, unless it holds only numbers."""
        if type(items) is not set:
            return items
        numbers = all(isinstance(item, int | float) for item in self.weigh(items, 2))
        return items if numbers else _unchanged(items, sorted(items, key=repr))


def check_bits(bits: int) -> None:
    if bits > MAX_INTEGER_BITS:
        raise ForbiddenError(f"an integer is over the limit of {MAX_INTEGER_BITS} bits")


def _unchanged(items: set[Any], in_order: Iterable[Any]) -> Iterator[Any]:
    size = len(items)
    for item in in_order:
        yield item
        if len(items) != size:
            raise RuntimeError("a set changed size during a loop over it")
