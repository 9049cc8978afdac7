"""Decisions through a spreadsheet, as xlsx or CSV."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from translation.repair.edits import edited
from translation.review.decisions import Action, Decision, fingerprint
from translation.review.desk import Case, Desk
from tripforge.errors import InputError, did_you_mean
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import MAX_FILE_BYTES, refuse_newer
from tripforge.tables import Row, iter_table, rows_under_header
from tripforge.writing import csv_text, write_bytes, write_text

# Column widths in characters, in the sheet's order.
_COLUMNS = {
    "uid": 23,
    "decision": 10,
    "findings": 48,
    "source_text": 40,
    "text": 56,
    "new_text": 56,
    "proposal": 36,
    "note": 24,
    "programs": 70,
    "new_programs": 70,
    "key": 20,
}
_EDITABLE = ("decision", "new_text", "new_programs", "note")
_ACTIONS = ("accept", "keep", "edit")
_CELL_LIMIT = 32_000  # Excel's is 32,767
_PROGRAM_BREAK = "\n# ---\n"
# Excel turns a long uid in a CSV file into 2.02503E+19, so rows are known by a key that cannot pass for a number.
_KEY = re.compile(r"v(\d{1,6})/([^/]+)/([0-9a-f]{16})/([0-9a-f]{8})")
_KEY_VERSION = 1
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_sheet(desk: Desk, cases: Iterable[Case], file: Path, code: str = "") -> None:
    rows = [list(_COLUMNS), *(_row(desk, case, code) for case in cases)]
    if file.suffix.lower() == ".xlsx":
        write_bytes(file, _workbook(rows))
    else:
        write_csv(file, rows)


def write_csv(file: Path, rows: Iterable[Sequence[str]]) -> None:
    """CSV that Excel opens as UTF-8, with an apostrophe before each cell that it would run as a formula."""
    write_text(
        file, "\ufeff" + csv_text([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    )


def _row(desk: Desk, case: Case, code: str) -> list[str]:
    query, source, repair = case.query, case.given.source, desk.proposal(case, code)
    proposed = repair.query if repair else query
    offered = [_fitting(proposed.text), _fitting(_PROGRAM_BREAK.join(proposed.programs))]
    cells = {
        "uid": query.uid,
        "findings": "\n".join(f"{found.severity} {found.code}: {found.message}" for found in case.open_findings),
        "source_text": source.text if source else "",
        "text": query.text,
        "new_text": offered[0],
        "proposal": repair.describe() if repair else "",
        "programs": _PROGRAM_BREAK.join(query.programs),
        "new_programs": offered[1],
        "key": f"v{_KEY_VERSION}/{query.uid}/{fingerprint(query)}/{_offer_mark(offered)}",
    }
    return [cells.get(name, "")[:_CELL_LIMIT] for name in _COLUMNS]


def _fitting(text: str) -> str:
    """An empty cell leaves its field alone, which is safer than one cut short."""
    return text if len(text.encode("utf-16-le")) <= 2 * _CELL_LIMIT else ""


def _plain(cell: str) -> str:
    return re.sub(r"\r\n?", "\n", cell).strip()


def _offer_mark(cells: Iterable[str]) -> str:
    return digest(*map(_plain, cells))[:8]


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Review")
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        editable = text | {"bg_color": "#FFF8E1", "border": 1, "border_color": "#DDDDDD"}
        for column, (name, width) in enumerate(_COLUMNS.items()):
            sheet.set_column(column, column, width, book.add_format(editable if name in _EDITABLE else text))
        sheet.set_row(0, None, book.add_format({"bold": True, "bg_color": "#DFE3E8"}))
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would take this for its own markup
                    cell += " "
                if cell:
                    sheet.write_string(number, column, cell)
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(rows) - 1, len(_COLUMNS) - 1)
        sheet.data_validation(1, 1, len(rows), 1, {"validate": "list", "source": list(_ACTIONS)})
        sheet.ignore_errors({"number_stored_as_text": f"A1:A{len(rows)}"})
    return buffer.getvalue()


def _read_rows(file: Path) -> Iterator[Row]:
    required, optional = ("key", "decision", "new_text"), tuple(_COLUMNS)
    if file.suffix.lower() != ".xlsx":
        for row in iter_table(file, required, optional, count_rows=True):
            unguarded = {n: c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for n, c in row.cells.items()}
            yield Row(row.line, unguarded)
        return
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{file} unpacks to over the limit of {MAX_FILE_BYTES >> 20} MiB. Split the sheet.")
        with CalamineWorkbook.from_path(file) as book:
            name = "Review" if "Review" in book.sheet_names else book.sheet_names[0]
            cells = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(f"{file} is not a readable xlsx workbook: {error}.") from error
    yield from rows_under_header(enumerate(([*map(str, row)] for row in cells), 1), file, required, optional)


def read_sheet(desk: Desk, file: Path) -> tuple[list[Decision], list[str]]:
    """The new decisions in a sheet, and a message for each row that is stale or damaged."""
    by_uid: dict[str, list[tuple[int, Decision]]] = {}
    problems = []
    for row in _read_rows(file):
        try:
            if decision := _decision(desk, row.cells):
                by_uid.setdefault(decision.uid, []).append((row.line, decision))
        except _BadRow as problem:
            problems.append(f"{file}, row {row.line}: {problem}")
    decisions = []
    for uid, rows in by_uid.items():
        if len({(decision.text, decision.programs, decision.kept) for _, decision in rows}) == 1:
            decisions.append(rows[0][1])
        else:
            lines = " and ".join(str(line) for line, _ in rows)
            problems.append(f"{file}, rows {lines}: {uid} is decided in different ways. Keep one row.")
    return decisions, problems


class _BadRow(Exception):
    pass


def _decision(desk: Desk, cells: dict[str, str]) -> Decision | None:
    action = cells["decision"].strip().lower()
    key = _KEY.fullmatch(cells["key"].strip())
    if not key:
        if action or cells["key"].strip():
            raise _BadRow(f"the key {cells['key']!r} is damaged. Copy the cell from a new export.")
        return None
    version, uid, record_mark, offer_mark = key.groups()
    refuse_newer(int(version), _KEY_VERSION, "The sheet")
    offered = [cells["new_text"], cells.get("new_programs", "")]
    retyped = "new_programs" in cells and _offer_mark(offered) != offer_mark
    if retyped and action in ("", "keep"):
        raise _BadRow(f"{uid} was edited, but its decision is {action or 'empty'}. Write `edit`, or undo the edit.")
    if action and action not in _ACTIONS:
        raise _BadRow(f"{uid} has the decision {action!r}, not accept, keep or edit.{did_you_mean(action, _ACTIONS)}")
    if not (case := desk.cases.get(uid)):
        if action:
            raise _BadRow(f"{uid} is not among the queries.")
        return None
    is_current = fingerprint(case.query) == record_mark
    if is_current:
        _check_fixed_cells(desk, case.query, cells)
    if not action:
        return None
    query = case.query if action == "keep" else _as_typed(case.query, *offered)
    if not is_current:
        if action != "keep" and query is case.query:
            return None  # this row was applied before
        raise _BadRow(f"{uid} is stale: the record has changed since the sheet was exported. Export it again.")
    if action != "keep" and query is case.query:
        raise _BadRow(f"{uid} says {action}, but new_text and new_programs change nothing. Edit them, or write `keep`.")
    if action == "keep" and case.history and not case.open_findings:
        return None
    decided: Action = "keep" if action == "keep" else "edit" if retyped else "accept"
    return desk.decision(case, decided, query, note=cells.get("note", "").strip())


def _check_fixed_cells(desk: Desk, query: Query, cells: dict[str, str]) -> None:
    """Catch work that would be lost: an edit in the wrong column, or columns sorted apart from each other."""
    shown = cells.get("uid", "").strip()
    if shown != query.uid and shown in desk.cases and not query.uid.endswith(shown):
        raise _BadRow(f"the uid is {shown} but the key is that of {query.uid}. Were the columns sorted apart?")
    for name, value in (("text", query.text), ("programs", _PROGRAM_BREAK.join(query.programs))):
        if cells.get(name, "").strip() and _plain(cells[name]) != _plain(value[:_CELL_LIMIT]):
            raise _BadRow(f"{query.uid} was changed in the column {name}. Put it back, and edit new_{name}.")


def _as_typed(query: Query, text: str, programs: str) -> Query:
    """The record as the cells have it. What differs only as a spreadsheet would make it differ stays as it was."""
    known = {_plain(value): value for value in (query.text, *query.programs)}
    typed = [_plain(part) for part in re.split(r"(?m)^# ---[ \t]*$", _plain(programs)) if part.strip()]
    return edited(query, known.get(_plain(text), _plain(text)) or None, [known.get(p, p) for p in typed] or None)
