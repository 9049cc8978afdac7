"""Hugging Face, through `huggingface_hub`. It reads `HF_ENDPOINT`, and `HF_TOKEN` or the saved login."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import MappingProxyType

import httpx2
from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    RepoFile,
    get_session,
    get_token,
    hf_raise_for_status,
)
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import build_hf_headers, parse_ratelimit_headers  # type: ignore[attr-defined]
from huggingface_hub.utils.tqdm import disable_progress_bars

from sandbox_export.hubs.repo import RemoteFile, Repo, Snapshot
from sandbox_export.scratch import scratch_folder


def _remote_file(entry: RepoFile) -> RemoteFile:
    if entry.lfs:
        return RemoteFile(entry.size, sha256=entry.lfs.sha256)
    # The blob id of a Xet file is that of its pointer.
    return RemoteFile(entry.size, git_sha1=None if entry.xet_hash else entry.blob_id)


def _wait(headers: Mapping[str, str]) -> object:
    """The seconds to wait before another request, if the reply says."""
    limit = parse_ratelimit_headers(headers)
    if limit and not limit.remaining:
        return limit.reset_in_seconds + 1  # the header rounds down
    return headers.get("Retry-After")


class Repository(Repo):
    branch = "main"
    token_variable = "HF_TOKEN"
    endpoint_variable = "HF_ENDPOINT"
    official = MappingProxyType({"sandbox": "LAMDA-NeSy/ChinaTravel-Sandbox", "queries": "LAMDA-NeSy/ChinaTravel"})
    pins = MappingProxyType(
        {
            official["sandbox"]: "885c7dad143bf040238ddca263f4788d582ee0f4",
            official["queries"]: "a7d893afb628af6ca181625b6c7cca2d60a6bccb",
        }
    )

    @contextmanager
    def _api(self) -> Iterator[HfApi]:
        try:
            with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
                yield HfApi(library_name="tripforge")
        except (OSError, RuntimeError, ValueError, KeyError, httpx2.HTTPError) as error:
            # A refused upload or download arrives wrapped, with the reply as its cause.
            cause: BaseException | None = error
            while cause and not isinstance(cause, HfHubHTTPError):
                cause = cause.__cause__
            if isinstance(cause, HfHubHTTPError):
                reply = cause.response
                reason = cause.server_message or reply.reason_phrase
                raise self.failure(reason, reply.status_code, _wait(reply.headers)) from None
            if isinstance(error, OSError) and error.errno:  # this machine's disk, not the hub
                raise
            raise self.failure(error.__cause__ or error, None) from None

    def token(self) -> str | None:
        return get_token()

    def visibility(self) -> str | None:
        with self._api() as api:
            try:
                return "private" if api.dataset_info(self.id).private else "public"
            except HfHubHTTPError as error:
                status = error.response.status_code
                if status == 404 or (status == 401 and not self.token()):
                    return None
                raise

    def check_card(self, card: str) -> None:
        # A commit makes this check too, but only once the repository exists.
        with self._api() as api:
            request = {"content": card, "repoType": "dataset"}
            reply = get_session().post(f"{api.endpoint}/api/validate-yaml", json=request, headers=build_hf_headers())
            hf_raise_for_status(reply)

    def create(self, *, public: bool, licence: str) -> None:
        with self._api() as api:  # the licence is read from the card
            api.create_repo(self.id, repo_type="dataset", private=not public, exist_ok=True)

    def snapshot(self, revision: str) -> Snapshot:
        with self._api() as api:
            commit = api.dataset_info(self.id, revision=revision).sha or revision
            entries = api.list_repo_tree(self.id, repo_type="dataset", revision=commit, recursive=True)
            return Snapshot(commit, {e.path: _remote_file(e) for e in entries if isinstance(e, RepoFile)})

    def commit(self, uploads: Mapping[str, Path], deletions: Sequence[str], message: str, parent: str) -> None:
        operations: list[CommitOperation] = [CommitOperationAdd(path, file) for path, file in uploads.items()]
        operations += [CommitOperationDelete(path, is_folder=False) for path in deletions]
        with self._api() as api:
            api.create_commit(self.id, operations, repo_type="dataset", commit_message=message, parent_commit=parent)

    def tags(self) -> list[str]:
        with self._api() as api:
            return [tag.name for tag in api.list_repo_refs(self.id, repo_type="dataset").tags]

    def tag(self, name: str, revision: str) -> None:
        with self._api() as api:
            api.create_tag(self.id, repo_type="dataset", tag=name, revision=revision)

    def transfer(self, path: str, revision: str, size: int, target: Path) -> None:
        # A cache of its own, so that a corrupt download is never served again.
        with scratch_folder() as cache, self._api() as api:
            file = api.hf_hub_download(self.id, path, repo_type="dataset", revision=revision, cache_dir=cache)
            shutil.copyfile(file, target)
