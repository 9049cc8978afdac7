"""An output folder that is written as a whole, such as a release."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tripforge.errors import InputError
from tripforge.hashing import OWN_PREFIX, file_sha256, tree_files, visible_names
from tripforge.outputs.earlier import ReadEarlier
from tripforge.outputs.ledger import LEDGER_FILE, Claim, Ledger, State, Written
from tripforge.outputs.locking import LOCK_FILE, locked
from tripforge.writing import refuse_overlap, whole_lines


@contextmanager
def staged_output(
    path: Path | str,
    job: str,
    inputs: Mapping[str, object] | None = None,
    *,
    sources: Iterable[Path | None] = (),
    replace: bool = True,
    earlier: ReadEarlier | None = None,
    own_index: Collection[str] = (),
    remedy: str = "remove it first",
) -> Iterator[Path]:
    """An empty folder whose content becomes that of `path` only if the block finishes.

    With `replace` it takes the place of this job's earlier output from the same `inputs`, unless that has been edited
    or added to. An existing folder keeps its mode and its hidden files, and may be a mount point. An output that lists
    its own checksums needs no ledger: `own_index` names the files that `earlier` reads them from.
    Nor does one that is never replaced. `remedy` is what a user can do about a folder that is not to be replaced.
    """
    folder = Path(path).resolve()
    refuse_overlap(Path(path), *sources)
    if folder.is_file():
        raise InputError(f"{path} already exists as a file. Choose a new folder.")
    exists = folder.is_dir()
    work = folder / f"{OWN_PREFIX}-work" if exists else folder.with_name(f"{OWN_PREFIX}-work-{folder.name}")
    lock_file = folder / LOCK_FILE if exists else folder.with_name(f"{LOCK_FILE}-{folder.name}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(lock_file, folder):
        if not replace and visible_names(folder):
            raise InputError(f"{path} already exists. Choose a new folder, or {remedy}.")
        ours = _replaceable(Ledger(folder / LEDGER_FILE, job, inputs or {}), earlier)
        shutil.rmtree(work, ignore_errors=True)
        stage = work / "new"
        stage.mkdir(parents=True)
        try:
            yield stage
            if replace and not own_index:
                _write_ledger(Ledger(stage / LEDGER_FILE, job, inputs or {}), tree_files(stage))
            if exists:
                _swap(stage, folder, ours, work / "old", {LEDGER_FILE, *own_index})
            else:
                stage.rename(folder)
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _replaceable(ledger: Ledger, earlier: ReadEarlier | None) -> set[str]:
    """The folder's top entries that are to go, once every file in them is known to be ours and unedited."""
    folder = ledger.folder
    visible = visible_names(folder)
    if visible and not ledger.load(folder) and (found := earlier and earlier(folder)):
        ledger.inherit(found)
    entries = {LEDGER_FILE, *visible, *(name.partition("/")[0] for name in ledger.files)}
    for name in tree_files(folder):
        if name.partition("/")[0] in entries and ledger.require_replaceable(name) is State.INHERITED:
            raise InputError(f"{folder / name} has no checksum, so it may have been edited. Choose a new folder.")
    return entries


def carry_ledger(source: Path, copy: Path, new_names: Iterable[str] = ()) -> None:
    """Let the job that wrote a folder go on in a copy of it, unless some of its files have been changed."""
    if not (claim := next(whole_lines(source / LEDGER_FILE, Claim), None)):
        return
    earlier, ledger = (Ledger(folder / LEDGER_FILE, claim.job, claim.inputs) for folder in (source, copy))
    earlier.load(source)
    if all(earlier.state(name) is State.INTACT for name in list(earlier.files)):
        _write_ledger(ledger, [*new_names, *(name for name in earlier.files if (copy / name).is_file())])


def _write_ledger(ledger: Ledger, names: Iterable[str]) -> None:
    for name in names:
        file = ledger.folder / name
        ledger.settle(Written(name, file_sha256(file), file.stat().st_size))
    ledger.save()


def _swap(stage: Path, folder: Path, ours: Collection[str], trash: Path, index: Collection[str]) -> None:
    """The index leaves last and arrives first, so whatever a kill leaves behind is still known to be ours."""
    leaving = [entry for entry in folder.iterdir() if entry.name in ours]
    arriving = list(stage.iterdir())
    for entry in arriving:
        if entry.name not in ours and (folder / entry.name).exists():
            raise InputError(f"{folder / entry.name} was not written by this command. Move it away.")
    trash.mkdir()
    for entry in sorted(leaving, key=lambda entry: entry.name in index):
        entry.rename(trash / entry.name)
    for entry in sorted(arriving, key=lambda entry: entry.name not in index):
        entry.rename(folder / entry.name)
