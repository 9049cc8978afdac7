"""The tools over HTTP on loopback."""

import secrets
from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from trials.tools.definitions import SchemaFormat, tool_schemas
from trials.tools.lookups import Lookups
from trials.tools.session import SandboxTools
from trials.tools.splits import Splits
from tripforge.errors import InputError
from tripforge.loopback import LoopbackServer, json_body
from tripforge.sandbox import Sandbox
from tripforge.writing import json_line

_MAX_CLIENTS = 1024
_COOKIE = "tripforge_client"


def _reply(value: object) -> Response:
    return Response(json_line(value), media_type="application/json")


def tools_server(sandbox: Sandbox, splits: Splits | None = None, port: int = 0) -> LoopbackServer:
    """`GET /health`, `GET /tools` and `POST /call`. A request that names no client is a new client."""
    lookups = Lookups(sandbox)
    tools_of: Callable[[str], SandboxTools] = lru_cache(_MAX_CLIENTS)(lambda _: SandboxTools(lookups, splits))

    async def health(_: Request) -> Response:
        return _reply({"success": True, "service": "chinatravel-agent-env", "lang": sandbox.lang})

    async def schemas(request: Request) -> Response:
        form: Any = request.query_params.get("format", "mcp")
        if form not in get_args(SchemaFormat):
            raise InputError(f"format must be one of {', '.join(get_args(SchemaFormat))}.")
        strict = request.query_params.get("strict") in ("1", "true")
        return _reply({"success": True, "tools": tool_schemas(form, strict=strict)})

    async def call(request: Request) -> Response:
        body = await json_body(request)
        if not isinstance(body, dict) or not isinstance(body.get("tool"), str):
            raise InputError('The request must be a JSON object such as {"tool": "next_page", "arguments": {}}.')
        named = body.get("client") or request.headers.get("x-client-id") or request.cookies.get(_COOKIE)
        client = str(named or secrets.token_hex(8))[:200]
        result = tools_of(client).call(body["tool"], body.get("arguments")) | {"client": client}
        if not named and result.get("error_type") == "NoResult":
            result["error"] += ' To go on from an earlier reply, send its "client" beside "tool".'
        response = _reply(result)
        if not named:
            response.set_cookie(_COOKIE, client, httponly=True, samesite="strict")
        return response

    routes = [Route("/health", health), Route("/tools", schemas), Route("/call", call, methods=["POST"])]
    return LoopbackServer(routes, port)
