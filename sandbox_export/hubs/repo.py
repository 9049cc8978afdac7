"""A dataset repository on a hub: what each hub must provide, and the retries and checks that they share."""

import hashlib
import os
import pkgutil
import re
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from sandbox_export.checksums import safe_path
from sandbox_export.hubs import sites
from tripforge.errors import InputError, TripforgeError, did_you_mean
from tripforge.hashing import file_sha256
from tripforge.masking import Secrets, secrets_in_url

Result = TypeVar("Result")

ATTEMPTS = 4
MAX_WAIT_SECONDS = 330  # Hugging Face counts requests in windows of five minutes
_ANNOUNCED_WAIT_SECONDS = 10
MAX_DOWNLOAD_BYTES = 16 * 2**30
_PASSING_STATUSES = (None, 408, 429, 500, 502, 503, 504)
_ADDRESS = re.compile(r"(\w+):(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w./+-]*))?", re.ASCII)


class HubError(TripforgeError):
    """A hub refused a request or could not be reached. `status` is None when no sound reply came."""

    def __init__(self, message: str, status: int | None = None, retry_after: object = None) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = int(str(retry_after)) if str(retry_after).isdecimal() else 0

    @property
    def passing(self) -> bool:
        """Whether the same request may succeed soon."""
        return self.status in _PASSING_STATUSES and self.retry_after <= MAX_WAIT_SECONDS

    @property
    def is_refusal(self) -> bool:
        """Whether the hub knew who asked and said no, so that neither time nor a login will help."""
        return self.status not in (*_PASSING_STATUSES, 401)


class RemoteFile(NamedTuple):
    size: int
    sha256: str | None = None
    git_sha1: str | None = None

    def matches(self, file: Path) -> bool | None:
        """Whether a local file has this content; None if the hub gave no digest to tell by."""
        if file.stat().st_size != self.size:
            return False
        if self.sha256:
            return file_sha256(file) == self.sha256
        if self.git_sha1:
            return hashlib.sha1(b"blob %d\0%b" % (self.size, file.read_bytes())).hexdigest() == self.git_sha1
        return None


@dataclass(frozen=True)
class Snapshot:
    revision: str  # a commit where the hub names one, else the branch or tag that was asked for
    files: Mapping[str, RemoteFile]


def retrying(step: Callable[[], Result]) -> Result:
    for attempt in range(ATTEMPTS - 1):
        try:
            return step()
        except HubError as error:
            if not error.passing:
                raise
            if error.retry_after >= _ANNOUNCED_WAIT_SECONDS:
                print(f"The hub limits requests. Waiting {error.retry_after} seconds.", file=sys.stderr, flush=True)
            time.sleep(max(2**attempt, error.retry_after))
    return step()


class Repo(ABC):
    """Each abstract method makes one try, and turns every failure of its SDK into `self.failure(...)`."""

    branch: ClassVar[str]
    token_variable: ClassVar[str]
    endpoint_variable: ClassVar[str] = ""
    official: ClassVar[Mapping[str, str]] = {}  # `sandbox` and `queries` -> ChinaTravel's own repository
    pins: ClassVar[Mapping[str, str]] = {}  # repository -> the revision that `fetch` prefers

    def __init__(self, hub: str, repo_id: str) -> None:
        self.hub, self.id = hub, repo_id

    def __str__(self) -> str:
        return f"{self.hub}:{self.id}"

    @abstractmethod
    def token(self) -> str | None: ...

    @abstractmethod
    def visibility(self) -> str | None:
        """`public` or `private`; None if there is no such repository, or none that can be seen without a token."""

    @abstractmethod
    def create(self, *, public: bool, licence: str) -> None: ...

    @abstractmethod
    def snapshot(self, revision: str) -> Snapshot: ...

    @abstractmethod
    def commit(self, uploads: Mapping[str, Path], deletions: Sequence[str], message: str, parent: str) -> None:
        """Make one commit on the branch, on top of `parent` if the hub can insist on that."""

    @abstractmethod
    def tags(self) -> list[str]: ...

    @abstractmethod
    def tag(self, name: str, revision: str) -> None: ...

    @abstractmethod
    def transfer(self, path: str, revision: str, size: int, target: Path) -> None:
        """Write one remote file to `target`."""

    def check_card(self, card: str) -> None:  # noqa: B027 (not every hub can be asked)
        """Fail if the hub would refuse this `README.md`. It changes nothing there."""

    def _remedy(self, status: int | None, retry_after: object) -> str:
        # To someone without a token, Hugging Face answers 401 for a repository that does not exist.
        if status == 404 or (status == 401 and not self.token()):
            return f"Check the name and the revision; a private repository needs {self.token_variable}."
        if status in (401, 403):
            return f"Set {self.token_variable} to a token that may do this."
        if status not in _PASSING_STATUSES:
            return "The same request would be refused again."
        return f"Run the command again {f'in {retry_after} seconds' if retry_after else 'later'}."

    def failure(self, reason: object, status: int | None, retry_after: object = None) -> HubError:
        endpoint = os.environ.get(self.endpoint_variable, "")
        text = Secrets([*(self.token() or "").split(), *secrets_in_url(endpoint)]).mask(str(reason))
        remedy = self._remedy(status, retry_after)
        reply = f"answered {status}" if status else "failed"
        return HubError(f"{self} {reply}: {' '.join(text.split())[:300].rstrip('.')}. {remedy}", status, retry_after)

    def download(self, snapshot: Snapshot, path: str, folder: Path) -> Path:
        """Get one file to its path under `folder`, checked against the hub's own listing."""
        if path not in snapshot.files:
            raise TripforgeError(f"{self} has no {path} at {snapshot.revision}. Check the repository and revision.")
        listed, target = snapshot.files[path], folder / safe_path(path, self)
        if listed.size > MAX_DOWNLOAD_BYTES:
            raise TripforgeError(f"{path} on {self} is over the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB a file.")
        target.parent.mkdir(parents=True, exist_ok=True)

        def attempt() -> None:
            self.transfer(path, snapshot.revision, listed.size, target)
            if listed.matches(target) is False:
                raise self.failure(f"{path} arrived corrupt: it does not match the hub's own listing", None)

        try:
            retrying(attempt)
        except HubError:
            target.unlink(missing_ok=True)
            raise
        return target

    def holds(self, snapshot: Snapshot, path: str, file: Path, scratch: Path) -> bool:
        """Whether the hub's file equals a local one. One that is listed without a digest is downloaded."""
        same = path in snapshot.files and snapshot.files[path].matches(file)
        return file_sha256(self.download(snapshot, path, scratch)) == file_sha256(file) if same is None else same


def repository_class(hub: str) -> type[Repo]:
    names = [module.name for module in pkgutil.iter_modules(sites.__path__)]
    if hub not in names:
        raise InputError(f"There is no hub {hub!r}, only {' and '.join(names)}.{did_you_mean(hub, names)}")
    found: type[Repo] = import_module(f"{sites.__name__}.{hub}").Repository
    return found


def open_repo(address: str) -> tuple[Repo, str | None]:
    """The repository and the revision, if any, of `hub:owner/name@revision`."""
    if not (match := _ADDRESS.fullmatch(address)) or ".." in address or "--" in match[2]:
        raise InputError("A repository is written hub:owner/name, such as huggingface:me/trips or modelscope:me/trips.")
    return repository_class(match[1])(match[1], match[2]), match[3]
