"""The copy of a job's findings that `--findings` asks for."""

from collections.abc import Iterable
from pathlib import Path

from audit.findings import Finding
from audit.reporting import FINDINGS_FILE
from tripforge.outputs import check_output_file, output_file
from tripforge.writing import json_line


class FindingsCopy:
    """The file that `--findings` names, which is refused before the work. An output folder has its own in any case."""

    def __init__(
        self, file: Path | str | None, job: str, output_dir: Path | None, inputs: Iterable[Path | str | None]
    ) -> None:
        is_folders_own = file and output_dir and Path(file).resolve() == (output_dir / FINDINGS_FILE).resolve()
        self._file, self._job = None if is_folders_own else file, job
        if self._file:
            check_output_file(self._file, job, sources=[Path(path) for path in inputs if path])

    def write(self, findings: Iterable[Finding]) -> None:
        if self._file:
            with output_file(self._file, self._job) as stream:
                stream.writelines(json_line(finding.as_record()) for finding in findings)
