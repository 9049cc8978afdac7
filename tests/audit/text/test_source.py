"""A translation against its source, where no program checks either."""

import pytest

from audit.text import verify_text
from tests.support.queries import query

SOURCE = "十一月出发，不吃湘菜，想去公园，不坐地铁，酒店每晚500元以内。"
RIGHT = "We leave in November. No Hunan food, we want to see a park, no metro, and hotels under 500 yuan a night."


def answer(text, source=SOURCE, **options):
    return verify_text(query(text), query(source), **options).status


def test_a_faithful_translation_is_verified():
    assert answer(RIGHT) == "verified"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("No Hunan", "We want Hunan"),
        ("Hunan", "Sichuan"),
        ("we want to", "we don't want to"),
        ("no metro", "take the metro"),
        ("no metro", "no taxis"),
        ("500", "600"),
        ("November", "March"),
        ("yuan", "dollars"),
        (" we want to see a park,", ""),
    ],
)
def test_a_changed_sign_label_or_figure_is_wrong(right, wrong):
    assert answer(RIGHT.replace(right, wrong)) == "wrong"


@pytest.mark.parametrize(
    ("right", "wrong"), [("under", "over"), ("a night", "in total"), ("No Hunan", "Ideally no Hunan")]
)
def test_a_changed_bound_or_reach_is_never_verified(right, wrong):
    assert answer(RIGHT.replace(right, wrong)) != "verified"


def test_a_sign_is_compared_among_words_that_are_not_understood():
    source = "老爷子嘴刁，受不了那股膻味，不吃烧烤。"
    assert answer("Grandpa is finicky and loathes the gamey smell, so no barbecue.", source) == "unverified"
    assert answer("Grandpa is finicky about gamey smells, and we want barbecue.", source) == "wrong"


def test_a_lost_refusal_of_something_unknown_is_wrong():
    assert answer("We want to eat coriander and durian.", "我们不吃香菜和榴莲。") == "wrong"
    assert answer("We don't eat coriander or durian.", "我们不吃香菜和榴莲。") == "unverified"


def test_places_are_compared_by_the_names_given():
    names = {"月塔": "Moon Pagoda"}
    texts = "Skip Moon Pagoda.", "Visit Moon Pagoda.", "Skip the old tower."
    assert [answer(text, "不去月塔。", names=names) for text in texts] == ["verified", "wrong", "wrong"]


def test_places_are_compared_through_the_two_sandboxes(demo_zh, demo_en):
    chinese, english = (
        next(iter(sandbox.city(city).attractions)) for sandbox, city in ((demo_zh, "北京"), (demo_en, "Beijing"))
    )
    options = {"sandbox": demo_en, "source_sandbox": demo_zh}
    assert answer(f"We will skip {english}.", f"不去{chinese}。", **options) == "verified"
    assert answer(f"We will visit {english}.", f"不去{chinese}。", **options) == "wrong"
