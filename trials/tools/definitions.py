"""The one definition of the 21 tools: names, arguments and defaults."""

from collections.abc import Iterator
from typing import Any, Literal

from trials.toolbox import define, strict_form
from tripforge.llm.wire import Tool, tool_definition
from tripforge.plans import INTERCITY, JOURNEY_MODES

SchemaFormat = Literal["mcp", "chat", "responses"]

WORLD_COMMAND = "china_travel_world_command"

_TEXT = {"type": "string", "maxLength": 2000}
_CITY = _TEXT | {"description": "A city's name, in the sandbox's language."}
_PLACE = _TEXT | {"description": "The exact name of an attraction, restaurant, hotel, railway station or airport."}
_TIME = {"type": "string", "pattern": "^[0-9]{1,2}:[0-5][0-9]$", "description": "HH:MM"}


def _choice(*values: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(values)}


def _table_tools(table: str, reach_km: int) -> Iterator[Tool]:
    yield define(f"{table}_keys", f"The columns of a city's {table}, with their types.", city=_CITY)
    yield define(
        f"{table}_select",
        f"The {table} whose column `key` passes a test, ten a page. `contains` with an empty value gives all.",
        city=_CITY,
        key=_TEXT,
        op=_choice("eq", "ne", "lt", "le", "gt", "ge", "contains"),
        value={"type": ["string", "number", "boolean"]},
    )
    yield define(
        f"{table}_nearby",
        f"The `topk` nearest {table} within `dist` km of a place, nearest first.",
        city=_CITY,
        point=_PLACE,
        topk={"type": "integer", "minimum": 1, "default": 10},
        dist={"type": "number", "minimum": 0, "default": reach_km},
    )
    if table != "accommodations":
        description = f"Whether one of the {table}, given by its id, is open at a time."
        yield define(f"{table}_id_is_open", description, city=_CITY, id={"type": "integer"}, time=_TIME)


LOOKUP_TOOLS = (
    *_table_tools("attractions", 2),
    define("attractions_types", "The types of attraction that a city has.", city=_CITY),
    *_table_tools("accommodations", 5),
    *_table_tools("restaurants", 2),
    define("restaurants_cuisine", "The cuisines that a city has.", city=_CITY),
    define("restaurants_with_recommended_food", "The restaurants that recommend a dish.", city=_CITY, food=_TEXT),
    define(
        "goto",
        "The legs of a journey within a city. `cost` is for one person or one taxi; `distance` is in km.",
        city=_CITY,
        start=_PLACE,
        end=_PLACE,
        start_time=_TIME,
        transport_type=_choice(*JOURNEY_MODES),
    ),
    define(
        "intercity_transport_select",
        "The trains or flights from one city to another, by departure, ten a page.",
        start_city=_CITY,
        end_city=_CITY,
        intercity_type=_choice(*INTERCITY),
        earliest_leave_time=_TIME | {"default": "00:00"},
    ),
    define("poi_lat_lon_search", "The latitude and longitude of a place.", city=_CITY, name=_PLACE),
)
PLANNING_TOOLS = (
    *LOOKUP_TOOLS,
    define("next_page", "The next ten rows of the latest table."),
    define(
        WORLD_COMMAND,
        "One Python-style call to another tool, such as attractions_select('CITY', 'price', lambda x: x < 50), "
        "or Results[i] for an earlier result. Arguments must be literals.",
        command=_TEXT,
    ),
)
TOOLS = (
    *PLANNING_TOOLS,
    define("china_travel_list_splits", "The names of the splits that are on offer."),
    define(
        "china_travel_load_query",
        "A split's uids and, given a uid, that query's trip and text. Its constraints are never given.",
        split=_TEXT,
        uid=_TEXT | {"default": None},
        oracle_translation={"type": "boolean", "default": False, "description": "Refused if true."},
    ),
)


def tool_schemas(form: SchemaFormat = "mcp", *, strict: bool = False) -> list[dict[str, Any]]:
    """The tools as MCP, Chat Completions or Responses describes them."""
    tools = map(strict_form, TOOLS) if strict else TOOLS
    if form == "mcp":
        return [{"name": tool.name, "description": tool.description, "inputSchema": tool.parameters} for tool in tools]
    return [tool_definition(tool, form, strict=strict) for tool in tools]
