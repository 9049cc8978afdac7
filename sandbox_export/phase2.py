"""The flat CSV or JSONL tables of ChinaTravel's Phase 2, with the official test subset and a report."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from catalogs.catalog import Catalog
from catalogs.plugins import Plugins, load_catalog
from sandbox_export.checksums import sha256
from sandbox_export.dataset import open_dataset
from sandbox_export.options import name_list
from sandbox_export.parquet import TableRow
from tripforge.dataset import Layout
from tripforge.dataset.exporting import private_splits_of, public_rows, require_verified_texts
from tripforge.dataset.layout import AUDIT_FOLDER, PLAN_ENDINGS, RECORDS_FOLDER
from tripforge.errors import InputError, TripforgeError
from tripforge.outputs import check_output_file, output_file
from tripforge.queries import read_uids
from tripforge.reading import read_json
from tripforge.results import Result
from tripforge.writing import csv_text, json_bytes, json_line

_OFFICIAL = "official_phase2_evaluation"
_COLUMNS = [
    *("uid", "tag", "start_city", "target_city", "days", "people_number"),
    *("hard_logic_py", "hard_logic_nl", "nature_language", "constraint_keys", _OFFICIAL),
]
_JOB = "export_phase2_hf"
_PATH_FIELDS = ("dataset_dir", "output", "report", "official_eval_uids", "official_eval_output", "source_audit_report")


@dataclass(frozen=True)
class Phase2Export:
    dataset_dir: Path
    output: Path
    report: Path
    expected_records: int = 2000
    records_per_shard: int = 0
    official_eval_uids: Path | None = None
    official_eval_output: Path | None = None
    expected_official: int | None = None
    source_audit_report: Path | None = None
    open_splits: Collection[str] = ()  # built as private, and now exported with their programs

    def __post_init__(self) -> None:
        for name in _PATH_FIELDS:
            if isinstance(path := getattr(self, name), str):
                object.__setattr__(self, name, Path(path))

    def check(self) -> None:
        tables = list(filter(None, (self.output, self.official_eval_output)))
        if wrong := [path for path in tables if path.suffix.lower() not in (".csv", ".jsonl")]:
            raise InputError(f"Cannot write {wrong[0]}. Its name must end in .csv or .jsonl.")
        if self.official_eval_output and not self.official_eval_uids:
            raise InputError("--official-eval-output needs --official-eval-uids.")
        outputs, dataset = [*tables, self.report], Layout.of(self.dataset_dir)
        inputs = [self.official_eval_uids, self.source_audit_report, dataset.manifest_file, dataset.uids_file]
        inputs += [self.dataset_dir / name for name in (RECORDS_FOLDER, AUDIT_FOLDER, *PLAN_ENDINGS)]
        for number, path in enumerate(outputs):
            check_output_file(path, _JOB, sources=[*inputs, *outputs[:number]])


class Phase2Report(Result, kw_only=True):
    """ChinaTravel's report. The keys from `output_files` on are there only if the tables were written."""

    format_version: int = 1
    status: str
    records_checked: int
    private_splits: list[str]
    official_phase2_evaluation_records: int
    unique_uids: int
    unique_natural_language_queries: int
    constraint_key_count: int
    constraint_key_counts: dict[str, int]
    overlapping_direct_entity_constraint_records: int
    overlapping_direct_entity_constraint_examples: list[str]
    errors: list[str]
    warnings: list[str]
    wording_clarification_counts: dict[str, int] = {}
    wording_clarifications_total: int = 0
    redundant_or_constraints_removed: int
    records_with_redundant_or_removed: int
    redundant_or_original_indices_by_uid: dict[str, list[int]]
    combined_query_feasible_set_changed: bool = False
    source_dataset: str
    source_seed_plan_audit: dict[str, object] | None
    output_files: list[str] | UnsetType = UNSET
    output_file_sha256: dict[str, str] | UnsetType = UNSET
    canonical_jsonl_sha256: str | UnsetType = UNSET
    list_field_encoding: str | UnsetType = UNSET
    public_fields: list[str] | UnsetType = UNSET
    seed_plans_included: bool | UnsetType = UNSET
    generation_paths_included: bool | UnsetType = UNSET
    official_evaluation_export: dict[str, Any] | UnsetType = UNSET


@dataclass
class _Reading:
    """What came of reading and checking the dataset."""

    rows: list[TableRow] = field(default_factory=list)
    private_splits: Collection[str] = ()
    dropped_ors: dict[str, list[int]] = field(default_factory=dict)  # by uid
    audit: dict[str, object] | None = None
    errors: list[str] = field(default_factory=list)


def _table_bytes(rows: Sequence[TableRow], suffix: str) -> bytes:
    if suffix.lower() == ".jsonl":
        return b"".join(map(json_line, rows))
    cells = ([v if isinstance(v, str | None) else json_line(v).decode().rstrip() for v in row.values()] for row in rows)
    return csv_text([_COLUMNS, *cells]).encode()


def _shards(export: Phase2Export, rows: Sequence[TableRow]) -> dict[Path, bytes]:
    size, suffix = export.records_per_shard, export.output.suffix
    if not size:
        return {export.output: _table_bytes(rows, suffix)}
    folder = export.output.with_suffix("")
    shards = {
        folder / f"part-{start // size:05}{suffix}": _table_bytes(rows[start : start + size], suffix)
        for start in range(0, len(rows), size)
    }
    if stale := sorted(set(folder.glob("part-*")) - shards.keys()):
        raise InputError(f"{stale[0]} is left from another export and would be read with this one. Remove it.")
    return shards


def _errors(export: Phase2Export, rows: Sequence[TableRow], official: Sequence[str]) -> Iterator[str]:
    if len(rows) != export.expected_records:
        yield f"The dataset has {len(rows)} records, but --expected-records is {export.expected_records}."
    if export.expected_official not in (None, len(official)):
        yield f"There are {len(official)} official uids, but --expected-official is {export.expected_official}."
    for uid in sorted(set(official) - {row["uid"] for row in rows}):
        yield f"The official uid {uid} is not in the dataset."
    first_with_text: dict[str, str] = {}
    for row in rows:
        if (first := first_with_text.setdefault(row["nature_language"], row["uid"])) != row["uid"]:
            yield f"{row['uid']} has the same text as {first}."
    if export.source_audit_report:
        audit = read_json(export.source_audit_report)
        if not isinstance(audit, dict) or (audit.get("status"), audit.get("records_checked")) != ("passed", len(rows)):
            yield f"{export.source_audit_report.name} is not a passed audit of {len(rows)} records."


def _redundant_ors(row: TableRow) -> list[int]:
    """The positions of the ORs with a branch that the query requires anyway, as upstream's generator can leave them."""
    programs = [f"\n{program.strip()}\n" for program in row["hard_logic_py"]]  # so that only whole lines match
    return [
        index
        for index, key in enumerate(row["constraint_keys"])
        if key == "either_requirement" and any(other in programs[index] for other in set(programs) - {programs[index]})
    ]


def _numbered(texts: Sequence[str]) -> str:
    return "".join(f"\n{number}. {text}" for number, text in enumerate(texts, 1))


def _drop_redundant_ors(row: TableRow) -> list[int]:
    """Take them out of the row, and return their numbers. A query whose text is no numbered list is left whole."""
    dropped = _redundant_ors(row)
    heading, items, ending = row["nature_language"].rpartition(_numbered(row["hard_logic_nl"]))
    if not dropped or not items:
        return []
    for name in ("hard_logic_py", "hard_logic_nl", "constraint_keys"):
        row[name] = [value for index, value in enumerate(row[name]) if index not in dropped]
    row["nature_language"] = heading + _numbered(row["hard_logic_nl"]) + ending
    return [index + 1 for index in dropped]


def _pins_one_place_twice(row: TableRow, catalog: Catalog) -> bool:
    """Whether several day and time requirements of a record are about one place."""
    recognised = filter(None, map(catalog.recognise, row["hard_logic_py"]))
    timed = (constraint for constraint in recognised if constraint.kind.family == "day_time")
    places = [place for constraint in timed for place in constraint.places]
    return len(set(places)) < len(places)


def _file_keys(files: dict[Path, bytes], rows: Sequence[TableRow], base: Path) -> dict[str, Any]:
    sums = {path.relative_to(base).as_posix(): sha256(data) for path, data in files.items()}
    canonical = sha256(_table_bytes(rows, ".jsonl"))
    return {"output_files": list(sums), "output_file_sha256": sums, "canonical_jsonl_sha256": canonical}


def _write_tables(export: Phase2Export, rows: Sequence[TableRow]) -> dict[str, Any]:
    files = _shards(export, rows)
    report = _file_keys(files, rows, export.output.parent) | {
        "list_field_encoding": "JSON text" if export.output.suffix.lower() == ".csv" else "JSON arrays",
        "public_fields": _COLUMNS,
        "seed_plans_included": False,
        "generation_paths_included": False,
    }
    if path := export.official_eval_output:
        subset = [row for row in rows if row[_OFFICIAL]]
        file = {path: _table_bytes(subset, path.suffix)}
        report["official_evaluation_export"] = _file_keys(file, subset, path.parent) | {"records": len(subset)}
        files |= file
    with ExitStack() as stack:  # no file is renamed into place until all are written
        for path, data in files.items():
            stream = stack.enter_context(output_file(path, _JOB))
            stream.write(data)
            stream.close()
    return report


def _read(export: Phase2Export, official: Sequence[str]) -> _Reading:
    try:
        dataset = open_dataset(export.dataset_dir)
        if dataset.manifest.generator:  # upstream's own datasets are exported by upstream's rules
            require_verified_texts(dataset.folder, dataset.audit)
    except InputError:
        raise
    except TripforgeError as error:
        return _Reading(errors=[str(error)])
    private, chosen = private_splits_of([dataset.folder], name_list(export.open_splits)), set(official)
    reading = _Reading(private_splits=private, audit=dataset.audit_summary())
    for split, row in public_rows(dataset.folder, private):
        row[_OFFICIAL] = row["uid"] in chosen
        if split not in private and (numbers := _drop_redundant_ors(row)):
            reading.dropped_ors[row["uid"]] = numbers
        reading.rows.append({name: row.get(name) for name in _COLUMNS})
    reading.errors += _errors(export, reading.rows, official)
    return reading


def _report(export: Phase2Export, reading: _Reading, catalog: Catalog) -> Phase2Report:
    rows = reading.rows
    open_rows = [row for row in rows if row["hard_logic_py"] is not None]
    keys = Counter(key for row in open_rows for key in row["constraint_keys"])
    overlapping = [row["uid"] for row in open_rows if _pins_one_place_twice(row, catalog)]
    return Phase2Report(
        status="failed" if reading.errors else "passed",
        records_checked=len(rows),
        private_splits=sorted(reading.private_splits),
        official_phase2_evaluation_records=sum(row[_OFFICIAL] for row in rows),
        unique_uids=len({row["uid"] for row in rows}),
        unique_natural_language_queries=len({row["nature_language"] for row in rows}),
        constraint_key_count=len(keys),
        constraint_key_counts=dict(sorted(keys.items())),
        overlapping_direct_entity_constraint_records=len(overlapping),
        overlapping_direct_entity_constraint_examples=overlapping[:20],
        errors=reading.errors,
        warnings=[f"{uid} has several day or time requirements on one place." for uid in overlapping],
        redundant_or_constraints_removed=sum(map(len, reading.dropped_ors.values())),
        records_with_redundant_or_removed=len(reading.dropped_ors),
        redundant_or_original_indices_by_uid=reading.dropped_ors,
        source_dataset=export.dataset_dir.resolve().name,
        source_seed_plan_audit=reading.audit,
    )


def export_phase2(export: Phase2Export, *, plugin: Plugins = None) -> Phase2Report:
    """Write the tables and the report, and return the report. If a check fails, only the report is written.

    No text is reworded. A redundant OR is dropped, which changes no plan's verdict; our own datasets have none.
    A private split's rows have no programs, and the report tells nothing of them.
    """
    export.check()
    official = read_uids(export.official_eval_uids) if export.official_eval_uids else []
    if export.official_eval_uids and not official:
        raise InputError(f"{export.official_eval_uids} is empty. Write one uid a line, or drop --official-eval-uids.")
    reading = _read(export, official)
    report = _report(export, reading, load_catalog(plugin))
    if not reading.errors:
        report = replace(report, **_write_tables(export, reading.rows))
    with output_file(export.report, _JOB) as stream:
        stream.write(json_bytes(report))
    return report
