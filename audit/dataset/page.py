"""`report.html`: charts, findings and every record of a dataset, in one or both languages, on one page."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from audit.dataset.bookkeeping import LEVELS
from audit.dataset.folder import Dataset
from audit.dataset.freshness import REPORT_FILE, dataset_fingerprint, refuse_inside_dataset
from audit.dataset.result import DatasetAudit
from audit.dataset.views import Gallery, View, packed, view_of
from audit.findings import Finding
from audit.reporting import FINDINGS_FILE, JOB, texts_in_words
from catalogs.constraints import KINDS
from tripforge.cities import BENCHMARK_CITIES, LANGUAGE_NAMES
from tripforge.dataset import DatasetRecord
from tripforge.dataset.layout import AUDIT_FOLDER
from tripforge.errors import InputError
from tripforge.outputs import check_output_file, output_file
from tripforge.pages import page_chunks
from tripforge.reading import iter_jsonl, read_json, typed
from tripforge.workers import parallel_map

_SEVERITIES = ("error", "warning", "note")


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

    @property
    def texts(self) -> str:
        """The three counts; empty for an audit that has none."""
        return texts_in_words(self.report["text_status"]) if "text_status" in self.report else ""


class _Bar(NamedTuple):
    label: str
    size: int
    search: str = ""  # what a click on it looks for among the records


def check_report_file(path: Path, dataset_dirs: Iterable[Path]) -> None:
    """Refuse, before any long work, a page that would replace what it should not."""
    for root in dataset_dirs:
        refuse_inside_dataset(path, root)
    check_output_file(path, JOB)


def write_report(
    path: Path | str, dataset_dirs: Sequence[Path | str | DatasetAudit], *, workers: int | None = None
) -> None:
    """Write the page for a dataset, or for its two languages. The first one gives the charts.

    Pass the result of `audit_dataset(..., for_report=True)` in place of a folder, and no file is read again.
    """
    roots = (source.dataset.root if isinstance(source, DatasetAudit) else Path(source) for source in dataset_dirs)
    check_report_file(Path(path), roots)
    chunks = report_chunks(dataset_dirs, workers=workers)
    with output_file(path, JOB) as stream:
        stream.writelines(chunks)


def report_chunks(dataset_dirs: Sequence[Path | str | DatasetAudit], *, workers: int | None = None) -> Iterator[bytes]:
    """The page that `write_report` writes, piece by piece."""
    if not dataset_dirs:
        raise InputError("A report needs at least one dataset folder.")
    sides = [_side(source, workers) for source in dataset_dirs]
    findings = sorted(
        (
            (found.severity, found.code, side.lang, found.uid, found.field, found.message)
            for side in sides
            for found in side.findings
        ),
        key=lambda row: _SEVERITIES.index(row[0]),
    )
    return page_chunks(
        Path(__file__).with_name("templates") / "report.html",
        title="Dataset report",
        sides=sides,
        languages=LANGUAGE_NAMES,
        manifest=sides[0].dataset.manifest,
        total=sides[0].gallery.counts["total"],
        charts=_charts(sides[0]),
        severities=Counter(row[0] for row in findings),
        finding_kinds=Counter(row[:2] for row in findings),
        findings=packed(msgspec.json.encode(findings)),
    )


def _side(source: Path | str | DatasetAudit, workers: int | None) -> _Side:
    if isinstance(source, DatasetAudit):
        gallery = source.gallery or _read_gallery(source.dataset, workers)
        return _Side(source.dataset, source.report, source.findings, gallery)
    dataset = Dataset.open(source)
    return _Side(dataset, *_stored_audit(dataset.root), _read_gallery(dataset, workers))


def _stored_audit(root: Path) -> tuple[dict[str, Any], list[Finding]]:
    path = root / AUDIT_FOLDER / REPORT_FILE
    if not path.exists():
        return {"status": "missing"}, []
    report = typed(read_json(path), dict[str, Any], path)
    if report.get("dataset_fingerprint") != dataset_fingerprint(root):
        return {"status": "stale"}, []
    return report, [Finding.from_record(line, where) for where, line in iter_jsonl(path.with_name(FINDINGS_FILE))]


def _read_gallery(dataset: Dataset, workers: int | None) -> Gallery:
    gallery = Gallery()
    views = parallel_map(partial(_read_view, dataset), dataset.record_files(), workers=workers, chunk_size=256)
    for view in filter(None, views):
        gallery.add(view)
    return gallery


def _read_view(dataset: Dataset, file: Path) -> View | None:
    """As much as can be read. A broken file is the audit's to report."""
    record, seed_plan, counter_plans = None, None, None
    with suppress(InputError):
        record = typed(read_json(file), DatasetRecord, file)
        seed_plan = read_json(dataset.layout.seed_plan_file(file.stem), allow_nan=True)
        counter_plans = read_json(dataset.layout.counter_plans_file(file.stem), allow_nan=True)
    return view_of(record, seed_plan, counter_plans) if record else None


def _charts(side: _Side) -> dict[str, list[_Bar]]:
    counts, manifest = side.gallery.counts, side.dataset.manifest
    rejections = Counter(manifest.rejections or (str(entry.get("reason")) for entry in manifest.skipped))
    sampled = [key for key in _by_size(counts["key"]) if key not in KINDS or KINDS[key].family != "basic"]
    return {
        "keys": [_Bar(key, counts["key"][key], f"key:{key}") for key in sampled],
        "cities": [
            _Bar(_city_label(name), counts["target"][name], f"to:{name}") for name in _by_size(counts["target"])
        ],
        "days": [_Bar(f"{n} day{'s' * (n != 1)}", size, f"days:{n}") for n, size in sorted(counts["days"].items())],
        "levels": [_Bar(level, counts["level"][level], f"level:{level}") for level in LEVELS if counts["level"][level]],
        "rejections": [_Bar(reason.replace("_", " "), rejections[reason]) for reason in _by_size(rejections)],
    }


def _by_size(counts: Counter[str]) -> Iterable[str]:
    return sorted(+counts, key=lambda name: (-counts[name], name))


def _city_label(name: str) -> str:
    return city.en if (city := BENCHMARK_CITIES.find(name)) else name
