"""ModelScope. Its SDK reads `MODELSCOPE_ENDPOINT`, and `MODELSCOPE_API_TOKEN` or the saved login.

`modelscope` looks up and creates repositories. Its `upload_folder` makes several commits, and it tags only models, so
files and tags go through `modelscope_hub`, on which it is built.
"""

import base64
import logging
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from modelscope_hub import HubApi, HubConfig, Visibility
from modelscope_hub.errors import AuthenticationError, NotExistError, PermissionDeniedError
from modelscope_hub.errors import HubError as SdkError

from sandbox_export.hubs.repo import RemoteFile, Repo, Snapshot
from tripforge.hashing import file_sha256

_MAX_INLINE_BYTES = 64 * 2**10
_LFS_SUFFIXES = (".parquet", ".zip", ".jsonl", ".gz")
_BLANK_ACTION = MappingProxyType({"type": "normal", "size": 0, "sha256": "", "content": "", "encoding": ""})


def _create_action(path: str, file: Path) -> dict[str, object]:
    size = file.stat().st_size
    action = _BLANK_ACTION | {"action": "create", "path": path, "size": size}
    if path != "README.md" and size and (size > _MAX_INLINE_BYTES or path.endswith(_LFS_SUFFIXES)):
        return action | {"type": "lfs", "sha256": file_sha256(file)}
    return action | {"content": base64.b64encode(file.read_bytes()).decode(), "encoding": "base64"}


class Repository(Repo):
    branch = "master"
    token_variable = "MODELSCOPE_API_TOKEN"
    endpoint_variable = "MODELSCOPE_ENDPOINT"
    official = MappingProxyType({"sandbox": "Cbphcr/ChinaTravel-Sandbox", "queries": "Cbphcr/ChinaTravel"})

    def __init__(self, hub: str, repo_id: str) -> None:
        super().__init__(hub, repo_id)
        if "MODELSCOPE_LOG_LEVEL" not in os.environ:  # by default it notes every listing on standard error
            logging.getLogger("modelscope_hub").setLevel(logging.WARNING)
        self._config = HubConfig()
        self._client = HubApi(self._config)

    @cached_property
    def _repositories(self) -> Any:
        from modelscope.hub.api import HubApi as RepositoryApi  # slow to load, and only publishing needs it

        return RepositoryApi()

    @contextmanager
    def _api(self) -> Iterator[HubApi]:
        try:
            yield self._client
        except (SdkError, OSError, ValueError) as error:  # the errors of `requests` are OSErrors
            if isinstance(error, OSError) and error.errno:  # this machine's disk, not the hub
                raise
            status, wait = (getattr(error, name, None) for name in ("status_code", "retry_after"))
            raise self.failure(getattr(error, "message", error), status, wait and math.ceil(wait)) from None

    def token(self) -> str | None:
        token: str | None = self._config.token
        return token

    def visibility(self) -> str | None:
        with self._api():
            try:
                visibility = self._repositories.get_repo(self.id, "dataset").visibility
            except NotExistError:
                return None
            except (AuthenticationError, PermissionDeniedError):
                if self.token():
                    raise
                return None
        return "private" if visibility == Visibility.PRIVATE else "public"

    def create(self, *, public: bool, licence: str) -> None:
        visibility = "public" if public else "private"
        with self._api():
            self._repositories.create_repo(self.id, repo_type="dataset", visibility=visibility, license=licence)

    def snapshot(self, revision: str) -> Snapshot:
        with self._api() as api:
            files = api.list_repo_files(self.id, "dataset", revision=revision)
        return Snapshot(revision, {file.path: RemoteFile(file.size, file.sha256) for file in files if not file.is_dir})

    def commit(self, uploads: Mapping[str, Path], deletions: Sequence[str], message: str, parent: str) -> None:
        actions = [_create_action(path, file) for path, file in uploads.items()]
        blobs = {action["sha256"]: uploads[str(action["path"])] for action in actions if action["type"] == "lfs"}
        actions += [_BLANK_ACTION | {"action": "delete", "path": path} for path in deletions]
        objects = [{"oid": digest, "size": file.stat().st_size} for digest, file in blobs.items()]
        with self._api() as api:
            for digest, address in (api.legacy.validate_blobs(self.id, "dataset", objects) if blobs else {}).items():
                if address:  # none if the hub has the blob already
                    with blobs[digest].open("rb") as stream:
                        api.legacy.upload_blob(address, stream, blobs[digest].stat().st_size)
            api.legacy.create_commit(self.id, "dataset", actions, message, self.branch)

    def tags(self) -> list[str]:
        with self._api() as api:
            _, tags = api.legacy.list_revisions_detail(self.id, "dataset")
        return [tag["Revision"] for tag in tags]

    def tag(self, name: str, revision: str) -> None:
        with self._api() as api:
            api.create_repo_tag(self.id, "dataset", name, revision=revision)

    def transfer(self, path: str, revision: str, size: int, target: Path) -> None:
        # `download_file` would first ask the cloud which region this machine is in.
        with (
            self._api() as api,
            api.legacy.download_stream(self.id, "dataset", path, revision) as reply,
            target.open("wb") as stream,
        ):
            for chunk in reply.iter_content(2**20):
                stream.write(chunk)
                if stream.tell() > size:
                    break
