"""What a database folder holds: its cities, its own files, and the tables that belong to no declared city."""

import hashlib
import re
import shutil
from pathlib import Path

from tripforge.cities import BENCHMARK_CITIES, Cities, CityName, han_pattern
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.sandbox.layout import (
    CITIES_FILE,
    DATABASE_FOLDERS,
    PLACE_TABLES,
    TABLES,
    Table,
    TableFile,
    expected_files,
    poi_file,
    trains_file,
)
from tripforge.tables import iter_table

_SLUG = re.compile(r"[a-z][a-z0-9_'-]*")
_NAMES_SHOWN = 3


def _cities_file(root: Path) -> Path | None:
    """A `database_en/` needs no list of its own while the `database/` beside it has one."""
    folders = [root]
    if root.resolve().name == DATABASE_FOLDERS["en"]:
        folders.append(root.resolve().with_name(DATABASE_FOLDERS["zh"]))
    return next((folder / CITIES_FILE for folder in folders if (folder / CITIES_FILE).is_file()), None)


def _why_unfit(city: CityName, earlier: list[CityName]) -> str | None:
    if not _SLUG.fullmatch(city.slug):
        return f"the slug {city.slug!r} must be the name of the city's folders, in lower-case letters, such as xian"
    if not (city.zh.isalnum() and han_pattern().search(city.zh)):
        return f"zh is {city.zh!r}, and must be the city's name in Chinese characters"
    if not city.en or not city.en.isprintable() or han_pattern().search(city.en):
        return f"en is {city.en!r}, and must be the city's name in English"
    for other in earlier:
        if not set(city).isdisjoint(other):
            return f"it shares a name with the city {','.join(other)}. Give each city its own slug and names"
    return None


def read_cities(root: Path) -> Cities:
    """The benchmark's ten cities, then those that the database declares in `cities.csv`, which may repeat the ten."""
    path = _cities_file(root)
    if path is None:
        return BENCHMARK_CITIES
    cities = list(BENCHMARK_CITIES)
    for row in iter_table(path, CityName._fields):
        slug, zh, en = (row.cells[column].strip() for column in CityName._fields)
        city = CityName(slug.lower(), zh, en)
        if city in cities:
            continue
        if problem := _why_unfit(city, cities):
            raise InputError(f"{path}, line {row.line}: {problem}.")
        cities.append(city)
    return Cities(cities)


def table_files(root: Path, table: Table | None = None) -> list[TableFile]:
    """The files that a database has for one table or all, table by table and then by path."""
    wanted = (file for file in expected_files(read_cities(root)) if table in (None, file.table))
    present = (file for file in wanted if (root / file.path).is_file())
    return sorted(present, key=lambda file: (TABLES.index(file.table), file.path))


def own_files(root: Path) -> dict[str, Path]:
    """All that is part of a database, by relative POSIX path in sorted order. Nothing else in its folder is."""
    files = {file.path: root / file.path for file in table_files(root)}
    if cities := _cities_file(root):
        files[CITIES_FILE] = cities
    return dict(sorted(files.items()))


def database_fingerprint(root: Path) -> str:
    """What `find . -type f | LC_ALL=C sort | xargs sha256sum | sha256sum` prints in a copy of the own files."""
    listing = "".join(f"{file_sha256(path)}  ./{name}\n" for name, path in own_files(root).items())
    return hashlib.sha256(listing.encode()).hexdigest()


def copy_database(root: Path, target: Path) -> None:
    """Copy a database's own files into a folder that is being staged. The copy has the same fingerprint."""
    for name, path in own_files(root).items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / name)


def undeclared_files(root: Path) -> list[str]:
    """The files that lie where a city's tables do, but belong to no city that the database knows."""
    anywhere = CityName("*", "*", "*")
    patterns = [table.file("*") for table in PLACE_TABLES.values()] + [poi_file("*"), trains_file(anywhere, anywhere)]
    found = {path.relative_to(root).as_posix() for pattern in patterns for path in root.glob(pattern)}
    cities = read_cities(root)
    round_trips = {trains_file(city, city) for city in cities}
    in_city_folder = {name for name in found if Path(name).parent.name in {city.slug for city in cities}}
    return sorted(found - {file.path for file in expected_files(cities)} - round_trips - in_city_folder)


def lacking_files(root: Path, complete: Path) -> list[TableFile]:
    """The table files that the database `complete` has and this one lacks."""
    return [file for file in table_files(complete) if not (root / file.path).is_file()]


def name_files(paths: list[str]) -> str:
    """Files for a message: every top folder among them is named, with a few files of a short list in full."""
    if len(paths) <= _NAMES_SHOWN:
        return ", ".join(paths)
    folders = dict.fromkeys(path.partition("/")[0] + "/" for path in paths)
    return f"{len(paths)} files in {', '.join(folders)} (such as {paths[0]})"
