"""`release_manifest.json`: what a release is, and the digest of everything in it."""

from pathlib import Path
from typing import Any

import msgspec

from sandbox_export.checksums import safe_path
from tripforge.errors import InputError, TripforgeError
from tripforge.reading import read_json, refuse_newer
from tripforge.results import Result

RELEASE_MANIFEST = "release_manifest.json"
CARD_FILE = "README.md"
# What ChinaTravel's export of a fixed English sandbox says of its changes, for people and for programs.
FIXES_FILE = "FIXES.md"
FIXES_MANIFEST_FILE = "manifest.json"
FORMAT_VERSION = 1


class ListedFile(msgspec.Struct):
    size: int
    sha256: str


class PackedFolder(msgspec.Struct):
    files: int
    sha256: str  # of the folder's own checksum list


class ReleaseManifest(Result, kw_only=True):
    """The keys that reading a release needs. ChinaTravel's own sandbox manifest has some of them."""

    files: dict[str, ListedFile]
    format_version: int = 1
    schema_version: int = 1
    generator: str = ""
    kind: str = "sandbox"
    name: str = ""
    release_version: str = ""
    license: str = ""
    date_published: str | None = None
    packed_folders: dict[str, PackedFolder] = {}  # folders of many small files, which a hub holds as <name>.zip
    configs: dict[str, dict[str, int]] = {}  # config -> split -> rows
    raw_archives: dict[str, str] = {}
    jsonl_files: list[str] = []
    private_splits: list[str] = []
    sandbox_fingerprints: dict[str, str | None] = {}
    proves: str = ""  # in a verification bundle, the SHA-256 of its release's manifest

    @property
    def is_ours(self) -> bool:
        return self.generator.startswith("tripforge ")


class Released(ReleaseManifest, kw_only=True):
    """The whole manifest of a release that was just made. A key that its kind lacks is empty."""

    languages: list[str] = []
    libraries: dict[str, str] = {}
    # Of queries and their bundle:
    splits: dict[str, int] = {}
    difficulty: dict[str, dict[str, int]] = {}
    sandbox_included: bool = False
    settings: dict[str, Any] = {}
    audit: dict[str, dict[str, Any]] = {}
    text_verified_by: dict[str, dict[str, int]] = {}
    authorship: dict[str, dict[str, dict[str, int]]] = {}  # of queries that are no dataset
    trial_results: dict[str, dict[str, Any]] = {}
    # Of a sandbox; DeepPlanning's tasks have known issues too:
    source_file_count: dict[str, int] = {}
    table_row_counts: dict[str, dict[str, int]] = {}
    validation: dict[str, str] = {}
    known_issues: dict[str, int] = {}


def read_release_manifest(folder: Path) -> ReleaseManifest:
    path = folder / RELEASE_MANIFEST
    try:
        content: Any = read_json(path)
    except InputError as error:
        raise TripforgeError(f"{RELEASE_MANIFEST} is missing or damaged: {error}") from error
    if isinstance(content, dict):
        for key in ("format_version", "schema_version"):
            refuse_newer(content.get(key), FORMAT_VERSION, path)
    try:
        manifest = msgspec.convert(content, ReleaseManifest)
    except msgspec.ValidationError as error:
        raise TripforgeError(f"{RELEASE_MANIFEST} is damaged: {error}") from error
    for listed in (*manifest.files, *manifest.packed_folders, *manifest.raw_archives.values(), *manifest.jsonl_files):
        safe_path(listed, RELEASE_MANIFEST)
    return manifest
