"""Putting into a release the sandbox that its queries were proved on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from sandbox_export.dataset import AuditedDataset
from sandbox_export.sealing import Release
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.errors import InputError
from tripforge.sandbox.contents import database_fingerprint, own_files
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.locate import derived_sandbox


def add_sandbox(release: Release, databases: Mapping[Lang, Path], fingerprints: Mapping[Lang, str | None]) -> None:
    for lang, root in databases.items():
        folder = f"sandbox/{DATABASE_FOLDERS[lang]}"
        release.add_files(folder, own_files(root))
        if fingerprints.get(lang) not in (None, database_fingerprint(release.folder / folder)):
            raise InputError(
                f"{root} is not the sandbox that the {LANGUAGE_NAMES[lang]} queries were proved on. Ship that one."
            )


def derived_for(datasets: Sequence[AuditedDataset]) -> Path | None:
    """The derived sandbox that the English queries were proved on. Nobody could judge plans for them without it."""
    last = datasets[-1]
    folder = derived_sandbox(last.folder) if last.lang == "en" else None
    if folder and database_fingerprint(folder / DATABASE_FOLDERS["en"]) == last.audit["sandbox_fingerprint"]:
        return folder
    return None
