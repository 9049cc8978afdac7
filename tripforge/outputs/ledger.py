"""The record of which job wrote which bytes from which inputs, and what has become of those files since."""

import os
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tripforge.errors import InputError
from tripforge.hashing import OWN_PREFIX, digest, file_sha256
from tripforge.outputs.damage import is_blank, is_damaged
from tripforge.outputs.earlier import Earlier
from tripforge.reading import refuse_newer
from tripforge.writing import append_bytes, json_line, whole_lines, write_bytes

LEDGER_FILE = f"{OWN_PREFIX}-ledger"
FORMAT_VERSION = 1


class State(Enum):
    ABSENT = auto()
    INTACT = auto()
    DAMAGED = auto()  # nothing is lost by making it again
    INHERITED = auto()  # it may be worth keeping: no checksum vouches for it, or it reports on another input
    EDITED = auto()
    FOREIGN = auto()


class Written(NamedTuple):
    name: str
    sha256: str  # empty if unknown
    size: int | None = None


class Claim(msgspec.Struct, omit_defaults=True):
    """A ledger's first line."""

    format_version: int
    job: str
    inputs: dict[str, Any]
    subject: str = ""  # of a report: a digest of the paths that it is about


class Ledger:
    """A file is noted before it is put in place, so after a kill either its old or its new bytes count as ours."""

    def __init__(self, path: Path, job: str, inputs: Mapping[str, object], about: Iterable[Path | None] = ()) -> None:
        self.path = path
        self.folder = path.parent
        self.claim = Claim(FORMAT_VERSION, job, msgspec.json.decode(msgspec.json.encode(inputs)))
        if paths := [str(source.resolve()) for source in about if source]:
            self.claim.subject = digest(paths)[:16]
        self._is_lost = False
        self.files: dict[str, list[Written]] = {}

    def load(self, output: Path) -> bool:
        """Take up the stored ledger, which must be of this job and these inputs. False if there is none to read."""
        claims = whole_lines(self.path, Claim)
        if not (stored := next(claims, None)):
            self._is_lost = self.path.exists()
            return False
        refuse_newer(stored.format_version, FORMAT_VERSION, self.path)
        if stored.job != self.claim.job:
            raise InputError(f"{output} is the output of `{stored.job}`. Choose another place for this command's.")
        self._refuse_other_inputs(stored.inputs, output)
        for written in whole_lines(self.path, Written):
            self.files.setdefault(written.name, []).append(written)
        if stored.subject != self.claim.subject:  # then its files are to be set aside, not replaced
            intact = [name for name in self.files if self.state(name) is State.INTACT]
            self.files |= {name: [Written(name, "")] for name in intact}
        return True

    def inherit(self, earlier: Earlier) -> None:
        if earlier.inputs is not None:
            self._refuse_other_inputs(earlier.inputs, self.folder)
        self.files = {name: [Written(name, sha256)] for name, sha256 in earlier.files.items()}

    def state(self, name: str) -> State:
        location = f"{self.folder}/{name}"
        if not os.path.lexists(location):  # the usual case, and a Path would cost more than the test
            return State.ABSENT
        path, versions = Path(location), self.files.get(name)
        if path.is_symlink() or not path.is_file():
            return State.FOREIGN
        if not versions:
            unknown = State.INHERITED if self._is_lost else State.FOREIGN
            return State.DAMAGED if is_blank(path) else unknown
        sha256 = file_sha256(path)
        if current := [written for written in versions if written.sha256 == sha256]:
            self.files[name] = current[-1:]
            return State.INTACT
        if is_damaged(path, versions[-1].size):
            return State.DAMAGED
        return State.EDITED if versions[0].sha256 else State.INHERITED

    def require_replaceable(self, name: str) -> State:
        """The state of a file, which must not be the user's."""
        state, path = self.state(name), self.folder / name
        if state is State.EDITED:
            raise InputError(
                f"{path} has been edited since `{self.claim.job}` wrote it. "
                "Move it away to have it made again, or choose another place for the output."
            )
        if state is State.FOREIGN:
            raise InputError(
                f"{path} was not written by `{self.claim.job}`. Move it away, or choose another place for the output."
            )
        return state

    def note(self, written: Written) -> None:
        append_bytes(self.path, json_line(written))
        self.files.setdefault(written.name, []).append(written)

    def settle(self, written: Written) -> None:
        """The noted file is in place, so its older versions are no longer ours."""
        self.files[written.name] = [written]

    def save(self) -> None:
        """Write the ledger in name order, so that its bytes do not depend on how the work was done."""
        versions = (written for name in sorted(self.files) for written in self.files[name])
        write_bytes(self.path, json_line(self.claim) + b"".join(map(json_line, versions)))

    def _refuse_other_inputs(self, stored: Mapping[str, object], output: Path) -> None:
        current = self.claim.inputs
        changes = [
            f"{name} was {stored.get(name)!r} and is now {current.get(name)!r}"
            for name in {**stored, **current}
            if stored.get(name) != current.get(name)
        ]
        if changes:
            raise InputError(
                f"{output} was made with other settings or input: {'; '.join(changes)}. Choose another folder."
            )
