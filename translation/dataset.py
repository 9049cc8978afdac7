"""Translating a generated dataset: its records, seed plans, counter-plans, `uids.txt` and manifest."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from audit.dataset.folder import PLAN_FOLDERS, Dataset
from catalogs.constraints import Kind
from translation.glossary import Glossary
from translation.jobs import RecordJob, Task, Translation, run_job
from translation.outputs import output_folder
from tripforge.errors import InputError
from tripforge.llm import Model
from tripforge.queries import read_uids
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox
from tripforge.writing import refuse_overlap, write_json, write_text


def _tasks(source: Path) -> list[Task]:
    """A task for each record, in the order of `uids.txt`."""
    dataset = Dataset.open(source)
    if dataset.manifest_fault:
        raise InputError(f"{source}: {dataset.manifest_fault.message} Give a finished dataset.")
    files = {file.stem: file for file in dataset.record_files()}
    uids = read_uids(source / "uids.txt") if (source / "uids.txt").exists() else list(files)
    if odd := files.keys() ^ set(uids):
        raise InputError(f"{source / 'uids.txt'} and the records disagree about {min(odd)}. Audit the dataset.")
    if not uids:
        raise InputError(f"{source} holds no queries.")
    folders = [name for name in PLAN_FOLDERS if (source / name).is_dir()]
    return [Task(uid, files[uid], {name: dataset.plan_file(name, uid) for name in folders}) for uid in uids]


def _examples(wanted: Mapping[str, Sequence[str]], output: Path, uids: Sequence[str]) -> dict[str, list[str]]:
    """As many English sentences for each key as the source manifest has Chinese ones."""
    examples: dict[str, list[str]] = {key: [] for key in wanted}
    for uid in uids:
        record = read_json(output / "data" / f"{uid}.json")
        keys = record.get("generation_profile", {}).get("constraint_keys", ())
        for key, sentence in zip(keys, record.get("hard_logic_nl", ()), strict=False):
            if key in wanted and len(examples[key]) < len(wanted[key]) and sentence not in examples[key]:
                examples[key].append(sentence)
        if all(len(examples[key]) == len(wanted[key]) for key in wanted):
            break
    return examples


def _manifest(source: Path, output: Path, english: Sandbox, result: Translation) -> dict[str, Any]:
    manifest: dict[str, Any] = read_json(source / "manifest.json")
    uids = result.translated
    manifest |= {"lang": "en", "data_dir": "data", "num_records_generated": len(uids)}
    manifest["translated_from"] = {"lang": "zh", "sandbox_fingerprint": manifest.get("sandbox_fingerprint")}
    manifest["sandbox_fingerprint"] = english.fingerprint
    if wanted := manifest.get("constraint_template_examples"):
        manifest["constraint_template_examples"] = _examples(wanted, output, uids)
    if result.untranslated and manifest.get("splits"):
        profiles = (read_json(output / "data" / f"{uid}.json").get("generation_profile", {}) for uid in uids)
        manifest["splits"] = dict(Counter(profile.get("split") for profile in profiles))
    return manifest


def translate_dataset(
    source: Path,
    output: Path,
    glossary: Glossary,
    english: Sandbox,
    *,
    rejudge: bool = True,
    chinese: Sandbox | None = None,
    model: Model | None = None,
    workers: int | None = None,
    kinds: Mapping[str, Kind] | None = None,
) -> Translation:
    """Write the English twin of a Chinese dataset folder. A rerun does only what is missing or has changed.

    With `rejudge`, a record is written only if its proofs hold on `english`; `chinese` then tells whether a failure
    is the source's. `kinds` is for records that use a user's own constraint kinds.
    """
    refuse_overlap(output, source)
    tasks = _tasks(source)
    job = RecordJob(glossary, output, english if rejudge else None, chinese, kinds and dict(kinds))
    with output_folder(output) as folder:
        (output / "manifest.json").unlink(missing_ok=True)  # it comes last, so an unfinished folder is no dataset
        result = run_job(job, tasks, folder, model, workers)
        write_text(output / "uids.txt", "".join(f"{uid}\n" for uid in result.translated))
        write_json(output / "manifest.json", _manifest(source, output, english, result))
    return result
