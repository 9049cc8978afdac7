"""DeepPlanning's nine tools, for one task."""

from collections.abc import Sequence

from trials.toolbox import Toolbox, define
from tripforge.cities import Lang
from tripforge.deepplanning.database import Database

from .lookups import Lookups

# Each text is in Chinese, then in English. `?` marks an optional argument.
_JOURNEY = "origin destination depDate seatClassName?"
_TOOLS = {
    "query_flight_info": (_JOURNEY, "查询两座城市之间某天的航班。", "Flights between two cities on a date."),
    "query_train_info": (_JOURNEY, "查询两座城市之间某天的火车。", "Trains between two cities on a date."),
    "query_hotel_info": (
        "destination checkinDate checkoutDate hotelStar? hotelBrands?",
        "查询一座城市的酒店。",
        "A city's hotels.",
    ),
    "recommend_attractions": ("city attraction_type?", "推荐一座城市的景点。", "A city's recommended attractions."),
    "query_attraction_details": (
        "attraction_name",
        "查询景点的坐标、评分、开放时间、游玩时长和门票。",
        "An attraction's coordinates, rating, hours, length of visit and ticket price.",
    ),
    "search_location": ("place_name", "查询地点或车站的坐标。", "The coordinates of a place or station."),
    "query_road_route_info": (
        "origin destination",
        "查询两点之间的距离、时长和一辆车的费用。两点都写成“纬度,经度”。",
        "The distance, time and fare for one vehicle between two points, each written as latitude,longitude.",
    ),
    "recommend_restaurants": (
        "latitude longitude",
        "推荐某个景点附近的餐厅。须使用该景点的准确坐标。",
        "The restaurants near an attraction. Give the attraction's exact coordinates.",
    ),
    "query_restaurant_details": ("restaurant_name", "查询一家餐厅的详情。", "A restaurant's details."),
}
_DATE = ("YYYY-MM-DD", "YYYY-MM-DD")
_HINTS = {
    **dict.fromkeys(("depDate", "checkinDate", "checkoutDate"), _DATE),
    "seatClassName": ("如：二等座、经济舱", "Such as Second Class Seat or Economy Class"),
    "hotelStar": ("1 至 5", "1 to 5"),
    "hotelBrands": ("一个品牌，如：全季", "One brand, such as Ji Hotel"),
    "attraction_type": (
        "历史文化、自然风光、休闲体验、城市地标、艺术展览或主题乐园",
        "Historical and Cultural, Natural Scenery, Leisure Experience, City Landmark, Art Exhibition or Theme Park",
    ),
}


def _in_lang(texts: Sequence[str], lang: Lang) -> str:
    chinese, english = texts
    return chinese if lang == "zh" else english


def _argument_schemas(arguments: str, lang: Lang) -> dict[str, dict[str, str]]:
    schemas = {}
    for argument in arguments.split():
        name = argument.removesuffix("?")
        schemas[name] = {"type": "string"}
        if name in _HINTS:
            schemas[name]["description"] = _in_lang(_HINTS[name], lang)
        if argument.endswith("?"):
            schemas[name]["default"] = ""
    return schemas


def task_tools(tables: Database, lang: Lang) -> Toolbox:
    lookups = Lookups(tables, lang)
    return Toolbox(
        (define(name, _in_lang(descriptions, lang), **_argument_schemas(arguments, lang)), getattr(lookups, name))
        for name, (arguments, *descriptions) in _TOOLS.items()
    )
