"""Rewriting an English sandbox's legacy labels, with a record of every row that changed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec import Struct

from catalogs.labels import LEGACY_PLACE_NAMES, canonical_labels, legacy_labels
from sandbox_export.about import SANDBOX_CREDIT, About, Imprint
from sandbox_export.archives import write_zip
from sandbox_export.card import markdown_table
from sandbox_export.manifest import FIXES_FILE, FIXES_MANIFEST_FILE
from sandbox_export.options import StrPath
from sandbox_export.parquet import Columns
from sandbox_export.provenance import inherited_license
from sandbox_export.sealing import Release, staged_release
from tripforge.errors import InputError, TripforgeError, did_you_mean
from tripforge.outputs import output_file
from tripforge.results import Result
from tripforge.sandbox.contents import database_fingerprint, own_files, table_files
from tripforge.sandbox.layout import PLACE_TABLES, PlaceKind
from tripforge.sandbox.locate import SandboxSource, locate_databases, open_sandbox
from tripforge.sandbox.raw import PLACE_KINDS
from tripforge.tables import iter_table
from tripforge.writing import csv_text, json_bytes

_DATABASE = "database_en"
_NAME = "ChinaTravel-Sandbox-English"
_FIX_COLUMNS: Columns = {
    "kind": "text",
    "source": "text",
    "canonical": "text",
    "changed_rows": "integer",
    "cities": "texts",
}
_SUMMARY = (
    "An English sandbox of the ChinaTravel benchmark, with one spelling for each attraction type, cuisine and hotel "
    "feature.\n\nChinaTravel 基准的英文沙盒：景点类型、菜系和酒店特色均已统一拼写。"
)
_CREDIT = f"{SANDBOX_CREDIT} Changes: labels were given their canonical spellings, as `FIXES.md` lists."
_USAGE = (
    "Copy `database_en/` into `chinatravel/environment/`; on a hub it is `database_en.zip`. `FIXES.md` and "
    "`manifest.json` name every changed row. The config `fixes` has the rules."
)


class LabelChange(Struct):
    kind: PlaceKind
    file: str
    row: int  # from 1, without the header
    name: str
    source: str
    canonical: str


class FixReport(Result, kw_only=True):
    """The manifest of a fixed sandbox, under ChinaTravel's keys."""

    schema_version: int = 1
    release_name: str
    created_at_utc: None = None  # a time would make two exports differ
    language: str = "en"
    source_database: str
    source_fingerprint: str
    output_database: str = _DATABASE
    rewritten_files: dict[str, int]  # by kind of place
    changed_rows: int
    fixes: list[dict[str, Any]]  # rows of `_FIX_COLUMNS`
    changes: list[LabelChange]
    compatibility_only_poi_aliases: dict[str, str]
    validation: dict[str, Any]


def _rows(path: Path, kind: PlaceKind) -> list[dict[str, str]]:
    return [
        row.cells for row in iter_table(path, ("name", PLACE_TABLES[kind].label_column), PLACE_TABLES[kind].columns)
    ]


def _fix_table(release: Release, root: Path, file: str, kind: PlaceKind) -> tuple[int, list[LabelChange], list[str]]:
    """Write one table with canonical labels. Returns its row count, its changes and its unknown labels."""
    column, known = PLACE_TABLES[kind].label_column, canonical_labels(kind, "en")
    rows, changes, unknown = _rows(root / file, kind), [], []
    for number, row in enumerate(rows, 1):
        label = legacy_labels(kind).get(row[column].strip(), row[column].strip())
        if label and label not in known:
            unknown.append(f"{root / file}, row {number}: {column} is {label!r}.{did_you_mean(label, known)}")
        if label != row[column]:
            changes.append(LabelChange(kind, file, number, row["name"], row[column], label))
            row[column] = label
    header = list(rows[0] if rows else PLACE_TABLES[kind].columns)
    release.add(f"{_DATABASE}/{file}", csv_text([header, *(list(row.values()) for row in rows)]).encode())
    if _rows(release.folder / _DATABASE / file, kind) != rows:
        raise TripforgeError(f"{file} does not read back as it was written. Look for a stray line break in a cell.")
    return len(rows), changes, unknown


def _fixes(changes: Sequence[LabelChange]) -> list[dict[str, Any]]:
    """One entry for each rule, used or not, then one for each label that only lost its outer spaces."""
    hits: dict[tuple[str, str, str], list[LabelChange]] = {
        (kind, old, new): [] for kind in PLACE_TABLES for old, new in legacy_labels(kind).items()
    }
    for change in changes:
        source = change.source.strip() if change.source.strip() != change.canonical else change.source
        hits.setdefault((change.kind, source, change.canonical), []).append(change)
    return [
        {
            "kind": kind,
            "source": old,
            "canonical": new,
            "changed_rows": len(rows),
            "cities": sorted({row.file.split("/")[1] for row in rows}),
        }
        for (kind, old, new), rows in hits.items()
    ]


def _report(manifest: FixReport) -> str:
    rules = (
        [fix["kind"], repr(fix["source"]), repr(fix["canonical"]), fix["changed_rows"], len(fix["cities"])]
        for fix in manifest.fixes
    )
    rows = ([c.file, c.row, c.name, repr(c.source), repr(c.canonical)] for c in manifest.changes)
    return (
        f"# English label fixes\n\n{manifest.changed_rows:,} rows changed in "
        f"{sum(manifest.rewritten_files.values())} rewritten tables. Every other cell and file is as it was.\n\n"
        f"## By rule\n\n{markdown_table(['Kind', 'Old value', 'New value', 'Rows', 'Cities'], rules)}\n\n"
        f"## By row\n\n{markdown_table(['File', 'Row', 'Place', 'Old value', 'New value'], rows)}\n\n"
        "## Place names that are wrong in old queries only\n\n"
        f"{markdown_table(['Old name', 'Name'], LEGACY_PLACE_NAMES.items())}\n"
    )


def _fix(release: Release, root: Path, name: str) -> FixReport:
    files = own_files(root)
    tables = {file.path: PLACE_KINDS[file.table] for file in table_files(root) if file.table in PLACE_KINDS}
    if not tables:
        raise InputError(f"{root} has no table of attractions, restaurants or hotels, so there is no label to fix.")
    row_counts: Counter[str] = Counter()
    changes, unknown = [], []
    for file, kind in tables.items():
        count, changed, strange = _fix_table(release, root, file, kind)
        row_counts[kind] += count
        changes += changed
        unknown += strange
    if unknown:
        listing = "".join(f"\n  {line}" for line in unknown[:20])
        raise TripforgeError(f"{len(unknown)} labels are neither canonical nor known aliases. Correct them:{listing}")
    release.add_files(_DATABASE, {path: file for path, file in files.items() if path not in tables})
    return FixReport(
        release_name=name,
        source_database=root.resolve().name,
        source_fingerprint=database_fingerprint(root),
        rewritten_files=dict(Counter(tables.values())),
        changed_rows=len(changes),
        fixes=_fixes(changes),
        changes=changes,
        compatibility_only_poi_aliases=dict(LEGACY_PLACE_NAMES),
        validation={
            "status": "passed",
            "database_file_count": len(files),
            "row_counts": dict(row_counts),
            "residual_aliases": {kind: [] for kind in PLACE_TABLES},
            "non_target_files_byte_identical": True,
        },
    )


def _seal(release: Release, manifest: FixReport, about: About) -> None:
    """Add what every release has to upstream's files."""
    release.add_table("data/en/fixes.parquet", manifest.fixes, _FIX_COLUMNS, config="fixes", split="en")
    changed = Counter(change.kind for change in manifest.changes)
    fingerprint = database_fingerprint(release.folder / _DATABASE)
    counts = ([kind, rows, changed[kind]] for kind, rows in manifest.validation["row_counts"].items())
    sections = {
        "Using it / 使用方法": _USAGE,
        "Audit / 审计": "Every label is canonical or blank, and every other cell and table is as in the source.\n\n"
        + markdown_table(["Table", "Rows", "Changed"], counts),
        "Fingerprints / 指纹": markdown_table(["Source", "This copy"], [[manifest.source_fingerprint, fingerprint]]),
    }
    release.seal(about, sections, {"sandbox_fingerprints": {"en": fingerprint}}, packed=[_DATABASE])


def fix_sandbox(
    source: SandboxSource,
    output_dir: StrPath,
    archive: StrPath | None = None,
    *,
    version: str = "2026.08",
    licence: str | None = None,
    imprint: Imprint | None = None,
    replace: bool = False,
) -> FixReport:
    """Write a copy of an English sandbox's tables with canonical labels, and return its manifest.

    A label that is neither blank, canonical nor a known alias is an error. `archive` also packs the result as a ZIP.
    """
    # `open_sandbox` explains a sandbox that has no English at all.
    root = locate_databases(source, partial=True).get("en") or open_sandbox(source, "en").root
    zip_file = Path(archive) if archive else None
    if zip_file and zip_file.suffix.lower() != ".zip":
        raise InputError(f"--archive is {archive}. Its name must end in .zip.")
    if zip_file and zip_file.exists() and not replace:
        raise InputError(f"{archive} already exists. Choose a new file, or give --replace if this command wrote it.")
    name = Path(output_dir).resolve().name
    licence = licence or inherited_license([database_fingerprint(root)])
    about = About("fixed-sandbox", _NAME, version, _SUMMARY, ["en"], _CREDIT, licence, imprint=imprint or Imprint())
    with ExitStack() as stack:
        stream = None
        if zip_file:  # entered first, so that the archive appears only once the folder has
            stream = stack.enter_context(output_file(zip_file, "fix-sandbox", sources=[root, Path(output_dir)]))
        release = stack.enter_context(staged_release(output_dir, replace=replace, sources=[root]))
        manifest = _fix(release, root, name)
        release.add(FIXES_FILE, _report(manifest).encode())
        release.add(FIXES_MANIFEST_FILE, json_bytes(manifest))
        _seal(release, manifest, about)
        if stream:
            write_zip(stream, {path: release.folder / path for path in release.sums}, name)
            stream.flush()
    return manifest
