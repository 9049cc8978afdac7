"""One client's view of the tools: the benchmark's result shapes, and a cursor of its own."""

from collections.abc import Callable, Mapping
from functools import partial
from math import ceil
from typing import Any

import msgspec

from trials.toolbox import Arguments, Toolbox, ToolError, checked_arguments, json_text
from trials.tools.definitions import LOOKUP_TOOLS, PLANNING_TOOLS, TOOLS, WORLD_COMMAND
from trials.tools.lookups import Lookups, Table
from trials.tools.splits import Splits
from trials.tools.world import Call, Recall, parse_command
from tripforge.llm.wire import Message
from tripforge.sandbox import Sandbox

Result = dict[str, Any]

PAGE_ROWS = 10
_KEPT_RESULTS = 200
_LOOKUPS = {tool.name: tool for tool in LOOKUP_TOOLS}


class _Earlier(msgspec.Struct):
    """A result is kept as the call that made it, which is small and can be stored between processes."""

    name: str
    arguments: dict[str, Any]
    page: int = 1


class Cursor(msgspec.Struct):
    results: dict[int, _Earlier] = {}
    latest_table: int = -1  # a key of `results`
    count: int = 0


def _page(table: Table, page: int) -> Result:
    pages = ceil(len(table.rows) / PAGE_ROWS)
    rows = [dict(row) for row in table.rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]]
    lines = [" | ".join(map(str, cells)) for cells in (table.columns, *(row.values() for row in rows))]
    if_empty = "No more data." if page > 1 else "No data."
    text = "\n".join([*lines, f"Page/Total: {page}/{pages}"]) if rows else if_empty
    counts = {"row_count": len(table.rows), "returned_rows": len(rows), "page": page, "page_count": pages}
    data = {"type": "dataframe", "columns": list(table.columns), "rows": rows, **counts, "has_more": page < pages}
    return {"text": text, "data": data}


class SandboxTools(Toolbox):
    """The tools for one client. Clients of one sandbox may share a `Lookups`."""

    def __init__(
        self,
        sandbox: Sandbox | Lookups,
        splits: Splits | None = None,
        *,
        cursor: Cursor | None = None,
        planning_only: bool = False,
    ) -> None:
        self.cursor = cursor or Cursor()
        self._lookups = sandbox if isinstance(sandbox, Lookups) else Lookups(sandbox)
        offered = splits or Splits(self._lookups.sandbox.lang)
        functions: dict[str, Callable[..., Result]] = {
            **{name: partial(self._look_up, name) for name in _LOOKUPS},
            "next_page": self._next_page,
            WORLD_COMMAND: self._world_command,
            "china_travel_list_splits": lambda: {"splits": offered.names()},
            "china_travel_load_query": offered.load,
        }
        super().__init__((tool, functions[tool.name]) for tool in (PLANNING_TOOLS if planning_only else TOOLS))

    def call(self, name: str, arguments: Arguments = None) -> Result:
        """A tool's result, with `success` false if the call cannot be answered. Arguments may be JSON text."""
        try:
            return {"success": True, "command": name} | dict(self.run(name, arguments))
        except ToolError as error:
            return {"success": False, "error": str(error), "error_type": error.kind, "tool": name}

    def answer(self, name: str, arguments: Arguments) -> str:
        return json_text(self.call(name, arguments))

    def chat_message(self, tool_call: Mapping[str, Any]) -> Message:
        """The message that answers a Chat Completions tool call."""
        content = self._answer_call(tool_call["id"], tool_call["function"])
        return {"role": "tool", "tool_call_id": tool_call["id"], "content": content}

    def responses_output(self, item: Mapping[str, Any]) -> Message:
        """The item that answers a Responses `function_call`."""
        output = self._answer_call(item["call_id"], item)
        return {"type": "function_call_output", "call_id": item["call_id"], "output": output}

    def _answer_call(self, call_id: str, function: Mapping[str, Any]) -> str:
        names = {"tool_name": function["name"], "tool_call_id": call_id, "call_id": call_id}
        return json_text(self.call(function["name"], function.get("arguments")) | names)

    def _look_up(self, tool: str, /, **arguments: Any) -> Result:
        earlier, cursor = _Earlier(tool, arguments), self.cursor
        result = self._show(cursor.count, earlier)
        cursor.results[cursor.count] = earlier
        cursor.results.pop(cursor.count - _KEPT_RESULTS, None)
        cursor.count += 1
        return result

    def _show(self, number: int, earlier: _Earlier) -> Result:
        if earlier.name == WORLD_COMMAND:
            data = self._select_by_lambda(earlier.arguments["command"])
        else:
            data = self._lookups.functions[earlier.name](**earlier.arguments)
        if not isinstance(data, Table):
            return {"text": data if isinstance(data, str) else json_text(data), "data": data}
        self.cursor.latest_table = number
        return _page(data, earlier.page)

    def _recall(self, number: int, pages_on: int, missing: str) -> Result:
        if number not in self.cursor.results:
            raise ToolError(missing, "NoResult")
        self.cursor.results[number].page += pages_on
        return self._show(number, self.cursor.results[number])

    def _next_page(self) -> Result:
        return self._recall(self.cursor.latest_table, 1, "This client has no table to page through. Ask for one first.")

    def _world_command(self, command: str) -> Result:
        parsed, count = parse_command(command), self.cursor.count
        if isinstance(parsed, Recall):
            missing = f"There is no Results[{parsed.position}]. This client has had {count} results."
            number = count + parsed.position if parsed.position < 0 else parsed.position
            return self._recall(number, int(parsed.next_page), missing)
        if parsed.test:
            return self._look_up(WORLD_COMMAND, command=command)
        if parsed.name.startswith("china_travel_"):
            raise ToolError(f"Call {parsed.name} as a tool, not in a command.")
        return dict(self.run(parsed.name, parsed.arguments))

    def _select_by_lambda(self, command: str) -> Table:
        call = parse_command(command)
        assert isinstance(call, Call) and call.test
        given = checked_arguments(_LOOKUPS[call.name], call.arguments | {"op": "eq", "value": ""})
        kind: Any = call.name.removesuffix("s_select")
        return self._lookups.where(kind, given["city"], given["key"], call.test)
