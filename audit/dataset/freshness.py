"""Whether a dataset's stored audit passed, and still describes its files."""

import hashlib
import os
from pathlib import Path
from typing import Any

from audit.dataset.folder import PLAN_FOLDERS, check_version, visible_names
from tripforge.errors import TripforgeError
from tripforge.reading import read_json

REPORT_FILE = "audit/audit_report.json"
FINDINGS_FILE = "audit/findings.jsonl"
CATALOG_FILE = "audit/constraint_dsl_catalog.md"


def dataset_fingerprint(dataset_dir: Path | str) -> str:
    """A SHA-256 over the names and bytes of the records, the plans, the manifest and `uids.txt`."""
    root = Path(dataset_dir)
    names = [f"{folder}/{name}" for folder in ("data", *PLAN_FOLDERS) for name in visible_names(root / folder)]
    flat = not (root / "data").is_dir()
    names += [
        name
        for name in visible_names(root)
        if name in ("manifest.json", "uids.txt") or (flat and name.lower().endswith(".json"))
    ]
    whole = hashlib.sha256()
    for name in sorted(names):
        whole.update(os.fsencode(name) + b"\0" + _content_hash(f"{root}/{name}"))
    return whole.hexdigest()


def _content_hash(path: str) -> bytes:
    content = hashlib.sha256()
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 (a Path costs more than a small file's hash)
            while chunk := stream.read(2**16):
                content.update(chunk)
    except OSError:  # the audit reports it; here it need only differ from any content
        return bytes(content.digest_size)
    return content.digest()


def require_fresh_audit(dataset_dir: Path | str) -> dict[str, Any]:
    """The dataset's `audit_report.json`. Raises `TripforgeError` if it is missing, has failed or is out of date."""
    path = Path(dataset_dir, REPORT_FILE)
    remedy = f"Run `tripforge audit dataset {dataset_dir}`"
    if not path.is_file():
        raise TripforgeError(f"{dataset_dir} has not been audited. {remedy}.")
    report = read_json(path)
    check_version(report, path)
    if not isinstance(report, dict) or "dataset_fingerprint" not in report:
        raise TripforgeError(f"{path} does not say which files it audited. {remedy}.")
    if report["dataset_fingerprint"] != dataset_fingerprint(dataset_dir):
        raise TripforgeError(f"The audit of {dataset_dir} is stale: its files have changed since. {remedy} again.")
    if report.get("status") != "passed":
        findings = Path(dataset_dir, FINDINGS_FILE)
        raise TripforgeError(f"The audit of {dataset_dir} failed. Mend the errors in {findings}. {remedy} again.")
    return report
