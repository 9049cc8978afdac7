"""Whether a dataset's stored audit passed, and still describes its files."""

from pathlib import Path
from typing import Any

from audit.dataset.folder import check_version
from audit.dataset.stored import REPORT_FILE, dataset_fingerprint, own_audit_folder
from audit.reporting import FINDINGS_FILE
from tripforge.dataset.layout import AUDIT_FOLDER
from tripforge.errors import TripforgeError
from tripforge.queries import iter_queries
from tripforge.reading import read_json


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


def _texts_read_now(dataset_dir: Path | str) -> dict[str, object]:
    """What a report of version 0.1.0 lacks."""
    from audit.dataset.tally import text_figures
    from audit.settling.stamps import text_status
    from audit.text import check_text

    return text_figures({query.uid: text_status(query, check_text(query)) for query in iter_queries(dataset_dir)})
