"""The tests' loopback hubs and scripted model. They run in the benchmark's process, so their time is not counted."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.processes import ROOT


def _support(name: str) -> Any:
    if str(ROOT) not in sys.path:
        sys.path.append(str(ROOT))
    return import_module(f"tests.support.{name}")


def start_hubs(stack: ExitStack, home: Path) -> dict[str, str]:
    """Start both hubs, empty, and return the variables that send the SDKs to them."""
    hubs = _support("hubs")
    servers = hubs.HuggingFace().start(), hubs.ModelScope().start()
    for server in servers:
        stack.callback(server.server_close)
        stack.callback(server.shutdown)
    return dict(hubs.sdk_environment(*servers, home))


def start_model(stack: ExitStack, script: Callable[[Any], object], delay: float = 0) -> str:
    return str(stack.enter_context(_support("model_server").ModelServer(script, delay)).url)


def echo(request: Any) -> object:
    return request.prompt


def agent(answer: object, tool: str, **arguments: object) -> Callable[[Any], object]:
    """A script that calls `tool` five times and then gives `answer`."""
    call = _support("model_server").call_tool(tool, **arguments)
    return lambda request: call if len(request.tool_results) < 5 else answer
