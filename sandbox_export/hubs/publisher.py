"""Publishing to one repository: a plan, one commit, a tag, and reading it all back."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from pathlib import Path

from sandbox_export.checksums import SUMS_FILE
from sandbox_export.hubs.repo import ATTEMPTS, HubError, Repo, Snapshot, retrying
from sandbox_export.integrity import is_hub_file, read_sums
from sandbox_export.manifest import CARD_FILE, RELEASE_MANIFEST, ReleaseManifest, read_release_manifest
from tripforge.errors import InputError, TripforgeError
from tripforge.hashing import file_sha256
from tripforge.reading import read_text


@dataclass(frozen=True)
class PublishOptions:
    tag: str | None = None  # default: v<release version>
    public: bool = False  # for a new repository only
    delete_others: bool = False  # also delete files that no release of ours put there
    dry_run: bool = False


@dataclass
class Publication:
    """The plan for one repository, and what came of it."""

    repo: str
    tag: str
    status: str = "planned"  # then `published`, `unchanged`, `untagged` or `failed`
    visibility: str = ""
    create_repo: bool = False
    create_tag: bool = False
    add: list[str] = field(default_factory=list)
    overwrite: list[str] = field(default_factory=list)
    delete: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)  # files there that are not ours
    revision: str | None = None
    cite: str | None = None  # how to name exactly this release there
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


class Publisher:
    def __init__(
        self, repo: Repo, files: Mapping[str, Path], manifest: ReleaseManifest, options: PublishOptions, scratch: Path
    ) -> None:
        self.repo, self.files, self.manifest, self.options, self.scratch = repo, files, manifest, options, scratch
        self.result = Publication(str(repo), options.tag or f"v{manifest.release_version}")
        self.head = Snapshot(repo.branch, {})
        if not manifest.date_published:
            self.result.warnings.append("Its Croissant file has no date. Make the release with --date-published.")

    def attempt(self, step: Callable[[], None]) -> None:
        """A hub that fails does not keep the others from their turn."""
        try:
            if not self.result.error:
                step()
        except HubError as error:
            self.result.status, self.result.error = "failed", str(error)

    def plan(self) -> None:
        result = self.result
        visibility = retrying(self.repo.visibility)
        result.create_repo = visibility is None
        result.visibility = visibility or ("public" if self.options.public else "private")
        if visibility:
            self.head = self._look(self.repo.branch)
        elif not self.repo.token():
            result.warnings.append(f"Without {self.repo.token_variable}, a private repository looks like none.")
        result.create_tag = not visibility or not self._is_tagged()
        if not result.create_tag and (unlike := self._unlike(self._look(result.tag))):
            raise InputError(
                f"The tag {result.tag} on {self.repo} holds another release ({unlike[0]} differs), and tags are never "
                "moved. Build with a new --release-version, or give another --tag."
            )
        changed = self._unlike(self.head)
        branch_moved_on = changed and not result.create_tag  # since this release was published; it is not rolled back
        if not branch_moved_on:
            self._plan_commit(changed)

    def _plan_commit(self, changed: Sequence[str]) -> None:
        result = self.result
        result.add = [path for path in changed if path not in self.head.files]
        result.overwrite = [path for path in changed if path in self.head.files]
        others = sorted(path for path in self.head.files if path not in self.files and not is_hub_file(path))
        ours = others if self.options.delete_others or not others else self._earlier_files()
        result.delete = [path for path in others if path in ours]
        result.keep = [path for path in others if path not in ours]

    def check_card(self) -> None:
        """A card that one hub refuses stops them all, since the release that mends it would need another tag."""
        if CARD_FILE not in (*self.result.add, *self.result.overwrite):
            return
        try:
            retrying(partial(self.repo.check_card, read_text(self.files[CARD_FILE])))
        except HubError as error:
            if error.status == HTTPStatus.BAD_REQUEST:
                raise InputError(f"The card was refused, so nothing was written to any hub. {error}") from error
            raise

    def carry_out(self) -> None:
        result = self.result
        if result.create_repo:
            retrying(self._create)
            self.head = self._look(self.repo.branch)
        committing = bool(result.add or result.overwrite or result.delete)
        if committing:
            retrying(self._commit)
        if result.create_tag:
            # A tag is for ever, so it goes only on what has been read back.
            result.revision = self._read_back(self.repo.branch, gone=result.delete)
            result.cite = self._without_tag(result.revision)
            if refusal := self._tag_refusal(result.revision):
                result.status = "untagged"
                result.warnings.append(f"The release is complete, but the hub made no tag {result.tag}. {refusal}")
                return
        result.revision, result.cite = self._read_back(result.tag), f"{self.repo}@{result.tag}"
        result.status = "published" if committing or result.create_tag else "unchanged"

    def _without_tag(self, revision: str) -> str:
        """How to cite the release without its tag. A branch can move on, so the manifest's digest goes with one."""
        if revision != self.repo.branch:
            return f"{self.repo}@{revision}"
        digest = file_sha256(self.files[RELEASE_MANIFEST])
        return f"{self.repo}@{revision}, whose {RELEASE_MANIFEST} has the SHA-256 {digest}"

    def _is_tagged(self) -> bool:
        try:
            return self.result.tag in retrying(self.repo.tags)
        except HubError as error:
            if error.is_refusal:  # this hub has no tags for datasets
                return False
            raise

    def _tag_refusal(self, revision: str) -> str | None:
        """Make the tag, or say why the hub did not."""
        try:
            retrying(partial(self._tag, revision))
        except HubError as error:
            if not error.is_refusal:
                raise
            return None if self._is_tagged() else str(error)
        for _ in range(ATTEMPTS):  # a listing may lag, and ModelScope can refuse with a 200
            if self._is_tagged():
                return None
            time.sleep(1)
        return "It took the request, and does not list the tag."

    def _look(self, revision: str) -> Snapshot:
        return retrying(partial(self.repo.snapshot, revision))

    def _unlike(self, snapshot: Snapshot) -> list[str]:
        return [path for path, file in self.files.items() if not self.repo.holds(snapshot, path, file, self.scratch)]

    def _earlier_files(self) -> list[str]:
        """What the release of ours that is on the branch now put there."""
        if not {RELEASE_MANIFEST, SUMS_FILE} <= self.head.files.keys():
            return []
        for path in (RELEASE_MANIFEST, SUMS_FILE):
            self.repo.download(self.head, path, self.scratch)
        try:
            return list(read_sums(self.scratch / SUMS_FILE)) if read_release_manifest(self.scratch).is_ours else []
        except TripforgeError:
            return []

    # A reply can be lost after the hub has acted, so each of the next three looks before it writes.

    def _create(self) -> None:
        if not self.repo.visibility():
            self.repo.create(public=self.options.public, licence=self.manifest.license)

    def _commit(self) -> None:
        now = self.repo.snapshot(self.repo.branch)
        changed = self._unlike(now)
        if not changed and now.files.keys().isdisjoint(self.result.delete):
            return
        if now != self.head:
            raise self.repo.failure("someone changed the branch after the plan was made", 412)
        message = f"Release {self.manifest.name} {self.manifest.release_version}"
        self.repo.commit({path: self.files[path] for path in changed}, self.result.delete, message, now.revision)

    def _tag(self, revision: str) -> None:
        if not self._is_tagged():
            self.repo.tag(self.result.tag, revision)

    def _read_back(self, revision: str, gone: Sequence[str] = ()) -> str:
        def confirm() -> str:  # retried, since a listing may lag behind its commit
            snapshot = self.repo.snapshot(revision)
            if wrong := self._unlike(snapshot) + [path for path in gone if path in snapshot.files]:
                raise self.repo.failure(f"{revision} does not read back as the release: {wrong[0]} differs", None)
            return snapshot.revision

        return retrying(confirm)
