"""Where a sandbox keeps each of its files, as paths relative to `database/` or `database_en/`."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from tripforge.cities import CityName, Lang

PlaceKind = Literal["attraction", "restaurant", "accommodation"]
Table = Literal["attractions", "restaurants", "accommodations", "trains", "flights", "poi", "subway_stations"]

TABLES: tuple[Table, ...] = get_args(Table)
PLACE_KINDS: dict[Table, PlaceKind] = {
    "attractions": "attraction",
    "restaurants": "restaurant",
    "accommodations": "accommodation",
}

DATABASE_FOLDERS: dict[Lang, str] = {"zh": "database", "en": "database_en"}
DERIVED_STAMP_FILE = "translation.json"  # beside the two databases of a sandbox whose English tripforge made
CITIES_FILE = "cities.csv"  # the cities beyond the benchmark's ten
FLIGHTS_FILE = "intercity_transport/airplane.jsonl"
TRAINS_FOLDER = "intercity_transport/train"
SUBWAYS_FILE = "transportation/subways.json"
METRO_SUFFIX: dict[Lang, str] = {"zh": "-地铁站", "en": "-Metro Station"}


class PlaceTable(NamedTuple):
    path_pattern: str
    label_column: str
    columns: tuple[str, ...]

    def file(self, slug: str) -> str:
        return self.path_pattern.format(slug=slug)


PLACE_TABLES: dict[PlaceKind, PlaceTable] = {
    "attraction": PlaceTable(
        "attractions/{slug}/attractions.csv",
        "type",
        ("id", "name", "type", "lat", "lon", "opentime", "endtime", "price", "recommendmintime", "recommendmaxtime"),
    ),
    "restaurant": PlaceTable(
        "restaurants/{slug}/restaurants_{slug}.csv",
        "cuisine",
        ("id", "name", "lat", "lon", "price", "cuisine", "opentime", "endtime", "recommendedfood"),
    ),
    "accommodation": PlaceTable(
        "accommodations/{slug}/accommodations.csv",
        "featurehoteltype",
        ("id", "name", "hotelname_en", "featurehoteltype", "lat", "lon", "price", "numbed"),
    ),
}


def poi_file(slug: str) -> str:
    return f"poi/{slug}/poi.json"


def trains_file(origin: CityName, destination: CityName) -> str:
    """Train files have Chinese names in both languages."""
    return f"{TRAINS_FOLDER}/from_{origin.zh}_to_{destination.zh}.json"


class TableFile(NamedTuple):
    table: Table
    path: str  # relative to the database, with `/`
    cities: tuple[CityName, ...]  # its city; origin and destination for trains; none for flights and subways


def expected_files(among: Iterable[CityName]) -> list[TableFile]:
    """Every file that a database of these cities has, table by table."""
    cities = list(among)
    return [
        *(
            TableFile(table, PLACE_TABLES[kind].file(city.slug), (city,))
            for table, kind in PLACE_KINDS.items()
            for city in cities
        ),
        *(TableFile("trains", trains_file(a, b), (a, b)) for a in cities for b in cities if a != b),
        TableFile("flights", FLIGHTS_FILE, ()),
        *(TableFile("poi", poi_file(city.slug), (city,)) for city in cities),
        TableFile("subway_stations", SUBWAYS_FILE, ()),
    ]
