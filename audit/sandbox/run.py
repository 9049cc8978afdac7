"""Running every rule on a sandbox, and telling the faults of the source from those of the translation."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from audit.discovery import rules_in
from audit.findings_page import Evidence, ShownRecord, file_names, flat_fields
from audit.reporting import AuditReport, audit_output
from audit.sandbox.comparison import LABEL_DIFFERS, differences
from audit.sandbox.database import ENGLISH_HOTEL_NAME, Database, Fault, describe, text_of
from audit.sandbox.impact import with_queries
from audit.sandbox.rules.labels import LABEL_VARIANT
from tripforge.cities import BENCHMARK_CITIES, CityName, Lang
from tripforge.queries import Query, iter_queries
from tripforge.sandbox.contents import read_cities, table_files
from tripforge.sandbox.layout import expected_files
from tripforge.sandbox.locate import SandboxSource, locate_databases
from tripforge.sandbox.raw import RawRow

Sandboxes = SandboxSource | Mapping[Lang, Path]
Queries = Iterable[Query] | Path | str | None

DEFAULT_OUTPUT_DIR = Path("artifacts/audit-sandbox")


def audit_sandbox(sandbox: Sandboxes = None, queries: Queries = None) -> list[Fault]:
    """The faults of a sandbox, given as for `--sandbox` or as each language's database folder.

    With both languages, a fault that both have is reported once, for the Chinese file, with the origin `source`.
    """
    return cast(list[Fault], sandbox_report(sandbox, queries).findings)


def sandbox_report(
    sandbox: Sandboxes = None,
    queries: Queries = None,
    *,
    findings: Path | str | None = None,
    output_dir: Path | str | None = None,
) -> AuditReport:
    """`audit_sandbox` with its counts. With `output_dir` or `findings`, the findings and the page are written too."""
    roots = sandbox if isinstance(sandbox, Mapping) else locate_databases(sandbox, partial=True)
    if output_dir is None and findings is None:
        return _report(roots, queries)
    sources = [*roots.values(), Path(queries) if isinstance(queries, Path | str) else None]
    findings_file = Path(findings) if findings else None
    with audit_output(Path(output_dir or DEFAULT_OUTPUT_DIR), findings_file, sources=sources) as output:
        report = _report(roots, queries)
        output.write(report)
    return report


def _report(roots: Mapping[Lang, Path], queries: Queries) -> AuditReport:
    databases = _load(roots)
    faults = _of_both(databases["zh"], databases["en"]) if len(databases) == 2 else _of_one(*databases.values())
    faults.sort(key=lambda fault: (fault.uid.partition(":")[0], getattr(fault.where, "number", 0)))
    faults = with_queries(
        faults, databases, iter_queries(queries) if isinstance(queries, Path | str) else queries or ()
    )
    checked = sum(len(rows) for database in databases.values() for rows in database.files.values())
    details = {"languages": list(databases), "queries_touched": len({uid for fault in faults for uid in fault.queries})}
    folder, queries_file = next(iter(roots.values())).parent, queries if isinstance(queries, Path | str) else None
    evidence = Evidence("audit.sandbox", file_names(sandbox=folder, queries=queries_file))
    for fault in faults:
        if isinstance(fault.where, RawRow):
            evidence.keep(fault.uid, _shown_row(fault.where, databases[fault.lang]))
    return AuditReport("Sandbox audit", checked, faults, details, evidence=evidence)


def _shown_row(row: RawRow, database: Database) -> ShownRecord:
    original = database.twin(row) if database.lang == "en" else None
    return ShownRecord(
        title=describe(row), fields=flat_fields(row.cells), source=flat_fields(original.cells) if original else {}
    )


def _cities_of(roots: list[Path]) -> list[CityName]:
    """A city is in the sandbox if it is declared, or if either language has a table of its places."""
    with_places = {file.cities[0] for root in roots for file in table_files(root) if len(file.cities) == 1}
    known = dict.fromkeys(city for root in roots for city in read_cities(root))
    return [city for city in known if city in with_places or city not in BENCHMARK_CITIES]


def _load(roots: Mapping[Lang, Path]) -> dict[Lang, Database]:
    expected = expected_files(_cities_of(list(roots.values())))
    return {lang: Database(root, lang, expected) for lang, root in roots.items()}


def _of_one(database: Database) -> list[Fault]:
    return cast(list[Fault], [fault for check in rules_in("audit.sandbox.rules") for fault in check(database)])


def _of_both(chinese: Database, english: Database) -> list[Fault]:
    chinese.pair_with(english)
    of_source = _of_one(chinese)
    known = {_identity(fault, fault.where) for fault in of_source}
    own = [
        replace(fault, origin="translation") for fault in _of_one(english) if not _is_inherited(fault, english, known)
    ]
    misspelt = {fault.uid for fault in own if fault.code == LABEL_VARIANT.name}
    compared = (
        fault
        for fault in differences(chinese, english)
        if fault.code != LABEL_DIFFERS.name or fault.uid not in misspelt
    )
    return [*of_source, *own, *compared]


def _identity(fault: Fault, where: object, column: str | None = None) -> Hashable:
    return fault.code, column or fault.ref.name, (where.path, where.number) if isinstance(where, RawRow) else where


def _is_inherited(fault: Fault, english: Database, known: set[Hashable]) -> bool:
    if not isinstance(row := fault.where, RawRow):
        return _identity(fault, row) in known
    original = english.twin(row)
    if original is None:
        return False
    # The copy may have gained an ending that keeps it distinct, as "(No. 2)".
    name, given = ("".join(text.split()) for text in (text_of(row, "name"), text_of(original, ENGLISH_HOTEL_NAME)))
    is_copied = fault.ref.name == "name" and (name == given or name.startswith(f"{given}("))
    return _identity(fault, original) in known or (
        is_copied and _identity(fault, original, ENGLISH_HOTEL_NAME) in known
    )
