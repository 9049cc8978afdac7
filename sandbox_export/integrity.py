"""Checking a release: every file against its checksum, and the manifest against the files."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sandbox_export.archives import archive_sums
from sandbox_export.checksums import (
    SUMS_FILE,
    Sums,
    differences,
    folder_sums,
    parse_sums,
    sha256,
    sums_bytes,
    sums_under,
)
from sandbox_export.manifest import (
    CARD_FILE,
    FIXES_MANIFEST_FILE,
    RELEASE_MANIFEST,
    ReleaseManifest,
    read_release_manifest,
)
from sandbox_export.provenance import SOURCE_FILE, read_note
from tripforge.errors import InputError, TripforgeError
from tripforge.reading import read_text
from tripforge.results import Result
from tripforge.sandbox.layout import DATABASE_FOLDERS

# What git and the hubs' own download tools put beside a repository's files.
HUB_FILES = (".gitattributes", ".git/", ".cache/huggingface/", ".msc", ".mv")


class Verification(Result, kw_only=True):
    files: int = 0
    proofs: int = 0  # records whose plans were judged again
    problems: dict[str, str] = {}  # a path or a record -> what is wrong with it
    warnings: list[str] = []

    @property
    def ok(self) -> bool:
        return not self.problems

    def summary(self) -> dict[str, Any]:
        return {"ok": self.ok} | super().summary()

    def lines(self, limit: int = 20) -> list[str]:
        lines = [f"{place}: {problem}" for place, problem in self.problems.items()]
        return lines if len(lines) <= limit else [*lines[:limit], f"and {len(lines) - limit:,} more"]


def is_hub_file(path: str) -> bool:
    return any(path.startswith(name) if name.endswith("/") else path == name for name in HUB_FILES)


def present_sums(folder: Path) -> dict[str, str]:
    """The SHA-256 of each file of a copy, without what the hubs' tools or `fetch` put beside a release."""
    found = {path: digest for path, digest in folder_sums(folder).items() if not is_hub_file(path)}
    with suppress(InputError):  # any other file of that name is extra
        if read_note(folder):
            del found[SOURCE_FILE]
    return found


def unpacked_sums(folder: Path, manifest: ReleaseManifest) -> dict[str, str]:
    """The digests of the files as they are now, the same whether a folder is loose or packed."""
    files = present_sums(folder)
    files.pop(SUMS_FILE, None)  # it differs with the packing
    for name in manifest.packed_folders:
        if files.pop(f"{name}.zip", None):
            packed = archive_sums(folder / f"{name}.zip", name)
            files = {f"{name}/{path}": digest for path, digest in packed.items()} | files
    return files


def read_sums(path: Path) -> dict[str, str]:
    try:
        return parse_sums(read_text(path), path.name)
    except InputError as error:  # damage to a release is a shortfall of the data, not bad usage
        raise TripforgeError(str(error)) from error


def _archive_problems(folder: Path, manifest: ReleaseManifest, found: Sums) -> Iterator[tuple[str, str]]:
    """What the ZIPs hold, and the folders that the manifest covers with one digest."""
    for name, entry in manifest.packed_folders.items():
        loose = sums_under(name, found)
        packed = archive_sums(folder / f"{name}.zip", name) if f"{name}.zip" in found else loose
        if sha256(sums_bytes(packed)) != entry.sha256 or (loose and loose != packed):
            yield f"{name}/", f"differs from {RELEASE_MANIFEST}"
    for lang, root in DATABASE_FOLDERS.items():
        if archive := manifest.raw_archives.get(lang):
            listed = read_sums(folder / "manifests" / f"{SUMS_FILE}.{lang}")
            for path, problem in differences(listed, archive_sums(folder / archive, root)).items():
                yield f"{archive}: {path}", problem


def _packed_folders(folder: Path) -> list[str]:
    with suppress(TripforgeError):  # the checksums name a damaged manifest better
        return list(read_release_manifest(folder).packed_folders)
    return []


def _outside(names: Collection[str], found: Sums) -> dict[str, str]:
    """The entries that neither are nor lie in one of these top-level names."""
    return {path: digest for path, digest in found.items() if path.partition("/")[0] not in names}


def _check_sums(folder: Path, found: Sums, result: Verification) -> None:
    listed = read_sums(folder / SUMS_FILE)
    # A listed ZIP may have been unpacked beside itself, as `fetch` does. That folder is compared with the ZIP.
    unpacked = [name for name in _packed_folders(folder) if f"{name}.zip" in listed]
    result.problems |= differences(listed, _outside([SUMS_FILE, *unpacked], found))


def _check_manifest(folder: Path, found: Sums, result: Verification) -> None:
    manifest = read_release_manifest(folder)
    covered = {
        RELEASE_MANIFEST,
        SUMS_FILE,
        *manifest.packed_folders,
        *(f"{name}.zip" for name in manifest.packed_folders),
    }
    problems = differences({path: entry.sha256 for path, entry in manifest.files.items()}, _outside(covered, found))
    if SUMS_FILE not in found and manifest.is_ours:
        problems[SUMS_FILE] = "missing"
    elif SUMS_FILE not in found:
        # ChinaTravel's own release was added to, and its card edited, after its manifest was made.
        for path in [path for path, problem in problems.items() if path == CARD_FILE or problem == "extra"]:
            result.warnings.append(f"{path}: {problems.pop(path)}")
    result.problems = problems | result.problems
    if result.ok:
        result.problems |= _archive_problems(folder, manifest, found)


def _check(folder: Path, found: Sums, result: Verification) -> None:
    if SUMS_FILE in found:
        _check_sums(folder, found, result)
    if RELEASE_MANIFEST in found:
        _check_manifest(folder, found, result)
        return
    # A fixed English sandbox that upstream made has checksums alone.
    if not sums_under(DATABASE_FOLDERS["en"], found):
        result.problems[RELEASE_MANIFEST] = "missing"
    if SUMS_FILE not in found:
        result.problems[SUMS_FILE] = "missing"


def verify_folder(folder: Path) -> Verification:
    found = present_sums(folder)
    if not {SUMS_FILE, RELEASE_MANIFEST, FIXES_MANIFEST_FILE, CARD_FILE} & found.keys():
        inner = f" Did you mean {folder / 'release'}?" if (folder / "release").is_dir() else ""
        raise InputError(f"{folder} is not a release: it has no {SUMS_FILE} and no {RELEASE_MANIFEST}.{inner}")
    result = Verification(files=len(found))
    try:
        _check(folder, found, result)
    except InputError:
        if result.ok:
            raise
    except TripforgeError as error:
        result.problems["The release cannot be read"] = str(error)
    return result


def require_sound(folder: Path, name: object) -> None:
    if not (result := verify_folder(folder)).ok:
        raise TripforgeError(f"{name} fails its own checksums: {'; '.join(result.lines(3))}. Get or build it again.")
