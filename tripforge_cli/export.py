"""A copy of a dataset in the other layout, or a release's queries in the benchmark's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from audit.dataset.stored import CATALOG_FILE, REPORT_FILE, dataset_fingerprint
from audit.drafting.annotation import INCOMPLETE_FOLDER
from audit.reporting import FINDINGS_FILE
from sandbox_export.benchmark import benchmark_files
from sandbox_export.manifest import RELEASE_MANIFEST, read_release_manifest
from synthetic_query_generation.slots import PRIVATE_FILE
from translation.glossary.sheet import GLOSSARY_FILE
from translation.outputs import TRANSLATION_JOURNAL
from translation.provenance import PROVENANCE_FILE
from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout, dataset_folders
from tripforge.dataset.converting import copy_records
from tripforge.dataset.exporting import private_splits_of, uids_of
from tripforge.dataset.layout import AUDIT_FOLDER, RECORDS_FOLDER, json_files
from tripforge.errors import InputError
from tripforge.journal import JOURNAL_FILE
from tripforge.outputs import carry_ledger, staged_output
from tripforge.public import is_private
from tripforge.queries import iter_queries, released_files
from tripforge.reading import read_json
from tripforge.results import Result
from tripforge.sandbox.contents import own_files
from tripforge.sandbox.layout import DERIVED_STAMP_FILE
from tripforge.sandbox.locate import DERIVED_FOLDER, inner_sandbox, locate_databases
from tripforge.writing import write_bytes, write_json

ExportLayout = Literal["files", "shards"]

# Nothing else that lies in a dataset's folder comes along.
_BESIDE_RECORDS = (
    *(MANIFEST_FILE, UIDS_FILE, FINDINGS_FILE, JOURNAL_FILE, PRIVATE_FILE, TRANSLATION_JOURNAL, PROVENANCE_FILE),
    *(f"{AUDIT_FOLDER}/{name}" for name in (REPORT_FILE, CATALOG_FILE, FINDINGS_FILE)),
)


class Exported(Result, kw_only=True):
    output_dir: str
    layout: ExportLayout
    files: int  # of records and plans, or their shards


def export_dataset(
    source: Path | str, output_dir: Path | str, *, layout: ExportLayout = "files", with_private: bool = False
) -> Exported:
    """Copy a dataset, or those of a build, into this layout. A query release gives its `benchmark/` folder.

    A dataset's copy holds all its programs and plans, so one with private records needs `with_private`.
    """
    source = Path(source)
    if layout not in ("files", "shards"):
        raise InputError(f"--layout is {layout!r}. Write files or shards.")
    is_release = (source / RELEASE_MANIFEST).is_file()
    if is_release and layout == "shards":
        raise InputError(f"{source} is a release, which is exported as files only. Give the dataset behind it.")
    if is_release and (kind := read_release_manifest(source).kind) != "queries":
        raise InputError(f"{source} is a {kind} release. Give a release of queries, or a dataset.")
    if not is_release:
        for folder in dataset_folders(source):
            _require_exportable(folder, with_private=with_private)
    # These tell one source from another, and stay the same when it grows.
    first_uid = _first_uid(source, is_release=is_release)
    inputs = {"layout": layout, "source": source.resolve().name, "first_query": first_uid}
    with staged_output(output_dir, "export", inputs, sources=[source]) as stage:
        files = _export_release(source, stage) if is_release else _export_datasets(source, stage, layout)
    return Exported(output_dir=str(output_dir), layout=layout, files=files)


def _first_uid(source: Path, *, is_release: bool) -> str | None:
    if is_release:
        return next((query.uid for file in released_files(source) for query in iter_queries(file)), None)
    return next(iter(uids_of(Layout(dataset_folders(source)[0]))), None)


def _require_exportable(folder: Path, *, with_private: bool) -> None:
    if not (folder / RECORDS_FOLDER).is_dir():
        raise InputError(f"{folder} has no {RECORDS_FOLDER}/. Give a finished dataset or build, or a release.")
    if not with_private and _has_private_records(folder):
        raise InputError(
            f"{folder} has private records, and a copy would hold their programs and plans. To give it out, export "
            "its release. For a copy of your own, add --with-private."
        )


def _has_private_records(folder: Path) -> bool:
    if (folder / MANIFEST_FILE).is_file():
        return bool(private_splits_of([folder]))
    return any(is_private(query.record) for query in iter_queries(folder))


def _export_release(release: Path, stage: Path) -> int:
    files = 0
    for name, content in benchmark_files(release):
        write_bytes(stage / name, content)
        files += 1
    return files


def _export_datasets(source: Path, stage: Path, layout: ExportLayout) -> int:
    folders = dataset_folders(source)
    for folder in dict.fromkeys([source, *folders]):
        if sandbox := inner_sandbox(folder):
            _copy_sandbox(sandbox, stage / folder.relative_to(source) / DERIVED_FOLDER)
    return sum(_export_one(folder, stage / folder.relative_to(source), layout) for folder in folders)


def _export_one(source: Path, copy: Path, layout: ExportLayout) -> int:
    drafts = (f"{INCOMPLETE_FOLDER}/{file.name}" for file in json_files(source / INCOMPLETE_FOLDER))
    _copy_files(source, copy, [*_BESIDE_RECORDS, *drafts])
    written = copy_records(source, copy, uids_of(Layout(source)), sharded=layout == "shards")
    _carry_audit(source, copy)
    carry_ledger(source, copy, written)
    return len(written)


def _copy_sandbox(source: Path, copy: Path) -> None:
    tables = (f"{root.name}/{name}" for root in locate_databases(source).values() for name in own_files(root))
    _copy_files(source, copy, [*tables, GLOSSARY_FILE, DERIVED_STAMP_FILE])
    carry_ledger(source, copy)


def _copy_files(source: Path, copy: Path, names: Iterable[str]) -> None:
    for name in names:
        if (source / name).is_file():
            write_bytes(copy / name, (source / name).read_bytes())


def _carry_audit(source: Path, copy: Path) -> None:
    """An audit that describes the source describes the copy too, since both hold the same."""
    if not (file := copy / AUDIT_FOLDER / REPORT_FILE).is_file():
        return
    report = read_json(file)
    if isinstance(report, dict) and report.get("dataset_fingerprint") == dataset_fingerprint(source):
        write_json(file, report | {"dataset_fingerprint": dataset_fingerprint(copy)})
    carry_ledger(source / AUDIT_FOLDER, copy / AUDIT_FOLDER)
