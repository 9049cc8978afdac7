"""Running a command: lazy mounting, and turning errors into one message and an exit code."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from tripforge.console import printable
from tripforge.errors import TripforgeError
from tripforge.garbage import collect_seldom
from tripforge.lazy import load_target

_HELP_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 120}


class Mount(NamedTuple):
    """A command or a group of them. A command's `target` is `module:function`, imported only when it is called."""

    summary: str
    target: "str | Mapping[str, Mount]"


class _GroupedCommand(TyperCommand):
    """Its help lists each option under the heading that the option names."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                groups.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(record)
        for heading, records in groups.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def command_of(function: Callable[..., Any], name: str | None = None) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=_GroupedCommand, context_settings=_HELP_SETTINGS)(function)
    return typer.main.get_command(app)


class LazyGroup(TyperGroup):
    def __init__(self, name: str, summary: str, mounts: Mapping[str, Mount], **settings: Any) -> None:
        # Placeholders carry the one-line summaries, so that listing a group imports nothing.
        listed = [TyperCommand(child, short_help=mount.summary) for child, mount in mounts.items()]
        super().__init__(
            name=name,
            help=summary,
            commands=listed,
            no_args_is_help=True,
            rich_markup_mode=None,
            context_settings=_HELP_SETTINGS,
            **settings,
        )
        self.mounts = mounts

    def load(self, name: str) -> Any:
        summary, target = self.mounts[name]
        if not isinstance(target, str):
            return LazyGroup(name, summary, target)
        return command_of(load_target(target), name)

    def walk(self) -> Iterator[tuple[str, Any]]:
        """Load every command below this group, and give it with its name, such as "audit queries"."""
        for name in self.mounts:
            command = self.load(name)
            if isinstance(command, LazyGroup):
                yield from ((f"{name} {inner_name}", inner) for inner_name, inner in command.walk())
            else:
                yield name, command

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and self.load(name), rest


def run(command: Any, arguments: Sequence[str] | None = None, prog_name: str | None = None) -> NoReturn:
    """Run a group, or a plain function as a command, and exit."""
    reads_chinese_file_names = sys.getfilesystemencoding() == "utf-8" or sys.flags.utf8_mode
    if not reads_chinese_file_names and arguments is None:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Idle BLAS threads spin as soon as a library loads numpy, and nothing here multiplies matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own allocator holds on to 50 MB more
    collect_seldom()
    atexit.register(gc.freeze)
    if not isinstance(command, TyperGroup):
        command = command_of(command)
    try:
        command.main(arguments, prog_name=prog_name)
    except TripforgeError as error:
        _fail(str(error), error.exit_code)
    except MemoryError:
        _fail("There is not enough memory for this input. Split it, or give it as JSONL, which is streamed.", 2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Put that right and run the command again.", 2)
    sys.exit(0)


def _fail(message: str, exit_code: int) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(exit_code)
