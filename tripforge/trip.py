"""A trip: from where to where, for how long and for how many."""

from dataclasses import dataclass
from typing import Any

from tripforge.cities import BENCHMARK_CITIES, Cities, Lang, han_pattern


@dataclass(frozen=True, slots=True, order=True)
class Trip:
    start_city: str
    target_city: str
    days: int
    people: int

    @property
    def lang(self) -> Lang:
        """The language of the cities' names. Beyond the benchmark's ten, their script tells it."""
        known = BENCHMARK_CITIES.lang_of(self.start_city, self.target_city)
        return known or ("zh" if han_pattern().search(self.start_city + self.target_city) else "en")

    def in_lang(self, lang: Lang, cities: Cities) -> "Trip":
        """The same trip in a language. `cities` is the sandbox's `known_cities`."""
        start, target = cities.translate(self.start_city, lang), cities.translate(self.target_city, lang)
        return Trip(start, target, self.days, self.people)

    def as_fields(self) -> dict[str, Any]:
        """The trip as a record writes it."""
        cities = {"start_city": self.start_city, "target_city": self.target_city}
        return cities | {"days": self.days, "people_number": self.people}
