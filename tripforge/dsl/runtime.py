"""One run of a program: the built-ins that it calls, and what is noted on the way to explain its outcome."""

import math
from collections.abc import Callable
from typing import Any

from tripforge.dsl.budget import MAX_STEPS, NEW_CONTAINER, Budget, ForbiddenError, QueryBudget
from tripforge.dsl.functions import FUNCTIONS, LIST_MAKERS, LOOKUPS
from tripforge.dsl.operations import Operations
from tripforge.sandbox import Sandbox


class Run(Operations):
    __slots__ = ("culprit", "nearest", "sandbox", "seen")

    def __init__(self, sandbox: Sandbox, shared: QueryBudget | None = None) -> None:
        Budget.__init__(self, shared)
        self.sandbox = sandbox
        self.culprit: Any = None  # the item of a loop at which `result = False` first ran
        self.nearest: Any = None  # the last item of a loop to reach an `if` inside an `if`
        self.seen: list[tuple[str, Any]] = []  # what functions and keys gave outside loops

    def note(self, label: str, value: Any) -> Any:
        self.seen.append((label, value))
        return value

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
        self.spend(NEW_CONTAINER)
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
