"""A compiled program and its three outcomes."""

from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from tripforge.dsl.budget import OverQueryLimit, QueryBudget
from tripforge.dsl.compiler import FILE_NAME, Compiled
from tripforge.dsl.describing import activity_figures, brief, locate_activity
from tripforge.dsl.functions import UnknownCity
from tripforge.dsl.literals import STATEMENT_START, count_placeholders, fold_display, split_literals
from tripforge.dsl.runtime import Run
from tripforge.dsl.syntax import ProgramError, Syntax, prepared
from tripforge.errors import InputError
from tripforge.plans import Plan
from tripforge.sandbox import Sandbox

_USUAL_CHARS = 2_500
_VALUES_SHOWN = 8

Status = Literal["holds", "fails", "error"]


class Outcome(NamedTuple):
    status: Status
    reason: str = ""  # empty if the program holds

    @property
    def holds(self) -> bool:
        return self.status == "holds"


class OwnFault(Outcome):
    """An error that lies in the program or its query, and not in the plan."""

    __slots__ = ()


_HOLDS = Outcome("holds")


class Trace(NamedTuple):
    status: Status
    variables: Mapping[str, Any]  # as they stood at the end, or at the error
    steps: int


class _Part(Struct, frozen=True, gc=False):
    code: Compiled
    literals: tuple[Any, ...]
    lines: int = 0


@lru_cache(maxsize=1024)
def _shared_code(shape: str, literals: int, spread: bool) -> Compiled | None:
    """Code that every statement of this shape can share, whatever the rest of its program does."""
    if not spread and (folded := fold_display(shape, literals)):
        return _shared_code(folded, 1, True)
    try:
        syntax = Syntax(shape)
        if count_placeholders(syntax) != literals:
            return None
        code = Compiled(syntax, spread=spread)
    except ProgramError:
        return None
    return None if code.compares_identity or code.reassigned else code


@lru_cache(maxsize=4096)
def _statement(text: str) -> _Part | None:
    lifted = split_literals(text)
    if lifted and (code := _shared_code(lifted.shape, len(lifted.literals), False)):
        return _Part(code, lifted.literals, text.count("\n") + 1)
    return None


def _shared_parts(text: str) -> list[_Part] | None:
    """The quick way: each top-level statement runs the code of its shape. None if that cannot be shown to be exact."""
    parts = []
    assigned: set[str] = set()
    needed: set[str] = set()
    for part in map(_statement, STATEMENT_START.split(text)):
        if part is None:
            return None
        parts.append(part)
        assigned |= part.code.assigned
        needed |= part.code.needed
    return parts if needed <= assigned else None


def _whole(text: str) -> _Part:
    syntax = Syntax(text).with_known_names()
    merged: dict[object, object] = {}  # as in Python, equal literals are one object
    values = (merged.setdefault((type(node.value), node.value), node.value) for node in syntax.literals)
    return _Part(Compiled(syntax), tuple(values))


class Program:
    """A constraint, ready to run on any plan. Get one from `compile_program`."""

    __slots__ = ("_parts", "_reassigned", "_repair", "problem", "source")

    def __init__(self, source: str, *, repair: bool = True) -> None:
        self.source = source
        self.problem: str | None = None  # why it can run on no plan at all
        self._repair = repair
        self._parts: list[_Part] = []
        self._reassigned: Collection[str] = ()
        try:
            text = prepared(source, repair=repair)
            self._parts = (len(text) <= _USUAL_CHARS and _shared_parts(text)) or [_whole(text)]
            self._reassigned = self._parts[0].code.reassigned
        except ProgramError as error:
            self.problem = str(error)

    def __reduce__(self) -> tuple[Any, ...]:
        return _compile, (self.source, self._repair)

    def __repr__(self) -> str:
        return f"Program({self.source!r})"

    def holds(self, plan: Plan, sandbox: Sandbox) -> bool:
        """The benchmark's verdict: false both when the program fails and when it cannot be evaluated."""
        variables: dict[str, Any] = {}
        return self._execute(Run(sandbox), variables, plan) is None and bool(variables.get("result"))

    @property
    def texts(self) -> list[str]:
        """The string literals in the program."""
        return [literal for part in self._parts for literal in part.literals if isinstance(literal, str)]

    def status(self, plan: Plan, sandbox: Sandbox, budget: QueryBudget | None = None) -> Status:
        """What `run` says, without the work of explaining it."""
        return self._status(Run(sandbox, budget), {}, plan)

    def trace(self, plan: Plan, sandbox: Sandbox) -> Trace:
        """The status, with the program's variables and the steps that it spent."""
        run = Run(sandbox)
        variables: dict[str, Any] = {}
        return Trace(self._status(run, variables, plan), variables, run.spent)

    def _status(self, run: Run, variables: dict[str, Any], plan: Plan) -> Status:
        if self._execute(run, variables, plan) or "result" not in variables:
            return "error"
        return "holds" if variables["result"] else "fails"

    def run(self, plan: Plan, sandbox: Sandbox, budget: QueryBudget | None = None) -> Outcome:
        """Whether the program holds, fails or cannot be evaluated, and why. A query's programs share one `budget`."""
        if self.problem:
            return OwnFault("error", self.problem)
        run = Run(sandbox, budget)
        variables: dict[str, Any] = {}
        if failure := self._execute(run, variables, plan):
            error, line, code = failure
            reason = self._explain_error(error, line, code, variables, plan)
            return OwnFault("error", reason) if self._is_own(error) else Outcome("error", reason)
        if "result" not in variables:
            can_set = any("result" in part.code.assigned for part in self._parts)
            return (Outcome if can_set else OwnFault)("error", "`result` is never set")
        return _HOLDS if variables["result"] else Outcome("fails", self._explain_failure(run, variables, plan))

    def _is_own(self, error: Exception) -> bool:
        return isinstance(error, OverQueryLimit) or (isinstance(error, UnknownCity) and error.name in self.texts)

    def number(self, variable: str, plan: Plan, sandbox: Sandbox) -> float | None:
        """The final value of a variable as a float; None on any error."""
        variables: dict[str, Any] = {}
        try:
            return None if self._execute(Run(sandbox), variables, plan) else float(variables[variable])
        except (KeyError, TypeError, ValueError, OverflowError):
            return None

    def _execute(self, run: Run, variables: dict[str, Any], plan: Plan) -> tuple[Exception, int, Compiled] | None:
        """Run every part. An error comes back with its line and the code that it stopped."""
        for name in self._reassigned:
            variables[name] = plan if name == "plan" else run.function(name)
        lines_before = 0
        for part in self._parts:
            try:
                part.code.function(run, variables, plan, part.literals)
            except InputError:  # a broken sandbox file is no fault of the program
                raise
            except Exception as error:  # noqa: BLE001
                line = lines_before + _line_of(error, part.code)
                return error.with_traceback(None), line, part.code
            lines_before += part.lines
        return None

    def _explain_error(self, error: Exception, line: int, code: Compiled, variables: dict[str, Any], plan: Plan) -> str:
        if not isinstance(error, KeyError):
            what = str(error)[:200]
        elif any(error.args[0] in part.code.assigned for part in self._parts):
            what = f"`{error.args[0]}` has no value"
        else:
            what = f"there is no {brief(error.args[0])}"
        places = (locate_activity(plan, variables.get(name)) for name in sorted(code.loop_names))
        return f"line {line}: {what}" + "".join(f", at {place}" for place in places if place)

    def _explain_failure(self, run: Run, variables: dict[str, Any], plan: Plan) -> str:
        hidden = {"result", *self._reassigned}.union(*(part.code.loop_names for part in self._parts))
        values = [(name, value) for name, value in variables.items() if name not in hidden] + run.seen
        shown = ", ".join(dict.fromkeys(f"{name:.60} = {brief(value)}" for name, value in values[:_VALUES_SHOWN]))
        reason = f"result is {brief(variables['result'])}"
        if place := locate_activity(plan, run.culprit):
            reason += f" at {place}, {activity_figures(run.culprit)}"
        elif place := locate_activity(plan, run.nearest):
            reason += f"; the last candidate is {place}, {activity_figures(run.nearest)}"
        elif not shown and self._parts[-1].code.loop_names:
            reason += f"; nothing in the plan matches {brief(self._parts[-1].literals)}"
        return f"{reason}; {shown}" if shown else reason


def _line_of(error: Exception, code: Compiled) -> int:
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename != FILE_NAME:
        frame = frame.tb_next
    return code.source_lines[frame.tb_lineno - 1] if frame else 1


def _compile(source: str, repair: bool) -> Program:
    return Program(source, repair=repair)


_cached = lru_cache(maxsize=4096)(_compile)
_cached_long = lru_cache(maxsize=16)(_compile)


def compile_program(source: str, *, repair: bool = True) -> Program:
    """The program for a source, cached. This never raises: a refused program has a `problem` and never holds."""
    return (_cached if len(source) <= _USUAL_CHARS else _cached_long)(source, repair)


def compile_ahead(sources: Iterable[str]) -> None:
    """Fill the cache of `compile_program`. It keeps too few long programs for that to help them."""
    for source in sources:
        if len(source) <= _USUAL_CHARS:
            compile_program(source)
