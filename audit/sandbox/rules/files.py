"""Files that are missing, unreadable or empty."""

from collections.abc import Iterator

from audit.findings import Code
from audit.sandbox.database import Database, Fault
from tripforge.sandbox.layout import CITIES_FILE, TableFile

MISSING_FILE = Code("missing_file", "error", "A sandbox lacks a file that its cities need.", "source")
UNREADABLE_FILE = Code("unreadable_file", "error", "A sandbox file cannot be cut into rows.", "source")
EMPTY_TABLE = Code("empty_table", "error", "A city has no places of one kind, or no metro station.", "source")
UNDECLARED_CITY = Code("undeclared_city", "error", "A sandbox has a table of a city that cities.csv lacks.", "source")
NO_TRAINS = Code("no_trains", "warning", "No train runs from one city to another.", "source")


def check(database: Database) -> Iterator[Fault]:
    for path in database.undeclared:
        message = f"{path} belongs to no declared city, so nothing reads it. Add its city to {CITIES_FILE}."
        yield database.fault(UNDECLARED_CITY, TableFile("poi", path, ()), "file", message)
    for file, reason in database.unread.items():
        if reason is None:
            yield database.fault(MISSING_FILE, file, "file", f"{file.path} is missing.")
        else:
            yield database.fault(UNREADABLE_FILE, file, "file", reason)
    for file, rows in database.files.items():
        if file.table == "subway_stations":
            served = {row.cities[0] for row in rows}
            for city in (city for city in database.cities if city not in served):
                where = file._replace(cities=(city,))
                yield database.fault(EMPTY_TABLE, where, city.slug, f"{city.en} has no metro station.")
        elif file.table == "trains" and not rows:
            origin, destination = (city.in_lang(database.lang) for city in file.cities)
            yield database.fault(NO_TRAINS, file, "file", f"No train runs from {origin} to {destination}.")
        elif file.table != "flights" and not rows:
            yield database.fault(EMPTY_TABLE, file, "file", f"{file.path} has no rows.")
