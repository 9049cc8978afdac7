"""Reading CSV files and Excel workbooks as people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import msgspec

from tripforge.errors import InputError
from tripforge.reading import MAX_FILE_BYTES, MAX_LINE_BYTES, format_of, iter_lines

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx")  # Excel saves "Unicode text" as .txt

_EXACT_DIGITS = 15  # of a number in a workbook
_SEPARATORS = ",;\t|"
_HEADER_SEARCH_ROWS = 20


class Row(msgspec.Struct, frozen=True, gc=False):
    line: int
    cells: dict[str, str]  # in column order, exactly as written


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _csv_rows(path: Path, required: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = iter_lines(path)
    head = list(islice(lines, _HEADER_SEARCH_ROWS))
    separator, spaced = _separator(head, required)
    reader = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=spaced, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num} is not valid CSV: {error}. Check its quotes.") from error


def _missing(cells: Sequence[str], required: Sequence[str]) -> list[str]:
    present = set(map(_column_key, cells))
    return [name for name in required if _column_key(name) not in present]


def _separator(head: Sequence[str], required: Sequence[str]) -> tuple[str, bool]:
    """The separator that brings one of the first rows closest to being the header, and whether a space follows it."""
    best = len(required), ",", False
    for line in head:
        for separator in _SEPARATORS:
            cells = line.replace('"', "").split(separator)
            if (missing := len(_missing(cells, required))) < best[0]:
                best = missing, separator, len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
            if not missing:
                return best[1:]
    return best[1:]


def rows_under_header(
    rows: Iterable[tuple[int, Sequence[str]]], source: object, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[Row]:
    """Find the header among numbered rows of cells and yield the rows below it that are not empty.

    Known columns match in any letter case and take the spelling given here; others keep their own.
    """
    rows = iter(rows)
    missing = list(required)
    for _, header in islice(rows, _HEADER_SEARCH_ROWS):
        missing = min(missing, _missing(header, required), key=len)
        if not missing:
            break
    else:
        raise InputError(f"{source} has no column {', '.join(missing)}. Its header needs: {', '.join(required)}.")
    spelling = {_column_key(name): name for name in (*required, *optional)}
    columns = [spelling.get(_column_key(name), name.strip()) for name in header]
    while not columns[-1]:
        columns.pop()
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise InputError(f"{source} has the column {repeated[0]} twice. Remove one.")
    width, has_unnamed = len(columns), "" in columns
    for line, cells in rows:
        if not "".join(cells).strip() or cells == header:
            continue
        if len(cells) < width:
            cells = [*cells, *[""] * (width - len(cells))]
        elif len(cells) > width and "".join(cells[width:]).strip():
            raise InputError(
                f"{source}, line {line} has {len(cells)} cells under {width} columns. "
                "Put quotes around any cell that holds the separator."
            )
        named = dict(zip(columns, cells, strict=False))
        if has_unnamed:
            del named[""]
        yield Row(line, named)


def _cell_text(value: object) -> str:
    """A workbook's cell as it is typed. A whole number too long to have kept its digits shows its exponent."""
    if isinstance(value, int | float) and abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:.5E}"
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _worksheets(path: Path) -> dict[str, list[list[str]]]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{path} unpacks to over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
        with CalamineWorkbook.from_path(path) as book:
            loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
            sheets = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in loaded}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, CalamineError) as error:
        raise InputError(f"{path} is not a readable xlsx workbook: {error}.") from error
    return {name: [list(map(_cell_text, row)) for row in rows] for name, rows in sheets.items()}


def _worksheet_rows(path: Path, required: Sequence[str], preferred: str | None) -> list[list[str]]:
    """The rows of the sheet that has the header or, so that the error is of use, comes closest to it."""
    sheets = _worksheets(path)
    lacking = {
        name: min((len(_missing(row, required)) for row in rows[:_HEADER_SEARCH_ROWS]), default=len(required))
        for name, rows in sheets.items()
    }
    fitting = [name for name, count in lacking.items() if not count]
    if preferred in fitting:
        return sheets[preferred]
    if len(fitting) > 1:
        raise InputError(f"{path} has the table on several sheets: {', '.join(fitting)}. Save the one to use alone.")
    return sheets[min(lacking, key=lacking.__getitem__)] if sheets else []


def iter_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    count_rows: bool = False,
    sheet: str | None = None,
) -> Iterator[Row]:
    """Stream a CSV file or a workbook, whatever its separator, line ends, header case, title rows and empty rows.

    With `count_rows`, a CSV file's rows have the numbers that a spreadsheet shows, however many lines their cells
    span. Of a workbook, the sheet with the header is read; `sheet` names the one to take if several have it.
    """
    rows: Iterator[tuple[int, list[str]]]
    if format_of(path) == ".xlsx":
        rows = enumerate(_worksheet_rows(path, required, sheet), 1)
    else:
        rows = _csv_rows(path, required)
        if count_rows:
            rows = enumerate((cells for _, cells in rows), 1)
    return rows_under_header(rows, path, required, optional)
