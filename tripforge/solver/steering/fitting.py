"""Making an edited draft fit its days, at the expense of the stops that matter least."""

from collections.abc import Callable, Iterable

from tripforge.planner.draft import Draft, Stop
from tripforge.planner.schedule import Scheduler, arrival_day, day_start

_MORNING = 10 * 60  # a visit that makes way may start from this time on


def is_night(stop: Stop) -> bool:
    return stop.type == "accommodation" and not stop.minutes


def tidied(draft: Draft, scheduler: Scheduler) -> Draft:
    """The draft with nothing before its arrival, and hotel breakfasts only first thing where the party slept."""
    for day in range(min(arrival_day(draft), len(draft.days))):
        draft = draft.with_day(day, ())
    slept = None
    for day, stops in enumerate(draft.days):
        kept = []
        for stop in stops:
            if stop.type != "breakfast" or stop.place in scheduler.city.restaurants:
                kept.append(stop)
            elif slept and not kept:
                kept.append(stop if stop.place == slept else stop.replaced(place=slept))
        if tuple(kept) != stops:
            draft = draft.with_day(day, tuple(kept))
        slept = kept[-1].place if kept and is_night(kept[-1]) else None
    return draft


def fitted(
    draft: Draft,
    days: Iterable[int],
    scheduler: Scheduler,
    matters: Callable[[Stop], bool],
    briefest: Callable[[Stop], int],
    fast_mode: str | None,
) -> Draft | None:
    """Shorten, advance or drop stops that do not matter, then go by `fast_mode`, until these days fit; else None."""
    for day in days:
        while (late := _first_misfit(draft, scheduler, day)) is not None:
            eased = _eased(draft, day, late, matters, briefest, fast_mode)
            if eased is None:
                return None
            draft = eased
    return draft


def _first_misfit(draft: Draft, scheduler: Scheduler, day: int) -> int | None:
    """The index of the first stop that does not fit; one past the last if the return service is missed."""
    here, now = draft.place_before((day, 0)), day_start(draft, day)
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
        return draft.spliced((day, long[-1]), 1, stop.replaced(minutes=briefest(stop)))
    visits = [index for index in spare if stops[index].type == "attraction"]
    if waiting := [index for index in visits if stops[index].start > _MORNING]:
        return draft.spliced((day, waiting[-1]), 1, stops[waiting[-1]].replaced(start=_MORNING))
    if spare:
        return draft.spliced((day, spare[-1]), 1)
    if fast_mode and late == len(stops) and draft.last_mode != fast_mode:
        return draft.replaced(last_mode=fast_mode)
    if slow := [index for index, stop in enumerate(stops) if fast_mode and stop.mode != fast_mode]:
        return draft.spliced((day, slow[-1]), 1, stops[slow[-1]].replaced(mode=str(fast_mode)))
    return None
