"""Releasing a sandbox: raw ZIPs for the evaluator and typed Parquet for browsing, after a clean audit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from audit.findings import Finding, errors_in
from audit.sandbox import audit_sandbox
from catalogs.labels import legacy_labels
from sandbox_export.about import SANDBOX_CREDIT, About, Imprint
from sandbox_export.card import markdown_table
from sandbox_export.checksums import SUMS_FILE, sums_bytes, sums_under
from sandbox_export.integrity import read_sums
from sandbox_export.manifest import FIXES_FILE, FIXES_MANIFEST_FILE, Released
from sandbox_export.options import ReleaseKeywords, StrPath, with_keywords
from sandbox_export.parquet import TableRow
from sandbox_export.provenance import inherited_license
from sandbox_export.sandbox_tables import columns_of, typed_rows
from sandbox_export.sealing import Release, staged_release
from tripforge.cities import Lang
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import file_sha256
from tripforge.sandbox.contents import database_fingerprint, own_files, undeclared_files
from tripforge.sandbox.layout import CITIES_FILE, DATABASE_FOLDERS, PLACE_TABLES, TRAINS_FOLDER, Table
from tripforge.sandbox.locate import SandboxSource, locate_databases
from tripforge.sandbox.raw import COLUMNS, PLACE_KINDS
from tripforge.writing import json_line

_SUMMARY = (
    "The sandbox of the ChinaTravel travel-planning benchmark: attractions, restaurants, hotels, trains, flights, "
    "coordinates and metro stations.\n\n"
    "ChinaTravel 旅行规划基准的沙盒数据：景点、餐厅、酒店、火车、航班、坐标和地铁站。"
)
_CREDIT = (
    f"{SANDBOX_CREDIT} Changes: it was packed again and its tables were converted to Parquet; an English sandbox "
    "may be a translation that is not the official one."
)
_USAGE = """\
The Parquet tables are for browsing. The evaluator runs on the ZIPs: unpack them into `chinatravel/environment/`.

Parquet 表仅供浏览。评测使用 ZIP 文件：请将其解压到 `chinatravel/environment/`。

```sh
unzip 'raw/*.zip' -d chinatravel/environment
```"""
_ENGLISH_METADATA = {FIXES_FILE: "manifests/ENGLISH_FIXES.md", FIXES_MANIFEST_FILE: "manifests/english_manifest.json"}
_KNOWN_ISSUES_FILE = "manifests/known_issues.jsonl"


@dataclass(frozen=True)
class SandboxReleaseOptions(Imprint):
    name: str = "ChinaTravel-Sandbox"
    version: str = "2026.08"
    license: str | None = None  # default: that of the fetched sandbox if this is it, else CC BY 4.0
    english_metadata_dir: StrPath | None = None  # the output of `fix_sandbox`
    replace: bool = False


class SandboxKeywords(ReleaseKeywords, total=False):
    english_metadata_dir: StrPath | None


def _known_issues(databases: Mapping[Lang, Path]) -> Sequence[Finding]:
    """The audit's findings, unless one is an error that the source does not have."""
    findings = audit_sandbox(databases)
    if blocking := [finding for finding in errors_in(findings) if finding.origin != "source"]:
        listing = "".join(f"\n  {finding.uid}: {finding.message}" for finding in blocking[:10])
        raise TripforgeError(
            f"The sandbox audit found {len(blocking):,} errors that block a release. "
            f"`tripforge audit sandbox` lists them all.{listing}"
        )
    return findings


def _refuse_unplaced_tables(root: Path) -> None:
    """A table that belongs to no known city or route would be left out of the release, though it was meant for it."""
    timetables = {f"{TRAINS_FOLDER}/{file.name}" for file in (root / TRAINS_FOLDER).glob("[!.]*.json")}
    if unplaced := sorted(timetables.union(undeclared_files(root)) - own_files(root).keys()):
        raise InputError(
            f"{root / unplaced[0]} is no table of a known city or route. Declare its city in {CITIES_FILE}, "
            "rename it, or move it away."
        )


def _own_sums(root: Path) -> dict[str, str]:
    return {path: file_sha256(file) for path, file in own_files(root).items()}


def _add_english_metadata(release: Release, folder: Path, database: Path | None) -> None:
    for name, path in _ENGLISH_METADATA.items():
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Give the output of `tripforge release fix-sandbox`.")
        release.add(path, (folder / name).read_bytes())
    if (folder / SUMS_FILE).is_file():
        described = sums_under(DATABASE_FOLDERS["en"], read_sums(folder / SUMS_FILE))
        if database is None or described != _own_sums(database):
            raise InputError(f"{folder} describes another English sandbox. Release {folder / 'database_en'} with it.")


def _refuse_legacy_labels(table: Table, rows: Sequence[TableRow]) -> None:
    """The audit cannot blame these on a translation when the sandbox is English only."""
    if kind := PLACE_KINDS.get(table):
        labels = {row[PLACE_TABLES[kind].label_column] for row in rows}
        if legacy := sorted(labels & legacy_labels(kind).keys()):
            raise TripforgeError(
                f"The {table} have the legacy label {legacy[0]!r}. Run `tripforge release fix-sandbox`."
            )


def _add_tables(release: Release, databases: Mapping[Lang, Path]) -> dict[Lang, dict[str, int]]:
    counts: dict[Lang, dict[str, int]] = {lang: {} for lang in databases}
    for table in COLUMNS:
        rows = {lang: list(typed_rows(root, table, lang)) for lang, root in databases.items()}
        if len(set(map(len, rows.values()))) > 1:
            raise TripforgeError(f"The languages have different numbers of {table}. Run `tripforge audit sandbox`.")
        _refuse_legacy_labels(table, rows.get("en", []))
        columns = columns_of(table, [row for part in rows.values() for row in part])
        for lang, part in rows.items():
            counts[lang][table] = len(part)
            if part:  # `datasets` cannot load an empty split
                release.add_table(f"data/{lang}/{table}.parquet", part, columns, config=table, split=lang)
    return counts


def _issues_section(findings: Sequence[Finding]) -> str:
    if not findings:
        return "The sandbox audit found nothing."
    counts = Counter((finding.code, finding.severity, finding.origin) for finding in findings)
    first = {(finding.code, finding.severity, finding.origin): finding for finding in reversed(findings)}
    rows = ([*key, count, f"{first[key].uid}: {first[key].message}"] for key, count in sorted(counts.items()))
    return (
        "The sandbox audit found no error that a translation brought in. What it did find is kept as it is, so that "
        f"the benchmark's verdicts stay the same; `{_KNOWN_ISSUES_FILE}` has every row.\n\n"
        + markdown_table(["Finding", "Severity", "Origin", "Count", "Example"], rows)
    )


def _add_archives(release: Release, databases: Mapping[Lang, Path]) -> dict[Lang, str]:
    """Each database's own files as one ZIP, with their checksums. Returns the ZIPs' paths."""
    files = {lang: own_files(root) for lang, root in databases.items()}
    if len({frozenset(paths) for paths in files.values()}) > 1:
        raise TripforgeError(f"Only one language has the file {min(files['zh'].keys() ^ files['en'].keys())}.")
    archives = {lang: f"raw/ChinaTravel_sandbox_{lang}.zip" for lang in databases}
    for lang, root in databases.items():
        release.add_zip(archives[lang], files[lang], DATABASE_FOLDERS[lang])
        release.add(f"manifests/{SUMS_FILE}.{lang}", sums_bytes(_own_sums(root)))
    return archives


def release_sandbox(
    sandbox: Mapping[Lang, Path] | SandboxSource = None,
    output_dir: StrPath = "artifacts/sandbox-release",
    options: SandboxReleaseOptions | None = None,
    **keywords: Unpack[SandboxKeywords],
) -> Released:
    """Release a sandbox, given as to `--sandbox` or as its databases, and return the release's manifest.

    A fault that the source has too goes into the card. A difference between the languages stops the release.
    """
    options = with_keywords(options or SandboxReleaseOptions(), keywords)
    databases = sandbox if isinstance(sandbox, Mapping) else locate_databases(sandbox, partial=True)
    metadata = Path(options.english_metadata_dir) if options.english_metadata_dir else None
    fingerprints = {lang: database_fingerprint(root) for lang, root in databases.items()}
    licence = options.license or inherited_license(fingerprints.values())
    about = About("sandbox", options.name, options.version, _SUMMARY, [*databases], _CREDIT, licence, imprint=options)
    with staged_release(output_dir, replace=options.replace, sources=[*databases.values(), metadata]) as release:
        for root in databases.values():
            _refuse_unplaced_tables(root)
        if metadata:
            _add_english_metadata(release, metadata, databases.get("en"))
        findings = _known_issues(databases)
        release.add(_KNOWN_ISSUES_FILE, b"".join(json_line(finding.as_record()) for finding in findings))
        archives = _add_archives(release, databases)
        paired = "passed" if len(databases) > 1 else "skipped"
        details = {
            "schema_version": 1,
            "source_file_count": {lang: len(own_files(root)) for lang, root in databases.items()},
            "table_row_counts": _add_tables(release, databases),
            "raw_archives": archives,
            "sandbox_fingerprints": fingerprints,
            "known_issues": dict(sorted(Counter(finding.code for finding in findings).items())),
            "validation": {
                "parallel_source_layout": paired,
                "canonical_english_concepts": "passed" if "en" in databases else "skipped",
                "parquet_roundtrip": "passed",
                "bilingual_row_counts": paired,
            },
        }
        sections = {
            "Using it / 使用方法": _USAGE,
            "Fingerprints / 指纹": markdown_table(["Language", "Fingerprint"], fingerprints.items()),
            "Audit and known issues / 审计与已知问题": _issues_section(findings),
        }
        return release.seal(about, sections, details)
