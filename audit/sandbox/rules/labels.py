"""Attraction types, cuisines and hotel features that are misspelt or unknown."""

from collections import Counter
from collections.abc import Iterator

from audit.findings import Code
from audit.sandbox.database import LABEL_COLUMNS, Database, Fault, describe
from catalogs.labels import canonical_labels, legacy_labels
from tripforge.errors import did_you_mean
from tripforge.sandbox.raw import PLACE_KINDS, Table
from tripforge.sandbox.rows import MISSING_CELLS

LABEL_VARIANT = Code("label_variant", "error", "A sandbox label is a legacy or another spelling of a label.")
UNOFFICIAL_LABEL = Code("unofficial_label", "warning", "A sandbox label is none of the official ones.")


def _letters(label: str) -> str:
    return "".join(filter(str.isalnum, label)).casefold()


def _in_table(database: Database, table: Table) -> Iterator[Fault]:
    column, kind = LABEL_COLUMNS[table], PLACE_KINDS[table]
    official = canonical_labels(kind, database.lang)
    rows = [row for row in database.rows(table) if row.cells[column] not in official]
    counts = Counter(row.cells[column] for row in rows)
    # The right spelling is the official one, or else the commonest.
    spellings = {_letters(label): label for label, _ in reversed(counts.most_common())}
    if database.lang == "en":
        spellings |= {_letters(legacy): label for legacy, label in legacy_labels(kind).items()}
    spellings |= {_letters(label): label for label in official}
    reported = set()
    for row in rows:
        label = row.cells[column]
        if label.strip() in MISSING_CELLS:
            continue
        if (right := spellings[_letters(label)]) != label:
            yield database.fault(LABEL_VARIANT, row, column, f"{describe(row)} has {label!r} for {right!r}.", right)
        elif label not in reported:
            reported.add(label)
            message = f"{label!r}, in {counts[label]:,} rows, is no official {column}."
            yield database.fault(UNOFFICIAL_LABEL, row, column, message + did_you_mean(label, sorted(official)))


def check(database: Database) -> Iterator[Fault]:
    for table in PLACE_KINDS:
        yield from _in_table(database, table)
