"""An error needs a sure reading. Each right text here is misread, and the wrong one beside it is read plainly."""

import pytest

from audit.text import verify_text
from tests.support.queries import program, query

VISIT = program("required_attraction_names", names=("Moon Pagoda",))
BAN = program("forbidden_attraction_names", forbidden_names=("月塔",))
NO_TAXI = program("forbidden_inner_transport_modes", forbidden_modes=("taxi",))
TOTAL = program("total_budget", limit=9000)
HOTELS = program("accommodation_budget", limit=2400)
ORDER = program("attraction_order", first="Moon Pagoda", second="Heron Lake")
RETURN = program("return_departure_earliest", earliest="17:00")


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        pytest.param(NO_TAXI, "Taxis are too expensive.", "We want to take taxis.", id="a mention"),
        pytest.param(BAN, "月塔有什么好去的。", "想去月塔。", id="a mention in Chinese"),
        pytest.param(VISIT, "Why not Moon Pagoda?", "Do not visit Moon Pagoda.", id="a question"),
        pytest.param(VISIT, "Visit Moon Pagoda. Taxis are fine.", "Visit Moon Pagoda. No taxis.", id="a permission"),
        pytest.param(HOTELS, "About the hotel. Keep it under 2400.", "Our budget is 2400.", id="an assumed scope"),
        pytest.param(HOTELS, "Hotel 800 a night on average.", "Hotels must stay under 800 in all.", id="another rate"),
        pytest.param(TOTAL, "Budget: 8000, plus 1000 in reserve.", "Budget: 8000.", id="a part"),
        pytest.param(TOTAL, "Anything over 9000 is too much.", "We want to spend over 9000.", id="a bare bound"),
        pytest.param(ORDER, "Moon Pagoda → Heron Lake.", "Visit Moon Pagoda and Heron Lake.", id="no plain list"),
        pytest.param(RETURN, "回程五点以后出发，我说的是下午。", "回程下午三点以后出发。", id="an explanation"),
    ],
)
def test_only_a_plain_reading_makes_a_text_wrong(source, right, wrong):
    assert verify_text(query(right, source)).status != "wrong"
    assert verify_text(query(wrong, source)).status == "wrong"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Two people plus me, Shanghai to Beijing, 4 days.", "unverified"),
        ("Two people, Shanghai to Beijing, 4 days.", "wrong"),
        ("Three of us, Shanghai to Beijing, Thursday to Sunday.", "verified"),
        ("Three of us, Shanghai to Beijing, a weekend plus two days.", "unverified"),
        ("Three of us, Shanghai to Beijing, two days.", "wrong"),
        ("Three of us from Shanghai to the capital for 4 days, as we saw Chengdu last year.", "unverified"),
        ("Three of us from Shanghai to Chengdu for 4 days.", "wrong"),
    ],
)
def test_the_trip_is_wrong_only_if_nothing_else_could_give_it(text, status):
    assert verify_text(query(f"{text} Budget 9000.", TOTAL, header=False)).status == status


def test_tickets_for_a_taxi_are_not_passed_over():
    text = "Visit Moon Pagoda. Buy 3 tickets for every attraction, flight, train and taxi ride."
    assert verify_text(query(text, VISIT)).status == "unverified"


def test_enough_taxis_go_without_saying_unless_the_catalog_wrote_the_query():
    taxis, text = program("taxi_cars", cars=1), "We would love to see Moon Pagoda."
    opening = "Three of us, Shanghai to Beijing, four days. "
    assert verify_text(query(opening + text, VISIT, taxis, header=False)).status == "verified"
    assert verify_text(query(opening + text, VISIT, taxis, header=False, hard_logic_nl=[])).status == "wrong"
