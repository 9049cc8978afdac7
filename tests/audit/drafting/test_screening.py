import pytest

from audit.drafting.near_duplicates import near_duplicates
from audit.drafting.personal_data import find_personal_data, personal_data_in, without_personal_data
from tripforge.queries import Query
from tripforge.reading import iter_jsonl
from tripforge.trip import Trip


@pytest.mark.parametrize(
    ("code", "before", "secret"),
    [
        ("phone_number", "联系", "13800138000"),
        ("phone_number", "", "+86 138-0013-8000"),
        ("phone_number", "", "１３８００１３８０００"),
        ("phone_number", "", "幺三八零零一三八零零零"),
        ("phone_number", "", "010-55501234"),
        ("phone_number", "", "(202) 555-0143"),
        ("phone_number", "", "+44 20 7946 0958"),
        ("phone_number", "call me on ", "5550143"),
        ("id_number", "", "11010119900307001X"),
        ("id_number", "", "110101 19900307 0012"),
        ("id_number", "", "110101900307001"),
        ("id_number", "", "E12345678"),
        ("id_number", "my passport number is ", "X1234567"),
        ("email_address", "邮箱", "li.lei+trip@example.org"),
        ("email_address", "", "lilei＠example.com.cn"),
        ("email_address", "", "lilei (at) example.org"),
    ],
)
def test_personal_data_is_found_however_it_is_typed(code, before, secret):
    text = f"预算5000，{before}{secret}，谢谢"
    (finding,) = personal_data_in({"uid": "a", "nature_language": text})
    assert (finding.code, finding.severity, text[slice(*finding.span)]) == (code, "error", secret)
    assert secret not in finding.message
    assert without_personal_data(text) == text.replace(secret, "*" * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "预算13000-15000元，2027-01-15 08:30出发，坐G1974",
        "预算 15000 2000 3000，20270115到20270120",
        "rooms @ 300 a night, 300-500 for meals, 1000 2000 3000",
        "total 4.8100000000000005 km, or 0.13800138000123",
    ],
)
def test_sums_dates_and_trains_are_not_personal_data(text):
    assert find_personal_data(text) == []


def test_a_uid_counts_only_if_it_is_wholly_such_a_number():
    uids = ("13800138000", "q-13800138000", "20250411114105139678")
    assert [bool(list(personal_data_in({"uid": uid}))) for uid in uids] == [True, False, False]


def test_no_real_query_is_taken_for_personal_data(shared_data):
    for name in ("human1000_zh", "easy_human_zh", "aic_zh", "phase1_en"):
        for _, record in iter_jsonl(shared_data / f"queries/{name}.jsonl"):
            assert list(personal_data_in(record)) == []


def test_near_duplicates_are_told_from_people_who_write_alike():
    def query(uid, text, target="北京", budget=5000):
        return Query(uid, Trip("上海", target, 3, 2), (f"result={budget}",), text, {})

    queries = [
        query("first", "我们两个人从上海去北京玩三天，预算5000元，住大床房"),
        query("spaced", "我们两个人 从上海去北京玩三天 预算５０００元 住大床房。"),
        query("reworded", "两个人想从上海去北京玩3天，预算5000，要住大床房"),
        query("one_figure", "我们两个人从上海去北京玩三天，预算6000元，住大床房", budget=6000),
        query("elsewhere", "我们两个人从上海去成都玩三天，预算5000元，住大床房", "成都"),
        query("other", "两个人从上海去北京玩三天，想吃烤鸭，总共不超过九千", budget=9000),
    ]
    assert [finding.uid for finding in near_duplicates(queries)] == ["spaced", "reworded", "one_figure"]
