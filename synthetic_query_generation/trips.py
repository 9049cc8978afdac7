"""Numbered trips, balanced over destinations, lengths and party sizes."""

from random import Random

from synthetic_query_generation.config import TripsConfig
from synthetic_query_generation.quotas import Quota, with_remainder
from tripforge.cities import BENCHMARK_CITIES, Lang
from tripforge.errors import InputError
from tripforge.planner.services import ImpossibleTrip, Timetable
from tripforge.sandbox import Sandbox
from tripforge.trip import Trip

_POPULARITY = {2: 3, 3: 5, 4: 5, 5: 7}  # of each length among people's trips; others have 1


class Trips:
    """With a sandbox, only its cities occur, and only origins from which the trip can be made."""

    def __init__(
        self, config: TripsConfig, lang: Lang, sandbox: Sandbox | None = None, *, like_people: bool = False
    ) -> None:
        self._config = config
        self._timetable = sandbox and Timetable(sandbox)
        self.known_cities = sandbox.known_cities if sandbox else BENCHMARK_CITIES
        present = [city.names for city in sandbox.cities.values()] if sandbox else self.known_cities
        self._cities = [city.in_lang(lang) for city in self.known_cities if city in present]
        self._sandbox_lang = sandbox.lang if sandbox else lang
        self._lengths = list(range(config.min_days, config.max_days + 1))
        if len(self._cities) < 2:
            raise InputError("A trip needs two cities, and the sandbox has fewer.")
        city_shares = {self._city(name, lang): share for name, share in sorted(config.city_quota.items())}
        day_shares = {int(days): share for days, share in sorted(config.days_quota.items())}
        if len(city_shares) < len(config.city_quota):
            raise InputError("--city-quota names a city twice. Give each city one share.")
        self._targets = Quota(with_remainder(city_shares, self._cities, "--city-quota"), config.seed, "city")
        lengths = with_remainder(day_shares, self._lengths, "--days-quota")
        if like_people and not day_shares:
            lengths = {days: _POPULARITY.get(days, 1) for days in self._lengths}
        self._days = Quota(lengths, config.seed, "days")
        self._people = Quota(dict.fromkeys(range(config.min_people, config.max_people + 1), 1), config.seed, "people")

    def trip(self, index: int, rng: Random) -> Trip:
        return self._with_origin(self._targets[index], self._days[index], self._people[index], rng)

    def stand_in(self, trip: Trip, rng: Random) -> Trip:
        """Another trip that counts towards the user's quotas as this one does."""
        config = self._config
        target = trip.target_city if config.city_quota else rng.choice(self._cities)
        days = trip.days if config.days_quota else rng.choice(self._lengths)
        return self._with_origin(target, days, rng.randint(config.min_people, config.max_people), rng)

    def _with_origin(self, target: str, days: int, people: int, rng: Random) -> Trip:
        trips = [Trip(city, target, days, people) for city in self._cities if city != target]
        rng.shuffle(trips)
        return next(filter(self._is_possible, trips), trips[0])

    def _is_possible(self, trip: Trip) -> bool:
        try:
            return not self._timetable or bool(
                self._timetable.choices(trip.in_lang(self._sandbox_lang, self.known_cities))
            )
        except ImpossibleTrip:
            return False

    def _city(self, name: str, lang: Lang) -> str:
        city = self.known_cities.find_typed(name)
        if not city or city.in_lang(lang) not in self._cities:
            raise InputError(f"--city-quota names {name!r}. The cities are {', '.join(self._cities)}.")
        return city.in_lang(lang)
