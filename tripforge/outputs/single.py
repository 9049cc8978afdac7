"""One output file among the user's own, such as `--findings`. Its ledger is a hidden file beside it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tripforge.hashing import OWN_PREFIX
from tripforge.outputs.folder import OutputFolder, kept_ledger
from tripforge.outputs.ledger import Ledger
from tripforge.writing import clear_abandoned, refuse_overlap

_NAME_CHARACTERS = 60  # of up to four bytes, so that the ledger's name stays under a disk's limit


def _checked_ledger(path: Path, job: str, sources: Iterable[Path | None], about: Iterable[Path | None] = ()) -> Ledger:
    refuse_overlap(path, *sources)
    ledger = Ledger(path.with_name(f"{OWN_PREFIX}-{path.name[-_NAME_CHARACTERS:]}.log"), job, {}, about)
    if path.exists():
        ledger.load(path)
    ledger.require_replaceable(path.name)
    return ledger


def check_output_file(path: Path | str, job: str, *, sources: Iterable[Path | None] = ()) -> None:
    """Refuse now, before any long work, what `output_file` would refuse."""
    _checked_ledger(Path(path), job, sources)


@contextmanager
def output_file(
    path: Path | str, job: str, *, sources: Iterable[Path | None] = (), about: Iterable[Path | None] = ()
) -> Iterator[BinaryIO]:
    """A stream that becomes the file if the block finishes.

    It replaces only what this job wrote and nobody edited. One that was `about` other paths is set aside.
    """
    path = Path(path)
    ledger = _checked_ledger(path, job, sources, about)
    clear_abandoned(path)
    with kept_ledger(ledger), OutputFolder(ledger, resumed=False).open(path.name) as stream:
        yield stream
