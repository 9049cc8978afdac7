"""One Chinese name that the English sandbox renders in two ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from audit.findings import Code
from audit.sandbox.database import LABEL_COLUMNS, NAME_COLUMNS, Database, Fault, text_of
from catalogs.labels import english_labels
from tripforge.sandbox.raw import PLACE_KINDS, RawRow, Table

TWO_TRANSLATIONS = Code("two_translations", "error", "One Chinese name or label has two English ones in a sandbox.")
TWO_RENDERINGS = Code("two_renderings", "note", "A chain, a sight or 站 is put into English differently in two names.")

_BRANCH = re.compile(r"\s*[(（].*", re.DOTALL)
_SHORTEST_STEM = 3


def _uses(database: Database, table: Table) -> Iterator[tuple[Hashable, RawRow, str]]:
    """Each cell that must agree with others, under a key that those others share."""
    for row in database.rows(table):
        if original := database.twin(row):
            if table in ("trains", "flights"):
                yield from ((("stop", text_of(original, column)), row, column) for column in NAME_COLUMNS[table])
                if table == "trains":
                    yield ("train type", text_of(original, "TrainType")), row, "TrainType"
            elif table == "subway_stations":
                yield ("metro", row.cities, text_of(original, "station_name")), row, "station_name"
            elif table == "poi" and not database.is_copy(row):
                yield ("stop", text_of(original, "name")), row, "name"
            else:
                yield ("place", row.cities, text_of(original, "name")), row, "name"
                if table != "poi" and (label := original.cells[LABEL_COLUMNS[table]]) not in english_labels(
                    PLACE_KINDS[table]
                ):
                    yield (table, label), row, LABEL_COLUMNS[table]


def _translations(database: Database) -> Iterator[Fault]:
    cells: dict[Hashable, list[tuple[str, RawRow, str]]] = defaultdict(list)
    for table in NAME_COLUMNS:
        for key, row, column in _uses(database, table):
            cells[key].append((text_of(row, column), row, column))
    for uses in cells.values():
        if len({text for text, _, _ in uses}) > 1:
            usual = Counter(text for text, _, _ in uses).most_common(1)[0][0]
            for text, row, column in uses:
                chinese = text_of(database.twin(row) or row, column)
                if text != usual and chinese.strip():
                    message = f"{chinese} is {text!r} here, and {usual!r} elsewhere."
                    yield database.fault(TWO_TRANSLATIONS, row, column, message, usual)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold())) - {"the", "of"}


def _stems(database: Database) -> Iterator[Fault]:
    """A name that begins with another, as a branch or a part of a park does, should have that one's words."""
    named = [
        (row, _BRANCH.sub("", original.cells["name"]))
        for row in database.rows("attractions", "restaurants")
        if (original := database.twin(row))
    ]
    first = {(row.path, stem): row for row, stem in reversed(named)}
    for row, stem in named:
        for start in (stem[:length] for length in range(len(stem), _SHORTEST_STEM - 1, -1)):
            if (other := first.get((row.path, start), row)) is not row:
                usual = _BRANCH.sub("", other.cells["name"])
                if not _words(usual) - {row.cities[0].slug} <= _words(row.cells["name"]):
                    message = f"{start} is {usual!r} in row {other.number}, but not in {row.cells['name']!r}."
                    yield database.fault(TWO_RENDERINGS, row, "name", message)
                break


def _stations(database: Database) -> Iterator[Fault]:
    stops = {text_of(row, column) for row in database.rows("trains") for column in ("From", "To")}
    stations = [
        row for row in database.rows("poi") if (name := text_of(row, "name")) in stops and name.endswith(" Station")
    ]
    short = [row for row in stations if not row.cells["name"].endswith(" Railway Station")]
    if len(short) == len(stations):  # all are alike
        return
    for row in short:
        message = f"{row.cells['name']!r} ends in Station, and {len(stations) - len(short)} others in Railway Station."
        yield database.fault(TWO_RENDERINGS, row, "name", message)


def check(database: Database) -> Iterator[Fault]:
    if database.lang == "en":
        yield from _translations(database)
        yield from _stems(database)
        yield from _stations(database)
