"""The means of transport that a plan uses."""

from functools import partial

from catalogs.constraints.context import Context
from catalogs.constraints.kind import Kind, Values
from catalogs.constraints.params import COUNT, JOURNEY_MODE, SERVICE_MODE, SetOf
from catalogs.constraints.programs import IS_INTERCITY, JOURNEY, JOURNEY_MODE_OF, collected, journey_modes, never
from tripforge.plans import JOURNEY_MODES
from tripforge.travel_rules import cars_needed

_transport = partial(Kind, family="transport", category="transport", tags=("transport_modes",), profile="familiar")


def _modes_used(context: Context) -> Values | None:
    modes = sorted(context.facts.journeys)
    return {"modes": modes} if 0 < len(modes) < len(JOURNEY_MODES) else None


def _cars(context: Context) -> Values | None:
    cars = {legs[0]["cars"] for legs in context.facts.journeys.get("taxi", ())}
    if len(cars) != 1 or (count := cars.pop()) != int(count) or count < cars_needed(context.trip.people):
        return None
    return {"cars": int(count)}


def _services_used(context: Context) -> Values | None:
    modes = context.facts.service_modes
    avoidable = any(mode not in other.service_modes for other in context.habits.plans for mode in modes)
    return {"modes": modes} if avoidable else None


KINDS = (
    _transport(
        key="inner_transport_modes_subset",
        hardness=4,
        params={"modes": SetOf(JOURNEY_MODE)},
        program=journey_modes("({}<=$modes)"),
        draw=_modes_used,
        asides={"metro": lambda values: "metro" in values["modes"] and "walk" not in values["modes"]},
        meaning="每段市内行程的交通方式都在给定范围内；不必每种都用，进出地铁站的步行不算。",
        zh=(
            "市内出行只能{modes:or}{modes:|，不必每种都用}{metro:（进出地铁站的步行不受此限）}。",
            "每段市内行程都只能{modes:or}{modes:|，用其中一种也行}{metro:（往返地铁站的步行除外）}。",
            "市内交通仅限{modes:or}{modes:|，不要求都用到}{metro:（接驳地铁的步行不算在内）}。",
        ),
        en=(
            "Get around the city only {modes:or}{modes:|, not necessarily both}"
            "{metro: (walks to and from the metro are exempt)}.",
            "Every in-city journey must be made {modes:or}{modes:|, though using just one of them is fine}"
            "{metro: (walks to and from metro stations are exempt)}.",
            "Within the city, travel only {modes:or}{modes:|, with no need to use both}"
            "{metro: (walking to and from the metro does not count)}.",
        ),
    ),
    _transport(
        key="taxi_cars",
        hardness=3,
        tags=("count",),
        params={"cars": COUNT},
        program=never(f"{JOURNEY_MODE_OF}=='taxi' and taxi_cars({JOURNEY})!=$cars"),
        draw=_cars,
        meaning="每次打车的车辆数恰好等于给定值；不打车也算满足。",
        zh=(
            "如果打车，每次正好叫{cars}辆车。",
            "若要坐出租车，每次都必须恰好用{cars}辆车。",
            "如需打车，每次叫{cars}辆车，不多不少。",
        ),
        en=(
            "Use exactly {cars} {cars:car|cars} on each taxi ride, if any.",
            "Any taxi ride, if there is one, must use exactly {cars} {cars:car|cars}.",
            "Whenever a journey is by taxi, order exactly {cars} {cars:car|cars}.",
        ),
    ),
    _transport(
        key="intercity_modes_include",
        hardness=3,
        params={"modes": SetOf(SERVICE_MODE)},
        program=collected("intercity_transport_set", "activity_type(activity)", IS_INTERCITY, "($modes<={})"),
        draw=_services_used,
        meaning="给定的每种城际交通方式都至少使用一次，去程或返程均可。",
        zh=(
            "城际交通中，{modes}{modes:|各}至少要坐一次，去程或返程均可。",
            "往返途中，{modes}{modes:|都}至少要乘坐一次，不限去程还是返程。",
            "城际往返必须用到{modes}，{modes:|各}至少一次，放在哪一程都行。",
        ),
        en=(
            "Travel between the cities by {modes} at least once{modes:| each}, in either direction.",
            "The intercity travel must include at least one leg {modes:|each }by {modes}, in either direction.",
            "Go by {modes} at least once{modes:| each} between the cities, whether outbound or on the return.",
        ),
    ),
)
