"""A made-up DeepPlanning task in both languages, with its tables and a faultless report.

Everything is written once, as `{English/中文}`.
"""

# ruff: noqa: E501
import json
import re
from itertools import permutations

_PLACES = {
    "{Eastbank Station/东岸站}": "30.100000,120.100000",
    "{Pine Inn - Old Town/松间客栈-老城店}": "30.110000,120.110000",
    "{Elm Inn/榆树客栈}": "30.120000,120.120000",
    "{Moon Pagoda/月塔}": "30.130000,120.130000",
    "{Reed Park/芦苇园}": "30.140000,120.140000",
    "{Salt, Smoke | Fire/盐烟｜火}": "30.131000,120.131000",
    "{Heron Teahouse/鹭茶馆}": "30.132000,120.132000",
}
_OUT, _BACK = "{Westford/西津},{Eastbank/东岸},2031-05-09", "{Eastbank/东岸},{Westford/西津},2031-05-10"
_WEST, _EAST = "{Westford Station/西津站}", "{Eastbank Station/东岸站}"
_SEAT = "{High-Speed Train/高铁},{Second Class Seat/二等座}"
TABLES = {
    "attractions/attractions.csv": """\
city,attraction_name,attraction_type,latitude,longitude,rating,opening_time,closing_time,closing_dates,min_visit_hours,max_visit_hours,ticket_price
{Eastbank/东岸},{Moon Pagoda/月塔},{City Landmark/城市地标},30.130000,120.130000,4.8,08:00,20:00,{Saturday/周六},1,2,20
{Eastbank/东岸},{Reed Park/芦苇园},{Natural Scenery/自然风光},30.140000,120.140000,4.5,{Open 24 Hours/全天开放},{Open 24 Hours/全天开放},,1,3,0
""",
    "hotels/hotels.csv": """\
city,name,latitude,longitude,decoration_time,hotel_star,price,score,brand,services
{Eastbank/东岸},{Pine Inn - Old Town/松间客栈-老城店},30.110000,120.110000,2029,3,180,4.4,{Home Inn/如家},{Gym/健身房}
{Eastbank/东岸},{Elm Inn/榆树客栈},30.120000,120.120000,2020,3,240,4.7,,
""",
    "restaurants/restaurants.csv": """\
restaurant_name,city,latitude,longitude,price_per_person,cuisine,opening_time,closing_time,nearby_attraction_name,query_latitude,query_longitude,rating,tags
"{Salt, Smoke | Fire/盐烟｜火}",{Eastbank/东岸},30.131000,120.131000,40.0,{Grill/烧烤},17:00,02:00,{Moon Pagoda/月塔},30.130000,120.130000,4.2,{Private Room/有包间}
{Heron Teahouse/鹭茶馆},{Eastbank/东岸},30.132000,120.132000,65.0,{Tea/茶点},10:00,21:00,{Moon Pagoda/月塔},30.130000,120.130000,4.6,
""",
    "trains/trains.csv": f"""\
origin_city,destination_city,dep_date,dep_station_name,arr_station_name,dep_datetime,arr_datetime,duration,train_no,train_type,seat_class,seat_status,price,segment_index,route_index
{_OUT},{_WEST},{_EAST},2031-05-09 14:00:00,2031-05-09 15:00:00,60,G11,{_SEAT},5,50.0,1,1
{_OUT},{_WEST},{_EAST},2031-05-09 18:00:00,2031-05-09 18:40:00,40,G13,{_SEAT},1,70.0,1,2
{_BACK},{_EAST},{_WEST},2031-05-10 08:40:00,2031-05-10 09:40:00,60,G12,{_SEAT},,55.0,1,3
""",
    "locations/locations_coords.csv": "poi_name,latitude,longitude\n"
    + "".join(f'"{name}",{point}\n' for name, point in _PLACES.items()),
    "transportation/distance_matrix.csv": "origin,destination,distance_meters,duration_minutes,cost\n"
    + "".join(f'"{start}","{end}",3000,10,15\n' for start, end in permutations(_PLACES.values(), 2)),
}
_TASK = {
    "id": "0",
    "query": "{Two of us go from Westford to Eastbank on May 9, 2031, returning on the 10th, and need one room. "
    "Take the cheapest direct train out and the cheapest three-star hotel. We want the highest-rated landmark, and a "
    "restaurant with a private room near 'Moon Pagoda'. The budget is 900 yuan. May 9, 2031 is Friday"
    "/我们两个人2031年5月9号从西津去东岸，10号回，订一间房。去程坐最便宜的直达火车，住最便宜的三星级酒店。"
    "想去评分最高的地标，再在'月塔'附近找一家有包间的餐厅。总预算900元。 2031年5月9号是周五}",
    "query_with_constraints": "{From Westford to Eastbank/从西津去东岸}: 2031-05-09, 2031-05-10\n"
    "{- cheapest direct train - cheapest 3-star hotel - highest-rated landmark - near 'Moon Pagoda', private room"
    "/最便宜的直达火车；最便宜的3星级酒店；评分最高的地标；'月塔'附近有包间的餐厅}",
    "meta_info": {
        "org": "{Westford/西津}",
        "dest": ["{Eastbank/东岸}"],
        "days": 2,
        "depart_date": "2031-05-09",
        "return_date": "2031-05-10",
        "depart_weekday": 5,
        "people_number": 2,
        "room_number": 1,
        "hard_constraints": {
            "train_cheapest_direct": {"outbound_train_no": "G11"},
            "hotel_cheapest_star": {"hotel_star": 3, "hotel_name": "{Pine Inn - Old Town/松间客栈-老城店}"},
            "attraction_type_highest_rated": {
                "attraction_type": "{City Landmark/城市地标}",
                "attraction_names": ["{Moon Pagoda/月塔}"],
            },
            "restaurant_specific_tag_nearby": {
                "attraction_name": "{Moon Pagoda/月塔}",
                "required_tag": "{Private Room/有包间}",
                "restaurant_name": "{Salt, Smoke | Fire/盐烟｜火}",
            },
            "budget_constraint": {"max_budget": 900},
        },
    },
}
_INN, _GRILL, _PAGODA = "{Pine Inn - Old Town/松间客栈-老城店}", "{Salt, Smoke | Fire/盐烟｜火}", "{Moon Pagoda/月塔}"
_REPORT = f"""\
Day 1:
Current City: from {{Westford/西津}} to {{Eastbank/东岸}}
Accommodation: {_INN}, ¥180/room/night
14:00-15:00 | travel_intercity_public | train G11, {_WEST} - {_EAST}, ¥50/person
15:00-15:20 | buffer | {{Leaving the station/出站}}
15:20-15:30 | travel_city | {_EAST} - {_PAGODA}, 3km, 10min, ¥15
15:30-17:30 | attraction | {_PAGODA}, ¥20/person
17:30-17:40 | travel_city | {_PAGODA} - {_GRILL}, 3km, 10min, ¥15
17:40-19:00 | meal | {{dinner/晚餐}}, {_GRILL}, ¥40/person
19:00-19:10 | travel_city | {_GRILL} - {_INN}, 3km, 10min, ¥15
19:10-24:00 | hotel | {{rest/休息}}, {_INN}

Day 2:
Current City: from {{Eastbank/东岸}} to {{Westford/西津}}
Accommodation: -
08:00-08:10 | travel_city | {_INN} - {_EAST}, 3km, 10min, ¥15
08:10-08:40 | buffer | {{Waiting/候车}}
08:40-09:40 | travel_intercity_public | train G12, {_EAST} - {_WEST}, ¥55/person

**Budget Summary**:
Transportation: ¥270
Accommodation: ¥180
Meals: ¥80
Attractions & Tickets: ¥40
Total Estimated Budget: ¥570
"""


def in_lang(text, lang):
    return re.sub(r'\{([^{}/"]+)/([^{}"]+)\}', r"\1" if lang == "en" else r"\2", text)


def task_record(lang="en", task_id="0"):
    return json.loads(in_lang(json.dumps(_TASK, ensure_ascii=False), lang)) | {"id": task_id}


def report(lang="en"):
    return in_lang(_REPORT, lang)


def write_tables(folder, lang="en", changes=()):
    """Write one task's tables, after replacing each `(old, new)` of `changes` in them."""
    for file, template in TABLES.items():
        text = in_lang(template, lang)
        for old, new in changes:
            text = text.replace(old, new)
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, encoding="utf-8")
    return folder


def write_benchmark(root, count=1):
    """Lay out `count` copies of the task, in both languages, as the benchmark's checkout does."""
    (root / "data").mkdir(parents=True)
    for lang in ("zh", "en"):
        records = [task_record(lang, str(number)) for number in range(count)]
        (root / f"data/travelplanning_query_{lang}.json").write_text(json.dumps(records), encoding="utf-8")
        for record in records:
            write_tables(root / f"database/database_{lang}/id_{record['id']}", lang)
    return root
