"""Where a sandbox keeps each of its files, as paths relative to `database/` or `database_en/`."""

from typing import Literal, NamedTuple

from tripforge.cities import CityName, Lang

PlaceKind = Literal["attraction", "restaurant", "accommodation"]

DATABASE_FOLDERS: dict[Lang, str] = {"zh": "database", "en": "database_en"}
DERIVED_STAMP_FILE = "translation.json"  # beside the two databases of a sandbox whose English tripforge made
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
