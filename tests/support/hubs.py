"""Loopback stand-ins for Hugging Face and ModelScope, which their real SDKs can talk to.

To try `publish` and `fetch` by hand, run `python -m tests.support.hubs` and paste the lines that it prints.
"""

import base64
import hashlib
import json
import re
import shlex
import tempfile
import threading
from dataclasses import dataclass, field
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

# Some of the ids that Hugging Face takes. They are lower case.
LICENSES = {"apache-2.0", "mit", "cc0-1.0", "cc-by-4.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-nc-sa-4.0", "other"}
REPO = r"(?P<repo>[^/]+/[^/]+)"


class Request(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Refusal(Exception):
    def __init__(self, status, message, **headers):
        self.reply = status, {"error": message, "Code": status, "Success": False, "Message": message}, headers


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def git_sha1(data):
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()


def folders_of(paths):
    return sorted({path[: slash.start()] for path in paths for slash in re.finditer("/", path)})


def lies_in(folder, path, deep):
    prefix = f"{folder}/" if folder else ""
    return path.startswith(prefix) and (deep or "/" not in path.removeprefix(prefix))


@dataclass
class Repository:
    private: bool
    licence: str = ""
    commits: dict = field(default_factory=dict)  # id -> {path: bytes}, oldest first
    tags: dict = field(default_factory=dict)

    @property
    def head(self):
        return next(reversed(self.commits))

    @property
    def files(self):
        return self.commits[self.head] if self.commits else {}

    def commit(self, additions, deletions=(), commit_id=None):
        files = {path: data for path, data in (self.files | additions).items() if path not in deletions}
        self.commits[commit_id or git_sha1(repr((len(self.commits), sorted(files))).encode())] = files
        return self.head

    def resolve(self, revision):
        commit = self.head if revision in (None, "main", "master") else self.tags.get(revision, revision)
        if commit not in self.commits:
            raise Refusal(404, "No such revision", **{"X-Error-Code": "RevisionNotFound"})
        return commit

    def at(self, revision):
        return self.commits[self.resolve(revision)]

    def tag(self, name, revision):
        if name in self.tags:
            raise Refusal(409, "The tag exists")
        self.tags[name] = self.resolve(revision)
        return {}


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        request = Request(self.command, unquote(address.path), dict(parse_qsl(address.query)), self.headers, body)
        with self.server.lock:
            reply = self.server.reply_to(request)
        if reply is None:
            return
        status, content, headers = reply
        if not isinstance(content, bytes):
            content, headers = json.dumps(content).encode(), headers | {"Content-Type": "application/json"}
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


class Hub(ThreadingHTTPServer):
    """What the two hubs share. `routes` maps a pattern for `METHOD path` to the name of a method."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.RLock()
        self.reset()

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def reset(self):
        self.repos, self.blobs, self.requests, self.faults = {}, {}, [], []
        self.lists_digests = True
        self.tagging = "works"  # or `refused`, `ignored` (answered as if it worked), or `absent` (no listing either)

    def seed(self, repo, files, commit_id=None):
        """Commit files as someone else would, to a public repository."""
        self.repos.setdefault(repo, Repository(private=False)).commit(files, commit_id=commit_id)
        return self.repos[repo]

    def fail(self, pattern, fault, times=1):
        """Spoil the next requests whose `METHOD path` matches.

        A fault is an HTTP status; `drop` (hang up unheard); `lose reply` (act, then hang up); `corrupt` (flip a byte of
        the reply); or a function to call just before the request is served.
        """
        self.faults += [(pattern, fault)] * times

    @property
    def writes(self):
        return [request for request in self.requests if request.method in ("POST", "PUT")]

    def reply_to(self, request):
        self.requests.append(request)
        line = f"{request.method} {request.path}"
        due = (index for index, (pattern, _) in enumerate(self.faults) if re.search(pattern, f"{line} {request.query}"))
        fault = None if (index := next(due, None)) is None else self.faults.pop(index)[1]
        if fault == "drop":
            return None
        if isinstance(fault, int):  # careless enough to echo the token
            wait = self.rate_limit if fault == 429 else {}
            return Refusal(fault, f"Planted fault for {request.headers.get('Authorization')}", **wait).reply
        if callable(fault):
            fault()
        try:
            status, content, headers = self._serve(request, line)
        except Refusal as refusal:
            return refusal.reply
        if fault == "corrupt":
            content = bytes([content[0] ^ 1]) + content[1:]
        return None if fault == "lose reply" else (status, content, headers)

    def _serve(self, request, line):
        signed_in = request.headers.get("Authorization") == f"Bearer {self.token}"
        if match := re.fullmatch(r"PUT /blobs/(\w+)", line):
            self.blobs[match[1]] = request.body
            return 200, {}, {}
        if not signed_in and (request.method == "POST" or request.headers.get("Authorization")):
            raise Refusal(401, "Invalid credentials in Authorization header")
        for pattern, name in self.routes:
            if match := re.fullmatch(pattern, line):
                parts = match.groupdict()
                if "repo" in parts:
                    parts["repo"] = self.repos.get(parts["repo"])
                    if not parts["repo"] or (parts["repo"].private and not signed_in):
                        raise self.no_repository(signed_in)
                result = getattr(self, name)(request, **parts)
                return result if isinstance(result, tuple) else (200, self.wrap(result), {})
        raise Refusal(404, f"No route for {line}")

    def no_repository(self, signed_in):
        return Refusal(404, "No such repository", **{"X-Error-Code": "RepoNotFound"})

    def add_tag(self, repo, name, revision):
        if self.tagging in ("refused", "absent"):
            raise Refusal(400 if self.tagging == "refused" else 404, "Datasets take no tags")
        return repo.tag(name, revision) if self.tagging == "works" else {}

    def tags_of(self, repo):
        if self.tagging == "absent":
            raise Refusal(404, "Datasets take no tags")
        return repo.tags

    def wrap(self, content):
        return content

    def create(self, repo, private, licence=""):
        if repo in self.repos:
            raise Refusal(409, "The repository exists")
        self.repos[repo] = Repository(private, licence)
        self.repos[repo].commit({".gitattributes": b"*.parquet filter=lfs\n"})

    def lfs_batch(self, request, repo):
        def entry(item):
            upload = {"actions": {"upload": {"href": f"{self.url}/blobs/{item['oid']}"}}}
            return item | ({} if item["oid"] in self.blobs else upload)

        return {"objects": list(map(entry, request.json["objects"]))}

    def blob(self, oid):
        if oid not in self.blobs:
            raise Refusal(400, "The blob was never uploaded")
        return self.blobs[oid]

    def content(self, repo, revision, path):
        if path not in repo.at(revision):
            raise Refusal(404, "No such file", **{"X-Error-Code": "EntryNotFound"})
        return repo.at(revision)[path]


class HuggingFace(Hub):
    name, token_variable, token = "huggingface", "HF_TOKEN", "hf_stand_in_token"
    rate_limit = MappingProxyType(
        {"RateLimit": '"api";r=0;t=200', "RateLimit-Policy": '"fixed window";"api";q=9;w=300'}
    )
    routes = (
        (r"POST /api/repos/create", "create_repo"),
        (r"POST /api/validate-yaml", "validate_card"),
        (rf"GET /api/datasets/{REPO}(/revision/(?P<revision>.+))?", "info"),
        (rf"GET /api/datasets/{REPO}/tree/(?P<revision>[^/]+)(/(?P<folder>.+))?", "tree"),
        (rf"POST /api/datasets/{REPO}/paths-info/(?P<revision>.+)", "paths_info"),
        (rf"GET /api/datasets/{REPO}/refs", "refs"),
        (rf"POST /api/datasets/{REPO}/preupload/main", "preupload"),
        (rf"POST /datasets/{REPO}\.git/info/lfs/objects/batch", "lfs_batch"),
        (rf"POST /api/datasets/{REPO}/commit/main", "commit"),
        (rf"POST /api/datasets/{REPO}/tag/(?P<revision>.+)", "tag"),
        (rf"(GET|HEAD) /datasets/{REPO}/resolve/(?P<revision>[^/]+)/(?P<path>.+)", "download"),
    )

    @staticmethod
    def is_lfs(path):
        return path.endswith((".parquet", ".zip"))

    def create_repo(self, request):
        repo = "{organization}/{name}".format(**request.json)
        self.create(repo, request.json.get("visibility") == "private")
        return {"url": f"{self.url}/datasets/{repo}"}

    def no_repository(self, signed_in):
        return super().no_repository(signed_in) if signed_in else Refusal(401, "Invalid username or password.")

    def validate_card(self, request):
        licence = re.search(r"^license: (.*)$", request.json["content"], re.MULTILINE)
        if licence and licence[1] not in LICENSES:
            message = f'"license" must be one of {sorted(LICENSES)}'
            return 400, {"errors": [{"message": message}], "warnings": []}, {}
        return {"errors": [], "warnings": []}

    def info(self, request, repo, revision):
        siblings = [{"rfilename": path} for path in repo.at(revision)]
        name = "/".join(request.path.split("/")[3:5])
        return {"id": name, "sha": repo.resolve(revision), "private": repo.private, "siblings": siblings}

    def entries(self, files):
        yield from ({"type": "directory", "path": path, "oid": "0" * 40} for path in folders_of(files))
        for path, data in files.items():
            entry = {"type": "file", "path": path, "size": len(data), "oid": git_sha1(data)}
            if self.is_lfs(path):
                lfs = {"lfs": {"oid": sha256(data), "size": len(data), "pointerSize": 130}}
                entry |= {"oid": "1" * 40} | (lfs if self.lists_digests else {"xetHash": "2" * 64})
            yield entry

    def tree(self, request, repo, revision, folder):
        deep = request.query.get("recursive", "").lower() == "true"
        return [entry for entry in self.entries(repo.at(revision)) if lies_in(folder, entry["path"], deep)]

    def paths_info(self, request, repo, revision):
        wanted = [value for name, value in parse_qsl(request.body.decode()) if name == "paths"]
        return [entry for entry in self.entries(repo.at(revision)) if entry["path"] in wanted]

    def refs(self, request, repo):
        tags = [
            {"name": name, "ref": f"refs/tags/{name}", "targetCommit": at} for name, at in self.tags_of(repo).items()
        ]
        return {"branches": [], "converts": [], "tags": tags}

    def preupload(self, request, repo):
        modes = {file["path"]: "lfs" if self.is_lfs(file["path"]) else "regular" for file in request.json["files"]}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def commit(self, request, repo):
        additions, deletions = {}, []
        for line in map(json.loads, request.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "header" and value.get("parentCommit", repo.head) != repo.head:
                raise Refusal(412, "A commit has happened since")
            if key == "deletedFile":
                deletions.append(value["path"])
            elif key != "header":
                additions[value["path"]] = (
                    base64.b64decode(value["content"]) if key == "file" else self.blob(value["oid"])
                )
        commit = repo.commit(additions, deletions)
        name = "/".join(request.path.split("/")[3:5])
        return {"commitOid": commit, "commitUrl": f"{self.url}/datasets/{name}/commit/{commit}"}

    def tag(self, request, repo, revision):
        return self.add_tag(repo, request.json["tag"], revision)

    def download(self, request, repo, revision, path):
        data = self.content(repo, revision, path)
        etag = sha256(data) if self.is_lfs(path) else git_sha1(data)
        headers = {"ETag": f'"{etag}"', "X-Repo-Commit": repo.resolve(revision)}
        if part := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", "")):
            return 206, data[int(part[1]) : int(part[2] or len(data)) + 1], headers
        return 200, data, headers


class ModelScope(Hub):
    name, token_variable, token = "modelscope", "MODELSCOPE_API_TOKEN", "ms-stand-in-token"
    rate_limit = MappingProxyType({"Retry-After": 1})
    routes = (
        (r"POST /api/v1/datasets", "create_repo"),
        (rf"GET /openapi/v1/datasets/{REPO}", "info"),
        (rf"GET /api/v1/datasets/{REPO}/repo/tree", "tree"),
        (rf"GET /api/v1/datasets/{REPO}", "identity"),
        (rf"GET /api/v1/datasets/{REPO}/revisions", "revisions"),
        (rf"POST /api/v1/repos/datasets/{REPO}/info/lfs/objects/batch", "lfs_batch"),
        (rf"POST /api/v1/repos/datasets/{REPO}/commit/master", "commit"),
        (rf"POST /api/v1/datasets/{REPO}/repo/tag", "tag"),
        (rf"(GET|HEAD) /api/v1/datasets/{REPO}/repo", "download"),
    )

    def wrap(self, content):
        return {"Code": 200, "Success": True, "Data": content}

    def create_repo(self, request):
        message = message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\n\n".encode() + request.body)
        form = {
            part.get_param("name", header="content-disposition"): part.get_payload() for part in message.get_payload()
        }
        self.create(f"{form['Owner']}/{form['Name']}", form["Visibility"] == "1", form["License"])
        return {}

    def info(self, request, repo):
        return 200, {"success": True, "data": {"private": repo.private}}, {}

    def identity(self, request, repo):
        return {"Id": "/".join(request.path.split("/")[-2:]), "Type": 4}  # 4: a repository of plain files

    def tree(self, request, repo):
        size, page = int(request.query["PageSize"]), int(request.query["PageNumber"])
        files = [
            {"Path": path, "Type": "blob", "Size": len(data), "Sha256": sha256(data) if self.lists_digests else ""}
            for path, data in repo.at(request.query["Revision"]).items()
        ]
        folders = [
            {"Path": path, "Type": "tree", "Size": 0, "Sha256": ""} for path in folders_of(f["Path"] for f in files)
        ]
        root, deep = request.query.get("Root", "").strip("/"), request.query.get("Recursive", "").lower() == "true"
        listed = [entry for entry in folders + files if lies_in(root, entry["Path"], deep)]
        return {"Files": listed[size * (page - 1) : size * page]}

    def revisions(self, request, repo):
        return {
            "RevisionMap": {
                "Branches": [{"Revision": "master"}],
                "Tags": [{"Revision": tag} for tag in self.tags_of(repo)],
            }
        }

    def commit(self, request, repo):
        actions = request.json["actions"]
        if len(actions) > 2000:
            return 200, {"Code": 400, "Success": False, "Message": "Too many actions"}, {}
        additions = {
            action["path"]: self.blob(action["sha256"])
            if action["type"] == "lfs"
            else base64.b64decode(action["content"])
            for action in actions
            if action["action"] == "create"
        }
        repo.commit(additions, [action["path"] for action in actions if action["action"] == "delete"])
        return {}

    def tag(self, request, repo):
        return self.add_tag(repo, request.json["TagName"], request.json["Ref"])

    def download(self, request, repo):
        return 200, self.content(repo, request.query["Revision"], request.query["FilePath"]), {}


def sdk_environment(huggingface, modelscope, home):
    """What keeps both SDKs and `datasets` on loopback and away from real logins. Set it before they are imported."""
    return {
        "HF_ENDPOINT": huggingface.url,
        "HF_TOKEN": huggingface.token,
        "HF_HOME": f"{home}/huggingface",
        "HF_HUB_DISABLE_XET": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "HF_UPDATE_DOWNLOAD_COUNTS": "0",
        "MODELSCOPE_ENDPOINT": modelscope.url,
        "MODELSCOPE_API_TOKEN": modelscope.token,
        "MODELSCOPE_HOME": f"{home}/modelscope",
        "MODELSCOPE_CACHE": f"{home}/modelscope-cache",
        "MODELSCOPE_DOWNLOAD_INTRA_CLOUD": "false",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        settings = sdk_environment(HuggingFace().start(), ModelScope().start(), scratch) | {"TRIPFORGE_HOME": scratch}
        print("\n".join(f"export {name}={shlex.quote(value)}" for name, value in settings.items()), flush=True)
        try:
            threading.Event().wait()
        except KeyboardInterrupt:
            print("# Stopped. What was published is gone.")
