"""`report.html`: charts, findings and every record of a dataset, in one or both languages, on one page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from audit.dataset.bookkeeping import LEVELS
from audit.dataset.folder import Dataset, RecordFiles
from audit.dataset.result import DatasetAudit
from audit.dataset.stored import REPORT_FILE, dataset_fingerprint, refuse_inside_dataset
from audit.dataset.views import Gallery, View, last_listed, view_of
from audit.findings import Finding
from audit.findings_page import by_record, finding_kinds, finding_line, finding_parts, finding_terms, finding_words
from audit.reporting import FINDINGS_FILE, JOB, three_answers
from catalogs.constraints import KINDS
from tripforge.dataset import DatasetRecord
from tripforge.dataset.layout import AUDIT_FOLDER
from tripforge.errors import InputError
from tripforge.outputs import check_output_file, output_file
from tripforge.pages import Shelf, Term, city_terms, read_terms, report_page
from tripforge.plan_views import places_by_city, places_shelf
from tripforge.reading import iter_jsonl, read_json, typed
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import parallel_map

_TEMPLATES = Path(__file__).with_name("templates")


class _Side(NamedTuple):
    """One language of the report."""

    dataset: Dataset
    report: dict[str, Any]  # the audit's; its status is passed, failed, stale or missing
    findings: list[Finding]
    gallery: Gallery

    @property
    def lang(self) -> str:
        return self.dataset.lang() or "zh"

    @property
    def status(self) -> str:
        return str(self.report.get("status"))


def check_report_file(path: Path, dataset_dirs: Iterable[Path]) -> None:
    """Refuse, before any long work, a page that would replace what it should not."""
    for root in dataset_dirs:
        refuse_inside_dataset(path, root)
    check_output_file(path, JOB)


def write_report(
    path: Path | str,
    dataset_dirs: Sequence[Path | str | DatasetAudit],
    *,
    sandbox: SandboxSource = None,
    workers: int | None = None,
) -> None:
    """Write the page for a dataset, or for its two languages. The first one gives the charts.

    Pass the result of `audit_dataset(..., for_report=True)` in place of a folder, and no file is read again.
    A folder needs its `sandbox` for the maps, and for why each counter-plan fails.
    """
    roots = (source.dataset.root if isinstance(source, DatasetAudit) else Path(source) for source in dataset_dirs)
    check_report_file(Path(path), roots)
    chunks = report_chunks(dataset_dirs, sandbox=sandbox, workers=workers)
    with output_file(path, JOB) as stream:
        stream.writelines(chunks)


def report_chunks(
    dataset_dirs: Sequence[Path | str | DatasetAudit], *, sandbox: SandboxSource = None, workers: int | None = None
) -> Iterator[bytes]:
    """The page that `write_report` writes, piece by piece."""
    if not dataset_dirs:
        raise InputError("A report needs at least one dataset folder.")
    sides = [_side(source, sandbox, workers) for source in dataset_dirs]
    findings = [finding for side in sides for finding in side.findings]
    counts, manifest = sides[0].gallery.counts, sides[0].dataset.manifest
    texts = sum((Counter(side.report.get("text_status", {})) for side in sides), Counter[str]())
    rejections = Counter(manifest.rejections or (str(entry.get("reason")) for entry in manifest.skipped))
    return report_page(
        _TEMPLATES / "dataset.html",
        "Dataset report",
        _shelves(sides),
        _terms(sides, findings),
        sides=sides,
        manifest=manifest,
        total=counts["total"],
        texts=three_answers(texts) if texts else {},
        charts=_charts(counts),
        keys={key: size for key, size in _by_size(counts["key"]).items() if not _is_basic(key)},
        rejections={reason.replace("_", " "): size for reason, size in _by_size(rejections).items()},
        severities=Counter(finding.severity for finding in findings),
        kinds=finding_kinds(findings),
    )


def _shelves(sides: Sequence[_Side]) -> dict[str, Shelf]:
    shelves = {"findings": _findings_shelf(sides)}
    for number, side in enumerate(sides):
        sandbox, targets = side.gallery.sandbox, side.gallery.counts["target"]
        shelves[f"records-{number}"] = side.gallery.shelf
        shelves[f"places-{number}"] = places_shelf(places_by_city(sandbox, targets) if sandbox else {})
    return shelves


def _findings_shelf(sides: Sequence[_Side]) -> Shelf:
    shelf = Shelf()
    every_line = (finding_line(finding) | {"lang": side.lang} for side in sides for finding in side.findings)
    for uid, lines in by_record(every_line).items():
        statuses = {side.report.get("text_not_by_rule", {}).get(uid) for side in sides}
        doubts = [answer for answer in ("unverified", "wrong") if answer in statuses]
        shelf.add((uid, finding_parts(lines), doubts), finding_words(lines), lines)
    return shelf


def _terms(sides: Sequence[_Side], findings: Sequence[Finding]) -> dict[str, Term]:
    sandboxes = filter(None, (side.gallery.sandbox for side in sides))
    cities = city_terms(city for sandbox in sandboxes for city in sandbox.known_cities)
    return cities | finding_terms(findings, "audit.dataset") | read_terms(_TEMPLATES / "terms.toml")


def _side(source: Path | str | DatasetAudit, sandbox: SandboxSource, workers: int | None) -> _Side:
    if isinstance(source, DatasetAudit):
        gallery = source.gallery or _read_gallery(source.dataset, sandbox, workers)
        return _Side(source.dataset, source.report, source.findings, gallery)
    dataset = Dataset.open(source)
    return _Side(dataset, *_stored_audit(dataset.root), _read_gallery(dataset, sandbox, workers))


def _stored_audit(root: Path) -> tuple[dict[str, Any], list[Finding]]:
    path = root / AUDIT_FOLDER / REPORT_FILE
    if not path.exists():
        return {"status": "missing"}, []
    report = typed(read_json(path), dict[str, Any], path)
    if report.get("dataset_fingerprint") != dataset_fingerprint(root):
        return {"status": "stale"}, []
    return report, [Finding.from_record(line, where) for where, line in iter_jsonl(path.with_name(FINDINGS_FILE))]


def _read_gallery(dataset: Dataset, source: SandboxSource, workers: int | None) -> Gallery:
    sandbox = open_sandbox(source, dataset.lang(), data=dataset.root) if source else None
    files = dataset.record_files()
    gallery, read_view = Gallery(sandbox), partial(_read_view, sandbox, last_listed(dataset.layout, files))
    views = parallel_map(read_view, map(dataset.files_of, files), workers=workers, chunk_size=256)
    for view in filter(None, views):
        gallery.add(view)
    return gallery


def _read_view(sandbox: Sandbox | None, last_name: str, files: RecordFiles) -> View | None:
    """As much as can be read. A broken file is the audit's to report."""
    record, seed_plan, counter_plans = None, None, None
    with suppress(InputError):
        record = typed(read_json(files.record), DatasetRecord, files.record)
        seed_plan = read_json(files.seed_plan, allow_nan=True)
        counter_plans = read_json(files.counter_plans, allow_nan=True)
    return view_of(record, seed_plan, counter_plans, sandbox, listed=files.record.name <= last_name) if record else None


def _charts(counts: Mapping[str, Counter[Any]]) -> dict[str, dict[Any, int]]:
    """For each filter of the page, how many records have each value."""
    return {
        "from": _by_size(counts["start"]),
        "to": _by_size(counts["target"]),
        "split": {name: size for name, size in counts["split"].items() if name},
        "level": {level: counts["level"][level] for level in LEVELS if counts["level"][level]},
        "days": dict(sorted(counts["days"].items())),
        "people": dict(sorted(counts["people"].items())),
    }


def _by_size(counts: Counter[str]) -> dict[str, int]:
    return {name: counts[name] for name in sorted(+counts, key=lambda name: (-counts[name], name))}


def _is_basic(key: str) -> bool:
    return key in KINDS and KINDS[key].family == "basic"
