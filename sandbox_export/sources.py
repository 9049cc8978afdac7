"""Getting at a release wherever it is: a folder, an archive, or a revision on a hub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sandbox_export.archives import unpack
from sandbox_export.hubs.download import download_release
from sandbox_export.scratch import scratch_folder
from tripforge.errors import InputError

ReleaseSource = str | os.PathLike[str]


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
            download_release(str(source), folder)
            yield folder
        else:
            raise InputError(f"{source} does not exist. Give a release folder, a ZIP or tar file, or hub:owner/name.")
