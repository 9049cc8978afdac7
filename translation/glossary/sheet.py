"""The glossary as a CSV or TBX file that a translator edits."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from translation.glossary.entries import CITYLESS, KINDS, ORIGINS, REVIEWS, GlossaryEntry, Origin, Term
from tripforge.cities import Cities
from tripforge.errors import InputError, did_you_mean
from tripforge.outputs.damage import is_blank
from tripforge.reading import refuse_newer
from tripforge.tables import iter_table
from tripforge.writing import csv_text, write_bytes, write_text

FORMAT_VERSION = 2
GLOSSARY_FILE = "glossary.csv"  # beside the databases of a derived sandbox

_REQUIRED = ("city", "kind", "zh", "en")
_OURS = (*_REQUIRED, "origin", "review", "confidence", "uses", "check")
_NEW_IN_VERSION_2 = ("confidence", "uses")
# What a spreadsheet would run as a formula or turn into a number, a date or a truth value; and our own escape.
_NOT_TEXT = re.compile(r"['=+\-@\t\r]|[\d\s.,:/%$()e+-]+$|(true|false)$", re.IGNORECASE)


TermFinder = Callable[[str], Iterable[Term]]


class SheetLine(NamedTuple):
    """A row of a glossary file."""

    entry: GlossaryEntry
    where: str
    edited: bool  # changed or added since the file was written
    remarks: dict[str, str]  # `comment`, and any columns that the translator added
    seal: str = ""  # of the row as it was written; empty if someone added it

    def was_written_with(self, english: str) -> bool:
        """Whether the row had this name before it was edited. An added row is taken to be about today's name."""
        return self.seal in ("", *(_seal(self.entry.term, english, origin) for origin in ORIGINS))


def _as_text(cell: str) -> str:
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell


def _from_text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell[1:]) else cell


def _seal(term: Term, english: str, origin: str) -> str:
    """A seal on a row as written, which tells an edited row from ours whatever its origin cell says."""
    content = "\n".join(part.strip() for part in (*term, english, origin))
    return f"{crc32(content.encode()):08x}"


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


def _with_marks(entry: GlossaryEntry, cells: Mapping[str, str]) -> GlossaryEntry:
    review = next((review for review in REVIEWS if review == cells.get("review")), entry.review)
    number = re.fullmatch(r"(\d{1,3})(\.0*)?", cells.get("confidence", ""))
    return entry._replace(review=review, confidence=min(int(number[1]), 100) if number else entry.confidence)


def _line(cells: dict[str, str], term: Term, where: str) -> SheetLine:
    check = re.match(r"v(\d{1,6})-(.*)", cells.get("check", "").lower())
    version, seal = (int(check[1]), check[2]) if check else (FORMAT_VERSION, "")
    refuse_newer(version, FORMAT_VERSION, where)
    if version == 1:  # such a column is the translator's own
        cells |= {f"my_{name}": cells.pop(name) for name in _NEW_IN_VERSION_2 if name in cells}
    stated = cells.get("origin", "").lower()
    edited = seal != _seal(term, cells["en"], stated)
    origin: Origin = next((origin for origin in ORIGINS if origin == stated and not edited), "person")
    remarks = {name: cell for name, cell in cells.items() if name not in _OURS and cell}
    entry = GlossaryEntry(term, cells["en"], origin)
    return SheetLine(entry if edited else _with_marks(entry, cells), where, edited, remarks, seal)


def is_termbase(path: Path) -> bool:
    return path.suffix.lower() == ".tbx"


def _read_termbase(path: Path, cities: Cities, terms_called: TermFinder | None) -> list[SheetLine]:
    from translation.exchange.tbx import tbx_rows

    lines = []
    for number, cells in enumerate(tbx_rows(path), 1):
        where = f"{path}, entry {number}"
        if cells["kind"]:
            lines.append(_line(cells, _term(cells, where, cities), where))
        elif terms_called is None:
            raise InputError(f"{where} has no city and kind, and would be lost. Give this file to --glossary instead.")
        elif cells["en"]:
            lines += [_line(cells, term, where) for term in terms_called(cells["zh"])]
    if not lines:
        raise InputError(f"{path} has no entry in Chinese and English that names anything in the sandbox.")
    return lines


def read_sheet(path: Path, cities: Cities, terms_called: TermFinder | None = None) -> Iterator[SheetLine]:
    """The rows of a glossary file. One that was edited or added is a person's.

    A termbase from elsewhere says no city or kind. Its entries are about whichever terms `terms_called` finds.
    """
    if is_termbase(path):
        yield from _read_termbase(path, cities, terms_called)
        return
    for row in iter_table(path, _REQUIRED, (*_OURS, "comment")):
        where = f"{path}, line {row.line}"
        cells = {name: _from_text(cell) for name, cell in row.cells.items()}
        yield _line(cells, _term(cells, where, cities), where)


def sheet_rows(
    entries: Iterable[GlossaryEntry], earlier: Sequence[SheetLine] = (), uses: Mapping[Term, int] | None = None
) -> Iterator[dict[str, str]]:
    """The cells of each entry, with the remarks of the `earlier` lines."""
    remarks: dict[Term, dict[str, str]] = {}
    for line in (line for line in earlier if line.remarks):
        remarks.setdefault(line.entry.term, {}).update(line.remarks)
    for term, english, origin, review, confidence in entries:
        used = str(uses.get(term, 0)) if uses else ""
        check = f"v{FORMAT_VERSION}-{_seal(term, english, origin)}"
        row = dict(zip(_OURS, (*term, english, origin, review, str(confidence), used, check), strict=True))
        yield row | remarks.get(term._replace(zh=term.zh.strip()), {}) if remarks else row


def write_sheet(
    path: Path,
    entries: Iterable[GlossaryEntry],
    earlier: Sequence[SheetLine] = (),
    uses: Mapping[Term, int] | None = None,
) -> None:
    """Write a glossary as TBX, or as CSV that Excel opens as UTF-8."""
    rows = sheet_rows(entries, earlier, uses)
    if is_termbase(path):
        from translation.exchange.tbx import tbx_bytes

        write_bytes(path, tbx_bytes(rows))
        return
    extra = list(dict.fromkeys(["comment", *(name for line in earlier for name in line.remarks)]))
    table = [[*_OURS, *map(_as_text, extra)]]
    for row in rows:
        row["zh"], row["en"] = _as_text(row["zh"]), _as_text(row["en"])
        table.append([row[name] for name in _OURS] + [_as_text(row[name]) if name in row else "" for name in extra])
    write_text(path, "\ufeff" + csv_text(table))
