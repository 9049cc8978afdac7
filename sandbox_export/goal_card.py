"""The goals of preference queries in a release: their columns, their values and what the card says of them."""

from collections.abc import Mapping
from typing import Any

from catalogs.goals import recognise_goal
from sandbox_export.card import markdown_table
from sandbox_export.parquet import Columns
from tripforge.evaluator.goals import SCALE_FIELDS, Goal, Scale
from tripforge.queries import Query

_WORDING_COLUMNS = ("preference", "preference_en")
GOAL_COLUMNS: Columns = {
    **dict.fromkeys((*_WORDING_COLUMNS, "preference_py"), "text"),
    **dict.fromkeys(SCALE_FIELDS, "number"),
}
_EXPLANATION = """\
A query may have a goal beside its requirements. `preference` and `preference_en` say it in words: give one of them to a
planner with `nature_language`. `preference_py` scores it, as in the benchmark's preference splits. Where they are set,
`preference_typical` is the score of a typical plan that was made without knowing the goal, and `preference_best` that
of the best plan found, which need not be optimal. `tripforge evaluate` gives each plan its place between the two, from
0 to 1."""


def goal_fields(query: Query) -> dict[str, Any]:
    """Anyone's goal in the types of the columns. Of a list, the benchmark reads only the first item."""
    firsts = {name: _first(query.record.get(name)) for name in (*_WORDING_COLUMNS, "preference_py")}
    fields: dict[str, Any] = {name: str(value) for name, value in firsts.items() if value}
    if (goal := Goal.of(query.record)) and (scale := Scale.of(query, goal)):
        fields |= dict(zip(SCALE_FIELDS, scale, strict=True))
    return fields


def _first(value: Any) -> Any:
    return value[0] if value and isinstance(value, list) else value


def goal_name(fields: Mapping[str, Any]) -> str | None:
    """What a released row is counted under; None if it has no goal."""
    if recognised := recognise_goal(fields.get("preference_py")):
        return recognised[0].key
    if fields.get("preference_py"):
        return "other"
    return "in words only" if any(map(fields.get, _WORDING_COLUMNS)) else None


def goal_section(counts: Mapping[str, int]) -> str:
    return f"{_EXPLANATION}\n\n{markdown_table(['Goal', 'Queries'], counts.items())}" if counts else ""
