"""A sandbox in one language: its cities and the timetables between them."""

from functools import cached_property, partial
from pathlib import Path

from tripforge.cities import LANGUAGE_NAMES, CityName, Lang
from tripforge.errors import InputError, did_you_mean
from tripforge.sandbox.city import City
from tripforge.sandbox.contents import database_fingerprint, read_cities
from tripforge.sandbox.layout import DATABASE_FOLDERS, FLIGHTS_FILE, SUBWAYS_FILE, poi_file, trains_file
from tripforge.sandbox.routing import Leg, RoutingError
from tripforge.sandbox.rows import Position, Service, ServiceMode, read_flights, read_metro_stations, read_trains


class Sandbox:
    """One `database/` or `database_en/` folder. Files are read on first use; `open_sandbox` finds the folder."""

    def __init__(self, root: Path, lang: Lang) -> None:
        self.root = root
        self.lang: Lang = lang
        self.known_cities = read_cities(root)  # the names of the ten and of those declared, with tables or not
        self.cities = {
            names.in_lang(lang): City(root, names, lang, partial(self._stations_of, names))
            for names in self.known_cities
            if (root / poi_file(names.slug)).parent.is_dir()
        }
        self._timetables: dict[tuple[str, str, ServiceMode], list[Service]] = {}

    def __reduce__(self) -> tuple[type["Sandbox"], tuple[Path, Lang]]:
        return Sandbox, (self.root.resolve(), self.lang)

    @cached_property
    def fingerprint(self) -> str:
        return database_fingerprint(self.root)

    @cached_property
    def english(self) -> "Sandbox":
        """This sandbox or the English one beside it, which has no cities if there is none."""
        return self if self.lang == "en" else Sandbox(self.root.resolve().with_name(DATABASE_FOLDERS["en"]), "en")

    def city(self, name: str) -> City:
        """The city with this name in the sandbox's language, or an error that says what is wrong with the name."""
        if name in self.cities:
            return self.cities[name]
        lang = self.known_cities.lang_of(name)
        if lang and lang != self.lang:
            raise InputError(
                f"{name!r} is {LANGUAGE_NAMES[lang]}, but the sandbox {self.root} is {LANGUAGE_NAMES[self.lang]}. "
                "Use data and a sandbox of one language."
            )
        meant = self.known_cities.find_typed(name)
        hint = did_you_mean(meant.in_lang(self.lang) if meant else name, self.cities)
        raise InputError(f"The sandbox {self.root} has no city {name!r}.{hint} It has {', '.join(self.cities)}.")

    def services(self, origin: str, destination: str, mode: ServiceMode) -> list[Service]:
        """The trains or flights between two cities in file order; none if either city is unknown."""
        if origin not in self.cities or destination not in self.cities:
            return []
        key = origin, destination, mode
        if key not in self._timetables:
            if mode == "airplane":
                rows = [row for row in self._flights if origin in row.origin and destination in row.destination]
            else:
                path = self.root / trains_file(self.cities[origin].names, self.cities[destination].names)
                rows = read_trains(path) if origin != destination else []
            self._timetables[key] = rows
        return self._timetables[key]

    def route(self, city: str, start: str, end: str, start_time: str, mode: str) -> list[Leg] | None:
        """The legs of a journey in a city given by name or slug; None if both ends share a metro station."""
        names = self.known_cities.find(city)
        if names is None or city not in (names.slug, *self.cities) or names.in_lang(self.lang) not in self.cities:
            raise RoutingError(f"unknown city {city!r}")
        return self.cities[names.in_lang(self.lang)].router.route(start, end, start_time, mode)

    @cached_property
    def _flights(self) -> list[Service]:
        return read_flights(self.root / FLIGHTS_FILE)

    @cached_property
    def _metro_stations(self) -> dict[str, list[tuple[str, Position]]]:
        return read_metro_stations(self.root / SUBWAYS_FILE)

    def _stations_of(self, names: CityName) -> list[tuple[str, Position]]:
        return self._metro_stations.get(names.slug, [])
