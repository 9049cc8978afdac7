"""What travellers desire, and how often. The shares follow those of requests that people wrote."""

from collections.abc import Mapping
from typing import NamedTuple

from catalogs.parties import Sort
from synthetic_query_generation.travellers import arranging
from synthetic_query_generation.travellers.arranging import Arrange, as_found, never_by, preferring, travelling


class Desire(NamedTuple):
    key: str  # of the kind that states it
    chance: float
    arrange: Arrange = as_found
    times: Mapping[Sort, float] = {}  # how much likelier it is for some sorts of party
    is_explicit: bool = True  # nothing has to be inferred or looked up, as in the benchmark's easy and medium splits
    needs_night: bool = False

    def chance_for(self, sort: Sort) -> float:
        return self.chance * self.times.get(sort, 1)


def _inferred(
    key: str, chance: float, arrange: Arrange = as_found, times: Mapping[Sort, float] | None = None
) -> Desire:
    return Desire(key, chance, arrange, times or {}, is_explicit=False)


def _overnight(*desires: Desire) -> tuple[Desire, ...]:
    return tuple(desire._replace(needs_night=True) for desire in desires)


_THRIFTY: Mapping[Sort, float] = {"students": 4, "business": 0.3}
_FRAIL: Mapping[Sort, float] = {"family": 1.5, "elders": 4, "generations": 4, "students": 0.2, "friends": 0.5}
_HURRIED: Mapping[Sort, float] = {"business": 3, "students": 1.5, "elders": 0.3, "generations": 0.3, "family": 0.6}
_MODES = "forbidden_inner_transport_modes"
_REFUSED_FOOD = "forbidden_restaurant_types"

# A party has at most one desire of each group. They are arranged in this order, so that a later one can yield.
GROUPS: tuple[tuple[Desire, ...], ...] = (
    (Desire("total_budget", 0.87, arranging.budget),),
    (
        Desire("wish_rail_both_ways", 0.37, travelling("rail", 0, 1)),
        Desire("wish_fly_both_ways", 0.3, travelling("air", 0, 1), {"students": 0.3, "business": 1.5}),
        Desire("wish_rail_outbound", 0.05, travelling("rail", 0)),
        Desire("forbidden_depart_transport", 0.04, travelling("air", 0, forbidden_depart="train")),
        _inferred("wish_first_train", 0.06, arranging.described_service(0), _HURRIED),
        _inferred("wish_cheapest_flight_out", 0.05, arranging.described_service(0), _THRIFTY),
        Desire("outbound_departure_deadline", 0.015, arranging.departure(0, "deadline", range(8, 13)), _HURRIED),
        Desire("wish_leave_late", 0.015),
    ),
    (
        Desire("wish_rail_return", 0.06, travelling("rail", 1)),
        Desire("forbidden_return_transport", 0.12, travelling("air", 1, forbidden_return="train")),
        _inferred("wish_last_train", 0.1, arranging.described_service(1), _HURRIED),
        _inferred("wish_cheapest_flight_back", 0.1, arranging.described_service(1), _THRIFTY),
        Desire("return_departure_earliest", 0.025, arranging.departure(-1, "earliest", range(14, 21))),
    ),
    _overnight(
        _inferred("wish_cheapest_hotel", 0.05, arranging.cheapest_hotel),
        _inferred("wish_nearest_hotel", 0.05, arranging.nearest_hotel, {"elders": 2, "business": 2}),
        _inferred("wish_hotel_type", 0.05, arranging.hotel_with(explicit=False), {"students": 0.2, "couple": 1.5}),
        Desire("wish_hotel_type", 0.01, arranging.hotel_with(explicit=True)),
        Desire("wish_hotel_near", 0.04, arranging.about_a_sight, _FRAIL),
        Desire("wish_room_price", 0.32, times={"business": 2.5}),
        Desire("accommodation_budget", 0.015, arranging.budget),
    ),
    _overnight(Desire("room_type", 0.95, arranging.beds)),
    (
        Desire(_MODES, 0.3, never_by("walk"), {"elders": 1.5, "generations": 1.5}),
        Desire(_MODES, 0.2, never_by("taxi"), {"students": 2, "elders": 0.3, "generations": 0.3, "business": 0.3}),
        Desire(_MODES, 0.04, never_by("metro")),
        Desire(_MODES, 0.08, never_by("metro", "walk"), {"business": 3, "elders": 2, "students": 0}),
        Desire("wish_daily_walk", 0.015, preferring(modes=("walk", "taxi")), _FRAIL),
    ),
    (
        _inferred(_REFUSED_FOOD, 0.14, arranging.refusing("spicy_food"), {"family": 1.5, "elders": 1.5}),
        Desire(_REFUSED_FOOD, 0.015, arranging.refusing("seafood", "japanese_food", "western_food", "barbecue")),
        Desire("wish_meal_price", 0.025, preferring(thrift=8), {"students": 3, "business": 4}),
        Desire("restaurant_budget", 0.01, arranging.budget),
    ),
    (_inferred("wish_regular_meals", 0.01, times=_FRAIL),),
    (
        _inferred("wish_food_type", 0.3, arranging.local_food),
        Desire("wish_food_type", 0.08, arranging.liking("restaurant", explicit=True, hot_pot=6, snacks=4)),
        _inferred("wish_food_type", 0.03, arranging.liking("restaurant", spicy_food=10, local_food=0)),
        _inferred("wish_nearest_restaurant", 0.16, arranging.about_a_sight),
    ),
    (
        Desire("required_attraction_names", 0.28, arranging.named_sights),
        Desire("attraction_on_day", 0.02, arranging.about_a_sight),
        Desire("wish_visit_length", 0.025, arranging.about_a_sight),
        _inferred("wish_famous_sight", 0.14),
        Desire("forbidden_attraction_names", 0.02, arranging.seen_before),
    ),
    (
        _inferred("wish_sight_type", 0.19, arranging.liking("attraction", history=9, museums=5, nature=6)),
        Desire("wish_sight_type", 0.02, arranging.liking("attraction", explicit=True)),
        Desire("wish_free_sights", 0.015, preferring(free_sights=True), _THRIFTY),
        Desire("free_attraction_count_minimum", 0.008, times=_THRIFTY),
        Desire("wish_ticket_price", 0.01, times=_THRIFTY),
    ),
    (
        _inferred("wish_daily_visits", 0.07, arranging.easy_pace, _FRAIL),
        Desire("wish_visit_count", 0.025, preferring(visits=4), {"students": 3, "friends": 2, "elders": 0}),
        Desire("wish_late_start", 0.015, preferring(wakes=9 * 60, breakfast=0)),
        *_overnight(Desire("wish_early_night", 0.012, times=_FRAIL), Desire("distinct_accommodation_count", 0.01)),
    ),
)

# A tight budget is given wishes that pull against it, with these chances, and none that it would force anyway.
AGAINST_THRIFT = {"wish_regular_meals": 0.6, "wish_visit_count": 0.1}
IMPLIED_BY_THRIFT = frozenset(
    [
        *("wish_room_price", "accommodation_budget", "wish_meal_price", "restaurant_budget", "wish_free_sights"),
        *("wish_ticket_price", "wish_leave_late", "wish_hotel_type", "wish_nearest_hotel", _MODES, _REFUSED_FOOD),
    ]
)

DESIRED_KEYS = frozenset(desire.key for group in GROUPS for desire in group)

# Nobody asks for these, or a desire above says the same. They are drawn only where the settings name them.
# Any other kind, be it a plugin's or one added to its family's file, is drawn now and then.
UNNATURAL_KEYS = frozenset(
    [
        *("room_count", "taxi_cars", "inner_transport_modes_subset", "intercity_modes_include"),
        *("inner_transport_mode_count", "walking_distance_budget", "innercity_travel_time_budget"),
        *("required_restaurant_names", "required_accommodation_names", "required_attraction_types"),
        *("required_restaurant_types", "required_accommodation_types", "total_attraction_count"),
        *("attraction_count_on_day", "required_meals_on_day", "restaurant_on_day", "accommodation_on_day"),
        *("attraction_time_window", "restaurant_time_window", "accommodation_time_window"),
        *("attraction_exact_time", "restaurant_exact_time", "accommodation_exact_time"),
        *("attraction_duration_minimum", "attraction_order", "attraction_pair_on_day", "cross_category_order"),
        *("forbidden_restaurant_names", "forbidden_accommodation_names", "forbidden_attraction_types"),
        *("forbidden_accommodation_types", "attraction_budget", "innercity_budget", "daily_budget"),
    ]
)
