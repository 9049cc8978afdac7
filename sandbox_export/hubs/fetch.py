"""Fetching a sandbox or queries from a hub: one revision, checked, unpacked safely, then moved into place."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from sandbox_export.archives import archive_sums, unpack
from sandbox_export.checksums import SUMS_FILE, differences, folder_sums, sha256
from sandbox_export.hubs.download import download_listed
from sandbox_export.hubs.query_tables import TABLES_FOLDER, shards_by_split, split_records, store_tables
from sandbox_export.hubs.repo import HubError, Repo, Snapshot, open_repo, repository_class, retrying
from sandbox_export.integrity import read_sums, require_sound
from sandbox_export.licenses import hub_spelling
from sandbox_export.manifest import CARD_FILE, RELEASE_MANIFEST, read_release_manifest
from sandbox_export.options import StrPath
from sandbox_export.provenance import SOURCE_FILE, Fetched, read_note
from sandbox_export.scratch import scratch_folder
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import file_sha256, tree_files, tree_fingerprint
from tripforge.outputs import Earlier, staged_output
from tripforge.queries import iter_queries
from tripforge.reading import read_text
from tripforge.results import Result
from tripforge.sandbox.contents import database_fingerprint
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.locate import data_home, fetched_sandbox
from tripforge.writing import json_line, write_json

Part = Literal["sandbox", "queries"]

# What the Chinese ZIP is known to be at the pinned revision, from outside the repository.
_PINNED_ZH_SHA256 = "42d95ff7b8f96574d0ee972ca77599258e4854a219617868caeb462b79c715bd"


class FetchedPart(NamedTuple):
    folder: Path
    note: Fetched


class FetchResult(Result, kw_only=True):
    parts: dict[str, FetchedPart] = {}
    errors: dict[str, str] = {}  # a part of which nothing was stored -> why

    @property
    def ok(self) -> bool:
        return not self.errors and not any(part.note.faults for part in self.parts.values())

    def summary(self) -> dict[str, Any]:
        summary: dict[str, Any] = {name: {"error": error} for name, error in self.errors.items()}
        for name, (folder, note) in self.parts.items():
            summary[name] = {"folder": str(folder)} | msgspec.to_builtins(note)
            del summary[name]["files"]
        return summary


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
        note.license = hub_spelling(licence) if isinstance(licence, str) else None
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
            note.fingerprints[lang] = database_fingerprint(stage / root)
    if CARD_FILE in manifest.files and manifest.files[CARD_FILE].sha256 != note.sha256.get(CARD_FILE):
        note.warnings.append(f"{CARD_FILE} was edited after the manifest was made. The data matches the manifest.")


def _store_release_queries(repo: Repo, snapshot: Snapshot, stage: Path, note: Fetched) -> None:
    download_listed(repo, snapshot, stage)
    require_sound(stage, repo)
    manifest = read_release_manifest(stage)
    if manifest.kind != "queries":
        raise InputError(f"{repo} holds a {manifest.kind} release, not queries.")
    note.release_version, note.sha256 = manifest.release_version, folder_sums(stage)
    note.splits = {path: sum(1 for _ in iter_queries(stage / path)) for path in manifest.jsonl_files}
    if "sandbox" in manifest.packed_folders:
        unpack(stage / "sandbox.zip", stage / "sandbox", "sandbox")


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


def _stored_without_ledger(folder: Path) -> Earlier | None:
    """What version 0.1.0 fetched. Its note has the digests of the downloads, and the rest follows from those."""
    if not (note := read_note(folder)):
        return None
    sums = {path: note.sha256.get(path.removeprefix(f"{TABLES_FOLDER}/"), "") for path in note.files}
    for lang, root in DATABASE_FOLDERS.items():
        if lang in note.fingerprints and note.fingerprints[lang] == tree_fingerprint(folder / root):
            sums |= {f"{root}/{path}": digest for path, digest in folder_sums(folder / root).items()}
    with suppress(TripforgeError, FileNotFoundError):  # what cannot be worked out counts as edited
        for split, paths in shards_by_split(note.sha256).items():
            records = split_records([folder / TABLES_FOLDER / path for path in paths])
            sums[f"{split}.jsonl"] = sha256(b"".join(map(json_line, records)))
        if "sandbox.zip" in sums:
            sums |= {f"sandbox/{path}": sha for path, sha in archive_sums(folder / "sandbox.zip", "sandbox").items()}
    return Earlier(sums | {SOURCE_FILE: file_sha256(folder / SOURCE_FILE)})


def _require_gain(repo: Repo, folder: Path, note: Fetched) -> None:
    """A fetch with faulty splits is stored only if it has a sound one, and costs none that was fetched before."""
    faults = " ".join(f"The split {split} is faulty: {fault}" for split, fault in note.faults.items())
    if not (note.splits or note.requests):
        raise TripforgeError(f"{repo} holds no split that can be read. {faults}".strip())
    if any((folder / f"{split}.jsonl").is_file() for split in note.faults):
        raise TripforgeError(
            f"{repo}: {faults} The earlier fetch in {folder} has more, so it stays. Give --output-dir to get the rest."
        )


def fetch(
    part: Part,
    hub: str = "huggingface",
    *,
    repo_id: str | None = None,
    revision: str | None = None,
    output_dir: StrPath | None = None,
) -> FetchedPart:
    """Fetch ChinaTravel's sandbox or queries, or those of `repo_id`, in place of an earlier fetch.

    By default the folder lies under `data_home()`, where every command finds the sandbox. A split that cannot be read
    is left out, and named in the note's `faults`.
    """
    official = repository_class(hub).official.get(part)
    repo, revision = open_repo(f"{hub}:{repo_id or official}" + (f"@{revision}" if revision else ""))
    usual = fetched_sandbox() if part == "sandbox" else data_home() / "queries" / repo.id
    folder = Path(output_dir or usual)
    with staged_output(folder, f"fetch {part}", earlier=_stored_without_ledger) as stage:
        snapshot, note = _resolve(repo, revision)
        _keep_card(repo, snapshot, stage, note)
        if part == "sandbox":
            _store_sandbox(repo, snapshot, stage, note)
        elif RELEASE_MANIFEST in snapshot.files and SUMS_FILE in snapshot.files:
            _store_release_queries(repo, snapshot, stage, note)
        else:
            store_tables(repo, snapshot, stage, note, is_official=repo.id == official and not revision)
            _require_gain(repo, folder, note)
        note.files = tree_files(stage)
        write_json(stage / SOURCE_FILE, note)
    return FetchedPart(folder, note)


def fetch_data(
    part: Part | Literal["all"] = "all",
    output_dir: StrPath | None = None,
    *,
    hub: str = "huggingface",
    repo: str | None = None,
    revision: str | None = None,
) -> FetchResult:
    """Fetch each part into `output_dir/<part>`, or where commands look for it. Of both parts, either may fail alone."""
    if part == "all" and (repo or revision):
        raise InputError("--repo and --revision name one repository. Run `fetch sandbox` or `fetch queries`.")
    parts: list[Part] = ["sandbox", "queries"] if part == "all" else [part]
    result = FetchResult()
    for name in parts:
        folder = Path(output_dir, name) if output_dir else None
        try:
            result.parts[name] = fetch(name, hub, repo_id=repo, revision=revision, output_dir=folder)
        except TripforgeError as error:
            if part != "all" or isinstance(error, InputError):
                raise
            result.errors[name] = str(error)
    return result
