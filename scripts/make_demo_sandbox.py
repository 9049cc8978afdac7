"""Write the demo sandbox: four real cities filled with invented places, in Chinese and English.

Usage: python scripts/make_demo_sandbox.py [FOLDER]. The same bytes come out on every run.
"""

import csv
import io
import json
import math
import random
import sys
from collections.abc import Iterator, Sequence
from itertools import cycle, permutations
from pathlib import Path
from typing import Any, NamedTuple

from catalogs.labels import english_labels
from tripforge.cities import BENCHMARK_CITIES, LANGS, Lang
from tripforge.clock import DAY, to_clock
from tripforge.sandbox import layout
from tripforge.sandbox.layout import PLACE_TABLES, PlaceKind
from tripforge.sandbox.routing import on_sphere
from tripforge.sandbox.rows import Position

Row = dict[str, Any]


class Text(NamedTuple):
    """A cell that differs between the languages."""

    zh: str
    en: str

    def then(self, other: "Text") -> "Text":
        return Text(self.zh + other.zh, f"{self.en} {other.en}")


def texts(listing: str) -> list[Text]:
    return [Text(*entry.strip().split(" ", 1)) for entry in listing.split(";")]


STEMS = texts(
    """听雨 Rainsong; 望舒 Moonrise; 青禾 Green Sprout; 栖鹭 Egret's Rest; 拾光 Gathered Light; 云杉 Spruce Cloud;
    晚枫 Late Maple; 锦鲤 Golden Koi; 竹影 Bamboo Shade; 松风 Pine Breeze; 星渡 Star Ferry; 荷语 Lotus Whisper;
    银杏 Ginkgo; 渔歌 Fisherman's Song; 初雪 First Snow; 桂雨 Osmanthus; 纸鸢 Paper Kite; 萤川 Firefly Creek;
    暖阳 Warm Sun; 燕归 Swallow's Return; 碧螺 Jade Shell; 橘颂 Tangerine; 鹿鸣 Calling Deer; 海棠 Crabapple;
    晨钟 Morning Bell; 琥珀 Amber; 蒲月 Reed Moon; 丹鹤 Red Crane; 远帆 Far Sail; 墨池 Inkwell; 杏林 Apricot Grove;
    清泉 Clear Spring; 紫藤 Wisteria; 木棉 Kapok; 麦浪 Wheatfield; 灯影 Lantern Glow"""
)
DISTRICTS = texts("柳岸 Willowbank; 鼓巷 Drum Lane; 石桥 Stonebridge; 茶港 Tea Harbour; 梅岭 Plum Ridge; 沙洲 Sandbar")
STOPS = texts("东 East; 西 West; 广场 Square")
DISTRICT_OFFSETS_KM = [(0, 0), (2.4, 1.2), (-1.8, 3.4), (-3.8, -2.6), (4.6, -5.2), (1.5, 10.5)]
HOTEL_NOUNS = texts("酒店 Hotel; 客舍 Lodge; 雅居 Residence; 大饭店 Grand Hotel")
HOTEL_FEATURES = ["免费停车", "泳池", "家庭房", "管家服务", "窗外好景", "SPA", "设计师酒店", "情侣房"]
HOTEL_PRICES = [128, 168, 198, 236, 268, 298, 328, 366, 398, 438, 488, 560, 680, 820, 1080, 1480]

# label: nouns, opening hours, prices, shortest and longest visit in hours
ATTRACTIONS = {
    "公园": ("公园 Park; 湿地公园 Wetland Park", "06:00-22:00", (0, 0, 0, 5), (1.0, 2.0)),
    "博物馆/纪念馆": ("博物馆 Museum; 民俗馆 Folk Museum", "09:00-17:00", (0, 20, 30), (1.5, 2.5)),
    "历史古迹": ("古塔 Pagoda; 书院 Academy", "08:00-18:00", (15, 40, 60), (1.0, 1.5)),
    "商业街区": ("老街 Old Street; 夜市 Night Market", "09:00-23:00", (0,), (1.0, 2.0)),
    "自然风光": ("湖 Lake; 峡谷 Gorge", "07:00-19:00", (0, 25, 50), (1.5, 3.0)),
    "美术馆/艺术馆": ("美术馆 Art Gallery; 版画馆 Print Gallery", "10:00-20:00", (0, 45, 80), (1.0, 2.0)),
    "园林": ("花园 Garden; 别苑 Villa Garden", "07:30-17:30", (30, 55, 70), (1.0, 2.0)),
    "人文景观": ("廊桥 Covered Bridge; 观景台 Lookout", "00:00-23:59", (0, 0, 10), (0.5, 1.0)),
    "游乐园/体育娱乐": ("乐园 Fun Park; 冰雪世界 Ice World", "09:30-21:30", (120, 180, 260), (2.0, 3.0)),
    "文化旅游区": ("水镇 Water Town; 陶艺村 Pottery Village", "08:30-21:00", (0, 35, 90), (1.5, 2.5)),
}
# label: noun, dishes, opening hours, lowest and highest price
RESTAURANTS = {
    "小吃": ("包子铺 Bun Shop", "鲜肉包 Pork Buns; 豆浆 Soy Milk", "06:00-20:30", (12, 35)),
    "火锅": ("火锅 Hot Pot House", "毛肚 Beef Tripe; 虾滑 Shrimp Paste", "11:00-02:00", (90, 170)),
    "川菜": ("川菜馆 Sichuan Kitchen", "麻婆豆腐 Mapo Tofu; 水煮鱼 Poached Fish", "10:30-21:30", (55, 120)),
    "面包甜点": ("烘焙坊 Bakery", "牛角包 Croissant; 蛋挞 Egg Tart", "07:00-21:00", (20, 50)),
    "江浙菜": ("小馆 Eatery", "东坡肉 Braised Pork; 清炒虾仁 River Shrimp", "11:00-21:00", (80, 190)),
    "西餐": ("西餐厅 Bistro", "牛排 Steak; 蘑菇汤 Mushroom Soup", "11:00-22:30", (150, 420)),
    "快餐简餐": ("面馆 Noodle Bar", "牛肉面 Beef Noodles; 馄饨 Wontons", "06:30-22:00", (18, 45)),
    "粤菜": ("茶楼 Dim Sum House", "虾饺 Shrimp Dumplings; 烧鹅 Roast Goose", "07:30-22:00", (75, 220)),
    "烧烤": ("烤肉 Grill", "羊肉串 Lamb Skewers; 烤茄子 Grilled Eggplant", "16:30-01:00", (60, 130)),
    "北京菜": ("烤鸭店 Roast Duck House", "烤鸭 Roast Duck; 豌豆黄 Pea Cake", "10:30-21:30", (100, 240)),
    "咖啡店": ("咖啡 Coffee House", "拿铁 Latte; 三明治 Sandwich", "07:00-20:00", (28, 60)),
    "素食": ("素斋 Vegetarian Table", "罗汉斋 Buddha's Delight; 藕片 Lotus Root", "11:00-20:30", (45, 110)),
}
CENTRES = {
    "beijing": (39.915, 116.39),
    "shanghai": (31.225, 121.455),
    "chengdu": (30.655, 104.07),
    "suzhou": (31.31, 120.61),
}
STATIONS = {
    "beijing": {"北京南站 Beijing South": (39.865, 116.379), "北京西站 Beijing West": (39.895, 116.322)},
    "shanghai": {"上海站 Shanghai": (31.25, 121.456), "上海虹桥站 Shanghai Hongqiao": (31.194, 121.32)},
    "chengdu": {"成都东站 Chengdu East": (30.629, 104.14), "成都南站 Chengdu South": (30.605, 104.067)},
    "suzhou": {"苏州站 Suzhou": (31.33, 120.611), "苏州北站 Suzhou North": (31.422, 120.644)},
}
AIRPORTS = {
    "beijing": {"北京首都国际机场 Beijing Capital": (40.08, 116.603)},
    "shanghai": {
        "上海虹桥国际机场 Shanghai Hongqiao": (31.196, 121.341),
        "上海浦东国际机场 Shanghai Pudong": (31.142, 121.813),
    },
    "chengdu": {"成都双流国际机场 Chengdu Shuangliu": (30.559, 103.952)},
    "suzhou": {},
}
NAMES = {city.slug: city for city in BENCHMARK_CITIES}


def terminals(slug: str, by_air: bool) -> dict[Text, Position]:
    listing, noun = (AIRPORTS, "International Airport") if by_air else (STATIONS, "Railway Station")
    return {texts(f"{name} {noun}")[0]: position for name, position in listing[slug].items()}


def near(slug: str, district: int, north: float, east: float) -> Position:
    """The point so many km from the middle of a district."""
    (latitude, longitude), offset = CENTRES[slug], DISTRICT_OFFSETS_KM[district]
    return round(latitude + (offset[0] + north) / 111, 6), round(longitude + (offset[1] + east) / 92, 6)


class Inventor:
    def __init__(self) -> None:
        self.random = random.Random(2026)
        self.taken: set[Text] = set()

    def pick(self, options: Sequence[Any]) -> Any:
        """Like `random.choice`, but only `random()` is promised to give the same values in every Python version."""
        return options[int(self.random.random() * len(options))]

    def name(self, nouns: list[Text]) -> Text:
        names = [stem.then(noun) for stem in STEMS for noun in nouns]
        name: Text = self.pick([name for name in names if name not in self.taken])
        self.taken.add(name)
        return name

    def place(self, slug: str, kind: PlaceKind, number: int, district: int, name: Text, label: str) -> Row:
        lat, lon = near(slug, district, self.pick(range(-70, 71)) / 100, self.pick(range(-70, 71)) / 100)
        labelled = {PLACE_TABLES[kind].label_column: Text(label, english_labels(kind)[label])}
        return {"id": number, "name": name, "lat": lat, "lon": lon} | labelled

    def attractions(self, slug: str) -> Iterator[Row]:
        for number, (label, (nouns, hours, prices, visit)) in enumerate(list(ATTRACTIONS.items()) * 4):
            row = self.place(slug, "attraction", number, (number + number // 30) % 6, self.name(texts(nouns)), label)
            row["opentime"], row["endtime"] = hours.split("-")
            yield row | {"price": float(self.pick(prices)), "recommendmintime": visit[0], "recommendmaxtime": visit[1]}

    def restaurants(self, slug: str) -> Iterator[Row]:
        for number, (label, (noun, dishes, hours, prices)) in enumerate(list(RESTAURANTS.items()) * 4):
            name, district = self.name(texts(noun)), (number + number // 12) % 6
            if number % 7 == 3:
                name = Text(f"{name.zh}({DISTRICTS[district].zh}店)", f"{name.en} ({DISTRICTS[district].en} Branch)")
            elif number % 17 == 5:
                name = Text(f"{name.zh}·小院", f"{name.en} · Courtyard")
            row = self.place(slug, "restaurant", number, district, name, label)
            row["opentime"], row["endtime"] = hours.split("-")
            zh, en = zip(*texts(dishes), strict=True)
            price = float(self.pick(range(*prices)))
            yield row | {"price": price, "recommendedfood": Text(",".join(zh), ", ".join(en))}

    def hotels(self, slug: str) -> Iterator[Row]:
        for number, price in enumerate(HOTEL_PRICES):
            name, district = self.name([HOTEL_NOUNS[number % 3 + number // 12]]), number % 6
            if number % 3 == 0:
                name = Text(NAMES[slug].zh, NAMES[slug].en).then(name)
            elif number % 5 == 2:
                name = Text(f"{name.zh}({DISTRICTS[district].zh}店)", f"{name.en} ({DISTRICTS[district].en})")
            row = self.place(slug, "accommodation", number, district, name, HOTEL_FEATURES[number % 8])
            beds = 1 + (number + number // 8) % 2
            yield row | {"hotelname_en": name.en, "price": price + self.pick(range(30)), "numbed": beds}

    def services(self, origin: str, destination: str, by_air: bool, first_number: int) -> Iterator[Row]:
        km = math.dist(on_sphere(CENTRES[origin]), on_sphere(CENTRES[destination]))
        starts, ends = list(terminals(origin, by_air)), list(terminals(destination, by_air))
        if not (starts and ends):
            return
        for number, hour in enumerate([6, 7, 8, 10, 12, 14, 16, 18, 19, 21], first_number):
            slow = number % 4 == 2
            if by_air:
                row: Row = {"FlightID": f"FL{number:03d}"}
                minutes, fare = 35 + km / 14, km * self.pick(range(40, 75)) / 100
            else:
                train_type = Text("动车", "Bullet train") if slow else Text("高铁", "High-speed rail")
                row = {"TrainID": f"{'D' if slow else 'G'}{number}", "TrainType": train_type}
                minutes, fare = 12 + km / (3.3 if slow else 4.4), km * (0.33 if slow else 0.5)
            departs, length = hour * 60 + self.pick(range(55)), int(minutes) + self.pick(range(12))
            yield row | {
                "From": self.pick(starts),
                "To": self.pick(ends),
                "BeginTime": to_clock(departs),
                "EndTime": to_clock((departs + length) % DAY),
                "Duration": round(length / 60, 2),
                "Cost": float(round(fare)),
            }


def metro_lines(slug: str, hubs: dict[Text, Position]) -> list[Row]:
    """Three lines that each stop in every district, and share out the stations and airports."""
    lines = [
        {district.then(stop): near(slug, number, *offset) for number, district in enumerate(DISTRICTS)}
        for stop, offset in zip(STOPS, [(-0.2, 0.5), (-0.2, -0.5), (0.45, 0.0)], strict=True)
    ]
    for line, (name, (latitude, longitude)) in zip(cycle(lines), hubs.items()):
        line[name] = latitude + 0.001, longitude + 0.001
    return [
        {
            "name": Text(f"{number}号线", f"Line {number}"),
            "stations": [{"name": name, "position": f"{lon:.6f},{lat:.6f}"} for name, (lat, lon) in line.items()],
        }
        for number, line in enumerate(lines, 1)
    ]


def invent_files() -> dict[str, Any]:
    """Each file's content by path, with both languages in it."""
    inventor = Inventor()
    files: dict[str, Any] = {layout.SUBWAYS_FILE: {}, layout.FLIGHTS_FILE: []}
    for slug in CENTRES:
        hubs = terminals(slug, by_air=False) | terminals(slug, by_air=True)
        points = [{"name": name, "position": position} for name, position in hubs.items()]
        tables = inventor.attractions(slug), inventor.restaurants(slug), inventor.hotels(slug)
        for table, rows in zip(PLACE_TABLES.values(), map(list, tables), strict=True):
            files[table.file(slug)] = [{column: row[column] for column in table.columns} for row in rows]
            points += [{"name": row["name"], "position": (row["lat"], row["lon"])} for row in rows]
        files[layout.poi_file(slug)] = points
        files[layout.SUBWAYS_FILE][slug] = metro_lines(slug, hubs)
    for pair, (origin, destination) in enumerate(permutations(CENTRES, 2), 1):
        trains = inventor.services(origin, destination, False, 100 * pair + 1)
        files[layout.trains_file(NAMES[origin], NAMES[destination])] = list(trains)
        files[layout.FLIGHTS_FILE] += inventor.services(origin, destination, True, len(files[layout.FLIGHTS_FILE]) + 1)
    return files


def in_language(value: Any, lang: Lang) -> Any:
    if isinstance(value, Text):
        return getattr(value, lang)
    if isinstance(value, dict):
        return {key: in_language(item, lang) for key, item in value.items()}
    return [in_language(item, lang) for item in value] if isinstance(value, list) else value


def file_text(path: str, content: Any) -> str:
    if path.endswith(".json"):
        return json.dumps(content, ensure_ascii=False, indent=4) + "\n"
    if path.endswith(".jsonl"):
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([content[0], *(row.values() for row in content)])
    return text.getvalue()


def write_demo_sandbox(folder: Path) -> None:
    for path, content in invent_files().items():
        for lang in LANGS:
            target = folder / layout.DATABASE_FOLDERS[lang] / path
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file_text(path, in_language(content, lang)).encode())


if __name__ == "__main__":
    write_demo_sandbox(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "catalogs" / "demo_sandbox")
