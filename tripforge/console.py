"""What every command shares: its options, its progress bar and how it ends."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal, NoReturn, TypeVar

import typer

Item = TypeVar("Item")

SandboxOption = Annotated[
    str | None,
    typer.Option(
        "--sandbox",
        metavar="PATH",
        help="database/, database_en/, their parent folder, or `demo`. "
        "Default: TRIPFORGE_SANDBOX, then ./chinatravel/environment, then what `fetch` stored.",
    ),
]
QueriesOption = Annotated[
    Path, typer.Option("--queries", help="A folder of <uid>.json, or a JSON, JSONL, CSV, xlsx or Parquet file.")
]
PlansOption = Annotated[Path, typer.Option("--plans", help='A folder of <uid>.json, or JSONL of {"uid", "plan"}.')]
OutputDirOption = Annotated[Path, typer.Option("--output-dir", help="The folder to write.")]
SeedOption = Annotated[int, typer.Option("--seed", help="The same seed and settings give the same bytes.")]
WorkersOption = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="How many jobs run at once. Default: one a core.")
]
LangOption = Annotated[
    Literal["zh", "en"] | None, typer.Option("--lang", help="The data's language. Default: read from the data.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one summary object and nothing else.")]


def comma_separated(values: Iterable[str] | None) -> list[str]:
    """The items of a list option, which may be repeated and may hold several with commas between them."""
    items = (item.strip() for value in values or () for item in value.replace("，", ",").split(","))
    return list(filter(None, items))


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Pass items through, with a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    # A count and a running clock show life even when the total is unknown, or results come in batches.
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield from bar.track(items, total=total, description=description)


def counted(count: int, noun: str) -> str:
    """A count with its noun, as "1 error" or "1,200 errors"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_json(value: object) -> None:
    from tripforge.writing import json_bytes

    sys.stdout.flush()
    sys.stdout.buffer.write(json_bytes(value))


def finish(summary: Mapping[str, object], text: str, *, as_json: bool, ok: bool = True) -> NoReturn:
    """Print the summary object or the text for people, and exit 0, or 1 if the data fell short."""
    if as_json:
        print_json(summary)
    else:
        print(printable(text))
    raise typer.Exit(0 if ok else 1)


def printable(text: str) -> str:
    """Text with its control characters escaped, so that data cannot drive the terminal."""
    return text.translate({code: f"\\x{code:02x}" for code in (*range(9), *range(11, 32), *range(127, 160))})
