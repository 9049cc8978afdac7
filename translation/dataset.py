"""Translating a generated dataset: its records, seed plans, counter-plans, `uids.txt` and manifest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from audit.drafting.annotation import is_annotated
from catalogs.catalog import Catalog
from catalogs.plugins import load_catalog
from translation.glossary import Glossary
from translation.jobs import RecordJob, Task, Translation, run_job
from translation.outputs import RecordFolder, record_folder
from translation.provenance import Provenance
from translation.text.checking import TextChecker
from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout, read_manifest
from tripforge.dataset.layout import PLAN_ENDINGS, RECORDS_FOLDER, SEED_PLANS_FOLDER
from tripforge.errors import InputError
from tripforge.public import is_private
from tripforge.queries import Query, iter_queries, read_uids
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox

JOB = "translate queries"


def is_dataset(path: Path) -> bool:
    """Whether a folder is a generator's, finished or not. The drafts of `annotate` have plans too, and no manifest."""
    if not (path / SEED_PLANS_FOLDER).is_dir():
        return False
    return (path / MANIFEST_FILE).is_file() or not is_annotated(next(iter_queries(path)))


def dataset_tasks(source: Path) -> tuple[list[Task], Provenance]:
    """A task for each record, in the order of the list of uids. The records themselves are not kept in memory."""
    dataset = Layout.of(source.absolute())  # a worker may be in another folder
    if not dataset.manifest_file.is_file():
        raise InputError(f"{source} has no {MANIFEST_FILE}. Give a finished dataset.")
    read_manifest(source)  # refuses a broken or newer one before the work
    folders = [name for name in PLAN_ENDINGS if (source / name).is_dir()]
    tasks: dict[str, Task] = {}

    def noted(query: Query) -> Query:
        plans = {folder: dataset.folders[folder].file(query.uid) for folder in folders}
        tasks[query.uid] = Task(query.uid, query.file or query, plans, is_private(query.record))
        return query

    provenance = Provenance.of(source, map(noted, iter_queries(dataset.root)))
    uids = read_uids(dataset.uids_file) if dataset.uids_file.exists() else list(tasks)
    if odd := tasks.keys() ^ set(uids):
        raise InputError(f"{dataset.uids_file} and the records disagree about {min(odd)}. Audit the dataset.")
    return [tasks[uid] for uid in uids], provenance


def template_examples(wanted: Mapping[str, Sequence[str]], records: Iterable[dict[str, Any]]) -> dict[str, list[str]]:
    """As many of the records' sentences for each key as an earlier manifest has."""
    examples: dict[str, list[str]] = {key: [] for key in wanted}
    for record in records:
        keys = record.get("generation_profile", {}).get("constraint_keys", ())
        for key, sentence in zip(keys, record.get("hard_logic_nl", ()), strict=False):
            if key in wanted and len(examples[key]) < len(wanted[key]) and sentence not in examples[key]:
                examples[key].append(sentence)
        if all(len(examples[key]) == len(wanted[key]) for key in wanted):
            break
    return examples


def finish_dataset(source: Path, folder: RecordFolder, english: Sandbox, result: Translation) -> None:
    """Write the list of uids and the source's manifest, with what the translation changes in it."""
    manifest: dict[str, Any] = read_json(source / MANIFEST_FILE)
    uids = result.translated
    records = Layout(folder.files.path)
    manifest |= {"lang": "en", "data_dir": RECORDS_FOLDER, "num_records_generated": len(uids)}
    manifest["translated_from"] = {"lang": "zh", "sandbox_fingerprint": manifest.get("sandbox_fingerprint")}
    manifest["sandbox_fingerprint"] = english.fingerprint
    if wanted := manifest.get("constraint_template_examples"):
        manifest["constraint_template_examples"] = template_examples(
            wanted, (read_json(records.record_file(uid)) for uid in uids)
        )
    if result.untranslated and manifest.get("splits"):
        profiles = (read_json(records.record_file(uid)).get("generation_profile", {}) for uid in uids)
        manifest["splits"] = dict(Counter(profile.get("split") for profile in profiles))
    folder.files.write_text(UIDS_FILE, "".join(f"{uid}\n" for uid in uids))
    folder.files.write_json(MANIFEST_FILE, manifest)


def translate_dataset(
    source: Path | str,
    output: Path | str,
    glossary: Glossary,
    english: Sandbox,
    *,
    rejudge: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    catalog: Catalog | None = None,
) -> Translation:
    """Write the English twin of a Chinese dataset folder by rule. A rerun does only what is missing or has changed.

    With `rejudge`, a record is written only if its proofs hold on `english`.
    """
    source = Path(source)
    tasks, provenance = dataset_tasks(source)
    job = RecordJob(glossary, TextChecker(catalog or load_catalog(), english), english if rejudge else None)
    with record_folder(Path(output), JOB, provenance, source) as folder:
        result = run_job(job, tasks, folder, None, workers, scheduler)
        finish_dataset(source, folder, english, result)
    return result
