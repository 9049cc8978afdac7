"""Folders that last as long as a block runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sandbox_export.archives import unpack


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tripforge-") as name:
        yield Path(name)


@contextmanager
def inner_folder(release: Path, name: str) -> Iterator[Path]:
    """One of a release's packed folders, whether this copy holds it loose or as a ZIP."""
    if (release / f"{name}.zip").is_file():
        with scratch_folder() as folder:
            unpack(release / f"{name}.zip", folder, root=name)
            yield folder
    else:
        yield release / name
