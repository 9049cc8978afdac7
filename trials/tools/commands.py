"""`tripforge tools`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tripforge.console import JsonOption, SandboxOption, finish, print_json
from tripforge.extras import from_extra

if TYPE_CHECKING:
    from trials.tools.splits import Splits
    from tripforge.sandbox import Sandbox

_Lang = Annotated[
    Literal["zh", "en"] | None,
    typer.Option(
        "--lang",
        "--locale",
        envvar=["CHINATRAVEL_LANG", "CHINATRAVEL_ENV_LANG"],
        help="The language of the names. Default: Chinese, if the sandbox has it.",
    ),
]
_Queries = Annotated[
    list[Path] | None,
    typer.Option("--queries", help="Queries for china_travel_load_query to offer, without their constraints."),
]


def _open(source: str | None, lang: _Lang, queries: list[Path] | None) -> "tuple[Sandbox, Splits]":
    from trials.tools.splits import Splits
    from tripforge.sandbox import open_sandbox

    sandbox = open_sandbox(source, lang)
    return sandbox, Splits(sandbox.lang, queries or ())


def list_tools(
    form: Annotated[Literal["mcp", "chat", "responses"], typer.Option("--format", help="Whose schemas.")] = "mcp",
    strict: Annotated[
        bool,
        typer.Option("--strict", envvar="CHINATRAVEL_OPENAI_STRICT_TOOLS", help="Write them for strict mode."),
    ] = False,
    sandbox: Annotated[str | None, typer.Option(hidden=True)] = None,  # accepted, as the other tool commands take it
    lang: Annotated[str | None, typer.Option(hidden=True)] = None,
    as_json: JsonOption = True,
) -> None:
    """Print the tools' schemas as JSON. They are the same for every sandbox."""
    from trials.tools.definitions import tool_schemas

    print_json({"success": True, "tools": tool_schemas(form, strict=strict)})


def call(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The tool, as `tools list` names it.")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]", help="Its arguments, as one JSON object.")] = "{}",
    sandbox: SandboxOption = None,
    lang: _Lang = None,
    queries: _Queries = None,
    client: Annotated[
        str | None,
        typer.Option(envvar="TRIPFORGE_CLIENT", help="Whose cursor next_page follows. Default: this folder's."),
    ] = None,
    as_json: JsonOption = True,
) -> None:
    """Call one tool and print its result as JSON. Exits 1 if `success` is false."""
    from trials.tools.stored import call_as

    opened, splits = _open(sandbox, lang, queries)
    result = call_as(client or str(Path.cwd()), opened, name, arguments, splits)
    finish(result, "", as_json=True, ok=result["success"])


def serve(
    sandbox: SandboxOption = None,
    lang: _Lang = None,
    queries: _Queries = None,
    port: Annotated[int, typer.Option(min=0, help="The port on 127.0.0.1; 0 takes a free one.")] = 8765,
) -> None:
    """Serve the tools over HTTP on loopback: GET /health, GET /tools and POST /call."""
    with from_extra("agents", "`tools serve`"):
        from trials.tools.http import tools_server

    server = tools_server(*_open(sandbox, lang, queries), port)
    print(f"Serving the tools, until Ctrl-C, at {server.url}", flush=True)
    server.run()


def mcp(sandbox: SandboxOption = None, lang: _Lang = None, queries: _Queries = None) -> None:
    """Serve the tools to one MCP client, on standard input and output."""
    with from_extra("agents", "`tools mcp`"):
        from trials.tools.mcp import serve_mcp
    from trials.tools.session import SandboxTools

    serve_mcp(SandboxTools(*_open(sandbox, lang, queries)))
