"""Made-up queries on the demo sandbox in the style of ChinaTravel's older splits, with the faults that those have."""

import json

LOOP = "for activity in allactivities(plan):\n  "
OPENING = "We are 2 people traveling from Shanghai to Beijing for 3 days. Requirements: "
OPENING_ZH = "我们2人，从上海出发，到北京旅行3天，要求如下：\n"
BASICS = [
    "result=(day_count(plan)==3)",
    "result=(people_count(plan)==2)",
    f"result=True\n{LOOP}if activity_type(activity) in ['attraction', 'airplane', 'train'] "
    "and activity_tickets(activity)!=2: result=False",
]
NO_WALKING = (
    f"inner_city_transportation_set=set()\n{LOOP}if activity_type(activity)=='transportation': "
    'inner_city_transportation_set.add(activity_position(activity))\nresult=not({"walk"}&inner_city_transportation_set)'
)


def wants(kind, value, reader="activity_position(activity)"):
    return (
        f"found=set()\n{LOOP}if activity_type(activity)=='{kind}': found.add({reader})\nresult=({{\"{value}\"}}<=found)"
    )


def hotel_feature(label):
    return wants("accommodation", label, "accommodation_type(activity, target_city(plan))")


def leaves_after(name, time):
    return (
        f"result=False\n{LOOP}if activity_position(activity)=='{name}':\n"
        f"    if activity_end_time(activity)>='{time}':\n      result=True"
    )


def budget(kind, limit):
    return f"cost=0\n{LOOP}if activity_type(activity)=='{kind}': cost+=activity_cost(activity)\nresult=cost<={limit}"


def either(*programs):
    branches = "".join(f"{program}\nresult_list.append(result)\n" for program in programs)
    return f"result_list=[]\n{branches}result=False\nfor r in result_list:\n  result=result or r"


def record(uid, wishes, *programs, zh=False):
    return {
        "uid": uid,
        "start_city": "上海" if zh else "Shanghai",
        "target_city": "北京" if zh else "Beijing",
        "days": 3,
        "people_number": 2,
        "nature_language": (OPENING_ZH if zh else OPENING) + wishes,
        "hard_logic_py": [*programs, *BASICS],
    }


CLEAN, LABEL, QUOTE, CUT, VACUOUS, ADDED = (f"2031010112000000000{number}" for number in range(1, 7))
_PAGODA, _PAGODA_ZH = wants("attraction", "Far Sail Pagoda"), wants("attraction", "远帆古塔")
_HOTEL_BUDGET = budget("accommodation", 900)


def english():
    return [
        record(CLEAN, "we want to visit Far Sail Pagoda.", _PAGODA),
        record(LABEL, "we want a hotel with a swimming pool.", hotel_feature("Swimming pool")),
        record(QUOTE, "leave Egret's Rest Gorge no earlier than 15:30.", leaves_after("Egret's Rest Gorge", "15:30")),
        record(CUT, "we want to visit Far Sail Pagoda, and the budget for", _PAGODA, _HOTEL_BUDGET),
        record(VACUOUS, "we do not want to use walking within the city.", NO_WALKING),
        record(ADDED, "we want to visit Far Sail Pagoda. The total budget is 5000.", _PAGODA),
    ]


def chinese():
    return [
        record(CLEAN, "希望游览远帆古塔", _PAGODA_ZH, zh=True),
        record(LABEL, "希望入住以下类型的酒店泳池", hotel_feature("泳池"), zh=True),
        record(QUOTE, "希望不早于15:30离开栖鹭峡谷", leaves_after("栖鹭峡谷", "15:30"), zh=True),
        record(CUT, "希望游览远帆古塔\n在住宿上的预算为900.0", _PAGODA_ZH, _HOTEL_BUDGET, zh=True),
        record(VACUOUS, "不希望以walk方式在城市内出行", NO_WALKING, zh=True),
        record(ADDED, "希望游览远帆古塔", _PAGODA_ZH, zh=True),
    ]


def write_folder(folder, records):
    """In a spelling that none of our writers uses, so that a rewritten file shows."""
    folder.mkdir(parents=True, exist_ok=True)
    for item in records:
        (folder / f"{item['uid']}.json").write_text(json.dumps(item, indent=3), encoding="utf-8")
    return folder


def read_folder(folder):
    return {file.stem: file.read_bytes() for file in folder.glob("*.json")}


def changed(before, after):
    """The records that differ between two folders, which must hold the same uids."""
    old, new = read_folder(before), read_folder(after)
    assert old.keys() == new.keys()
    return {uid: json.loads(new[uid]) for uid in old if old[uid] != new[uid]}


def read_lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def opinion(verdict="pass", quote=None, confidence=0.95, **more):
    """What a scripted model answers to an audit."""
    faults = [{"kind": "logic", "quote": quote, "explanation": "It is changed."}] if quote else []
    return {"faults": faults, "explanation": f"I say {verdict}.", "verdict": verdict, "confidence": confidence, **more}


def auditor(quote, new_text, blind="translation_error", ruling="translation_error", confidence=0.95):
    """A script that finds a fault, at every stage, in any text that holds `quote`, and offers `new_text` for it."""

    def script(request):
        shown = json.loads(request.messages[1]["content"])
        if "faults" in shown:
            return new_text
        if "blind_review" in shown:
            advice = {"change_necessary": True, "recommended_action": "rewrite", "recommended_translation": new_text}
            return opinion(ruling, quote, confidence, **advice)
        if "source_programs" in shown:
            return opinion(blind, quote, confidence)
        return opinion("invalid", quote) if quote in shown["text"] else opinion()

    return script
