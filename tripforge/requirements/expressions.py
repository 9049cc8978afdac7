"""Evaluating a program's expressions on symbols, noting where they could raise."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from tripforge.requirements import aggregates as over
from tripforge.requirements import calls
from tripforge.requirements.conjunctions import implies
from tripforge.requirements.logic import assume, both, choose, compare, either, negate, split, truth
from tripforge.requirements.symbols import (
    MODE,
    PLAN,
    Term,
    UnreadableError,
    Value,
    involves,
    is_a,
    is_constant,
    parts_of,
    sort_of,
    unknown,
)

MAX_WORK = 60_000  # in terms handled
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}


def listed(node: ast.expr) -> ast.expr:
    """A tuple that is only searched or looped over is as good as a list."""
    return ast.List(node.elts) if isinstance(node, ast.Tuple) else node


def sealed(value: Value) -> Value:
    """One side of an "either", kept from being merged with the others."""
    if is_a(value, "overlap", "truthy"):
        return Term(value[0], sealed(value[1]))
    if sort_of(value) != "bool" or (is_a(value, "or", "branch") and involves(value, "branch")):
        return value
    return Term("branch", truth(value), object())


class Expressions:
    def __init__(self, *, strict: bool) -> None:
        self._strict = strict
        self.preconditions: list[Value] = []  # the program raises unless they hold
        self.trusting = False  # a strict reading would differ
        self.may_raise = False  # in a way that is not understood
        self._variables: dict[str, Value] = {"plan": PLAN}
        self._path: Value = True  # from the start of the program, or of the turn of the innermost symbolic loop
        self._outer_path: Value = True
        self._domains: list[str] = []  # of the symbolic loops being run
        self._carried: set[Term] = set()  # the `before` terms that were read
        self._work = 0

    @contextmanager
    def _under(self, condition: Value) -> Iterator[None]:
        path = self._path
        self._path = both(path, condition)
        yield
        self._path = path

    def _need(self, result: calls.Result) -> Value:
        if result.needs is not True and not implies(both(self._outer_path, self._path), result.needs):
            if known_place := self._place_needed_in_loop(result.needs):
                self.preconditions.append(
                    either(negate(self._outer_path), negate(over.exists(self._path)), known_place)
                )
            elif self._domains or result.needs is False:
                self.may_raise = True
            else:
                self.preconditions.append(either(negate(self._path), result.needs))
        self.trusting |= result.trusting
        return unknown(result.value) if result.trusting and self._strict else result.value

    def _place_needed_in_loop(self, needs: Value) -> Value | None:
        """If all that a turn of a loop over the activities lacks is that a place is known, that condition."""
        if self._domains != ["activities"] or involves(self._path, "before"):
            return None
        match [part for part in split("and", needs) if not implies(self._path, part)]:
            case [("compare", _, ("distance", _), _) as is_known]:
                return is_known
        return None

    def _as_number(self, *values: Value) -> None:
        """Outside a taxi, `taxi_cars` gives text, which cannot be ordered or added."""
        for value in values:
            if involves(value, "field") and sort_of(value) == "number" and calls.CARS in parts_of(value):
                self._need(calls.Result(value, value == calls.CARS and compare("==", MODE, "taxi")))

    def _calculate(self, op: ast.operator, left: Value, right: Value) -> Value:
        self._as_number(left, right)
        value = calls.calculate(op, left, right)
        self.may_raise |= involves(value, "unknown")
        return value

    def _evaluate(self, node: ast.expr) -> Value:
        value = self._value_of(node)
        self._spend(value)
        self.may_raise |= involves(value, "unknown")
        return value

    def _spend(self, value: Value) -> None:
        self._work += 10 + sum(term.size for term in (value, self._path) if isinstance(term, Term))
        if self._work > MAX_WORK:
            raise UnreadableError

    def _value_of(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name in self._variables:
                return self._read(name)
            case ast.List(items) | ast.Set(items):
                return over.display(type(node).__name__.lower(), [self._evaluate(item) for item in items])
            case ast.Call(ast.Name(name), arguments) if name not in self._variables:
                return self._need(calls.call(name, [self._evaluate(argument) for argument in arguments]))
            case ast.Subscript(container, ast.Slice(None, ast.expr() as stop, None)):
                return calls.subscript(self._evaluate(container), Term("slice", None, self._evaluate(stop))).value
            case ast.Subscript(container, key):
                return self._need(calls.subscript(self._evaluate(container), self._evaluate(key)))
            case ast.UnaryOp(ast.Not(), operand):
                return negate(over.is_true(self._evaluate(operand)))
            case ast.UnaryOp(ast.USub(), operand):
                return self._calculate(ast.Sub(), 0, self._evaluate(operand))
            case ast.BinOp(left, op, right):
                return self._calculate(op, self._evaluate(left), self._evaluate(right))
            case ast.BoolOp(op, operands):
                return self._short_circuit(isinstance(op, ast.And), operands)
            case ast.IfExp(test, then, otherwise):
                test = over.is_true(self._evaluate(test))
                return choose(test, self._evaluate_if(test, then), self._evaluate_if(negate(test), otherwise))
            case ast.Compare(left, ops, rights):
                return self._chain(ops, [left, *rights])
            case ast.Attribute():
                raise UnreadableError
        return unknown(*(self._evaluate(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)))

    def _read(self, name: str) -> Value:
        value = assume(self._variables[name], self._path)
        if involves(value, "before"):
            self._carried.update(part for part in parts_of(value) if is_a(part, "before"))
        return value

    def _evaluate_if(self, condition: Value, node: ast.expr) -> Value:
        with self._under(condition):
            return False if self._path is False else self._evaluate(node)

    def _short_circuit(self, is_and: bool, operands: list[ast.expr]) -> Value:
        values: list[Value] = []
        goes_on: list[Value] = []
        for operand in operands:
            value = self._evaluate_if(both(*goes_on), operand)
            if not (is_and or self._domains or is_constant(value)) and isinstance(operand, ast.Name):
                value = sealed(value)
            values.append(value)
            goes_on.append(over.is_true(value) if is_and else negate(over.is_true(value)))
        holds = both(*goes_on) if is_and else negate(both(*goes_on))
        if all(sort_of(value) == "bool" for value in values):
            return holds
        if any(involves(value, "overlap", "truthy", "unknown") for value in values):
            return Term("truthy", holds)
        value = values[-1]
        for earlier, condition in zip(values[-2::-1], goes_on[-2::-1], strict=True):
            value = choose(condition, value, earlier)
        return value

    def _chain(self, ops: list[ast.cmpop], operands: list[ast.expr]) -> Value:
        holds: Value = True
        for op, (left, right) in zip(ops, pairwise(operands), strict=True):
            with self._under(holds):
                holds = both(holds, self._compare(op, left, right))
        return holds

    def _compare(self, op: ast.cmpop, left_node: ast.expr, right_node: ast.expr) -> Value:
        if isinstance(op, ast.In | ast.NotIn):
            item = self._evaluate(left_node)
            found = over.contains(self._evaluate(listed(right_node)), item)
            return found if isinstance(op, ast.In) else negate(found)
        left, right = self._evaluate(left_node), self._evaluate(right_node)
        if isinstance(op, ast.Is | ast.IsNot):
            if right is None or (isinstance(right, bool) and sort_of(left) == "bool"):
                return compare("==" if isinstance(op, ast.Is) else "!=", left, right)
            return truth(unknown(left, right))
        if not isinstance(op, ast.Eq | ast.NotEq):
            self._as_number(left, right)
        return over.relate(_COMPARISONS[type(op)], left, right)
