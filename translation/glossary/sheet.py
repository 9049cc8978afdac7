"""The glossary as a CSV file that a translator edits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from translation.glossary.entries import CITYLESS, KINDS, ORIGINS, GlossaryEntry, Origin, Term
from tripforge.cities import Cities
from tripforge.errors import InputError, did_you_mean
from tripforge.outputs.damage import is_blank
from tripforge.reading import refuse_newer
from tripforge.tables import iter_table
from tripforge.writing import csv_text, write_text

FORMAT_VERSION = 1

_REQUIRED = ("city", "kind", "zh", "en")
_OURS = (*_REQUIRED, "origin", "review", "check")
# What a spreadsheet would run as a formula or turn into a number, a date or a truth value; and our own escape.
_NOT_TEXT = re.compile(r"['=+\-@\t\r]|[\d\s.,:/%$()e+-]+$|(true|false)$", re.IGNORECASE)


class SheetLine(NamedTuple):
    """A row of a glossary file."""

    entry: GlossaryEntry
    where: str
    edited: bool  # changed or added since the file was written
    remarks: dict[str, str]  # `comment`, and any columns that the translator added


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell


def _from_text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell


def _check(term: Term, english: str, origin: str) -> str:
    """A seal on a row as written, which tells an edited row from ours whatever its origin cell says."""
    content = "\n".join(part.strip() for part in (*term, english, origin))
    return f"v{FORMAT_VERSION}-{crc32(content.encode()):08x}"


def _term(cells: dict[str, str], where: str, cities: Cities) -> Term:
    spelled = re.sub(r"[\s-]+", "_", cells["kind"].lower())
    kind = next((kind for kind in KINDS if kind == {"hotel": "accommodation"}.get(spelled, spelled)), None)
    if kind is None:
        raise InputError(f"{where}: the kind {cells['kind']!r} is not one of {', '.join(KINDS)}.")
    city = cities.find_typed(cells["city"])
    if kind in CITYLESS or (kind == "airport" and not cells["city"]):
        return Term("", kind, cells["zh"])
    if city is None:
        hint = did_you_mean(cells["city"].lower(), [city.slug for city in cities])
        raise InputError(f"{where}: the city {cells['city']!r} is unknown. Write one such as beijing.{hint}")
    return Term(city.slug, kind, cells["zh"])


def require_csv_name(path: Path) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {path}. A glossary is written as CSV, so its name must end in .csv.")


def is_glossary(path: Path) -> bool:
    """Whether there is a file to read edits from. One that a power cut left blank has none."""
    return path.exists() and not (path.is_file() and is_blank(path))


def read_sheet(path: Path, cities: Cities) -> Iterator[SheetLine]:
    """The rows of a glossary file. One that was edited or added is a person's."""
    for row in iter_table(path, _REQUIRED, (*_OURS, "comment")):
        where = f"{path}, line {row.line}"
        cells = {name: _from_text(cell) for name, cell in row.cells.items()}
        check = cells.get("check", "").lower()
        if version := re.match(r"v(\d{1,6})-", check):
            refuse_newer(int(version[1]), FORMAT_VERSION, where)
        term, stated = _term(cells, where, cities), cells.get("origin", "").lower()
        edited = check != _check(term, cells["en"], stated)
        origin: Origin = next((origin for origin in ORIGINS if origin == stated and not edited), "person")
        remarks = {name: cell for name, cell in cells.items() if name not in _OURS and cell}
        yield SheetLine(GlossaryEntry(term, cells["en"], origin), where, edited, remarks)


def write_sheet(path: Path, entries: Iterable[GlossaryEntry], earlier: Sequence[SheetLine] = ()) -> None:
    """Write a glossary that Excel opens as UTF-8, keeping the remarks of the `earlier` lines."""
    remarks: dict[Term, dict[str, str]] = {}
    for line in (line for line in earlier if line.remarks):
        remarks.setdefault(line.entry.term, {}).update(line.remarks)
    extra = list(dict.fromkeys(["comment", *(name for cells in remarks.values() for name in cells)]))
    rows = [[*_OURS, *map(_as_text, extra)]]
    for term, english, origin, review in entries:
        cells = remarks.get(term._replace(zh=term.zh.strip()), {}) if remarks else {}
        ours = term.city, term.kind, _as_text(term.zh), _as_text(english), origin, review, _check(term, english, origin)
        rows.append([*ours, *(_as_text(cells[name]) if name in cells else "" for name in extra)])
    write_text(path, "\ufeff" + csv_text(rows))
