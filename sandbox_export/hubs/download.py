"""Copying the files of a release from a hub."""

from functools import partial
from pathlib import Path

from sandbox_export.checksums import SUMS_FILE
from sandbox_export.hubs.repo import Repo, Snapshot, open_repo, retrying
from sandbox_export.manifest import RELEASE_MANIFEST, read_release_manifest
from tripforge.console import progress


def download_listed(repo: Repo, snapshot: Snapshot, folder: Path) -> None:
    """The files that a release lists. A repository may hold others, and they are no part of it."""
    repo.download(snapshot, RELEASE_MANIFEST, folder)
    manifest = read_release_manifest(folder)
    listed = {SUMS_FILE, *manifest.files, *(f"{name}.zip" for name in manifest.packed_folders)}
    for path in progress(sorted(listed & snapshot.files.keys()), f"Fetching {repo.id}"):
        repo.download(snapshot, path, folder)


def download_release(address: str, folder: Path) -> None:
    """Copy the release at `hub:owner/name@revision` into `folder`."""
    repo, revision = open_repo(address)
    download_listed(repo, retrying(partial(repo.snapshot, revision or repo.branch)), folder)
