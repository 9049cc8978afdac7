"""Where a dataset's audit is stored, and the fingerprint of the files that it describes."""

import hashlib
import os
from pathlib import Path

from tripforge.dataset import MANIFEST_FILE, UIDS_FILE, Layout
from tripforge.dataset.layout import AUDIT_FOLDER, PLAN_ENDINGS, RECORDS_FOLDER
from tripforge.hashing import visible_names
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


def own_audit_folder(root: Path) -> Path | None:
    """The dataset's `audit/`; None if the dataset is read-only."""
    folder = root / AUDIT_FOLDER
    return folder if os.access(folder if folder.exists() else root, os.W_OK) else None
