"""`tripforge export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tripforge.console import JsonOption, OutputDirOption, finish


def export(
    source: Annotated[Path, typer.Argument(help="A dataset, the output folder of build, or a query release.")],
    output_dir: OutputDirOption = Path("artifacts/export"),
    layout: Annotated[
        Literal["files", "shards"],
        typer.Option(help="files: upstream's layout, a file for each record and plan. Or shards."),
    ] = "files",
    with_private: Annotated[
        bool, typer.Option("--with-private", help="Copy a dataset although it has private programs. They stay marked.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Copy a dataset into upstream's layout or into shards. From a release, write the benchmark's layout."""
    from tripforge_cli.export import export_dataset

    done = export_dataset(source, output_dir, layout=layout, with_private=with_private)
    finish(done.summary(), f"Exported {done.files:,} files to {output_dir}", as_json=as_json)
