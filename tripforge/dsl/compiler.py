"""Turning checked statements into a Python function that does everything risky through a `Run`.

The function is `f(run, v, plan, literals)`. Variables live in the dict `v` and literals arrive as an argument, so
none of a program's text is compiled, apart from its variable names as quoted keys.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from tripforge.dsl.functions import CONSTANT_TIME, FIELD_READERS, FUNCTIONS, LIST_MAKERS, LOOKUPS
from tripforge.dsl.operations import Cell
from tripforge.dsl.syntax import GIVEN_NAMES, ProgramError, Syntax, is_singleton

FILE_NAME = "<program>"

_GLOBALS = {"__builtins__": {}, "Cell": Cell, "slice": slice, "operator": operator, **FUNCTIONS}
_CONNECTIVES = {ast.And: " and ", ast.Or: " or "}
_SIGNS = {ast.Not: "(not {})", ast.UAdd: "(+{})", ast.USub: "run.own(-{})"}
_ORDERINGS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_COMPARISONS = _ORDERINGS | {ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"}
_OPERATIONS: dict[type[ast.operator], str] = {
    ast.Add: "run.plus({}, {})",
    ast.Sub: "run.combine(operator.sub, {}, {})",
    ast.Mult: "run.times({}, {})",
    ast.Div: "({} / {})",
    ast.FloorDiv: "run.own({} // {})",
    ast.Mod: "run.modulo({}, {})",
    ast.Pow: "run.power({}, {})",
    ast.BitAnd: "run.combine(operator.and_, {}, {})",
    ast.BitOr: "run.combine(operator.or_, {}, {})",
}
_IN_PLACE = _OPERATIONS | {
    ast.Add: "run.plus_in_place({}, {})",
    ast.Sub: "run.in_place(operator.sub, {}, {})",
    ast.Mult: "run.in_place(operator.mul, {}, {})",
    ast.BitAnd: "run.in_place(operator.and_, {}, {})",
    ast.BitOr: "run.in_place(operator.or_, {}, {})",
}


def _is_scalar(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def _is_flat(node: ast.expr) -> bool:
    """A literal, or a display of literals: comparing anything with it costs no more than its own size."""
    return _is_scalar(node) or (isinstance(node, ast.List | ast.Tuple | ast.Set) and all(map(_is_scalar, node.elts)))


def _assigns(statements: list[ast.stmt], name: str) -> bool:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return any(isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store) for node in nodes)


class Compiled:
    """The function for some statements. Given names that they assign are read from `v` like any variable.

    With `spread`, their one literal is the item of a list or set, and all the literals passed take its place.
    """

    def __init__(self, syntax: Syntax, *, spread: bool = False) -> None:
        self.assigned = frozenset(syntax.assigned)
        self.reassigned = self.assigned & GIVEN_NAMES
        self.needed = frozenset(syntax.needed)
        writer = _Writer(syntax, spread)
        scope: dict[str, Any] = {}
        try:
            writer.block(syntax.tree.body, " ")
            with warnings.catch_warnings(action="ignore"):
                exec(compile("\n".join(writer.lines), FILE_NAME, "exec"), _GLOBALS, scope)
        except (SyntaxError, MemoryError, RecursionError):
            raise ProgramError("the program is nested too deeply") from None
        self.function: Callable[..., None] = scope["f"]
        self.source_lines = writer.source_lines  # for each line of the function, the program's line
        self.loop_names = frozenset(writer.loop_names)
        self.compares_identity = writer.compares_identity


class _Writer:
    def __init__(self, syntax: Syntax, spread: bool) -> None:
        self._given = GIVEN_NAMES - syntax.assigned
        self._literals = {node: "*items" if spread else f"k{number}" for number, node in enumerate(syntax.literals)}
        self._loops: list[ast.expr] = []  # the targets of the loops around the current statement
        self._locals: dict[str, str] = {}  # for a loop's variable that its body leaves alone, a quicker spelling
        self._nodes = 0
        self.lines = ["def f(run, v, plan, literals):", f" [{', '.join(self._literals.values())}] = literals"]
        self.source_lines = [1, 1]
        self.loop_names: set[str] = set()
        self.compares_identity = False

    def _write(self, node: ast.stmt, line: str) -> None:
        self.lines.append(line)
        self.source_lines.append(node.lineno)

    def block(self, statements: list[ast.stmt], indent: str) -> None:
        for statement in statements or [ast.Pass(lineno=1, col_offset=0)]:
            self._statement(statement, indent)

    def _statement(self, node: ast.stmt, indent: str) -> None:
        self._nodes += 1
        match node:
            case ast.If():
                self._branch(node, indent, "if")
            case ast.For():
                self._loop(node, indent)
            case ast.Assign(targets, value):
                self._write(node, indent + " = ".join([*map(self._target, targets), self._value(value)]))
                match self._loops, targets, value:
                    case [*_, ast.Name(item)], [ast.Name("result")], ast.Constant(False):
                        self._write(node, f"{indent}if run.culprit is None: run.culprit = v[{item!r}]")
            case ast.AugAssign(target, op, value):
                place = self._target(target)
                if isinstance(target, ast.Subscript):
                    self._write(node, f"{indent}cell = {place.removesuffix('.value')}")
                    place = "cell.value"
                self._write(node, f"{indent}{place} = {_IN_PLACE[type(op)].format(place, self._value(value))}")
            case ast.Expr(value):
                self._write(node, indent + self._value(value))
            case _:
                self._write(node, indent + type(node).__name__.lower())  # break, continue or pass

    def _branch(self, node: ast.If, indent: str, keyword: str) -> None:
        self._write(node, f"{indent}{keyword} {self._value(node.test)}:")
        match self._loops, node.body:
            case [*_, ast.Name(item)], [ast.If()]:
                self._write(node, f"{indent} run.nearest = v[{item!r}]")
        self.block(node.body, indent + " ")
        if len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            self._branch(node.orelse[0], indent, "elif")
        else:
            self._otherwise(node, indent)

    def _otherwise(self, node: ast.If | ast.For, indent: str) -> None:
        if node.orelse:
            self._write(node, f"{indent}else:")
            self.block(node.orelse, indent + " ")

    def _loop(self, node: ast.For, indent: str) -> None:
        """Each turn pays for every node of the body."""
        items = self._value(node.iter)
        if self._is_list_maker(node.iter):  # nothing else can reach this list, so it need not be the program's own
            items = items.removeprefix("run.own")
        nodes_before, head = self._nodes, len(self.lines)
        target = self._target(node.target)
        local = isinstance(node.target, ast.Name) and not _assigns(node.body, node.target.id)
        self._write(node, f"{indent}for {f'item{head}' if local else target} in run.turns({items}, ")
        outer = self._locals
        if local:
            self._write(node, f"{indent} {target} = item{head}")
            self._locals = outer | {target: f"item{head}"}
        self._loops.append(node.target)
        self.block(node.body, indent + " ")
        self._locals = outer
        if isinstance(item := self._loops.pop(), ast.Name):
            self.loop_names.add(item.id)
        self.lines[head] += f"{self._nodes - nodes_before}):"
        self._otherwise(node, indent)

    def _is_list_maker(self, node: ast.expr) -> bool:
        match node:
            case ast.Call(ast.Name(name)):
                return name in LIST_MAKERS and name in self._given
        return False

    def _target(self, node: ast.expr) -> str:
        self._nodes += 1
        match node:
            case ast.Name(name):
                return f"v[{name!r}]"
            case ast.Subscript(container, key):
                return f"Cell(run, {self._value(container)}, {self._value(key)}).value"
        assert isinstance(node, ast.Tuple | ast.List)
        return f"[{', '.join(map(self._target, node.elts))}]"

    def _value(self, node: ast.expr | None) -> str:
        self._nodes += 1
        match node:
            case ast.Constant(value):
                return self._literals.get(node) or repr(value)
            case ast.Name(name):
                if name not in self._given:
                    return self._locals.get(variable := f"v[{name!r}]", variable)
                return "plan" if name == "plan" else f"run.function({name!r})"
            case ast.Call():
                return self._call(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.BinOp(left, op, right):
                return _OPERATIONS[type(op)].format(self._value(left), self._value(right))
            case ast.BoolOp(connective, values):
                return f"({_CONNECTIVES[type(connective)].join(map(self._value, values))})"
            case ast.UnaryOp(sign, operand):
                return _SIGNS[type(sign)].format(self._value(operand))
            case ast.IfExp(test, body, orelse):
                return f"({self._value(body)} if {self._value(test)} else {self._value(orelse)})"
            case None:
                return "None"
        return self._container(node)

    def _container(self, node: ast.expr) -> str:
        match node:
            case ast.Subscript(container, ast.Constant(str()) as key) if not self._loops:
                return f"run.note({self._value(key)}, {self._value(container)}[{self._value(key)}])"
            case ast.Subscript(container, key) if _is_scalar(key):
                return f"{self._value(container)}[{self._value(key)}]"
            case ast.Subscript(container, key):
                return f"run.item({self._value(container)}, {self._value(key)})"
            case ast.Slice(lower, upper, step):
                return f"slice({self._listed([lower, upper, step])})"
            case ast.Dict(keys, values):
                pairs = (f"{self._weighed(key)}: {self._value(value)}" for key, value in zip(keys, values, strict=True))
                return f"run.own({{{', '.join(pairs)}}})"
        assert isinstance(node, ast.List | ast.Tuple | ast.Set)
        return f"run.own({self._display(node)})"

    def _display(self, node: ast.List | ast.Tuple | ast.Set) -> str:
        if isinstance(node, ast.Set):
            return f"{{{', '.join(map(self._weighed, node.elts))}}}"
        return ("[{}]" if isinstance(node, ast.List) else "({})").format(self._listed(node.elts))

    def _listed(self, nodes: Iterable[ast.expr | None]) -> str:
        return "".join(f"{self._value(node)}, " for node in nodes)

    def _weighed(self, node: ast.expr | None) -> str:
        return self._value(node) if node and _is_scalar(node) else f"run.weigh({self._value(node)})"

    def _comparison(self, node: ast.Compare) -> str:
        operands = [node.left, *node.comparators]
        flat = list(map(_is_flat, operands))
        guards = [""] * len(operands)
        for left, op in enumerate(node.ops):
            right = left + 1
            if isinstance(op, ast.Is | ast.IsNot):
                self.compares_identity |= not (is_singleton(operands[left]) or is_singleton(operands[right]))
            elif isinstance(op, ast.In | ast.NotIn):
                if not flat[right] or isinstance(operands[right], ast.Set):
                    guards[left], guards[right] = "run.weigh", "run.searched"
            elif not flat[left] and not flat[right]:
                guards[left] = "run.weigh"  # a comparison stops at the end of either side
        parts = []
        for operand, is_flat, guard, link in zip(operands, flat, guards, [*node.ops, None], strict=True):
            if is_flat and isinstance(operand, ast.List | ast.Tuple | ast.Set):
                parts.append(self._display(operand))
            else:
                parts.append(f"{guard}({self._value(operand)})" if guard and not is_flat else self._value(operand))
            parts.append(_COMPARISONS[type(link)] if link else "")
        return f"({' '.join(parts)})"

    def _call(self, node: ast.Call) -> str:
        match node.func:
            case ast.Attribute(receiver, method):
                return f"run.{method}({self._listed([receiver, *node.args])})"
            case ast.Name(name) if name in self._given and name in FUNCTIONS:
                call = self._function_call(name, node.args)
                if name in LIST_MAKERS:
                    return f"run.own({call})"
                return call if self._loops else f"run.note('{name}()', {call})"
            case ast.Name(name) if name in self._given and name != "plan":
                return f"run.call_{name}({self._listed(node.args)})"
        return f"{self._value(node.func)}({self._listed(node.args)})"

    def _function_call(self, name: str, arguments: list[ast.expr]) -> str:
        if name in FIELD_READERS and len(arguments) == 1:
            return f"{self._value(arguments[0])}.get{FIELD_READERS[name]!r}"
        values = list(map(self._value, arguments))
        if name not in CONSTANT_TIME:
            values = [value if value == "plan" else f"run.argument({value})" for value in values]
        return f"{name}({', '.join(['run.sandbox'] * (name in LOOKUPS) + values)})"
