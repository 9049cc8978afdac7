"""Making an edited draft fit its days, at the expense of the stops that matter least."""

from collections.abc import Callable

from tripforge.planner.draft import Draft, Stop
from tripforge.planner.schedule import Scheduler, arrival_day, day_start

_MORNING = 10 * 60  # a visit that makes way may start from this time on


def is_night(stop: Stop) -> bool:
    return stop.type == "accommodation" and not stop.minutes


def tidied(draft: Draft, scheduler: Scheduler) -> Draft:
    """The draft with nothing before its arrival, and hotel breakfasts only first thing where the party slept."""
    days: list[tuple[Stop, ...]] = []
    for day, stops in enumerate(draft.days):
        if day < arrival_day(draft):
            days.append(())
            continue
        slept = days[-1][-1].place if days and days[-1] and is_night(days[-1][-1]) else None
        kept = []
        for stop in stops:
            if stop.type != "breakfast" or stop.place in scheduler.city.restaurants:
                kept.append(stop)
            elif slept and not kept:
                kept.append(stop if stop.place == slept else stop._replace(place=slept))
        days.append(tuple(kept))
    return draft._replace(days=tuple(days))


def fitted(
    draft: Draft,
    scheduler: Scheduler,
    matters: Callable[[Stop], bool],
    briefest: Callable[[Stop], int],
    fast_mode: str | None,
) -> Draft | None:
    """Shorten, advance or drop stops that do not matter, then go by `fast_mode`, until each day fits; else None."""
    here = draft.outbound.destination
    for day in range(len(draft.days)):
        while (late := _first_misfit(draft, scheduler, day, here)) is not None:
            eased = _eased(draft, day, late, matters, briefest, fast_mode)
            if eased is None:
                return None
            draft = eased
        here = draft.days[day][-1].place if draft.days[day] else here
    return draft


def _first_misfit(draft: Draft, scheduler: Scheduler, day: int, here: str) -> int | None:
    """The index of the first stop that does not fit; one past the last if the return service is missed."""
    now = day_start(draft, day)
    for index, stop in enumerate(draft.days[day]):
        if not (timing := scheduler.reach(stop, here, now)):
            return index
        here, now = stop.place, timing.end
    if day == len(draft.days) - 1 and not scheduler.board(draft.inbound, draft.last_mode, here, now):
        return len(draft.days[day])
    return None


def _eased(
    draft: Draft,
    day: int,
    late: int,
    matters: Callable[[Stop], bool],
    briefest: Callable[[Stop], int],
    fast_mode: str | None,
) -> Draft | None:
    stops = draft.days[day][: late + 1]
    spare = [index for index, stop in enumerate(stops) if not is_night(stop) and not matters(stop)]
    if long := [index for index in spare if stops[index].minutes > briefest(stops[index])]:
        stop = stops[long[-1]]
        return draft.spliced((day, long[-1]), 1, stop._replace(minutes=briefest(stop)))
    visits = [index for index in spare if stops[index].type == "attraction"]
    if waiting := [index for index in visits if stops[index].start > _MORNING]:
        return draft.spliced((day, waiting[-1]), 1, stops[waiting[-1]]._replace(start=_MORNING))
    if spare:
        return draft.spliced((day, spare[-1]), 1)
    if fast_mode and late == len(stops) and draft.last_mode != fast_mode:
        return draft._replace(last_mode=fast_mode)
    if slow := [index for index, stop in enumerate(stops) if fast_mode and stop.mode != fast_mode]:
        return draft.spliced((day, slow[-1]), 1, stops[slow[-1]]._replace(mode=str(fast_mode)))
    return None
