"""The few shapes that the catalog's programs take. They follow the benchmark's published queries."""

from collections.abc import Mapping
from textwrap import indent

from catalogs.constraints.params import AT
from catalogs.conventions import HIGH_SPEED_LETTERS
from tripforge.sandbox import PlaceKind

JOURNEY = "activity_transports(activity)"
JOURNEY_MODE_OF = f"innercity_transport_type({JOURNEY})"
IS_INTERCITY = "activity_type(activity) in ['train', 'airplane']"
HIGH_SPEED = repr(list(HIGH_SPEED_LETTERS))
LABEL_OF: Mapping[PlaceKind, str] = {kind: f"{kind}_type(activity, target_city(plan))" for kind in AT}


def each_activity(*steps: str, on_day: bool = False) -> str:
    """A loop over the trip, or over day `$day`. A plan without that day runs no step."""
    body = indent("\n".join(steps), "  ")
    if on_day:
        return "if day_count(plan)>=$day:\n" + indent(f"for activity in dayactivities(plan, $day):\n{body}", "  ")
    return f"for activity in allactivities(plan):\n{body}"


def some(test: str, *, on_day: bool = False) -> str:
    return f"result=False\n{each_activity(f'if {test}: result=True', on_day=on_day)}"


def never(*tests: str) -> str:
    return f"result=True\n{each_activity(*(f'if {test}: result=False' for test in tests))}"


def total(variable: str, amount: str, bound: str, *, where: str = "", on_day: bool = False) -> str:
    """Add up `amount` and compare it: `bound` is such as `<=$limit`."""
    addition = f"{variable}+={amount}"
    step = f"if {where}: {addition}" if where else addition
    return f"{variable}=0\n{each_activity(step, on_day=on_day)}\nresult=({variable}{bound})"


def collected(variable: str, item: str, where: str, verdict: str, *, on_day: bool = False) -> str:
    """Gather `item` into a set. `verdict` has `{}` where that set goes."""
    loop = each_activity(f"if {where}: {variable}.add({item})", on_day=on_day)
    return f"{variable}=set()\n{loop}\nresult={verdict.format(variable)}"


def names_of(kind: PlaceKind, verdict: str, *, on_day: bool = False) -> str:
    return collected(f"{kind}_name_set", "activity_position(activity)", AT[kind], verdict, on_day=on_day)


def labels_of(kind: PlaceKind, verdict: str) -> str:
    return collected(f"{kind}_type_set", LABEL_OF[kind], AT[kind], verdict)


def journey_modes(verdict: str) -> str:
    return collected("inner_city_transportation_set", JOURNEY_MODE_OF, f"{JOURNEY}!=[]", verdict)


def at_place(kind: PlaceKind, param: str = "name") -> str:
    return f"{AT[kind]} and activity_position(activity)==${param}"


def in_order(first: str, second: str) -> str:
    """Some activity that passes `second` comes after one that passes `first`."""
    loop = each_activity(f"if first_seen and {second}: result=True", f"if {first}: first_seen=True")
    return f"result=False\nfirst_seen=False\n{loop}"


def service(index: int, function: str, bound: str) -> str:
    """Compare a function of the outbound (0) or the return (-1) service."""
    return _about_services(f"if intercity_activities: result=({function}(intercity_activities[{index}]){bound})")


def service_of_mode(index: int, mode: str, *tests: str) -> str:
    """The outbound (0) or the return (-1) service is of this mode and passes the tests, which have `{}` for it."""
    taken = f"intercity_activities[{index}]"
    verdict = " and ".join(test.format(taken) for test in tests)
    return _about_services(f"if intercity_activities and activity_type({taken})=='{mode}': result=({verdict})")


def high_speed_service(index: int, *tests: str) -> str:
    return service_of_mode(index, "train", f"{{}}['TrainID'][0] in {HIGH_SPEED}", *tests)


def _about_services(verdict: str) -> str:
    loop = each_activity(f"if {IS_INTERCITY}: intercity_activities.append(activity)")
    return f"intercity_activities=[]\n{loop}\nresult=False\n{verdict}"
