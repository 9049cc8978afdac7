"""Which English row is which Chinese row. One lost or moved row must not make all the later ones differ."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from tripforge.sandbox.city import City
from tripforge.sandbox.layout import PLACE_TABLES, Table
from tripforge.sandbox.raw import COLUMNS, ID_COLUMNS, NUMBER_COLUMNS, PLACE_KINDS, TIME_COLUMNS, RawRow
from tripforge.sandbox.rows import Place

Item = TypeVar("Item")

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


def _by_position_and_values(row: RawRow) -> Hashable:
    return row.number, _by_shared_values(row)


def _by_id(row: RawRow) -> Hashable:
    return _values(row, [ID_COLUMNS[row.table]]) if row.table in ID_COLUMNS else _by_position(row)


def pair_by(
    left: Sequence[Item], right: Sequence[Item], keys: Iterable[Callable[[Item], Hashable]]
) -> tuple[list[tuple[Item, Item]], list[Item], list[Item]]:
    """The pairs in the order of `left`, then what is only on the left and only on the right.

    Each key in turn pairs what the earlier ones have left. Items with equal keys pair in order.
    """
    partners: dict[int, int] = {}
    for key in keys:
        if len(partners) == min(len(left), len(right)):
            break
        taken = set(partners.values())
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, item in enumerate(right):
            if index not in taken:
                waiting[key(item)].append(index)
        for index, item in enumerate(left):
            if index not in partners and (queue := waiting[key(item)]):
                partners[index] = queue.popleft()
    taken = set(partners.values())
    return (
        [(left[index], right[partners[index]]) for index in sorted(partners)],
        [item for index, item in enumerate(left) if index not in partners],
        [item for index, item in enumerate(right) if index not in taken],
    )


def _are_in_step(chinese: Sequence[RawRow], english: Sequence[RawRow]) -> bool:
    return len(chinese) == len(english) and all(
        row.cities == other.cities and cells_agree(row, other, SHARED_COLUMNS[row.table])
        for row, other in zip(chinese, english, strict=True)
    )


def pair_rows(chinese: Sequence[RawRow], english: Sequence[RawRow], *, guess: bool = False) -> Pairing:
    """Pair the rows of one file in the two languages. Rows that look alike, as two shops at one address, pair in order.

    Rows pair when they agree in `IDENTITY_COLUMNS`. With `guess`, what is left pairs by id and then by its place in
    the file: good for saying which cell of a row is wrong, but not for learning a name.
    """
    if _are_in_step(chinese, english):
        return Pairing(list(zip(chinese, english, strict=True)), [], [])
    keys = [_by_shared_values, _by_identity]
    if len(chinese) == len(english):
        keys.insert(0, _by_position_and_values)
    if guess:
        keys += [_by_id, _by_position]
    return Pairing(*pair_by(chinese, english, keys))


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
