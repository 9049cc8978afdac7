"""DeepPlanning's labels in both languages, and the words by which a request asks for each thing."""

from typing import NamedTuple


class Cue(NamedTuple):
    """Regular expressions, matched in any letter case."""

    zh: str
    en: str


class Label(NamedTuple):
    english: str  # as the English tables write it
    cue: Cue


def _label(english: str, zh: str, en: str) -> Label:
    return Label(english, Cue(zh, en))


LABELS = {
    "历史文化": _label("Historical and Cultural", "历史", "histor"),
    "自然风光": _label("Natural Scenery", "自然", "natur"),
    "休闲体验": _label("Leisure Experience", "休闲", "leisure"),
    "城市地标": _label("City Landmark", "地标", "landmark"),
    "艺术展览": _label("Art Exhibition", "艺术", r"\bart"),
    "主题乐园": _label("Theme Park", "乐园", "theme"),
    "泳池": _label("Swimming Pool", "泳", "pool|swim"),
    "健身房": _label("Gym", "健身", "gym|fitness"),
    "免费停车": _label("Free Parking", "停车", "parking"),
    "SPA服务": _label("SPA Service", "spa", r"\bspa\b"),
    "电视可投屏": _label("TV Casting", "投屏", "cast|mirror|project"),
    "机器人送餐服务": _label("Robot Service", "机器人", "robot"),
    "洗衣机和烘干机": _label("Washer and Dryer", "洗衣", "wash|laundry"),
    "有包间": _label("Private Room", "包间|包厢", "private"),
    "有等位区": _label("Waiting Area", "等位", "wait"),
    "户外座位": _label("Outdoor Seating", "户外|室外|露天", "outdoor|outside"),
    "线上取号排队": _label("Online Queue", "取号|排队", "queu|online"),
    "生日套餐服务": _label("Birthday Package", "生日", "birthday"),
    "必吃榜top10": _label("Must-Eat Top 10", "必吃", "must[- ](?:eat|try)"),
    "如家": _label("Home Inn", "如家", "home ?inn"),
    "全季": _label("Ji Hotel", "全季", r"\b(?:quan)?ji\b"),
    "亚朵": _label("Atour Hotel", "亚朵", "atour"),
    "汉庭": _label("Hanting Hotel", "汉庭", "hanting"),
    "希尔顿": _label("Hilton", "希尔顿", "hilton"),
    "万豪": _label("Marriott", "万豪", "marriott"),
    "桔子": _label("Orange Hotel", "桔子", "orange"),
    "锦江之星": _label("Jinjiang Inn", "锦江", "jin ?jiang"),
    "高铁": _label("High-Speed Train", "高铁", "high[- ]speed|bullet"),
    "动车": _label("Electric Multiple Unit", "动车", r"multiple unit|\bemu\b|\bd[- ]|bullet"),
    "城际": _label("Intercity Train", "城际", "inter-?city"),
    "普快": _label("Regular Train", "普快|普通", "regular|ordinary|conventional"),
    "二等座": _label("Second Class Seat", "二等", "second[- ]class"),
    "一等座": _label("First Class Seat", "一等", "first[- ]class"),
    "商务座": _label("Business Seat", "商务", "business"),
    "硬座": _label("Hard Seat", "硬座", "hard[- ]seat"),
    "软卧": _label("Soft Sleeper", "软卧", "soft[- ]sleeper"),
    "经济舱": _label("Economy Class", "经济舱", "economy"),
    "头等舱": _label("First Class", "头等", "first[- ]class"),
    "空客": _label("Airbus", "空客", "airbus"),
    "波音": _label("Boeing", "波音", "boeing"),
    "东航": _label("China Eastern Airlines", "东航|东方航空", "eastern"),
    "南航": _label("China Southern Airlines", "南航|南方航空", "southern"),
    "国航": _label("Air China", "国航|国际航空", "air china"),
}

_MOST = "(?:最|越|尽量|尽可能)"
# By the words of a constraint's key.
KEY_CUES = {
    "flight": Cue("飞|航|机票|舱", r"fl(?:ight|y)|plane|\bair"),
    "train": Cue("火车|列车|车次|高铁|动车|直达车|[等务]座", "train|rail"),
    "direct": Cue("直[达飞]", r"\bdirect(?!ly)|non-?stop"),
    "cheapest": Cue(
        f"{_MOST}(?:便宜|低|实惠|省|划算|经济)",
        "cheapest|as cheap|cheaper|lowest|least expensive|most (?:afford|budget|econom|cost|inexpensive)",
    ),
    "highest_rated": Cue(
        "最高|最好的|越高|(?:评分|评价|口碑)最好", "highest|best[- ]r|top[- ]rated|best (?:score|rating|review)"
    ),
    "top_rated": Cue("最高|前三|最好", r"highest|best|\btop"),
    "earliest": Cue(f"{_MOST}早", "earliest|as early as|earlier the|first (?:direct|train|flight)"),
    "latest": Cue(f"{_MOST}晚", "latest|as late as|later the|last (?:direct|train|flight)"),
    "shortest": Cue(f"{_MOST}[短快]", "shortest|fastest|quickest|as (?:short|fast|quick)"),
    "closest": Cue(f"{_MOST}近", "closest|nearest|as (?:close|near) as"),
    "all_of_type": Cue("所有|都|全", r"\ball(?![a-z])|every"),
    "free": Cue("免费", "free"),
    "decoration": Cue("装修", "renovat|decorat|refurbish"),
}
# Wishes that English states beyond doubt, each with any Chinese that could lie behind it.
PLAIN_WISHES = (
    *(Cue(label.cue.zh, rf"\b{label.english}\b") for label in LABELS.values() if "Train" not in label.english),
    Cue("贵|豪华|高档", "most expensive|priciest|dearest"),
    Cue("最[低差]", r"(?:lowest|worst)[- ](?:rat|scor|review)"),
    Cue("远", "f[au]rthest"),
    Cue("[长慢久]", "longest|slowest"),
    Cue("早", r"\bearliest"),
    Cue("[晚迟新]", r"\blatest"),
    Cue("飞|航|机|舱", r"\bflights?\b"),
    Cue("车|铁|座", r"\btrains?\b"),
    Cue("[回返]程|来回|往返|返回|回[来去家的]", r"return (?:flight|train|journey|leg)"),
    Cue("至少|以上|不[能要]?[低少]于|起码|最少", r"(?:at least|no less than|a minimum of) [¥￥]?\d[\d,]{2}"),
    Cue("不[能要可得想]|别|没有|避", r"(?:must|should) not (?:have|offer|provide|include)"),
)
