"""What a traveller would complain of in a plan, worked out without the planner."""

from itertools import pairwise

from tripforge.clock import to_minutes

NO_MAIN_MEAL = {
    "面包甜点",
    "咖啡店",
    "酒吧/酒馆",
    "茶馆/茶室",
    "Bakery and Desserts",
    "coffee shop",
    "Bar/Pub",
    "Teahouse",
}
BY_DAYLIGHT = {"公园", "园林", "park", "Garden"}


def _minutes(span):
    return to_minutes(span["end_time"]) - to_minutes(span["start_time"])


def _is_for_daylight(sight):
    return sight.label in BY_DAYLIGHT and not any(word in sight.name for word in ("夜", "灯会", "Night"))


def sees_a_famous_sight(plan, city):
    places = {activity.get("position") for day in plan["itinerary"] for activity in day["activities"]}
    return not places.isdisjoint(list(city.attractions)[:10])


def complaints(plan, city):
    days = [day["activities"] for day in plan["itinerary"]]
    activities = [activity for day in days for activity in day]
    hotels = [activity["position"] for activity in activities if activity["type"] == "accommodation"]
    visits = [(one, city.attractions[one["position"]]) for one in activities if one["type"] == "attraction"]
    meals = [city.restaurants[one["position"]] for one in activities if one["type"] in ("lunch", "dinner")]
    idle = [
        to_minutes(after["start_time"]) - to_minutes(before["end_time"]) - sum(map(_minutes, after["transports"]))
        for day in days
        for before, after in pairwise(day)
    ]
    last_sights = [activity["position"] for activity in days[-1] if activity["type"] == "attraction"]
    leaves = to_minutes(activities[1]["transports"][0]["start_time"]) - to_minutes(activities[0]["end_time"])
    found = {
        "idle": max(idle) >= 120,
        "hurried": leaves < (30 if activities[0]["type"] == "airplane" else 15),
        "short visit": any(_minutes(visit) < row.min_hours * 60 for visit, row in visits),
        "park by night": any(_is_for_daylight(row) and visit["start_time"] > "21:00" for visit, row in visits),
        "no meal": any(row.label in NO_MAIN_MEAL for row in meals),
        "hotels": len(set(hotels)) > 1,
        "far last day": bool(hotels) and any(city.router.distance(hotels[-1], name) > 20 for name in last_sights),
        "night on a train": activities[-1]["end_time"] < activities[-1]["start_time"],
    }
    return {name for name, is_so in found.items() if is_so}
