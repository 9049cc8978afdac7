"""`tripforge export`: a copy of a dataset in the other layout, or a release's queries in the benchmark's."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

import typer

from tripforge.console import JsonOption, OutputDirOption, finish
from tripforge.dataset import Layout, dataset_folders
from tripforge.dataset.converting import copy_records
from tripforge.dataset.exporting import uids_of
from tripforge.dataset.layout import AUDIT_FOLDER, PARTS, RECORDS_FOLDER
from tripforge.errors import InputError
from tripforge.hashing import tree_files, tree_fingerprint
from tripforge.outputs import carry_ledger, staged_output
from tripforge.reading import read_json
from tripforge.results import Result
from tripforge.sandbox.locate import DERIVED_FOLDER
from tripforge.writing import write_bytes, write_json

ExportLayout = Literal["files", "shards"]


class Exported(Result, kw_only=True):
    output_dir: str
    layout: ExportLayout
    files: int  # of records and plans, or their shards


def export_dataset(source: Path | str, output_dir: Path | str, *, layout: ExportLayout = "files") -> Exported:
    """Copy a dataset, or those of a build, into this layout. A query release gives `benchmark/`."""
    from sandbox_export.manifest import RELEASE_MANIFEST

    source = Path(source)
    if layout not in ("files", "shards"):
        raise InputError(f"--layout is {layout!r}. Write files or shards.")
    is_release = (source / RELEASE_MANIFEST).is_file()
    if is_release and layout == "shards":
        raise InputError(f"{source} is a release, which is exported as files only. Give the dataset behind it.")
    inputs = {"layout": layout, "source": tree_fingerprint(source)[:16]}
    with staged_output(output_dir, "export", inputs, sources=[source]) as stage:
        files = _export_release(source, stage) if is_release else _export_datasets(source, stage, layout)
    return Exported(output_dir=str(output_dir), layout=layout, files=files)


def _export_release(release: Path, stage: Path) -> int:
    from sandbox_export.benchmark import benchmark_files

    files = 0
    for name, content in benchmark_files(release):
        write_bytes(stage / name, content)
        files += 1
    return files


def _export_datasets(source: Path, stage: Path, layout: ExportLayout) -> int:
    folders = dataset_folders(source)
    if folders != [source] and (source / DERIVED_FOLDER).is_dir():
        _copy_files(source / DERIVED_FOLDER, stage / DERIVED_FOLDER)
        carry_ledger(source / DERIVED_FOLDER, stage / DERIVED_FOLDER)
    return sum(_export_one(folder, stage / folder.relative_to(source), layout) for folder in folders)


def _export_one(source: Path, copy: Path, layout: ExportLayout) -> int:
    if not (source / RECORDS_FOLDER).is_dir():
        raise InputError(f"{source} has no {RECORDS_FOLDER}/. Give a dataset, the output of `build`, or a release.")

    _copy_files(source, copy, left_out=PARTS)
    written = copy_records(source, copy, uids_of(Layout(source)), sharded=layout == "shards")
    _carry_audit(source, copy)
    carry_ledger(source, copy, written)
    return len(written)


def _copy_files(source: Path, copy: Path, left_out: Collection[str] = ()) -> None:
    for name in tree_files(source):
        if name.partition("/")[0] not in left_out:
            write_bytes(copy / name, (source / name).read_bytes())


def _carry_audit(source: Path, copy: Path) -> None:
    """An audit that describes the source describes the copy too, since both hold the same."""
    from audit.dataset.stored import REPORT_FILE, dataset_fingerprint

    if not (file := copy / AUDIT_FOLDER / REPORT_FILE).is_file():
        return
    report = read_json(file)
    if isinstance(report, dict) and report.get("dataset_fingerprint") == dataset_fingerprint(source):
        write_json(file, report | {"dataset_fingerprint": dataset_fingerprint(copy)})
    carry_ledger(source / AUDIT_FOLDER, copy / AUDIT_FOLDER)


def export(
    source: Annotated[Path, typer.Argument(help="A dataset, the output folder of build, or a query release.")],
    output_dir: OutputDirOption = Path("artifacts/export"),
    layout: Annotated[
        ExportLayout, typer.Option(help="files: upstream's layout, a file for each record and plan. Or shards.")
    ] = "files",
    as_json: JsonOption = False,
) -> None:
    """Copy a dataset into upstream's layout or into shards. From a release, write the benchmark's layout."""
    done = export_dataset(source, output_dir, layout=layout)
    finish(done.summary(), f"Exported {done.files:,} files to {output_dir}", as_json=as_json)
