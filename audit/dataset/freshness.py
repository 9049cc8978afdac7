"""Whether a dataset's stored audit passed, and still describes its files."""

import hashlib
import os
from pathlib import Path
from typing import Any

from audit.dataset.folder import check_version
from audit.reporting import FINDINGS_FILE
from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout
from tripforge.dataset.layout import AUDIT_FOLDER, PLAN_ENDINGS, RECORDS_FOLDER
from tripforge.errors import TripforgeError
from tripforge.hashing import visible_names
from tripforge.queries import iter_queries
from tripforge.reading import read_json
from tripforge.writing import refuse_overlap

REPORT_FILE = "audit_report.json"
CATALOG_FILE = "constraint_dsl_catalog.md"


def dataset_fingerprint(dataset_dir: Path | str) -> str:
    """A SHA-256 over the names and bytes of the records, the plans, the manifest and the list of uids."""
    root = Path(dataset_dir)
    names = [f"{folder}/{name}" for folder in (RECORDS_FOLDER, *PLAN_ENDINGS) for name in visible_names(root / folder)]
    flat = Layout.of(root).flat
    names += [
        name
        for name in visible_names(root)
        if name in (MANIFEST_FILE, UIDS_FILE) or (flat and name.lower().endswith(".json"))
    ]
    whole = hashlib.sha256()
    for name in sorted(names):
        whole.update(os.fsencode(name) + b"\0" + _content_hash(f"{root}/{name}"))
    return whole.hexdigest()


def refuse_inside_dataset(output: Path, root: Path) -> None:
    """Refuse an output that would replace, or pass for, a file of the dataset or of its stored audit."""
    audit_files = (f"{AUDIT_FOLDER}/{name}" for name in (REPORT_FILE, CATALOG_FILE))
    owned = (RECORDS_FOLDER, *PLAN_ENDINGS, MANIFEST_FILE, UIDS_FILE, *audit_files)
    as_record = root / output.name if output.suffix.lower() == ".json" else None
    refuse_overlap(output, as_record, *(root / name for name in owned))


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
    """The dataset's `audit_report.json`. Raises `TripforgeError` if it is missing, has failed or is out of date.

    A read-only dataset cannot store an audit, so one that has none is audited now, with the default sandbox.
    """
    path = Path(dataset_dir, AUDIT_FOLDER, REPORT_FILE)
    remedy = f"Run `tripforge audit dataset {dataset_dir}`"
    if not path.is_file():
        if own_audit_folder(Path(dataset_dir)) or not Path(dataset_dir).is_dir():
            raise TripforgeError(f"{dataset_dir} has not been audited. {remedy}.")
        from audit.dataset.run import inspect_dataset

        if not (audit := inspect_dataset(dataset_dir)).passed:
            raise TripforgeError(f"The audit of {dataset_dir} failed. {remedy} to see why.")
        return audit.report
    report = read_json(path)
    check_version(report, path)
    if not isinstance(report, dict) or "dataset_fingerprint" not in report:
        raise TripforgeError(f"{path} does not say which files it audited. {remedy}.")
    if report["dataset_fingerprint"] != dataset_fingerprint(dataset_dir):
        raise TripforgeError(f"The audit of {dataset_dir} is stale: its files have changed since. {remedy} again.")
    if report.get("status") != "passed":
        findings = path.with_name(FINDINGS_FILE)
        raise TripforgeError(f"The audit of {dataset_dir} failed. Mend the errors in {findings}. {remedy} again.")
    return report if "text_status" in report else report | _texts_read_now(dataset_dir)


def own_audit_folder(root: Path) -> Path | None:
    """The dataset's `audit/`; None if the dataset is read-only."""
    folder = root / AUDIT_FOLDER
    return folder if os.access(folder if folder.exists() else root, os.W_OK) else None


def _texts_read_now(dataset_dir: Path | str) -> dict[str, object]:
    """What a report of version 0.1.0 lacks."""
    from audit.dataset.tally import text_figures
    from audit.settling.stamps import text_status
    from audit.text import check_text

    return text_figures({query.uid: text_status(query, check_text(query)) for query in iter_queries(dataset_dir)})
