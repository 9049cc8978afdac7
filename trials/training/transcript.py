"""A conversation whose tool calls are really run, and what its results have shown so far."""

from collections.abc import Callable
from typing import Any

from trials.tools.lookups import Lookups, Row
from trials.tools.session import SandboxTools
from tripforge.llm import Message


class Transcript:
    """A tool's message is the `text` of its result. Its `data` says the same again, at twice the length."""

    def __init__(self, lookups: Lookups) -> None:
        self.messages: list[Message] = []
        self.seen: dict[str, dict[str, None]] = {}  # the names that each table has shown, in order
        self._tools = SandboxTools(lookups, planning_only=True)

    def call(self, tool: str, **arguments: object) -> Any:
        """Run a tool, add the call and its result, and return the result's data."""
        result = self._tools.run(tool, arguments)
        call_id = f"call{len(self.messages) // 2 + 1:05}"  # some chat templates want nine letters and digits
        call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": arguments}}
        self.messages += [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call_id, "name": tool, "content": result["text"]},
        ]
        return result["data"]

    def browse(self, table: str, tool: str, until: Callable[[Row], bool] | None, **arguments: object) -> None:
        """Turn the pages of a result until a row passes the test; with no test, to the last page."""
        page = self.call(tool, **arguments)
        while True:
            self.seen.setdefault(table, {}).update((row["name"], None) for row in page["rows"] if "name" in row)
            if not page["has_more"] or (until and any(map(until, page["rows"]))):
                return
            page = self.call("next_page")
