"""Fetching a sandbox or queries from a hub: one revision, checked, unpacked safely, then moved into place."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal

from sandbox_export.archives import unpack
from sandbox_export.checksums import SUMS_FILE, differences, folder_sums
from sandbox_export.hubs.repo import HubError, Repo, Snapshot, open_repo, repository_class, retrying
from sandbox_export.manifest import CARD_FILE, RELEASE_MANIFEST, read_release_manifest
from sandbox_export.provenance import SOURCE_FILE, Fetched, read_note
from sandbox_export.scratch import scratch_folder
from sandbox_export.integrity import is_hub_file, read_sums, require_sound
from tripforge.console import progress
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import file_sha256, tree_files, tree_fingerprint
from tripforge.queries import iter_queries
from tripforge.reading import read_text
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.locate import data_home, fetched_sandbox
from tripforge.writing import staged_folder, write_json, write_jsonl

Part = Literal["sandbox", "queries"]

_OFFICIAL_ROWS = {
    "easy": 300,
    "medium": 150,
    "human": 154,
    "preference_base50": 50,
    "human1000": 1000,
    "phase2_full": 2000,
    "phase2_competition_test": 100,
}
# What the Chinese ZIP is known to be at the pinned revision, from outside the repository.
_PINNED_ZH_SHA256 = "42d95ff7b8f96574d0ee972ca77599258e4854a219617868caeb462b79c715bd"


def _download_all(repo: Repo, snapshot: Snapshot, paths: Iterable[str], folder: Path) -> None:
    for path in progress(list(paths), f"Fetching {repo.id}"):
        repo.download(snapshot, path, folder)


def _download_release(repo: Repo, snapshot: Snapshot, folder: Path) -> None:
    """The files that a release lists. A repository may hold others, and they are no part of it."""
    repo.download(snapshot, RELEASE_MANIFEST, folder)
    manifest = read_release_manifest(folder)
    listed = {SUMS_FILE, *manifest.files, *(f"{name}.zip" for name in manifest.packed_folders)}
    _download_all(repo, snapshot, sorted(listed & snapshot.files.keys()), folder)


def download_release(address: str, folder: Path) -> None:
    """Copy the release at `hub:owner/name@revision` into `folder`."""
    repo, revision = open_repo(address)
    _download_release(repo, retrying(partial(repo.snapshot, revision or repo.branch)), folder)


def _keep_card(repo: Repo, snapshot: Snapshot, stage: Path, note: Fetched) -> None:
    import yaml

    if CARD_FILE in snapshot.files:
        note.sha256[CARD_FILE] = file_sha256(repo.download(snapshot, CARD_FILE, stage))
        header = re.match(r"\s*---\s*\n(.*?)\n---", read_text(stage / CARD_FILE), re.DOTALL)
        try:
            licence = yaml.safe_load(header[1])["license"] if header else None
        except (yaml.YAMLError, TypeError, KeyError, RecursionError):
            licence = None
        licence = licence[0] if isinstance(licence, list) and licence else licence
        note.license = "-".join(licence.lower().split()) if isinstance(licence, str) else None
    if not note.license:
        note.warnings.append("The card states no licence. Ask the authors before you pass the data on.")


def _store_sandbox(repo: Repo, snapshot: Snapshot, stage: Path, note: Fetched) -> None:
    with scratch_folder() as scratch:
        note.sha256[RELEASE_MANIFEST] = file_sha256(repo.download(snapshot, RELEASE_MANIFEST, scratch))
        manifest = read_release_manifest(scratch)
        note.release_version = manifest.release_version
        if not (langs := [lang for lang in DATABASE_FOLDERS if lang in manifest.raw_archives]):
            raise InputError(f"{repo} holds no sandbox release. For queries, run `tripforge fetch queries`.")
        for lang in langs:
            archive, sums, root = manifest.raw_archives[lang], f"manifests/{SUMS_FILE}.{lang}", DATABASE_FOLDERS[lang]
            for path in (archive, sums):
                file, entry = repo.download(snapshot, path, scratch), manifest.files.get(path)
                note.sha256[path] = file_sha256(file)
                if not entry or (entry.size, entry.sha256) != (file.stat().st_size, note.sha256[path]):
                    raise TripforgeError(f"{path} on {repo} does not match {RELEASE_MANIFEST}. Try the other hub.")
            if note.pinned and lang == "zh" and note.sha256[archive] != _PINNED_ZH_SHA256:
                raise TripforgeError(f"{archive} on {repo} is not the known one. To take it anyway, give --revision.")
            unpack(scratch / archive, stage / root, root)
            for path, problem in differences(read_sums(scratch / sums), folder_sums(stage / root)).items():
                raise TripforgeError(f"{archive} on {repo} does not match {sums}: {path} is {problem}.")
            note.fingerprints[lang] = tree_fingerprint(stage / root)
    if CARD_FILE in manifest.files and manifest.files[CARD_FILE].sha256 != note.sha256.get(CARD_FILE):
        note.warnings.append(f"{CARD_FILE} was edited after the manifest was made. The data matches the manifest.")


def _store_release_queries(repo: Repo, snapshot: Snapshot, stage: Path, note: Fetched) -> None:
    _download_release(repo, snapshot, stage)
    require_sound(stage, repo)
    manifest = read_release_manifest(stage)
    if manifest.kind != "queries":
        raise InputError(f"{repo} holds a {manifest.kind} release, not queries.")
    note.release_version, note.sha256 = manifest.release_version, folder_sums(stage)
    note.splits = {path: sum(1 for _ in iter_queries(stage / path)) for path in manifest.jsonl_files}
    if "sandbox" in manifest.packed_folders:
        unpack(stage / "sandbox.zip", stage / "sandbox", "sandbox")


def _store_table_queries(repo: Repo, snapshot: Snapshot, stage: Path, note: Fetched) -> None:
    """Each CSV split as published under `csv/`, and as one JSONL file with real lists."""
    tables = sorted(path for path in snapshot.files if path.endswith(".csv") and not is_hub_file(path))
    if not tables:
        raise InputError(f"{repo} holds neither CSV tables nor a query release. Check the repository's name.")
    _download_all(repo, snapshot, tables, stage / "csv")
    note.sha256 |= folder_sums(stage / "csv")
    shards: dict[str, list[str]] = {}
    for path in tables:
        shards.setdefault(re.sub(r"part-\d+$", "full", path.removesuffix(".csv")).replace("/", "_"), []).append(path)
    for split, paths in shards.items():
        file = stage / f"{split}.jsonl"
        try:
            write_jsonl(file, (query.record for path in paths for query in iter_queries(stage / "csv" / path)))
            note.splits[file.name] = sum(1 for _ in iter_queries(file))  # also finds a uid that two shards share
        except InputError as error:
            reason = str(error).replace(f"{stage}/", "")
            raise TripforgeError(f"The split {split} of {repo} is faulty: {reason}") from error


def _check_row_counts(repo: Repo, note: Fetched) -> None:
    for split, expected in _OFFICIAL_ROWS.items():
        if (found := note.splits.get(f"{split}.jsonl", 0)) != expected:
            raise TripforgeError(
                f"The split {split} of {repo} has {found:,} queries, not the official {expected:,}. "
                f"Try the other hub or, to take it as it is, `tripforge fetch queries --revision {repo.branch}`."
            )


def _resolve(repo: Repo, revision: str | None) -> tuple[Snapshot, Fetched]:
    warnings = []
    if not revision and (pin := repo.pins.get(repo.id)):
        try:
            snapshot = retrying(partial(repo.snapshot, pin))
            return snapshot, Fetched(repo.hub, repo.id, snapshot.revision, pinned=snapshot.revision == pin)
        except HubError as error:
            if error.status != 404:
                raise
            warnings.append(f"The hub lacks the pinned revision {pin}, so the newest was fetched.")
    snapshot = retrying(partial(repo.snapshot, revision or repo.branch))
    return snapshot, Fetched(repo.hub, repo.id, snapshot.revision, pinned=False, warnings=warnings)


def _refuse_users_files(folder: Path) -> None:
    stored = note.files if (note := read_note(folder)) else []
    if others := sorted(set(tree_files(folder)) - {*stored, SOURCE_FILE}):
        raise InputError(f"{folder} holds {others[0]}, which `fetch` did not put there. Move it away first.")


def fetch(
    part: Part,
    hub: str = "huggingface",
    *,
    repo_id: str | None = None,
    revision: str | None = None,
    output_dir: Path | None = None,
) -> tuple[Path, Fetched]:
    """Fetch ChinaTravel's sandbox or queries, or those of `repo_id`, in place of an earlier fetch.

    Returns the folder, which by default lies under `data_home()`, where every command finds the sandbox.
    """
    official = repository_class(hub).official.get(part)
    repo, revision = open_repo(f"{hub}:{repo_id or official}" + (f"@{revision}" if revision else ""))
    folder = output_dir or (fetched_sandbox() if part == "sandbox" else data_home() / "queries" / repo.id)
    with staged_folder(folder, replace=True) as stage:
        _refuse_users_files(folder)
        snapshot, note = _resolve(repo, revision)
        _keep_card(repo, snapshot, stage, note)
        if part == "sandbox":
            _store_sandbox(repo, snapshot, stage, note)
        elif RELEASE_MANIFEST in snapshot.files and SUMS_FILE in snapshot.files:
            _store_release_queries(repo, snapshot, stage, note)
        else:
            _store_table_queries(repo, snapshot, stage, note)
            if repo.id == official and not revision:
                _check_row_counts(repo, note)
        note.files = tree_files(stage)
        write_json(stage / SOURCE_FILE, note)
    return folder, note
