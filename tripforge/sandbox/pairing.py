"""Which English row is which Chinese row. One lost or moved row must not make all the later ones differ."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tripforge.sandbox.city import City
from tripforge.sandbox.layout import PLACE_TABLES, Table
from tripforge.sandbox.raw import COLUMNS, ID_COLUMNS, NUMBER_COLUMNS, PLACE_KINDS, TIME_COLUMNS, RawRow
from tripforge.sandbox.rows import Place

# The columns that no translation changes.
SHARED_COLUMNS: dict[Table, list[str]] = {
    table: [column for column in columns if column in NUMBER_COLUMNS | TIME_COLUMNS or column == ID_COLUMNS.get(table)]
    for table, columns in COLUMNS.items()
}
# Those of them that make a row the same place or service in both languages.
IDENTITY_COLUMNS: dict[Table, tuple[str, ...]] = {
    **dict.fromkeys(PLACE_KINDS, ("id", "lat", "lon")),
    "trains": ("TrainID", "BeginTime", "EndTime"),
    "flights": ("FlightID", "BeginTime", "EndTime"),
    "poi": ("lat", "lon"),
    "subway_stations": ("lat", "lon"),
}


class Pairing(NamedTuple):
    pairs: list[tuple[RawRow, RawRow]]  # the Chinese row first, in the Chinese file's order
    only_chinese: list[RawRow]
    only_english: list[RawRow]


@lru_cache(maxsize=2**12)
def _comparable(cell: str) -> str:
    """40 is 40.0, and coordinates agree to about a metre."""
    try:
        return f"{float(cell):.5f}"
    except ValueError:
        return cell.strip()


def _values(row: RawRow, columns: Iterable[str]) -> tuple[str, ...]:
    return tuple(_comparable(str(row.cells.get(column))) for column in columns)


def cells_agree(row: RawRow, other: RawRow, columns: Sequence[str]) -> bool:
    """Whether two rows say the same in these columns, however their numbers are written."""
    is_identical = list(map(row.cells.get, columns)) == list(map(other.cells.get, columns))
    return is_identical or _values(row, columns) == _values(other, columns)


def _by_shared_values(row: RawRow) -> Hashable:
    return row.cities, _values(row, SHARED_COLUMNS[row.table])


def _by_identity(row: RawRow) -> Hashable:
    return row.cities, _values(row, IDENTITY_COLUMNS[row.table])


def _by_position(row: RawRow) -> Hashable:
    return row.cities, row.number


def _by_id(row: RawRow) -> Hashable:
    return _values(row, [ID_COLUMNS[row.table]]) if row.table in ID_COLUMNS else _by_position(row)


def _pairs_in_step(chinese: Sequence[RawRow], english: Sequence[RawRow]) -> dict[int, RawRow]:
    if len(chinese) != len(english):
        return {}
    return {
        row.number: other
        for row, other in zip(chinese, english, strict=True)
        if row.cities == other.cities and cells_agree(row, other, SHARED_COLUMNS[row.table])
    }


def _untaken(english: Sequence[RawRow], partners: dict[int, RawRow]) -> list[RawRow]:
    taken = {row.number for row in partners.values()}
    return [row for row in english if row.number not in taken]


def pair_rows(chinese: Sequence[RawRow], english: Sequence[RawRow], *, guess: bool = False) -> Pairing:
    """Pair the rows of one file in the two languages. Rows that look alike, as two shops at one address, pair in order.

    Rows pair when they agree in `IDENTITY_COLUMNS`. With `guess`, what is left pairs by id and then by its place in
    the file: good for saying which cell of a row is wrong, but not for learning a name.
    """
    partners = _pairs_in_step(chinese, english)
    keys: list[Callable[[RawRow], Hashable]] = [_by_shared_values, _by_identity]
    if guess:
        keys += [_by_id, _by_position]
    for key in keys:
        if len(partners) == len(chinese):
            break
        waiting: dict[Hashable, deque[RawRow]] = defaultdict(deque)
        for row in _untaken(english, partners):
            waiting[key(row)].append(row)
        for row in chinese:
            if row.number not in partners and (queue := waiting[key(row)]):
                partners[row.number] = queue.popleft()
    return Pairing(
        [(row, partners[row.number]) for row in chinese if row.number in partners],
        [row for row in chinese if row.number not in partners],
        _untaken(english, partners),
    )


def pair_places(chinese: City, english: City) -> list[tuple[Place, Place]]:
    """The attractions, restaurants and hotels that a city has in both languages, the Chinese one first."""
    paired = []
    for table, kind in PLACE_KINDS.items():
        path = PLACE_TABLES[kind].file(chinese.names.slug)
        ours, theirs = chinese.rows(kind), english.rows(kind)
        rows = [
            [RawRow(table, path, index, (), place.cells) for index, place in enumerate(places)]
            for places in (ours, theirs)
        ]
        paired += [(ours[row.number], theirs[other.number]) for row, other in pair_rows(*rows).pairs]
    return paired
