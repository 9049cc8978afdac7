"""Reading a command string. Its syntax tree is matched against a few shapes, and none of it is run as Python."""

import ast
import operator
import warnings
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

from trials.toolbox import ToolError
from trials.tools.definitions import TOOLS

Test = Callable[[Any], Any]

_MAX_NODES = 200
_LARGEST_NUMBER = 10**18
_ARGUMENT_NAMES = {tool.name: list(tool.parameters["properties"]) for tool in TOOLS}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda part, whole: part in whole,
    ast.NotIn: lambda part, whole: part not in whole,
}


class Call(NamedTuple):
    name: str
    arguments: dict[str, Any]
    test: Test | None = None  # the lambda of a `select`


class Recall(NamedTuple):
    """`Results[index]` or `Results[index].next_page()`."""

    position: int
    next_page: bool = False


def parse_command(command: str) -> Call | Recall:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(command.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ToolError("The command must be one call, such as attractions_keys('CITY').") from None
    if sum(1 for _ in ast.walk(tree)) > _MAX_NODES:
        raise ToolError(f"The command is over the limit of {_MAX_NODES} parts.")
    match tree:
        case ast.Subscript():
            return Recall(_result_index(tree))
        case ast.Call(func=ast.Attribute(value=result, attr="next_page"), args=[], keywords=[]):
            return Recall(_result_index(result), next_page=True)
        case ast.Call(func=ast.Name(id=name)):
            return _call(name, tree)
    raise _refusal(tree)


def _refusal(node: ast.expr) -> ToolError:
    return ToolError(
        f"{ast.unparse(node)[:100]} is not allowed. Write one call of a tool with literal arguments. A lambda may use "
        "comparisons, in, and, or, not, str, float, lower, startswith and endswith."
    )


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=None):
            return None
        case ast.Constant(value=str(text)):
            return text.encode(errors="replace").decode()  # half a surrogate pair cannot be written as JSON
        case ast.Constant(value=int() | float() as number) if number < _LARGEST_NUMBER:
            return number
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float())):
            return -_literal(node.operand)
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return tuple(map(_literal, items))
    raise _refusal(node)


def _result_index(node: ast.expr) -> int:
    match node:
        case ast.Subscript(value=ast.Name(id="Results"), slice=index) if type(number := _literal(index)) is int:
            return number
    raise _refusal(node)


def _call(name: str, call: ast.Call) -> Call:
    names = _ARGUMENT_NAMES.get(name, [])
    if name in _ARGUMENT_NAMES and len(call.args) > len(names):
        raise ToolError(f"{name} takes: {', '.join(names) or 'nothing'}.")
    nodes = dict(zip(names, call.args, strict=False)) | {str(keyword.arg): keyword.value for keyword in call.keywords}
    test = None
    match nodes.get("func") or nodes.get("op"):
        case ast.Lambda(args=ast.arguments(args=[cell]), body=body) if "op" in names:
            test = _guarded(_test(body, cell.arg))
            nodes = {key: node for key, node in nodes.items() if key not in ("func", "op")}
    return Call(name, {key: _literal(node) for key, node in nodes.items()}, test)


def _guarded(test: Test) -> Test:
    def guarded(cell: Any) -> Any:
        try:
            return test(cell)
        except (TypeError, ValueError, OverflowError) as error:
            raise ToolError(f"The lambda cannot be applied to {cell!r}: {error}.") from None

    return guarded


def _both(first: Test, second: Test) -> Test:
    return lambda cell: first(cell) and second(cell)


def _either(first: Test, second: Test) -> Test:
    return lambda cell: first(cell) or second(cell)


def _comparison(op: ast.cmpop, left: Test, right: Test) -> Test:
    compare = _COMPARISONS[type(op)]
    return lambda cell: compare(left(cell), right(cell))


def _test(node: ast.expr, variable: str) -> Test:
    """The function of a cell that a part of a lambda's body stands for."""
    match node:
        case ast.Name(id=name) if name == variable:
            return lambda cell: cell
        case ast.BoolOp(op=joint, values=values):
            return reduce(_both if isinstance(joint, ast.And) else _either, (_test(one, variable) for one in values))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            inner = _test(operand, variable)
            return lambda cell: not inner(cell)
        case ast.Compare(left=first, ops=ops, comparators=others) if all(type(op) in _COMPARISONS for op in ops):
            sides = [_test(side, variable) for side in (first, *others)]
            return reduce(_both, map(_comparison, ops, sides, sides[1:]))
        case ast.Call(func=ast.Name(id="str" | "float" as name), args=[argument], keywords=[]):
            inner = _test(argument, variable)
            return lambda cell: str(inner(cell)) if name == "str" else float(inner(cell))
        case ast.Call(func=ast.Attribute(value=text, attr="lower" | "startswith" | "endswith" as name), args=arguments):
            inner, method, values = _test(text, variable), getattr(str, name), list(map(_literal, arguments))
            return lambda cell: method(inner(cell), *values)
    constant = _literal(node)
    return lambda _: constant
