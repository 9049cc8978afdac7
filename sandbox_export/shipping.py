"""Putting into a release the sandbox that its queries were proved on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox_export.dataset import AuditedDataset
from sandbox_export.sealing import Release
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.errors import InputError
from tripforge.sandbox.contents import database_fingerprint, own_files
from tripforge.sandbox.layout import DATABASE_FOLDERS

if TYPE_CHECKING:
    from sandbox_export.vetting import VettedQueries


def add_sandbox(release: Release, databases: Mapping[Lang, Path], fingerprints: Mapping[Lang, str | None]) -> None:
    for lang, root in databases.items():
        folder = f"sandbox/{DATABASE_FOLDERS[lang]}"
        release.add_files(folder, own_files(root))
        if fingerprints.get(lang) not in (None, database_fingerprint(release.folder / folder)):
            raise InputError(
                f"{root} is not the sandbox that the {LANGUAGE_NAMES[lang]} queries were proved on. Ship that one."
            )


def derived_for(sources: Sequence["AuditedDataset | VettedQueries"]) -> Path | None:
    """The derived sandbox that the English queries were proved on. Nobody could judge plans for them without it."""
    return sources[-1].derived_sandbox
