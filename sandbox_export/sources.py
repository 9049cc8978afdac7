"""Getting at a release wherever it is: a folder, an archive, or a revision on a hub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sandbox_export.archives import unpack
from tripforge.errors import InputError

ReleaseSource = str | os.PathLike[str]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="tripforge-") as name:
        yield Path(name)


@contextmanager
def opened(source: ReleaseSource) -> Iterator[Path]:
    """A folder that holds the release for as long as the block runs."""
    path = Path(source)
    if path.is_dir():
        yield path
        return
    with scratch_folder() as folder:
        if path.is_file():
            unpack(path, folder)
            top = list(folder.iterdir())
            yield top[0] if len(top) == 1 and top[0].is_dir() else folder
        elif re.match(r"\w{2,}:", str(source)):
            from sandbox_export.hubs.fetch import download_release

            download_release(str(source), folder)
            yield folder
        else:
            raise InputError(f"{source} does not exist. Give a release folder, a ZIP or tar file, or hub:owner/name.")


@contextmanager
def inner_folder(release: Path, name: str) -> Iterator[Path]:
    """One of a release's packed folders, whether this copy holds it loose or as a ZIP."""
    if (release / f"{name}.zip").is_file():
        with scratch_folder() as folder:
            unpack(release / f"{name}.zip", folder, root=name)
            yield folder
    else:
        yield release / name
