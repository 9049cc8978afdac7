"""The page of an audit's findings, and what the dataset's page shares with it."""

import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

import msgspec

from audit.findings import Finding, Severity
from audit.meanings import code_terms
from tripforge.pages import Shelf, Term, read_terms, report_page
from tripforge.plan_views import TripView, plan_rows

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
FindingLine = dict[str, Any]  # a finding as findings.js takes it

_TEMPLATES = Path(__file__).with_name("templates")


class ShownRecord(msgspec.Struct, kw_only=True, omit_defaults=True):
    """The query, task or sandbox row that findings are about. Its fields are named as findings name them."""

    title: str = ""
    trip: TripView | None = None
    text_status: str = ""
    fields: dict[str, str] = {}
    source: dict[str, str] = {}  # the same fields of the Chinese original


@dataclass
class Evidence:
    """What a page shows beside the findings."""

    home: str = "audit.queries"  # the package that defines the audit's own codes
    files: dict[str, str] = field(default_factory=dict)  # what was audited, by its option's name
    advice: list[tuple[str, str]] = field(default_factory=list)  # to be read first; in English and in Chinese
    _records: dict[str, bytes] = field(default_factory=dict, repr=False)  # compressed, since they may be very many

    def keep(self, uid: str, record: ShownRecord) -> None:
        self._records[uid] = zlib.compress(msgspec.json.encode(record), 1)

    def record(self, uid: str) -> ShownRecord:
        if uid not in self._records:
            return ShownRecord()
        return msgspec.json.decode(zlib.decompress(self._records[uid]), type=ShownRecord)


def file_names(**paths: Path | str | None) -> dict[str, str]:
    """The name of each path that is given. A page gets passed on, so it holds no absolute path."""
    return {option: _short_name(Path(path).resolve()) for option, path in paths.items() if path}


def _short_name(path: Path) -> str:
    name = f"{path.parent.name}/data" if path.name == "data" else path.name
    return os.fsencode(name).decode(errors="replace")


def flat_fields(value: Any, name: str = "") -> dict[str, str]:
    """Every value within a record, by the name that a finding has for it, such as `hard_logic_py[2]`."""
    if isinstance(value, Mapping):
        parts = {f"{name}.{key}" if name else str(key): part for key, part in value.items()}
    elif isinstance(value, list | tuple):
        parts = {f"{name}[{index}]": part for index, part in enumerate(value)}
    else:
        return {name: str(value)}
    return {path: text for key, part in parts.items() for path, text in flat_fields(part, key).items()}


def finding_kinds(findings: Iterable[Finding]) -> list[tuple[tuple[Severity, str, str], int]]:
    """How many findings have each severity, code and origin: the worst first, and then the commonest."""
    counts = Counter((finding.severity, finding.code, str(finding.origin)) for finding in findings)
    return sorted(counts.items(), key=lambda kind: (SEVERITIES.index(kind[0][0]), -kind[1], kind[0]))


def finding_terms(findings: Iterable[Finding], home: str) -> dict[str, Term]:
    return read_terms(_TEMPLATES / "terms.toml") | code_terms((finding.code for finding in findings), home)


def finding_line(finding: Finding) -> FindingLine:
    return finding.as_record() | {"plan": plan_rows(finding.plan)}


def by_record(lines: Iterable[FindingLine]) -> dict[str, list[FindingLine]]:
    """Each uid's findings, the worst first. A record with an error comes before those with none."""
    grouped = defaultdict(list)
    for line in sorted(lines, key=lambda line: SEVERITIES.index(line["severity"])):
        grouped[line["uid"]].append(line)
    return grouped


def finding_parts(lines: Iterable[FindingLine]) -> list[dict[str, str]]:
    """What a record's findings are filtered by."""
    kinds = dict.fromkeys((line["severity"], line["code"], line["origin"]) for line in lines)
    return [{"severity": severity, "code": code, "origin": origin} for severity, code, origin in kinds]


def finding_words(lines: Iterable[FindingLine]) -> str:
    return "\n".join(f"{line['field']} {line['message']}" for line in lines)


def _shelf(findings: Iterable[Finding], evidence: Evidence) -> Shelf:
    shelf = Shelf()
    for uid, lines in by_record(map(finding_line, findings)).items():
        record = evidence.record(uid)
        touched = list(dict.fromkeys(query for line in lines for query in line.get("queries", ())))
        head = uid, record.title, record.trip, record.text_status, finding_parts(lines), touched
        words = "\n".join([finding_words(lines), *record.fields.values(), *record.source.values()])
        shelf.add(head, words, {"findings": lines, "fields": record.fields, "source": record.source})
    return shelf


def findings_page(
    title: str, summary: Mapping[str, object], findings: Sequence[Finding], evidence: Evidence
) -> Iterator[bytes]:
    shelves, terms = {"records": _shelf(findings, evidence)}, finding_terms(findings, evidence.home)
    values = {"summary": summary, "kinds": finding_kinds(findings), "evidence": evidence}
    return report_page(_TEMPLATES / "findings.html", title, shelves, terms, **values)
