"""One run of a program: every operation that could be slow, large or change the plan, done within a budget.

A step is about one syntax node run, one item visited or made, or four characters. Work is paid for before it is done,
so the budget bounds memory as well as time.
"""

import math
import operator
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tripforge.dsl.functions import FUNCTIONS, LIST_MAKERS, LOOKUPS
from tripforge.dsl.syntax import MAX_INTEGER_BITS
from tripforge.sandbox import Sandbox

MAX_STEPS = 2_000_000
MAX_VALUE_DEPTH = 32
MAX_CPU_SECONDS = 2  # a backstop for what steps cannot see, such as keys chosen to share a hash

_INSTALMENT = 10_000
_NEW_CONTAINER = 8
_SCALARS = frozenset([float, bool, type(None)])
_SEQUENCES = (str, bytes, list, tuple)
_CONTAINERS = (list, tuple, set, dict)
_FORMAT_WIDTHS = re.compile(r"[%)][-#0 +]*(\d+|\*)?(?:\.(\d+|\*))?")

# What a program makes has these types, and only they can be changed: a plain list or dict belongs to the plan.
OwnList: type[list[Any]] = type("list", (list,), {"__slots__": ()})
OwnDict: type[dict[Any, Any]] = type("dict", (dict,), {"__slots__": ()})


class ForbiddenError(Exception):
    """A running program passed a limit or tried to change the plan."""


class Run:
    __slots__ = ("culprit", "deadline", "nearest", "reserve", "sandbox", "seen", "steps")

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.steps = _INSTALMENT
        self.reserve = MAX_STEPS - _INSTALMENT
        self.deadline = 0.0
        self.culprit: Any = None  # the item of a loop at which `result = False` first ran
        self.nearest: Any = None  # the last item of a loop to reach an `if` inside an `if`
        self.seen: list[tuple[str, Any]] = []  # what functions and keys gave outside loops

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            self.refill()

    def refill(self) -> None:
        self.reserve += self.steps
        if self.reserve < 0:
            raise ForbiddenError(f"the program is over the limit of {MAX_STEPS:,} steps")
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

    def note(self, label: str, value: Any) -> Any:
        self.seen.append((label, value))
        return value

    def own(self, value: Any) -> Any:
        """Pay for a value that was just made, and let the program change it."""
        kind = type(value)
        if kind is list or kind is dict or kind is set:
            self.spend(_NEW_CONTAINER + len(value))
            return value if kind is set else OwnList(value) if kind is list else OwnDict(value)
        if kind is int and (bits := value.bit_length()) > 64:
            _check_bits(bits)
            self.spend(bits >> 5)
        return value

    def ordered(self, items: Any) -> Any:
        """What a loop walks. A set's order would change from one process to the next, unless it holds only numbers."""
        if type(items) is not set:
            return items
        numbers = all(isinstance(item, int | float) for item in self.weigh(items, 2))
        return items if numbers else _unchanged(items, sorted(items, key=repr))

    def _copied(self, items: Any) -> Any:
        self.spend(4 * len(items))
        return self.ordered(items)

    def _sized(self, sequence: Any, times: int = 1) -> None:
        self.spend(len(sequence) * max(times, 0) >> (2 if isinstance(sequence, str | bytes) else 0))

    # Operators

    def plus(self, left: Any, right: Any) -> Any:
        if isinstance(left, _SEQUENCES) and isinstance(right, _SEQUENCES):
            self._sized(left)
            self._sized(right)
        return self.own(left + right)

    def plus_in_place(self, left: Any, right: Any) -> Any:
        if type(left) is float or (type(right) is float and type(left) is int):
            return left + right
        if isinstance(left, list):
            self.extend(left, right)
            return left
        return self.plus(left, right)

    def times(self, left: Any, right: Any) -> Any:
        for sequence, count in (left, right), (right, left):
            if isinstance(sequence, _SEQUENCES) and isinstance(count, int):
                self._sized(sequence, count)
        return self.own(left * right)

    def power(self, base: Any, exponent: Any) -> Any:
        if isinstance(base, int) and isinstance(exponent, int):
            _check_bits((abs(base).bit_length() - 1) * max(exponent, 0))
        return self.own(base ** self.weigh(exponent))

    def modulo(self, left: Any, right: Any) -> Any:
        if isinstance(left, str | bytes):
            self.spend(len(left))
            pattern = left if isinstance(left, str) else left.decode("latin-1")
            widths = [width for pair in _FORMAT_WIDTHS.findall(pattern) for width in pair if width]
            if "*" in widths:
                raise ForbiddenError("a `*` width is not allowed in a format")
            self.spend(sum(map(int, widths)) + 80 * pattern.count("%"))
            self.weigh(right, 8 * (pattern.count("%") if isinstance(right, dict) else 1))
        return self.own(left % right)

    def combine(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        """`-`, `&` or `|`, which sets and dicts have too."""
        return self.own(operation(self.weigh(left), self.weigh(right)))

    def in_place(self, operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        """`*=`, `-=`, `&=` or `|=`, given as the plain operation."""
        if operation is operator.or_ and isinstance(left, dict):
            self.update(left, right)
            return left
        value = self.times(left, right) if operation is operator.mul else self.combine(operation, left, right)
        if not isinstance(left, list | set):
            return value
        _writable(left).clear()
        (left.extend if isinstance(left, list) else left.update)(value)
        return left

    def item(self, container: Any, key: Any) -> Any:
        if type(key) is not slice:
            return container[self.weigh(key)]
        self._sized(_sliceable(container))
        return self.own(container[key])

    def store(self, container: Any, key: Any, value: Any) -> None:
        if type(key) is slice:
            self._sized(_sliceable(container))
            _writable(container)[key] = self._copied(value)
        else:
            self.spend(_NEW_CONTAINER)
            _writable(container)[self.weigh(key)] = value

    # The four methods

    def add(self, target: Any, item: Any) -> None:
        target.add(item if type(item) is str and len(item) < 64 else self.weigh(item))

    def append(self, target: Any, item: Any) -> None:
        _writable(target).append(item)

    def extend(self, target: Any, items: Any) -> None:
        _writable(target).extend(self._copied(items))

    def update(self, target: Any, *sources: Any) -> None:
        _writable(target).update(*[()] * len(sources))  # raises unless the target has this method and arity
        for source in sources:
            # One at a time, so that the CPU limit is looked at.
            for entry in list(self._copied(source.items() if _both_dicts(target, source) else source)):
                self.spend(4)
                if type(target) is set:
                    self.add(target, entry)
                else:
                    key, value = entry
                    self.store(target, key, value)

    # Built-ins, named `call_` and the program's name for them

    def call_abs(self, value: Any) -> Any:
        return abs(self.weigh(value))

    def call_bool(self, value: Any = False) -> bool:
        return bool(value)

    def call_float(self, value: Any = 0) -> float:
        return float(self.weigh(value))

    def call_int(self, *arguments: Any) -> Any:
        return self.own(int(*self.weigh(arguments)))

    def call_len(self, value: Any) -> int:
        return len(value)

    def call_list(self, items: Any = ()) -> Any:
        return self.own(list(self._copied(items)))

    def call_max(self, *values: Any) -> Any:
        return max(self._candidates(values))

    def call_min(self, *values: Any) -> Any:
        return min(self._candidates(values))

    def _candidates(self, values: tuple[Any, ...]) -> Any:
        return self.ordered(self.weigh(values[0] if len(values) == 1 else values))

    def call_range(self, *bounds: Any) -> range:
        numbers = range(*bounds)
        if numbers[MAX_STEPS:] or max(map(abs, bounds)) >> 64:
            raise ForbiddenError(f"a range is over the limit of {MAX_STEPS:,} items of 64 bits")
        return numbers

    def call_set(self, items: Any = ()) -> set[Any]:
        made: set[Any] = set()
        self.spend(_NEW_CONTAINER)
        if items != ():
            self.update(made, items)
        return made

    def call_str(self, value: Any = "") -> str:
        return str(self.weigh(value, 1 if type(value) is str else 8))

    def call_sum(self, items: Any, total: Any = 0) -> Any:
        """Python 3.12's `sum` on every version: a run of floats is added with Neumaier's compensation."""
        if isinstance(total, str | bytes):
            raise TypeError("sum() can't sum strings")
        lost = 0.0
        self.spend(len(items))
        for item in self.ordered(items):
            before, total = total, self.plus(total, item)
            if type(before) is float and type(item) is float:
                lost += (before - total) + item if abs(before) >= abs(item) else (item - total) + before
        return total + lost if lost and math.isfinite(lost) else total

    def function(self, name: str) -> Callable[..., Any]:
        """A built-in or DSL function as a value, for a program that gives it another name."""
        return _Function(self, name)


class _Function:
    def __init__(self, run: Run, name: str) -> None:
        self._run, self._name = run, name

    def __repr__(self) -> str:
        return f"<function {self._name}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Function) and self._name == other._name

    def __hash__(self) -> int:
        return hash(self._name)

    def __call__(self, *arguments: Any) -> Any:
        run, name = self._run, self._name
        if name not in FUNCTIONS:
            return getattr(run, f"call_{name}")(*arguments)
        value = FUNCTIONS[name](*[run.sandbox] * (name in LOOKUPS), *map(run.argument, arguments))
        return run.own(value) if name in LIST_MAKERS else value


class Cell:
    """`container[key]` as the target of an assignment."""

    def __init__(self, run: Run, container: Any, key: Any) -> None:
        self._run, self._container, self._key = run, container, key

    @property
    def value(self) -> Any:
        return self._run.item(self._container, self._key)

    @value.setter
    def value(self, value: Any) -> None:
        self._run.store(self._container, self._key, value)


def _check_bits(bits: int) -> None:
    if bits > MAX_INTEGER_BITS:
        raise ForbiddenError(f"an integer is over the limit of {MAX_INTEGER_BITS} bits")


def _writable(container: Any) -> Any:
    if type(container) is not OwnList and type(container) is not OwnDict and isinstance(container, list | dict):
        raise ForbiddenError("a program may not change the plan")
    return container


def _sliceable(container: Any) -> Any:
    if isinstance(container, dict):  # Python 3.12 would take the slice as a key
        raise TypeError("a dict cannot be sliced")
    return container


def _both_dicts(one: Any, other: Any) -> bool:
    return isinstance(one, dict) and isinstance(other, dict)


def _unchanged(items: set[Any], in_order: Iterable[Any]) -> Iterator[Any]:
    size = len(items)
    for item in in_order:
        yield item
        if len(items) != size:
            raise RuntimeError("a set changed size during a loop over it")
