"""The English sandbox against the Chinese, cell by cell."""

from collections.abc import Iterator
from itertools import pairwise

from audit.findings import Code
from audit.sandbox.database import (
    DISHES,
    ENGLISH_HOTEL_NAME,
    LABEL_COLUMNS,
    Database,
    Fault,
    describe,
    number_in,
    same_but_for_spaces,
)
from catalogs.labels import english_labels, legacy_labels
from tripforge.sandbox.pairing import SHARED_COLUMNS
from tripforge.sandbox.raw import PLACE_KINDS, RawRow, TableFile
from tripforge.sandbox.rows import MISSING_CELLS

ROW_LOST = Code("row_lost", "error", "A row of the Chinese sandbox is not in the English.")
ROW_ADDED = Code("row_added", "error", "A row of the English sandbox is not in the Chinese.")
ROW_MOVED = Code("row_moved", "error", "The two sandboxes list a file's rows in different orders.")
VALUE_DIFFERS = Code("value_differs", "error", "A number, time or id differs between the two sandboxes.")
LABEL_DIFFERS = Code("label_differs", "error", "An English label is not the official one for the Chinese label.")
TEXT_INVENTED = Code("text_invented", "warning", "A blank Chinese cell has English text. For a label it is an error.")
DISHES_LOST = Code("dishes_lost", "warning", "A restaurant has dishes in the Chinese sandbox and none in the English.")
HOTEL_RENAMED = Code("hotel_renamed", "note", "A hotel's English name is not the Chinese sandbox's hotelname_en.")


def _is_blank(cell: str) -> bool:
    return cell.strip() in MISSING_CELLS


def _is_same_value(one: object, other: object) -> bool:
    """80 and 80.0 are the same, and so are two cells that are both NaN."""
    if one == other or repr(one) == repr(other):
        return True
    return number_in(one) is not None and number_in(one) == number_in(other)


def _differing_columns(one: RawRow, other: RawRow) -> list[str]:
    columns = SHARED_COLUMNS[one.table]
    return [column for column in columns if not _is_same_value(one.cells.get(column), other.cells.get(column))]


def _text_faults(english: Database, original: RawRow, row: RawRow) -> Iterator[Fault]:
    column, kind = LABEL_COLUMNS[row.table], PLACE_KINDS[row.table]
    chinese, label = original.cells[column], row.cells[column]
    official = english_labels(kind).get(chinese)
    if _is_blank(chinese) and not _is_blank(label):
        message = f"{describe(row)} has the {column} {label!r}, where the Chinese is blank."
        yield english.fault(TEXT_INVENTED, row, column, message, severity="error")
    elif official and not _is_blank(label) and legacy_labels(kind).get(label, label) != official:
        message = f"{describe(row)} has the {column} {label!r}, but {chinese} is {official!r}."
        yield english.fault(LABEL_DIFFERS, row, column, message, official)
    if row.table == "restaurants" and _is_blank(dishes := row.cells[DISHES]) != _is_blank(original.cells[DISHES]):
        if _is_blank(dishes):
            yield english.fault(DISHES_LOST, row, DISHES, f"{describe(row)} lost its dishes: {original.cells[DISHES]}.")
        else:
            yield english.fault(
                TEXT_INVENTED, row, DISHES, f"{describe(row)} has {dishes!r}, where the Chinese is blank."
            )
    if row.table == "accommodations":
        given = original.cells[ENGLISH_HOTEL_NAME]
        for column in english.name_columns(row):
            if not same_but_for_spaces(row.cells[column], given):
                message = f"The {column} is {row.cells[column]!r}, but the Chinese sandbox gives {given!r}."
                yield english.fault(HOTEL_RENAMED, row, column, message)


def _file_faults(chinese: Database, english: Database, file: TableFile) -> Iterator[Fault]:
    for row in chinese.files[file]:
        if not chinese.twin(row):
            message = f"Row {row.number} of the Chinese file, {describe(row)}, is not in the English."
            yield english.fault(ROW_LOST, row, "row", message)
    pairs = []
    for row in english.files[file]:
        if original := english.twin(row):
            pairs.append((original, row))
        else:
            yield english.fault(ROW_ADDED, row, "row", f"{describe(row)} is not in the Chinese file.")
    for (before, _), (original, row) in pairwise(pairs):
        if original.number < before.number and original.cities == before.cities:
            message = f"{describe(row)} is row {original.number} of the Chinese file, and out of order here."
            yield english.fault(ROW_MOVED, row, "row", message)
            break
    for original, row in pairs:
        for column in _differing_columns(original, row):
            value, wanted = row.cells.get(column), original.cells.get(column)
            message = f"The {column} of {describe(row)} is {value!r}, and {wanted!r} in the Chinese."
            yield english.fault(VALUE_DIFFERS, row, column, message, str(wanted))
        if row.table in PLACE_KINDS:
            yield from _text_faults(english, original, row)


def differences(chinese: Database, english: Database) -> Iterator[Fault]:
    for file in chinese.files:
        if file in english.files:
            yield from _file_faults(chinese, english, file)
