"""The audit of a whole dataset, re-derived from its files."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from audit.dataset.catalog_page import catalog_page
from audit.dataset.folder import WHOLE, Dataset
from audit.dataset.output import dataset_output
from audit.dataset.programs import LEGACY_LABEL, KeyRules
from audit.dataset.proofs import COUNTER_PLANS
from audit.dataset.record import RecordAudit
from audit.dataset.result import DatasetAudit
from audit.dataset.shortcuts.settings import ShortcutSettings
from audit.dataset.stored import dataset_fingerprint
from audit.dataset.tally import Tally
from audit.dataset.views import Gallery, last_listed
from audit.findings import Code, Finding, errors_in
from catalogs.catalog import Catalog
from catalogs.constraints import KINDS
from catalogs.labels import legacy_labels
from catalogs.plugins import Plugins, load_catalog
from catalogs.profiles import PROFILES
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.console import progress
from tripforge.dataset import FORMAT_VERSION
from tripforge.errors import InputError
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.sandbox.layout import PLACE_TABLES
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import parallel_map

if TYPE_CHECKING:
    from tripforge.llm import Model, ModelOptions

OTHER_SANDBOX = Code("other_sandbox", "error", "The dataset was made with another sandbox than this one.", "source")
NO_COUNTER_PLANS = Code(
    "no_counter_plans", "warning", "The dataset has no counter-plans, as upstream's have none.", "source"
)


def inspect_dataset(
    dataset_dir: Path | str,
    sandbox: Sandbox | SandboxSource = None,
    *,
    expected_records: int | None = None,
    profile: str | None = None,
    lang: Lang | None = None,
    plugin: Plugins = None,
    catalog: Catalog | None = None,
    model: "Model | None" = None,
    workers: int | None = None,
    scheduler: str | None = None,
    for_report: bool = False,
    shortcuts: ShortcutSettings | None = None,
) -> DatasetAudit:
    """Audit a dataset folder and write nothing.

    Each key of `profile`, if one is given, must occur. `for_report` keeps what `write_report` needs of each record.
    A `catalog` that is loaded already stands for `plugin`. A `model` settles the texts that the rules leave unverified.
    With `shortcuts`, a tripforge dataset that has no errors is also tried for how it can be beaten.
    With `scheduler`, the work is done on that Dask cluster.
    """
    dataset = Dataset.open(dataset_dir)
    sandbox = _sandbox_for(dataset, sandbox, lang)
    # Taken first, so that a file changed during the audit leaves it stale.
    fingerprint = dataset_fingerprint(dataset.root)
    rules = _key_rules(dataset, profile, catalog or load_catalog(plugin))
    files = dataset.record_files()
    labels = _label_counts(sandbox) if sandbox.lang == "en" else {}
    findings = [*dataset.file_findings(files), *_check_provenance(dataset, sandbox, labels)]

    tally, gallery = Tally(dataset), Gallery(sandbox) if for_report else None
    job = RecordAudit(dataset, sandbox, rules, last_listed(dataset.layout, files) if for_report else None)
    results = parallel_map(job, map(dataset.files_of, files), workers=workers, chunk_size=64, scheduler=scheduler)
    if model:
        from audit.dataset.by_model import with_texts_settled

        results = with_texts_settled(results, dataset, sandbox, model)
    for checked in progress(results, f"Auditing {sandbox.lang}", len(files)):
        findings += [*checked.findings, *tally.add(checked)]
        if gallery and checked.view:
            gallery.add(checked.view)
    findings += tally.findings(expected_records, rules, must_cover=profile is not None)
    tried = None
    if shortcuts and shortcuts.sample != 0 and dataset.is_ours and not errors_in(findings):
        from audit.dataset.shortcuts.trying import try_shortcuts

        trial = partial(try_shortcuts, dataset, tally.uids_by_split, sandbox, rules.catalog)
        [tried] = parallel_map(trial, [shortcuts], scheduler=scheduler)

    report = {
        "format_version": FORMAT_VERSION,
        "status": "failed" if errors_in(findings) else "passed",
        "profile": rules.profile,
        "dataset_dir": ".",
        "lang": sandbox.lang,
        "dataset_fingerprint": fingerprint,
        "sandbox_fingerprint": sandbox.fingerprint,
        "expected_records": dataset.manifest.num_records_generated if expected_records is None else expected_records,
        **tally.figures(rules),
        "shortcuts": tried,
        "sandbox_canonical_value_counts": labels,
        **{
            f"{severity}s": [f"{f.uid} {f.field}: {f.message}" for f in findings if f.severity == severity]
            for severity in ("error", "warning")
        },
    }
    page = catalog_page(rules.profile, rules.expected, tally, rules.catalog)
    return DatasetAudit(dataset, findings, report, page, gallery)


def audit_dataset(
    dataset_dir: Path | str,
    sandbox: Sandbox | SandboxSource = None,
    *,
    output_dir: Path | str | None = None,
    findings: Path | str | None = None,
    report: Path | str | None = None,
    expected_records: int | None = None,
    profile: str | None = None,
    lang: Lang | None = None,
    plugin: Plugins = None,
    catalog: Catalog | None = None,
    model: "Model | str | None" = None,
    workers: int | None = None,
    scheduler: str | None = None,
    for_report: bool = False,
    shortcut_sample: int | None = None,
    shortcut_time_limit: float | None = None,
    **model_options: "Unpack[ModelOptions]",
) -> DatasetAudit:
    """`inspect_dataset`, and then write the audit's files, a copy of the `findings` and the page `report` if asked.

    The files go to `output_dir`, or else to the dataset's `audit/` folder, unless the dataset is read-only.
    The shortcuts are tried for a report, or if one of their two options is given.
    """
    for_report = for_report or report is not None
    shortcuts = ShortcutSettings.from_options(shortcut_sample, shortcut_time_limit, for_report=for_report)
    dataset = Dataset.open(dataset_dir)
    with dataset_output(dataset.root, output_dir, findings, report) as output, ExitStack() as stack:
        opened = None
        if model or model_options:
            from tripforge.llm import using_model

            opened = stack.enter_context(using_model(model, role="audit", workers=workers, **model_options))
        audit = inspect_dataset(
            dataset_dir,
            sandbox,
            expected_records=expected_records,
            profile=profile,
            lang=lang,
            plugin=plugin,
            catalog=catalog,
            model=opened,
            workers=workers,
            scheduler=scheduler,
            for_report=for_report,
            shortcuts=shortcuts,
        )
        return audit if opened and opened.dry_run else output.write(audit)


def _sandbox_for(dataset: Dataset, sandbox: Sandbox | SandboxSource, lang: Lang | None) -> Sandbox:
    found = dataset.lang()
    lang = sandbox.lang if isinstance(sandbox, Sandbox) else lang or found
    if found and lang and found != lang:
        raise InputError(
            f"{dataset.root} is in {LANGUAGE_NAMES[found]}, but this run is in {LANGUAGE_NAMES[lang]}. "
            "Use a sandbox and --lang of the dataset's language."
        )
    return sandbox if isinstance(sandbox, Sandbox) else open_sandbox(sandbox, lang, data=dataset.root)


def _key_rules(dataset: Dataset, asked_for: str | None, catalog: Catalog) -> KeyRules:
    """Upstream's profiles bind its own kind of dataset, the contest's. Any other may use every kind, and need not."""
    manifest = dataset.manifest
    profile = asked_for or (manifest.profile if manifest.profile in PROFILES else None) or "full"
    is_bound = bool(asked_for) or manifest.settings.get("preset", "contest") == "contest"
    users_own = manifest.constraint_template_catalog.keys() - KINDS.keys()
    allowed = {*(catalog.keys_of_profile(profile) if is_bound else catalog.kinds), "party_capacity", *users_own}
    expected = PROFILES[profile] if is_bound else ()
    return KeyRules(catalog, profile, allowed, expected, manifest.sampling_config, from_catalog=dataset.is_ours)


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
        yield NO_COUNTER_PLANS.at(WHOLE, COUNTER_PLANS, message)
    for kind in PLACE_TABLES:
        for label in sorted(legacy_labels(kind).keys() & labels.get(kind, {}).keys()):
            message = f"The sandbox has the legacy {kind} label {label!r}. Run `tripforge release fix-sandbox`."
            yield LEGACY_LABEL.at(WHOLE, "sandbox", message, suggestion=legacy_labels(kind)[label])
