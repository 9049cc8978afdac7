"""An output folder that is filled file by file, over one run or several."""

import fnmatch
import hashlib
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from tripforge.errors import InputError
from tripforge.hashing import OWN_PREFIX, file_sha256, visible_names
from tripforge.outputs.earlier import ReadEarlier
from tripforge.outputs.ledger import LEDGER_FILE, Ledger, State, Written
from tripforge.outputs.locking import LOCK_FILE, locked
from tripforge.writing import PARTIAL_FILES, json_bytes, json_line, refuse_overlap, replacing

# Where a file goes that has to make way and that no checksum vouches for.
REPLACED_FOLDER = f"{OWN_PREFIX}-replaced"


class OutputFolder:
    """Names are POSIX paths inside the folder. Threads may write different names at once; processes may not."""

    def __init__(self, ledger: Ledger, *, resumed: bool) -> None:
        self.path = ledger.folder
        self.resumed = resumed  # whether an earlier run of this job, with these inputs, wrote here
        self._ledger = ledger
        self._aside: Path | None = None

    @property
    def names(self) -> list[str]:
        """The files that this job has written here."""
        return sorted(self._ledger.files)

    def has(self, name: str) -> bool:
        """Whether an earlier write of this file is still there and whole."""
        return name in self._ledger.files and self._ledger.state(name) in (State.INTACT, State.INHERITED, State.EDITED)

    def require_free(self, *names: str) -> None:
        """Refuse now, before any long work, what writing these files would refuse."""
        for name in names:
            self._ledger.require_replaceable(name)

    def write(self, name: str, content: bytes) -> None:
        written = Written(name, hashlib.sha256(content).hexdigest(), len(content))
        with replacing(self.path / name, lambda _: self._make_way(written)) as stream:
            stream.write(content)
        self._ledger.settle(written)

    def write_text(self, name: str, text: str) -> None:
        self.write(name, text.encode())

    def write_json(self, name: str, value: object) -> None:
        self.write(name, json_bytes(value))

    def write_jsonl(self, name: str, values: Iterable[object]) -> None:
        with self.open(name) as stream:
            stream.writelines(map(json_line, values))

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        """A stream whose content becomes the file only if the block finishes."""

        def make_way(partial: Path) -> None:
            self._make_way(Written(name, file_sha256(partial), partial.stat().st_size))

        with replacing(self.path / name, make_way) as stream:
            yield stream
        self._ledger.settle(self._ledger.files[name][-1])

    def remove(self, *names: str) -> None:
        """Delete files of ours. A stranger's file of the same name stays."""
        for name in names:
            if name in self._ledger.files:
                self._clear(name)
                (self.path / name).unlink(missing_ok=True)
                del self._ledger.files[name]

    def keep_only(self, names: Collection[str]) -> None:
        """Delete the other files that a checksum shows to be ours."""
        kept = set(names)
        self.remove(*(name for name, versions in self._ledger.files.items() if name not in kept and versions[0].sha256))

    def _make_way(self, written: Written) -> None:
        if os.path.lexists(f"{self.path}/{written.name}"):  # seldom so, and a Path would cost more than the test
            path = self.path / written.name
            changes_nothing = path.is_file() and file_sha256(path) == written.sha256
            if not changes_nothing:
                self._clear(written.name)
        self._ledger.note(written)

    def _clear(self, name: str) -> None:
        if self._ledger.require_replaceable(name) is State.INHERITED:
            self._set_aside(name)

    def _set_aside(self, name: str) -> None:
        if self._aside is None:
            folders = (self.path / REPLACED_FOLDER / str(number) for number in count(1))
            self._aside = next(folder for folder in folders if not folder.exists())
            print(f"The earlier files that this run replaces are kept in {self._aside}.", file=sys.stderr)
        (self._aside / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).replace(self._aside / name)


@contextmanager
def output_folder(
    path: Path | str,
    job: str,
    inputs: Mapping[str, object] | None = None,
    *,
    sources: Iterable[Path | None] = (),
    about: Iterable[Path | None] = (),
    beside_others: bool = False,
    editable: Collection[str] = (),
    earlier: ReadEarlier | None = None,
    wait_seconds: float = 0,
) -> Iterator[OutputFolder]:
    """Claim a folder for a `job`, such as "solve". A run that is refused changes nothing.

    `inputs` are the JSON values that tell one use of the job from another; a folder made from others is refused. They
    are stored, so they hold no key, clock time or absolute path. `sources` must not overlap the folder. A
    report names what it is `about` in place of inputs, and an earlier one about something else is set aside. With
    `beside_others` the folder may hold the user's files too. A hand edit stops the run at once, or for the `editable`
    names only when they are to be written. `earlier` reads a folder that has no ledger. Another run at work there is
    waited for, for `wait_seconds`.
    """
    path = Path(path)
    refuse_overlap(path, *sources)
    with _existing(path), locked(path / LOCK_FILE, path, wait_seconds):
        ledger = Ledger(path / LEDGER_FILE, job, inputs or {}, about)
        folder = OutputFolder(ledger, resumed=_take_up(ledger, earlier, beside_others=beside_others))
        folder.require_free(*(name for name in folder.names if name not in editable))
        _clear_half_written(path)
        with kept_ledger(ledger):
            yield folder


def finished_elsewhere(path: Path, job: str, inputs: Mapping[str, object]) -> Callable[[str], bool]:
    """A test of whether a file is whole in another run's folder, which must be of this job and these inputs.

    It refuses an edited file, which would otherwise be passed on as the job's own work.
    """
    ledger = Ledger(path / LEDGER_FILE, job, inputs)
    if not ledger.load(path):
        raise InputError(f"{path} is not the output of a run of this version of tripforge. Give such a folder.")
    return lambda name: ledger.require_replaceable(name) is State.INTACT


@contextmanager
def kept_ledger(ledger: Ledger) -> Iterator[None]:
    """Store a ledger while the block writes. A new one goes again if the block fails without having written."""
    is_new, inherited = not ledger.path.exists(), dict(ledger.files)
    ledger.save()
    try:
        yield
    except BaseException:
        if is_new and ledger.files == inherited:
            ledger.path.unlink()
        raise
    ledger.save()


@contextmanager
def _existing(folder: Path) -> Iterator[None]:
    """Create the folder if need be, and then take it away again if the block leaves it empty."""
    if folder.is_file():
        raise InputError(f"{folder} is a file, and the output is a folder. Choose another place for it.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _clear_half_written(root: Path) -> None:
    """Remove what a killed run left. A folder inside that has a ledger of its own may belong to a live run."""
    for folder, inner_folders, names in os.walk(root):
        if LEDGER_FILE in names and Path(folder) != root:
            inner_folders.clear()
            continue
        for name in fnmatch.filter(names, PARTIAL_FILES):
            Path(folder, name).unlink()


def _take_up(ledger: Ledger, earlier: ReadEarlier | None, *, beside_others: bool) -> bool:
    """Load what is known of the folder, and say whether an earlier run wrote there."""
    folder = ledger.folder
    if not (present := visible_names(folder)):
        return False
    if ledger.path.exists():
        return ledger.load(folder)
    if found := earlier and earlier(folder):
        ledger.inherit(found)
        return True
    if not beside_others:
        raise InputError(
            f"{folder} holds files that this command did not make, such as {min(present)}. Choose another folder."
        )
    return False
