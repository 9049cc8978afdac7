"""The audit of a whole dataset, re-derived from its files."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.dataset.catalog_page import catalog_page
from audit.dataset.folder import FORMAT_VERSION, PLAN_FOLDERS, WHOLE, Dataset
from audit.dataset.freshness import CATALOG_FILE, FINDINGS_FILE, REPORT_FILE, dataset_fingerprint
from audit.dataset.programs import LEGACY_LABEL, KeyRules
from audit.dataset.record import RecordAudit
from audit.dataset.tally import Tally
from audit.dataset.views import Gallery
from audit.findings import Code, Finding, errors_in
from audit.reporting import AuditReport
from catalogs.constraints import KINDS
from catalogs.labels import legacy_labels
from catalogs.profiles import PROFILES, profile_keys
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.console import progress
from tripforge.errors import InputError
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import parallel_map
from tripforge.writing import claimed_folder, refuse_overlap, write_json, write_text

OTHER_SANDBOX = Code("other_sandbox", "error", "The dataset was made with another sandbox than this one.", "source")
NO_COUNTER_PLANS = Code(
    "no_counter_plans", "warning", "The dataset has no counter-plans, as upstream's have none.", "source"
)


@dataclass(frozen=True)
class DatasetAudit:
    dataset: Dataset
    findings: list[Finding]
    report: dict[str, Any]  # the content of `audit_report.json`
    catalog: str  # the content of `constraint_dsl_catalog.md`
    gallery: Gallery | None  # the records as `write_report` shows them, if `for_report` was set

    @property
    def passed(self) -> bool:
        return not errors_in(self.findings)

    @property
    def summary(self) -> AuditReport:
        return AuditReport("Dataset audit", self.report["records_checked"], self.findings)


def inspect_dataset(
    dataset_dir: Path | str,
    sandbox: Sandbox | SandboxSource = None,
    *,
    expected_records: int | None = None,
    profile: str | None = None,
    lang: Lang | None = None,
    workers: int | None = None,
    for_report: bool = False,
) -> DatasetAudit:
    """Audit a dataset folder and write nothing.

    Each key of `profile`, if one is given, must occur. `for_report` keeps what `write_report` needs of each record.
    """
    dataset = Dataset.open(dataset_dir)
    sandbox = _sandbox_for(dataset, sandbox, lang)
    # Taken first, so that a file changed during the audit leaves it stale.
    fingerprint = dataset_fingerprint(dataset.root)
    rules = _key_rules(dataset, profile)
    files = dataset.record_files()
    labels = _label_counts(sandbox) if sandbox.lang == "en" else {}
    findings = [*dataset.file_findings(files), *_check_provenance(dataset, sandbox, labels)]

    tally, gallery = Tally(dataset), Gallery() if for_report else None
    results = parallel_map(RecordAudit(dataset, sandbox, rules, for_report), files, workers=workers, chunk_size=64)
    for checked in progress(results, f"Auditing {sandbox.lang}", len(files)):
        findings += [*checked.findings, *tally.add(checked)]
        if gallery and checked.view:
            gallery.add(checked.view)
    findings += tally.findings(expected_records, rules.profile, must_cover=profile is not None)

    report = {
        "format_version": FORMAT_VERSION,
        "status": "failed" if errors_in(findings) else "passed",
        "profile": rules.profile,
        "dataset_dir": ".",
        "lang": sandbox.lang,
        "dataset_fingerprint": fingerprint,
        "sandbox_fingerprint": sandbox.fingerprint,
        "expected_records": dataset.manifest.num_records_generated if expected_records is None else expected_records,
        **tally.figures(rules.profile),
        "sandbox_canonical_value_counts": labels,
        **{
            f"{severity}s": [f"{f.uid} {f.field}: {f.message}" for f in findings if f.severity == severity]
            for severity in ("error", "warning")
        },
    }
    return DatasetAudit(dataset, findings, report, catalog_page(rules.profile, PROFILES[rules.profile], tally), gallery)


def audit_dataset(
    dataset_dir: Path | str,
    sandbox: Sandbox | SandboxSource = None,
    *,
    expected_records: int | None = None,
    profile: str | None = None,
    lang: Lang | None = None,
    workers: int | None = None,
    for_report: bool = False,
    findings_file: Path | None = None,
) -> DatasetAudit:
    """`inspect_dataset`, and then write the dataset's `audit/` folder and, if asked, a copy of the findings."""
    if findings_file:
        refuse_inside_dataset(findings_file, Path(dataset_dir))
    audit = inspect_dataset(
        dataset_dir,
        sandbox,
        expected_records=expected_records,
        profile=profile,
        lang=lang,
        workers=workers,
        for_report=for_report,
    )
    root = audit.dataset.root
    with claimed_folder(root / "audit"):
        # The report goes first and comes last, so it never stands beside the findings of another run.
        (root / REPORT_FILE).unlink(missing_ok=True)
        audit.summary.write_findings(root / FINDINGS_FILE)
        write_text(root / CATALOG_FILE, audit.catalog)
        write_json(root / REPORT_FILE, audit.report)
    if findings_file:
        audit.summary.write_findings(findings_file)
    return audit


def refuse_inside_dataset(output: Path, root: Path) -> None:
    """Refuse an output that would replace, or pass for, a file of the dataset."""
    owned = ("data", *PLAN_FOLDERS, "manifest.json", "uids.txt", REPORT_FILE, CATALOG_FILE)
    as_record = root / output.name if output.suffix.lower() == ".json" else None
    refuse_overlap(output, as_record, *(root / name for name in owned))


def _sandbox_for(dataset: Dataset, sandbox: Sandbox | SandboxSource, lang: Lang | None) -> Sandbox:
    found = dataset.lang()
    lang = sandbox.lang if isinstance(sandbox, Sandbox) else lang or found
    if found and lang and found != lang:
        raise InputError(
            f"{dataset.root} is in {LANGUAGE_NAMES[found]}, but this run is in {LANGUAGE_NAMES[lang]}. "
            "Use a sandbox and --lang of the dataset's language."
        )
    return sandbox if isinstance(sandbox, Sandbox) else open_sandbox(sandbox, lang, data=dataset.root)


def _key_rules(dataset: Dataset, profile: str | None) -> KeyRules:
    manifest = dataset.manifest
    profile = profile or (manifest.profile if manifest.profile in PROFILES else None) or "full"
    users_own = manifest.constraint_template_catalog.keys() - KINDS.keys()
    allowed = {*profile_keys(profile), "party_capacity", *users_own}
    return KeyRules(profile, allowed, manifest.sampling_config, from_catalog=dataset.is_ours)


def _label_counts(sandbox: Sandbox) -> dict[str, dict[str, int]]:
    counts = {
        kind: Counter(place.label for city in sandbox.cities.values() for place in city.rows(kind))
        for kind in PLACE_TABLES
    }
    return {kind: dict(sorted(labels.items())) for kind, labels in counts.items()}


def _check_provenance(dataset: Dataset, sandbox: Sandbox, labels: dict[str, dict[str, int]]) -> Iterator[Finding]:
    if (stated := dataset.manifest.sandbox_fingerprint) not in (None, sandbox.fingerprint):
        message = f"The dataset was made with the sandbox {stated}, but this one is {sandbox.fingerprint}."
        yield OTHER_SANDBOX.at(WHOLE, "sandbox_fingerprint", message)
    if not dataset.has_counter_plans:
        message = "The dataset has no counter-plans, so nothing shows that its requirements matter."
        yield NO_COUNTER_PLANS.at(WHOLE, "counter_plans", message)
    for kind in PLACE_TABLES:
        for label in sorted(legacy_labels(kind).keys() & labels.get(kind, {}).keys()):
            message = f"The sandbox has the legacy {kind} label {label!r}. Run `tripforge release fix-sandbox`."
            yield LEGACY_LABEL.at(WHOLE, "sandbox", message, suggestion=legacy_labels(kind)[label])
