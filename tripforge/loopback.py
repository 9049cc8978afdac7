"""Serving a Starlette app to this machine alone."""

import socket
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from tripforge.errors import InputError, TripforgeError
from tripforge.reading import parse_json

MAX_BODY_BYTES = 2**20
_NAMES = ("127.0.0.1", "localhost")


def refusal(headers: Mapping[str, str], port: int) -> str | None:
    """Why a request may come from another site's page, whether directly or through a rebound DNS name."""
    host = headers.get("host", "").lower()
    omits_usual_port = port == 80 and host in _NAMES
    if host not in [f"{name}:{port}" for name in _NAMES] and not omits_usual_port:
        return f"This server answers only as http://127.0.0.1:{port}."
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return "This server answers only its own pages."
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        return "This server cannot be reached from another site. Type its address."
    return None


def _guarded(app: ASGIApp, port: int) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        why = refusal(Headers(scope=scope), port)
        await (JSONResponse({"error": why}, 403) if why else app)(scope, receive, send)

    return guard


async def json_body(request: Request) -> Any:
    """A request's JSON body, of at most `MAX_BODY_BYTES`; an empty one is `{}`."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise InputError(f"The request is over the limit of {MAX_BODY_BYTES >> 20} MiB.")
    try:
        return parse_json(body.decode() or "{}", "The request")
    except UnicodeDecodeError:
        raise InputError("The request is not UTF-8.") from None


def _error_response(_: Request, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 400 if isinstance(error, TripforgeError) else 500)


class LoopbackServer:
    """Listens on 127.0.0.1 from the moment it is made; port 0 takes a free one. An `InputError` becomes HTTP 400."""

    def __init__(self, routes: Sequence[BaseRoute], port: int = 0) -> None:
        # asyncio turns off Nagle's delay, 40 ms a reply, only for a socket that names its protocol.
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
            self._socket.bind(("127.0.0.1", port))
            self._socket.listen()
        except (OSError, OverflowError) as error:
            self._socket.close()
            raise InputError(f"Cannot listen on port {port}: {error}. Choose another with --port.") from error
        port = self._socket.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        handlers: dict[Any, Callable[..., Response]] = dict.fromkeys((TripforgeError, OSError), _error_response)
        app = _guarded(Starlette(routes=routes, exception_handlers=handlers), port)
        self._server = uvicorn.Server(uvicorn.Config(app, lifespan="off", ws="none", log_config=None, access_log=False))

    def run(self) -> None:
        """Serve until Ctrl-C, or until another thread calls `stop`."""
        with self._socket:
            try:
                self._server.run([self._socket])
            except KeyboardInterrupt:
                return

    def stop(self) -> None:
        self._server.should_exit = True
