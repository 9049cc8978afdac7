"""Where the audit of a dataset writes. Every place is claimed before the work."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from audit.dataset.page import check_report_file, write_report
from audit.dataset.result import DatasetAudit
from audit.dataset.stored import CATALOG_FILE, REPORT_FILE, own_audit_folder, refuse_inside_dataset
from audit.reporting import FINDINGS_FILE, JOB
from tripforge.dataset.layout import AUDIT_FOLDER
from tripforge.outputs import Earlier, OutputFolder, check_output_file, output_file, output_folder
from tripforge.writing import refuse_overlap

_FILES = (FINDINGS_FILE, CATALOG_FILE, REPORT_FILE)


@dataclass(frozen=True)
class DatasetOutput:
    folder: OutputFolder | None
    findings_copy: Path | None
    page: Path | None

    def write(self, audit: DatasetAudit) -> DatasetAudit:
        if self.folder:
            # The report goes first and comes last, so it never stands beside the findings of another run.
            self.folder.remove(REPORT_FILE)
            with self.folder.open(FINDINGS_FILE) as stream:
                stream.writelines(audit.overview.findings_lines())
            self.folder.write_text(CATALOG_FILE, audit.catalog)
            self.folder.write_json(REPORT_FILE, audit.report)
        if self.findings_copy:
            with output_file(self.findings_copy, JOB) as stream:
                stream.writelines(audit.overview.findings_lines())
        if self.page:
            write_report(self.page, [audit])
        return replace(audit, output_dir=self.folder.path if self.folder else None)


@contextmanager
def dataset_output(
    root: Path, output_dir: Path | str | None, findings_file: Path | str | None, page: Path | str | None
) -> Iterator[DatasetOutput]:
    folder = Path(output_dir) if output_dir else own_audit_folder(root)
    own_files = [folder / name for name in _FILES] if folder else []
    findings_copy, page = (Path(path) if path else None for path in (findings_file, page))
    if folder and findings_copy and findings_copy.resolve() == (folder / FINDINGS_FILE).resolve():
        findings_copy = None
    if findings_copy:
        refuse_inside_dataset(findings_copy, root)
        check_output_file(findings_copy, JOB, sources=own_files)
    if page:
        refuse_overlap(page, findings_copy, *own_files)
        check_report_file(page, [root])
    with ExitStack() as stack:
        claimed = None
        if folder:
            if folder.resolve() != root / AUDIT_FOLDER:
                refuse_inside_dataset(folder / REPORT_FILE, root)
            claim = output_folder(folder, "audit dataset", beside_others=True, earlier=_unledgered_audit)
            claimed = stack.enter_context(claim)
            claimed.require_free(*_FILES)
        yield DatasetOutput(claimed, findings_copy, page)


def _unledgered_audit(folder: Path) -> Earlier | None:
    """What version 0.1.0 or upstream's audit left."""
    if not (folder / CATALOG_FILE).is_file():
        return None
    return Earlier({name: "" for name in _FILES if (folder / name).is_file()})
