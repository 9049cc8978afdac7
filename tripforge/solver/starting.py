"""Where a search starts: the planner's own trip, steered by the wishes, or a bare one."""

from itertools import islice
from math import inf
from random import Random

from tripforge.clock import to_minutes
from tripforge.planner import Draft, ImpossibleTrip, Planner, Stop
from tripforge.planner.gaps import STAYS
from tripforge.planner.services import CIVIL_HOUR, Services, boarding_time, lands_at_night, nights_aboard
from tripforge.planner.taste import Taste
from tripforge.plans import INTERCITY
from tripforge.queries import Trip
from tripforge.requirements import MEASURES
from tripforge.requirements.model import Members, Scope
from tripforge.sandbox import Service
from tripforge.solver.steering.revising import Reviser
from tripforge.solver.wishes import Wishes, stop_types, whole_range
from tripforge.travel_rules import rooms_needed

_PLANNER_ATTEMPTS = 4
_ROOMIEST = 4
_FEWEST_HOTELS = 3  # to choose from, however small the budget
_FULL_DAY_VISITS = 4
_SHARE_FOR_ROOMS = 0.3  # of a budget for the whole trip


def usable_services(planner: Planner, trip: Trip, wishes: Wishes, *, lenient: bool) -> Services:
    """The trains and flights that the wishes permit. Unless `lenient`, the outbound leaves a night in the city."""
    bookable, routable = planner.timetable.bookable, planner.sandbox.city(trip.target_city).positions
    most_nights = inf if lenient else max(trip.days - 2, 0)
    outbounds = wishes.permitted_services(bookable(trip.start_city, trip.target_city), outbound=True)
    inbounds = wishes.permitted_services(bookable(trip.target_city, trip.start_city), outbound=False)
    return (
        [row for row in outbounds if row.destination in routable and nights_aboard(row) <= most_nights],
        [row for row in inbounds if row.origin in routable],
    )


def _roomiest(services: Services) -> Services:
    """The few that leave the most time in the city."""
    outbounds, inbounds = services
    outbounds = sorted(outbounds, key=lambda row: (row.departs < CIVIL_HOUR, row.arrives))
    return outbounds[:_ROOMIEST], sorted(inbounds, key=boarding_time)[-_ROOMIEST:]


class Starter:
    def __init__(self, planner: Planner, trip: Trip, reviser: Reviser, services: Services, rng: Random) -> None:
        self._planner, self._trip, self._reviser, self._services, self._rng = planner, trip, reviser, services, rng
        self._wishes = reviser.wishes
        self._limits = [total for total in self._wishes.totals if total.op in ("<=", "<", "==")]
        self._budgets = [total for total in self._limits if MEASURES[total.measure].unit == "money"]
        self._pays_fares = any(
            total.measure != "journey_cost" and any(total.scope.covers(mode, 1) for mode in INTERCITY)
            for total in self._budgets
        )

    def planned(self, *, frugal: bool) -> Draft | None:
        """A whole trip to the taste that the wishes show. It is `frugal` only under a budget."""
        if not self._wishes.modes or not (services := self._sensible_services()):
            return None
        taste = self._taste()._replace(frugal=frugal and bool(self._budgets))
        if not self._pays_fares:
            services = _roomiest(services)
        for attempt in range(1, _PLANNER_ATTEMPTS + 1):
            draft = self._planner.attempt(self._trip, self._rng, taste, services, fussy=attempt < _PLANNER_ATTEMPTS)
            if draft and (draft.outbound.mode, draft.inbound.mode) in self._wishes.service_modes:
                return draft
        return None

    def bare(self, *, lenient: bool, unhurried: bool, after_failure: bool) -> Draft | None:
        """Two services and a hotel near something that matters."""
        if not (pair := self._pair(after_failure)):
            return None
        (outbound, inbound), days, reviser = pair, self._trip.days, self._reviser
        empty = Draft(self._trip, outbound, inbound, ((),) * days, "taxi", lenient=lenient, unhurried=unhurried)
        if days == 1:
            return empty.replaced(last_mode=reviser.mode_between(outbound.destination, inbound.origin))
        night = Stop("accommodation", "", 0, "walk")
        hotel = reviser.find_anywhere(empty, night, self._anchor(outbound, inbound, after_failure), bool)
        if hotel is None:
            return None
        nights = [(night.replaced(place=hotel.name),)] * (days - 1)
        return reviser.rerouted(empty, empty.replaced(days=(*nights, ())))

    def _sensible_services(self) -> Services | None:
        """Those that both the wishes and the planner take."""
        try:
            outbounds, inbounds = map(set, self._planner.timetable.choices(self._trip))
        except ImpossibleTrip:
            return None
        pairs = self._wishes.service_modes
        there, back = {one for one, _ in pairs}, {other for _, other in pairs}
        usable_outbounds, usable_inbounds = self._services
        found = (
            [row for row in usable_outbounds if row in outbounds and row.mode in there],
            [row for row in usable_inbounds if row in inbounds and row.mode in back],
        )
        return found if all(found) else None

    def _taste(self) -> Taste:
        wishes = self._wishes
        limited = {total.measure for total in self._limits}
        saves_fares = not limited.isdisjoint(("journey_cost", "total_cost"))
        modes = ("walk", "metro", "taxi") if saves_fares else ("walk", "taxi", "metro")
        fewest_beds, most_beds = whole_range(wishes.conditions("room_type", "accommodation"))
        bans = (ban for ban in wishes.of_shape(Members) if (ban.feature, ban.relation) == ("label", "none"))
        return Taste(
            modes=tuple(mode for mode in modes if mode in wishes.modes),
            walk_km=0.6 if "walk_km" in limited else 1.0,
            thrift=3 if self._budgets else 2,
            roam=10,
            visits=self._visits_a_day(),
            breakfast=1,
            wakes=7 * 60 + 45,
            famous=0.5,
            avoided=frozenset(label for ban in bans for label in ban.values),
            free_sights=any(total.value <= 0 and total.scope.covers("attraction") for total in self._budgets),
            beds=int(fewest_beds) if fewest_beds == most_beds else None,
            dearest_room=self._dearest_room(),
            hotel=self._wanted_hotel(),
        )

    def _visits_a_day(self) -> int:
        visits = [total for total in self._limits if total.measure == "count" and total.scope.covers("attraction", 1)]
        return int(max(1, min(_FULL_DAY_VISITS, whole_range(visits)[1])))

    def _dearest_room(self) -> float:
        """About the most that a room may cost; no figure that rules out every hotel."""
        rooms = rooms_needed(self._trip.people) * max(self._trip.days - 1, 1)
        limits = [whole_range(self._wishes.conditions("price", "accommodation"))[1]]
        for budget in self._budgets:
            if budget.measure != "journey_cost" and budget.scope in (STAYS, Scope()):
                limits.append(budget.value / rooms * (1 if budget.scope == STAYS else _SHARE_FOR_ROOMS))
        if min(limits) == inf:
            return inf
        cheapest = list(islice(self._reviser.cheapest("accommodation"), _FEWEST_HOTELS))
        return max(min(limits), cheapest[-1].price) if cheapest else inf

    def _wanted_hotel(self) -> str | None:
        stays = [demand for demand in self._wishes.demands if "accommodation" in stop_types(demand.scope)]
        names = {name for demand in stays for name in demand.names or ()}
        hotels = self._reviser.cheapest("accommodation") if names else ()
        return next((hotel.name for hotel in hotels if hotel.name in names), None)

    def _anchor(self, outbound: Service, inbound: Service, after_failure: bool) -> str:
        atlas = self._reviser.atlas
        sights = self._rng.sample(atlas.usable["attraction"], min(8, len(atlas.usable["attraction"])))
        anchors = [min((sight.name for sight in sights), key=atlas.km_from_centre, default=inbound.origin)]
        anchors += [name for name in self._reviser.names if name in atlas.points][:3]
        limits_journeys = any(MEASURES[total.measure].topic == "journey" for total in self._limits)
        if after_failure or limits_journeys or len(self._wishes.modes) < 3:
            anchors += [outbound.destination, inbound.origin]
        return self._rng.choice(anchors)

    def _pair(self, after_failure: bool) -> tuple[Service, Service] | None:
        """Two services that leave time in the city. After a failure, luck counts too, and fares under a budget."""
        rng = self._rng
        thrift = rng.choice((0.5, 3, 30)) if self._pays_fares and after_failure else 0.2
        luck = rng.choice((30, 300, 1500)) if after_failure else 30

        def burden(row: Service, lost_minutes: int) -> float:
            awkward = 600 * (row.departs < CIVIL_HOUR) + 900 * nights_aboard(row)
            return lost_minutes + awkward + thrift * (row.price or 0) + luck * rng.random()

        def lost_on_arrival(row: Service) -> int:
            return max(to_minutes(row.arrives), 8 * 60) + 900 * lands_at_night(row)

        outbounds, inbounds = self._services
        inbounds = sorted(inbounds, key=lambda row: burden(row, -min(boarding_time(row), 21 * 60)))
        for outbound in sorted(outbounds, key=lambda row: burden(row, lost_on_arrival(row))):
            for inbound in inbounds:
                is_in_order = self._trip.days > 1 or outbound.arrives <= inbound.departs
                if is_in_order and (outbound.mode, inbound.mode) in self._wishes.service_modes:
                    return outbound, inbound
        return None
