"""Running a program on symbols, to get its verdict as one condition on the plan.

Both sides of an `if` are run: an assignment takes effect under the `path`, the condition of getting there.
"""

import ast
from collections.abc import Sequence

from tripforge.dsl import FUNCTIONS
from tripforge.dsl.syntax import BUILTINS
from tripforge.requirements import aggregates as over
from tripforge.requirements import calls
from tripforge.requirements.expressions import Expressions, listed, sealed
from tripforge.requirements.logic import assume, both, choose, compare, either, negate, split, substitute, truth
from tripforge.requirements.loops import Loop
from tripforge.requirements.symbols import (
    DAYS,
    PLAN,
    SCALARS,
    UNSET,
    Term,
    UnreadableError,
    Value,
    involves,
    is_a,
    is_constant,
    sort_of,
    unknown,
)


def _changed_names(nodes: Sequence[ast.AST]) -> list[str]:
    """The variables that some code assigns or calls a method of, once for each place where it does."""
    found = (
        node.value if isinstance(node, ast.Attribute) else node
        for root in nodes
        for node in ast.walk(root)
        if isinstance(node, ast.Attribute) or isinstance(getattr(node, "ctx", None), ast.Store)
    )
    return [node.id for node in found if isinstance(node, ast.Name)]


def _ignores_order(body: list[ast.stmt]) -> bool:
    """Whether a loop's only effect is to set one variable, which it never reads, to one constant."""
    nodes = [node for statement in body for node in ast.walk(statement)]
    changed = _changed_names(body)
    return (
        len(changed) == 1
        and any(isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant) for node in nodes)
        and sum(isinstance(node, ast.Name) and node.id == changed[0] for node in nodes) == 1
        and not any(isinstance(node, ast.Break) for node in nodes)
    )


def _without_day_test(path: Value, collection: Value) -> Value:
    """A loop over a day that the trip lacks would do nothing, so a test that the day exists makes no difference."""
    match over.only_entry(collection):
        case (("compare", "==", ("field", "day"), day), _):
            tests = [compare(">=", DAYS, day), *([compare(">", DAYS, day - 1)] if isinstance(day, int) else [])]
            return both(*(part for part in split("and", path) if part not in tests))
    return path


class Interpreter(Expressions):
    def __init__(self, *, strict: bool) -> None:
        super().__init__(strict=strict)
        self._leaves: Value = False
        self._shared: set[str] = set()  # may name the same object as another variable
        self._mutated: set[str] = set()

    def verdict(self, program: ast.Module) -> Value:
        self._run(program.body)
        if self._shared & self._mutated:
            raise UnreadableError
        return over.is_true(substitute(self._variables.get("result", False), UNSET, False))

    def stands_alone(self) -> bool:
        """Whether the program would mean the same after another, and leave a later one's meaning alone."""
        names = self._variables
        is_sure = not (self.may_raise or involves(names.get("result", UNSET), "unknown"))
        return is_sure and names["plan"] == PLAN and FUNCTIONS.keys().isdisjoint(names) and BUILTINS.isdisjoint(names)

    def _run(self, statements: Sequence[ast.stmt], condition: Value = True) -> Value:
        """Run a block where a condition holds. The answer is when, given that, it runs to its end."""
        reached: Value = True
        for statement in statements:
            with self._under(both(condition, reached)):
                if self._path is not False:
                    reached = both(reached, self._execute(statement))
        return reached

    def _execute(self, statement: ast.stmt) -> Value:
        match statement:
            case ast.If(test, body, orelse):
                test = over.is_true(self._evaluate(test))
                return truth(choose(test, self._run(body, test), self._run(orelse, negate(test))))
            case ast.For(ast.Name(name), iterable, body, orelse):
                left_early = self._loop(name, iterable, body)
                return either(left_early, self._run(orelse, negate(left_early)))
            case ast.Break() | ast.Continue():
                if isinstance(statement, ast.Break):
                    self._leaves = either(self._leaves, self._path)
                return False
            case ast.Assign(targets, source):
                self._assign_all(targets, source)
            case ast.AugAssign(ast.Name(name), op, source):
                self._update(name, op, self._evaluate(source))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), [argument])):
                self._call_method(name, method, self._evaluate(argument))
            case ast.Expr(expression):
                self._evaluate(expression)
            case ast.Pass():
                pass
            case _:
                raise UnreadableError
        return True

    def _assign(self, name: str, value: Value) -> None:
        self._variables[name] = choose(self._path, value, self._variables.get(name, UNSET))
        self._spend(self._variables[name])

    def _assign_all(self, targets: list[ast.expr], source: ast.expr) -> None:
        pairs = [(target, source) for target in targets]
        match targets, source:
            case [ast.Tuple(names)], ast.Tuple(sources) if len(names) == len(sources):
                pairs = list(zip(names, sources, strict=True))
        for (target, source), value in [(pair, self._evaluate(pair[1])) for pair in pairs]:
            if not isinstance(target, ast.Name):
                raise UnreadableError
            is_new = isinstance(source, ast.List | ast.Set | ast.BinOp) or (
                isinstance(source, ast.Call) and is_a(value, "list", "set")
            )
            if not is_constant(value) and sort_of(value) not in SCALARS and (len(targets) > 1 or not is_new):
                self._shared.add(target.id)
                if sort_of(value) != "object":
                    self._shared.update(node.id for node in ast.walk(source) if isinstance(node, ast.Name))
            self._assign(target.id, value)

    def _update(self, name: str, op: ast.operator, value: Value) -> None:
        old = self._evaluate(ast.Name(name))
        if (sort_of(old), type(op)) in (("list", ast.Add), ("set", ast.BitOr)) and sort_of(value) == sort_of(old):
            self._call_method(name, "extend" if isinstance(op, ast.Add) else "update", value)
            return
        if involves(old, "overlap", "truthy"):
            raise UnreadableError
        if sort_of(old) not in SCALARS:
            self._mutated.add(name)
        self._assign(name, self._calculate(op, old, value))

    def _call_method(self, name: str, method: str, argument: Value) -> None:
        collection = self._evaluate(ast.Name(name))
        kind = "set" if method in ("add", "update") else "list"
        if sort_of(collection) != kind:
            raise UnreadableError
        self._mutated.add(name)
        if method in ("add", "append"):
            is_branch = not self._domains and method == "append"
            argument = over.display(kind, [sealed(argument) if is_branch else argument])
        elif method == "update":
            argument = over.without_repeats(argument)
        if not is_a(argument, kind) or (self._domains and over.items_of(argument) is None):
            raise UnreadableError
        for entry in argument[1:]:
            collection = over.grown(collection, entry)
        self._assign(name, collection)

    def _loop(self, name: str, iterable: ast.expr, body: list[ast.stmt]) -> Value:
        """Run a loop. The answer is when it is left early."""
        changed = [name, *_changed_names(body)]
        if isinstance(iterable, ast.Name) and iterable.id in changed:
            raise UnreadableError
        collection, leaves = self._evaluate(listed(iterable)), self._leaves
        self._leaves = False
        items = over.items_of(collection)
        if items is not None and (collection[0] == "list" or len(items) < 2 or _ignores_order(body)):
            for item in items:
                with self._under(negate(assume(self._leaves, self._path))):
                    self._assign(name, item)
                    self._run(body)
            if collection[0] == "set":
                self._assign(name, unknown(collection))
            left_early = self._leaves
        else:
            self._shared.add(name)
            path, self._path = self._path, _without_day_test(self._path, collection)
            left_early = self._symbolic_loop(name, collection, body, changed)
            self._path = path
        self._leaves = leaves
        return left_early

    def _symbolic_loop(self, name: str, collection: Value, body: list[ast.stmt], changed: list[str]) -> Value:
        source = calls.iteration(collection)
        if source is None or self._domains not in ([], ["days"]) or source[0] in self._domains:
            self.may_raise = True
            source = "unknown", truth(unknown(collection)), unknown(collection)
        domain, guard, item = source
        variables, path, outer_path = dict(self._variables), self._path, self._outer_path
        self._domains.append(domain)
        initial = {}
        self._variables = {name: assume(value, path) for name, value in variables.items()}
        for variable in dict.fromkeys(changed):
            value = self._variables.get(variable, UNSET)
            self._variables[variable] = before = Term("before", variable, len(self._domains), sort_of(value))
            initial[before] = value
        self._path, self._outer_path = guard, both(outer_path, path)
        self._assign(name, item)
        self._run(body)
        updated = {before: self._variables[before[1]] for before in initial}
        self._domains.pop()
        self._variables, self._path, self._outer_path = variables, path, outer_path

        for before, value in updated.items():
            if before in self._carried and before[3] not in (None, sort_of(value)):
                raise UnreadableError
            self.may_raise |= before in self._carried and involves(initial[before], "unknown")
        self._carried -= initial.keys()
        if domain == "unknown":
            for before in initial:
                self._assign(before[1], unknown(initial[before], updated[before]))
            return truth(unknown(self._leaves))
        loop = Loop(domain, (guard, item), initial, updated, self._leaves)
        for before, value in loop.final_values().items():
            self._assign(before[1], value)
        return loop.breaks()
