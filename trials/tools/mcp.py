"""The tools over MCP, through the official SDK."""

import asyncio
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from trials.tools.definitions import tool_schemas
from trials.tools.session import SandboxTools
from tripforge.version import VERSION
from tripforge.writing import json_line


def mcp_server(tools: SandboxTools) -> Server[Any]:
    """A server for one client."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(schema) for schema in tool_schemas()])

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        result = tools.call(request.name, request.arguments)
        text = types.TextContent(type="text", text=json_line(result).decode())
        return types.CallToolResult(content=[text], is_error=not result["success"])

    return Server("chinatravel-agent-env", version=VERSION, on_list_tools=list_tools, on_call_tool=call_tool)


def serve_mcp(tools: SandboxTools) -> None:
    """Serve on standard input and output until the client closes them."""
    server = mcp_server(tools)

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(serve())
