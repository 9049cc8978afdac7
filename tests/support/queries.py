"""Small made-up queries, with programs in the catalog's style and in the benchmark's older one."""

from catalogs.constraints import KINDS, either
from tripforge.queries import Query

HEADERS = {
    "en": "We are 3 people traveling from Shanghai to Beijing for 4 days. ",
    "zh": "我们3人，从上海出发，到北京旅行4天。",
}
_CITIES = {"en": ("Shanghai", "Beijing"), "zh": ("上海", "北京")}
_LOOP = "for activity in allactivities(plan):\n  "


def program(key, **params):
    return KINDS[key].of(**params).program


def one_of(first, second):
    """An either-or of two `(key, params)`."""
    return either(*(KINDS[key].of(**params) for key, params in (first, second))).program


def old_set(test, activity_type="attraction", feature="activity_position(activity)"):
    """`test` is the result, as `not({"A"}&seen)`."""
    return f"seen=set()\n{_LOOP}if activity_type(activity)=='{activity_type}': seen.add({feature})\nresult={test}"


def old_stop(name, test):
    return f"result=False\n{_LOOP}if activity_position(activity)=='{name}':\n    if {test}:\n      result=True"


def old_near(name, km):
    return (
        f"result=False\nspot=''\n{_LOOP}if activity_type(activity)=='accommodation': spot=activity_position(activity)\n"
        f"result=(poi_distance(target_city(plan), '{name}', spot)<={km})"
    )


def old_taxi_beyond(km):
    journey = "activity_transports(activity)"
    return (
        f"result=True\n{_LOOP}if innercity_transport_type({journey}) != 'taxi' and "
        f"innercity_transport_distance({journey})>{km}:\n    result=False\n    break"
    )


def query(text, *programs, lang=None, header=True, **fields):
    lang = lang or ("zh" if any("\u4e00" <= letter <= "\u9fff" for letter in text) else "en")
    start, target = _CITIES[lang]
    record = {"uid": "q1", "start_city": start, "target_city": target, "days": 4, "people_number": 3}
    record |= {"hard_logic_py": list(programs), "nature_language": HEADERS[lang] * header + text}
    return Query.from_record(record | fields)


def codes(findings, severity="error"):
    return [finding.code for finding in findings if finding.severity == severity]
