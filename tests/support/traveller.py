"""A scripted agent that builds a two-day plan from nothing but the request and the tools' answers.

`as_model` scripts a ModelServer with it. Run as a program, it is an outside agent that uses `tripforge tools call`.
"""

import json
import re
import subprocess
import sys

TRIP = re.compile(r"(?:From |从)(\w+?)(?: to |到)([\w']+)[.。] ?(?:Days: |天数：)\d+[.。] ?(?:People: |人数：)(\d+)")


def planning(prompt):
    """Yields (tool, arguments), is sent each result's data, and returns the plan."""
    home, city, people = TRIP.search(prompt).groups()
    people = int(people)

    def service(origin, destination, earliest):
        arguments = {"start_city": origin, "end_city": destination, "intercity_type": "train"}
        table = yield "intercity_transport_select", arguments | {"earliest_leave_time": earliest}
        row = table["rows"][0]
        times = {"start_time": row["BeginTime"], "end_time": row["EndTime"]}
        bill = {"price": row["Cost"], "tickets": people, "cost": row["Cost"] * people}
        return {"type": "train", "TrainID": row["TrainID"], "start": row["From"], "end": row["To"], **times, **bill}

    def taxi(start, end, time):
        legs = yield "goto", {"city": city, "start": start, "end": end, "start_time": time, "transport_type": "taxi"}
        return [leg | {"price": leg["cost"], "cars": 1} for leg in legs]

    out = yield from service(home, city, "06:00")
    back = yield from service(city, home, "12:00")
    hotels = yield "accommodations_nearby", {"city": city, "point": out["end"], "topk": 1, "dist": 100}
    hotel = hotels["rows"][0]
    there = yield from taxi(out["end"], hotel["name"], out["end_time"])
    away = yield from taxi(hotel["name"], back["start"], "09:00")
    night = {"type": "accommodation", "position": hotel["name"], "start_time": there[0]["end_time"]}
    night |= {"end_time": "24:00", "price": hotel["price"], "cost": hotel["price"], "rooms": 1}
    night |= {"room_type": hotel["numbed"], "transports": there}
    days = [[out | {"transports": []}, night], [back | {"transports": away}]]
    itinerary = [{"day": number, "activities": activities} for number, activities in enumerate(days, 1)]
    return {"people_number": people, "start_city": home, "target_city": city, "itinerary": itinerary}


def next_step(prompt, results):
    """The call that follows these results, or the plan."""
    steps = planning(prompt)
    try:
        call = next(steps)
        for result in results:
            call = steps.send(json.loads(result)["data"])
    except StopIteration as end:
        return end.value
    return call


def as_model(request):
    from tests.support.model_server import call_tool

    step = next_step(request.text, request.tool_results)
    return step if isinstance(step, dict) else call_tool(step[0], **step[1])


if __name__ == "__main__":
    request, answers = sys.stdin.buffer.read().decode(), []
    while not isinstance(step := next_step(request, answers), dict):
        answers.append(subprocess.check_output(["tripforge", "tools", "call", step[0], json.dumps(step[1])]))
    print(f"{request}\nDone.\n<output>\n```json\n{json.dumps(step)[:-1]},}}\n```\n</output>")
