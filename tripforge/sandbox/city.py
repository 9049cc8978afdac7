"""One city of a sandbox. Each table is read on first use."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import cast

from tripforge.cities import CityName, Lang
from tripforge.sandbox.layout import METRO_SUFFIX, PLACE_TABLES, PlaceKind, poi_file
from tripforge.sandbox.routing import Router
from tripforge.sandbox.rows import Attraction, Hotel, Place, Position, Restaurant, read_places, read_positions


class City:
    def __init__(
        self, root: Path, names: CityName, lang: Lang, metro_stations: Callable[[], list[tuple[str, Position]]]
    ) -> None:
        self.names = names
        self.name = names.in_lang(lang)
        self.lang = lang
        self._root = root
        self._metro_stations = metro_stations
        self._rows: dict[PlaceKind, list[Place]] = {}
        self._places: dict[PlaceKind, dict[str, Place]] = {}

    def rows(self, kind: PlaceKind) -> list[Place]:
        """A table in file order, repeated names included."""
        if kind not in self._rows:
            self._rows[kind] = read_places(self._root / PLACE_TABLES[kind].file(self.names.slug), kind)
        return self._rows[kind]

    def places(self, kind: PlaceKind) -> Mapping[str, Place]:
        """A table by name, in file order. Of a repeated name the first row wins; a row with no name is no place."""
        if kind not in self._places:
            by_name: dict[str, Place] = {}
            for place in self.rows(kind):
                by_name.setdefault(place.name, place)
            by_name.pop("", None)
            self._places[kind] = by_name
        return self._places[kind]

    @cached_property
    def attractions(self) -> Mapping[str, Attraction]:
        return cast(Mapping[str, Attraction], self.places("attraction"))

    @cached_property
    def restaurants(self) -> Mapping[str, Restaurant]:
        return cast(Mapping[str, Restaurant], self.places("restaurant"))

    @cached_property
    def hotels(self) -> Mapping[str, Hotel]:
        return cast(Mapping[str, Hotel], self.places("accommodation"))

    @cached_property
    def positions(self) -> Mapping[str, Position]:
        """Every routable place, railway stations and airports too."""
        return read_positions(self._root / poi_file(self.names.slug))

    @cached_property
    def router(self) -> Router:
        suffix = METRO_SUFFIX[self.lang]
        return Router(self.positions, [(name + suffix, position) for name, position in self._metro_stations()])
