"""Tools for agents, of any benchmark: a schema and a function each, with the arguments checked in between."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tripforge.errors import InputError, did_you_mean
from tripforge.llm.wire import Tool
from tripforge.reading import parse_json

Arguments = str | Mapping[str, Any] | None


class ToolError(Exception):
    """A call that cannot be answered. The agent is told why, and goes on."""

    def __init__(self, message: str, kind: str = "ValidationError") -> None:
        super().__init__(message[:1000])
        self.kind = kind


def json_text(value: object) -> str:
    return msgspec.json.encode(value).decode()


def define(name: str, description: str, /, **properties: Mapping[str, Any]) -> Tool:
    """A tool with a JSON schema for each argument. One that has a `default` is optional."""
    required = [argument for argument, schema in properties.items() if "default" not in schema]
    parameters = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return Tool(name, description, parameters)


def strict_form(tool: Tool) -> Tool:
    """The tool as strict mode wants it: every argument required, and null in place of a default."""
    properties = {}
    for name, schema in tool.parameters["properties"].items():
        properties[name] = strict = {key: value for key, value in schema.items() if key != "default"}
        if name not in tool.parameters.get("required", ()):
            types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
            strict["type"] = [*types, "null"]
            if "enum" in schema:
                strict["enum"] = [*schema["enum"], None]
    return define(tool.name, tool.description, **properties)


def checked_arguments(tool: Tool, arguments: Arguments) -> dict[str, Any]:
    """Arguments that fit the schema, with the defaults filled in. Null stands for an optional one's default."""
    try:
        given = parse_json(arguments or "{}", "The arguments") if isinstance(arguments, str | None) else arguments
    except InputError as error:
        raise ToolError(str(error)) from None
    if not isinstance(given, Mapping):
        raise ToolError("The arguments must be a JSON object.")
    properties, required = tool.parameters["properties"], tool.parameters.get("required", ())
    for name in given:
        if name not in properties:
            raise ToolError(f"{tool.name} has no argument {name!r}. It takes: {', '.join(properties) or 'nothing'}.")
    given = {name: value for name, value in given.items() if value is not None or name in required}
    if fault := best_match(Draft202012Validator(tool.parameters).iter_errors(given)):
        raise ToolError(f"{fault.path[0] if fault.path else tool.name}: {fault.message}.")
    whole = {name: int(value) for name, value in given.items() if properties[name].get("type") == "integer"}
    return {name: schema["default"] for name, schema in properties.items() if "default" in schema} | given | whole


class Toolbox:
    """Tools, each with the function that takes its arguments by name."""

    def __init__(self, tools: Iterable[tuple[Tool, Callable[..., Any]]]) -> None:
        self._tools = {tool.name: (tool, function) for tool, function in tools}

    def tools(self, *, strict: bool = False) -> list[Tool]:
        return [strict_form(tool) if strict else tool for tool, _ in self._tools.values()]

    def run(self, name: str, arguments: Arguments = None) -> Any:
        """What the tool's function returns. Raises `ToolError`."""
        if name not in self._tools:
            raise ToolError(f"There is no tool {name!r}.{did_you_mean(name, self._tools)}", "UnknownTool")
        tool, function = self._tools[name]
        return function(**checked_arguments(tool, arguments))

    def answer(self, name: str, arguments: Arguments) -> str:
        """The text that a model gets: a string as it is, anything else as JSON, a failure as `{"error"}`."""
        try:
            result = self.run(name, arguments)
        except ToolError as error:
            result = {"error": str(error)}
        return result if isinstance(result, str) else json_text(result)
