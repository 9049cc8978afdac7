"""The verification bundle: a release's plans and counter-plans, kept apart from it, and judged again on request."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.findings import errors_in
from catalogs.plugins import Plugins
from sandbox_export.about import About
from sandbox_export.dataset import AuditedDataset
from sandbox_export.manifest import RELEASE_MANIFEST, ReleaseManifest, read_release_manifest
from sandbox_export.parquet import Columns
from sandbox_export.query_card import proof_sections
from sandbox_export.scratch import inner_folder
from sandbox_export.sealing import Release
from tripforge.cities import LANGS, LANGUAGE_NAMES, Lang
from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout
from tripforge.dataset.exporting import public_rows
from tripforge.dataset.layout import COUNTER_PLANS_FOLDER, PARTS, PLAN_ENDINGS, RECORDS_FOLDER, SEED_PLANS_FOLDER
from tripforge.dataset.shards import StoredFile, in_shards, unpacked
from tripforge.dataset.storing import shard_files
from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256
from tripforge.public import PLAN_FIELDS, manifest_for_bundle, only, record_for_bundle
from tripforge.queries import iter_queries, released_files, released_split
from tripforge.reading import parse_json, read_json
from tripforge.sandbox.locate import SandboxSource, locate_databases, open_sandbox
from tripforge.writing import json_bytes

_INDEXED = {"record": RECORDS_FOLDER, "seed_plan": SEED_PLANS_FOLDER, "counter_plans": COUNTER_PLANS_FOLDER}
_INDEX_COLUMNS: Columns = dict.fromkeys(("uid", *_INDEXED), "text")
_SUMMARY = (
    "The answers to a query release: a plan that meets each query and, for each requirement, a plan that breaks that "
    "one alone. Keep it away from the systems under test. Each config lists the files of each query.\n\n"
    "查询集的答案：每条查询的可行行程，以及每项要求对应的、仅违反该项要求的行程。请勿提供给被测系统。"
)
_USAGE = "```sh\ntripforge release verify RELEASE --bundle . --sandbox SANDBOX\n```"
_SHARED_FACTS = ("splits", "private_splits", "sandbox_fingerprints", "settings", "audit")


def _allowed_bytes(folder: str, file: StoredFile, *, private: bool) -> bytes:
    """A record's or a plan's file without what may not leave it. Mostly that is the file as it is."""
    content = file.read_bytes()
    if folder == COUNTER_PLANS_FOLDER:
        return content
    fields = parse_json(content.decode("utf-8-sig"), file)
    allowed = record_for_bundle(fields, private=private) if folder == RECORDS_FOLDER else only(PLAN_FIELDS, fields)
    return content if allowed == fields else json_bytes(allowed)


def _add_folder(bundle: Release, lang: Lang, layout: Layout, folder: str, uids: Mapping[str, bool]) -> dict[str, str]:
    """Add a folder in the dataset's layout, and say which file has each uid. `uids` says whether each is private."""
    files = {uid: file for uid in uids if (file := layout.folders[folder].file(uid)).is_file()}
    contents = ((uid, _allowed_bytes(folder, file, private=uids[uid])) for uid, file in files.items())
    if layout.is_sharded:
        for name, content in shard_files(folder, ((uid, unpacked(PARTS[folder], data)) for uid, data in contents)):
            bundle.add(f"{lang}/{name}", content)
        return {uid: f"{lang}/{folder}/{name}" for name, members in in_shards(files) for uid in members}
    inside = Path(lang, layout.folders[folder].path.relative_to(layout.root)).as_posix()
    paths = {uid: f"{inside}/{file.name}" for uid, file in files.items()}
    for uid, content in contents:
        bundle.add(paths[uid], content)
    return paths


def _add_dataset(
    bundle: Release, dataset: AuditedDataset, splits: Mapping[str, Sequence[str]], private_splits: Sequence[str]
) -> None:
    """Files are added by their uids, so nothing else that lies in the dataset's folder comes along."""
    lang, layout = dataset.lang, Layout.of(dataset.folder)
    manifest = read_json(layout.manifest_file)
    if private_splits:
        manifest["private_splits"] = sorted({*private_splits, *dataset.manifest.private_splits})
    bundle.add(f"{lang}/{MANIFEST_FILE}", json_bytes(manifest_for_bundle(manifest, private=bool(private_splits))))
    if layout.uids_file.is_file():
        bundle.add(f"{lang}/{UIDS_FILE}", layout.uids_file.read_bytes())
    privacy = {uid: split in private_splits for split, uids in splits.items() for uid in uids}
    paths = {folder: _add_folder(bundle, lang, layout, folder, privacy) for folder in (RECORDS_FOLDER, *PLAN_ENDINGS)}
    for split, uids in splits.items():
        index = [{"uid": uid} | {name: paths[folder].get(uid) for name, folder in _INDEXED.items()} for uid in uids]
        bundle.add_table(f"data/{lang}/{split}.parquet", index, _INDEX_COLUMNS, config=lang, split=split)


def seal_bundle(
    bundle: Release,
    release: Release,
    datasets: Sequence[AuditedDataset],
    splits: Mapping[str, Sequence[str]],
    about: About,
    facts: Mapping[str, Any],
) -> None:
    """Copy and index each dataset's records and plans. `splits`, `about` and `facts` are those of their release."""
    for dataset in datasets:
        _add_dataset(bundle, dataset, splits, facts["private_splits"])
    details = {"proves": release.sums[RELEASE_MANIFEST]} | {name: facts[name] for name in _SHARED_FACTS}
    bundle.seal(
        replace(about, kind="verification", name=f"{about.name}-verification", summary=_SUMMARY),
        {"Judging the proofs again / 重新验证": _USAGE} | proof_sections(details),
        details,
        packed=about.languages,
    )


def _unproved(
    release: Path, manifest: ReleaseManifest, lang: Lang, dataset: Path, not_by_rule: Mapping[str, str]
) -> Iterator[str]:
    """The uids of the released queries that are not, field for field, a record of the bundle as it was audited."""
    proved = {digest(split, row) for split, row in public_rows(dataset, manifest.private_splits)}
    for file in released_files(release):
        if file.parent.name != lang:
            continue
        split = released_split(file)
        for query in iter_queries(file):
            row, verifier = dict(query.record), not_by_rule.get(query.uid, "rule")
            claimed = row.pop("text_verified_by", verifier)  # a release of version 0.1.0 claims nothing
            # Later rules may come to understand a text that once needed a model or a reviewer.
            if digest(split, row) not in proved or verifier not in (claimed, "rule"):
                yield query.uid


def judge_bundle(
    release: Path, bundle: Path, sandbox: SandboxSource, workers: int | None, plugin: Plugins
) -> tuple[int, dict[str, str]]:
    """Audit a sound bundle again. Returns how many records were judged, and what is wrong with which."""
    from audit.dataset import inspect_dataset

    manifest = read_release_manifest(release)
    if not (bundle / RELEASE_MANIFEST).is_file() or read_release_manifest(bundle).proves != file_sha256(
        release / RELEASE_MANIFEST
    ):
        raise InputError("--bundle is not the verification bundle of this release. Give the one written with it.")
    judged = 0
    problems: dict[str, str] = {}
    with ExitStack() as stack:
        ships_one = "sandbox" in manifest.packed_folders
        for lang in (lang for lang in LANGS if lang in manifest.configs):
            given = not ships_one or (sandbox and lang in locate_databases(sandbox))
            world = open_sandbox(sandbox if given else stack.enter_context(inner_folder(release, "sandbox")), lang)
            if manifest.sandbox_fingerprints.get(lang) not in (None, world.fingerprint):
                raise InputError(
                    f"{world.root} is not the sandbox that the {LANGUAGE_NAMES[lang]} queries were proved on. Give "
                    f"--sandbox the one with the fingerprint {manifest.sandbox_fingerprints[lang]}."
                )
            dataset = stack.enter_context(inner_folder(bundle, lang))
            audit = inspect_dataset(dataset, world, workers=workers, plugin=plugin)
            judged += audit.report["records_checked"]
            problems |= {f"{lang} {f.uid} {f.field}": f.message for f in errors_in(audit.findings)}
            if audit.passed:
                for uid in _unproved(release, manifest, lang, dataset, audit.report["text_not_by_rule"]):
                    problems[f"{lang} {uid}"] = "the released query is not the one that the bundle proves"
    return judged, problems
