"""The plan schema. `plan.schema.json` is its one definition; msgspec gives the quick verdict from types built on it."""

import operator
import re
from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path
from typing import Annotated, Any, Literal, NewType

import msgspec

from tripforge.dsl.describing import brief, name_activity
from tripforge.evaluator.inspection import TIMES_OF_DAY
from tripforge.evaluator.verdict import Reason
from tripforge.reading import read_json

PLAN_SCHEMA_FILE = Path(__file__).with_name("plan.schema.json")

_SIMPLE_TYPES: dict[str, Any] = {
    "integer": int | Annotated[float, msgspec.Meta(multiple_of=1)],
    "number": int | float,
    "string": str,
}
_STEP = re.compile(r"\.(\w+)|\[(\d+)\]")
_Absent = type("no such key", (), {})  # nothing is an instance, and msgspec puts the name in its message


def plan_schema() -> dict[str, Any]:
    """The JSON Schema (draft 7) of a plan."""
    schema: dict[str, Any] = read_json(PLAN_SCHEMA_FILE)
    return schema


def _type_of(rule: dict[str, Any], named: dict[str, Any]) -> Any:
    match rule:
        case {"$ref": reference}:
            name = reference.rpartition("/")[2]
            if isinstance(named[name], dict):  # each definition is built once, then stands in its own place
                named[name] = _type_of(named[name], named)
            return named[name]
        case {"not": _}:
            return _Absent
        case {"enum": values}:
            return NewType("Choice", Literal[tuple(values)])  # which `typing` does not go through for each field
        case {"pattern": pattern}:
            return Annotated[str, msgspec.Meta(pattern=pattern)]
        case {"items": item}:
            return list[_type_of(item, named)]  # type: ignore[misc]
        case {"allOf": cases}:
            tagged = [(tag, case["then"]) for case in cases for tag in case["if"]["properties"]["type"]["enum"]]
            return reduce(operator.or_, (_struct([rule, extra], named, tag) for tag, extra in tagged))
        case {"properties": _}:
            return _struct([rule], named)
    return _SIMPLE_TYPES[rule["type"]] if "type" in rule else Any


def _struct(rules: list[dict[str, Any]], named: dict[str, Any], tag: str | None = None) -> Any:
    required = [key for rule in rules for key in rule["required"]]
    types = dict.fromkeys(required, Any) | {
        key: _type_of(value, named) for rule in rules for key, value in rule["properties"].items()
    }
    fields: list[Any] = [
        (key, kind) if key in required else (key, kind, None) for key, kind in types.items() if key != "type"
    ]
    return msgspec.defstruct(tag or "Object", fields, tag=tag, kw_only=True, gc=False)


@cache
def _plan_type(*, usual_clocks: bool) -> Any:
    """Looking a clock up among the times of day is much quicker than matching its pattern, but refuses `25:00`."""
    schema = plan_schema()
    clock = {"clock": {"enum": list(TIMES_OF_DAY)}} if usual_clocks else {}
    return _type_of(schema, schema["definitions"] | clock)


@cache
def _validator() -> Any:
    from jsonschema import Draft7Validator

    return Draft7Validator(plan_schema())


def _reason(plan: Any, path: Sequence[str | int], problem: str) -> Reason:
    where = "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    match path:
        case ["itinerary", int(day), "activities", int(number), *_]:
            where = f"{name_activity(day, number, plan['itinerary'][day]['activities'][number])}, at {where}"
    value = reduce(operator.getitem, path, plan)
    found = f"its keys are {brief(list(value))}" if isinstance(value, dict) else f"it is {brief(value)}"
    return Reason("schema", f"{where}: {problem}; {found}")


def first_schema_fault(plan: Any, *, usual_clocks: bool = True) -> list[Reason]:
    """The first thing that the schema refuses, if any."""
    try:
        msgspec.convert(plan, _plan_type(usual_clocks=usual_clocks))
    except msgspec.ValidationError as error:
        problem, _, where = str(error).rpartition(" - at `$")
        problem, where = (problem, where) if problem else (where, "")
        if usual_clocks and where.endswith("_time`"):
            return first_schema_fault(plan, usual_clocks=False)
        return [_reason(plan, [key or int(index) for key, index in _STEP.findall(where)], problem[:200])]
    except UnicodeEncodeError:  # msgspec cannot look at half a surrogate pair
        return every_schema_fault(plan)
    return []


def every_schema_fault(plan: Any) -> list[Reason]:
    """All that the schema refuses, by `jsonschema`: the same verdict, a hundred times more slowly."""
    try:
        errors = list(_validator().iter_errors(plan))
    except RecursionError:  # it quotes each value that it refuses
        return [Reason("schema", "a value that does not fit the schema is nested too deeply to show")]
    return [_reason(plan, list(error.absolute_path), _problem(error)) for error in errors]


def _problem(error: Any) -> str:
    if error.validator == "required":
        return str(error.message)
    if error.validator == "not":
        return "this type of activity must not have the key"
    return f"expected the {error.validator} {error.validator_value!r}"
