"""What the nine tools answer, from one task's tables. Matching is exact, and a miss is a sentence."""

from collections.abc import Mapping
from typing import Any

from trials.toolbox import json_text
from tripforge.cities import Lang
from tripforge.deepplanning.database import Cells, Database, number, point

_LEG = {
    "depCityName": "origin_city",
    "depStationCode": "dep_station_code",
    "depStationName": "dep_station_name",
    "depDateTime": "dep_datetime",
    "arrCityName": "destination_city",
    "arrStationCode": "arr_station_code",
    "arrStationName": "arr_station_name",
    "arrDateTime": "arr_datetime",
}
_AIRCRAFT = {"equipSize": "equip_size", "equipType": "equip_type", "manufacturer": "manufacturer"}
_HOTEL = {
    **{column: column for column in ("name", "address", "latitude", "longitude")},
    "decorationTime": "decoration_time",
    "hotelStar": "hotel_star",
    **{column: column for column in ("price", "score", "brand")},
}
_RESTAURANT = {"name": "restaurant_name"} | {
    column: column
    for column in (
        *("latitude", "longitude", "price_per_person", "cuisine"),
        *("opening_time", "closing_time", "nearby_attraction_name", "rating"),
    )
}
_ATTRACTION_FACTS = {
    "attraction_id": ("景点ID", "Attraction ID"),
    "attraction_name": ("景点名称", "Name"),
    "city": ("城市", "City"),
    "address": ("地址", "Address"),
    "latitude": ("纬度", "Latitude"),
    "longitude": ("经度", "Longitude"),
    "description": ("简介", "Description"),
    "attraction_type": ("类型", "Type"),
    "rating": ("评分", "Rating"),
    "opening_time": ("开放时间", "Opens"),
    "closing_time": ("关闭时间", "Closes"),
    "closing_dates": ("闭馆日", "Closed on"),
    "min_visit_hours": ("最短游玩时长（小时）", "Shortest visit (hours)"),
    "max_visit_hours": ("最长游玩时长（小时）", "Longest visit (hours)"),
    "ticket_price": ("门票（元）", "Ticket price (yuan)"),
}


def _renamed(row: Cells, columns: Mapping[str, str], listed: str = "") -> dict[str, Any]:
    """A row under the reply's keys; the column `listed` becomes a list, if it has anything."""
    reply: dict[str, Any] = {key: row[column] for key, column in columns.items()}
    return reply | {listed: row[listed].split(";")} if row.get(listed) else reply


def _figure(cell: str | float) -> float | None:
    value = number(cell)
    return int(value) if value is not None and value.is_integer() else value


def _written_point(text: str) -> str:
    latitude, _, longitude = text.partition(",")
    return point(latitude, longitude)


class Lookups:
    """One method a tool, with the benchmark's names for the tool and its arguments."""

    def __init__(self, tables: Database, lang: Lang) -> None:
        self._tables, self._lang = tables, lang
        self._near: dict[str, list[Cells]] = {}
        for row in tables.cells("restaurant"):
            self._near.setdefault(point(row["query_latitude"], row["query_longitude"]), []).append(row)

    def _say(self, chinese: str, english: str) -> str:
        return chinese if self._lang == "zh" else english

    def _nothing(self, *asked: str) -> str:
        terms = ", ".join(filter(None, asked))
        return self._say(
            f"没有找到符合条件的结果：{terms}。请使用与工具结果完全一致的写法。",
            f"Nothing matches {terms}. Write names exactly as the tools do.",
        )

    def _first(self, table: str, name: str) -> Cells | None:
        return next(iter(self._tables.by_name(table).get(name, ())), None)

    def _leg(self, mode: str, leg: Cells) -> dict[str, Any]:
        return {
            **_renamed(leg, _LEG),
            "duration": _figure(leg["duration"]),
            "marketingTransportName": leg["airline" if mode == "flight" else "train_type"],
            "marketingTransportNo": leg[f"{mode}_no"],
            "seatClassName": leg["seat_class"],
            self._say("剩余票数量", "Remaining Seats"): leg["seat_status"] or self._say("充足", "Sufficient"),
            **(_renamed(leg, _AIRCRAFT) if mode == "flight" else {}),
        }

    def _routes(self, mode: str, origin: str, destination: str, day: str, seat_class: str) -> str:
        routes = [
            {self._say(f"第{index}段", f"Segment {index}"): self._leg(mode, leg) for index, leg in enumerate(legs, 1)}
            | {"price": number(legs[0]["price"])}
            for legs in self._tables.routes(mode, origin, destination, day)
            if not seat_class or any(leg["seat_class"] == seat_class for leg in legs)
        ]
        if not routes:
            return self._nothing(origin, destination, day, seat_class)
        return json_text(routes if mode == "flight" else [[route] for route in routes])

    def query_flight_info(self, origin: str, destination: str, depDate: str, seatClassName: str = "") -> str:
        return self._routes("flight", origin, destination, depDate, seatClassName)

    def query_train_info(self, origin: str, destination: str, depDate: str, seatClassName: str = "") -> str:
        return self._routes("train", origin, destination, depDate, seatClassName)

    def query_hotel_info(
        self, destination: str, checkinDate: str, checkoutDate: str, hotelStar: str = "", hotelBrands: str = ""
    ) -> str:
        hotels = [
            _renamed(row, _HOTEL, "services")
            for row in self._tables.cells("hotel")
            if hotelStar in ("", row["hotel_star"]) and hotelBrands in ("", row["brand"])
        ]
        return json_text(hotels) if hotels else self._nothing(destination, hotelStar, hotelBrands)

    def recommend_attractions(self, city: str, attraction_type: str = "") -> str:
        line = self._say(
            "{attraction_name}：{description}（{attraction_type}）",
            "{attraction_name}: {description} ({attraction_type})",
        )
        rows = [row for row in self._tables.cells("attraction") if attraction_type in ("", row["attraction_type"])]
        return "\n".join(map(line.format_map, rows)) or self._nothing(city, attraction_type)

    def query_attraction_details(self, attraction_name: str) -> str:
        if (row := self._first("attraction", attraction_name)) is None:
            return self._nothing(attraction_name)
        none = self._say("无", "none")
        return "\n".join(f"{self._say(*label)}: {row[column] or none}" for column, label in _ATTRACTION_FACTS.items())

    def search_location(self, place_name: str) -> str:
        if (row := self._first("location", place_name)) is None:
            return self._nothing(place_name)
        return json_text({"place_name": place_name, "latitude": row["latitude"], "longitude": row["longitude"]})

    def query_road_route_info(self, origin: str, destination: str) -> str:
        start, end = _written_point(origin), _written_point(destination)
        if (ride := self._tables.ride(start, end)) is None:
            return self._nothing(origin, destination)
        figures = dict(zip(("distance_in_meters", "duration_in_minutes", "cost"), map(_figure, ride), strict=True))
        return json_text({"origin": start, "destination": end, **figures})

    def recommend_restaurants(self, latitude: str, longitude: str) -> str:
        if not (rows := self._near.get(point(latitude, longitude))):
            return self._nothing(latitude, longitude)
        return json_text([_renamed(row, _RESTAURANT, "tags") for row in rows])

    def query_restaurant_details(self, restaurant_name: str) -> str:
        if (row := self._first("restaurant", restaurant_name)) is None:
            return json_text({"message": self._nothing(restaurant_name), "restaurant_name": restaurant_name})
        return json_text({"id": "", **_renamed(row, _RESTAURANT, "tags")})
