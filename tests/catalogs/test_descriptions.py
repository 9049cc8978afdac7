import shutil

import pytest

from catalogs import descriptions
from catalogs.constraints import BUILTIN_KINDS
from catalogs.conventions import builtin_conventions, conventions_markdown
from catalogs.labels import english_labels
from catalogs.short_names import short_names
from tripforge.cities import han_pattern
from tripforge.sandbox import Sandbox, open_sandbox
from tripforge.trip import Trip

TRIP = Trip("上海", "北京", 3, 2)


def test_the_nearest_places_are_those_that_a_full_search_finds(demo_zh):
    city = demo_zh.city("北京")
    for sight in city.attractions:
        km = {name: city.router.distance(sight, name) for name, row in city.restaurants.items() if row.label == "火锅"}
        nearest = descriptions.nearest_places(city, "restaurant", ["火锅"], sight)
        assert min(km, key=km.get) in nearest
        assert all(
            (name in nearest) == (km[name] <= max(min(km.values()) * 1.1, min(km.values()) + 0.05)) for name in km
        )


def test_an_answer_is_wrong_once_another_hotel_is_as_cheap(demo_zh, tmp_path):
    pools = sorted(
        (row for row in demo_zh.city("北京").hotels.values() if row.label == "泳池"), key=lambda row: row.price
    )
    wish = BUILTIN_KINDS["wish_cheapest_hotel"].of(features=["泳池"], names=[pools[0].name])
    assert wish.wrong_answers(TRIP, demo_zh) == {}
    root = shutil.copytree(demo_zh.root, tmp_path / "database")
    table = next(root.glob("accommodations/beijing/*.csv"))
    lines = table.read_text(encoding="utf-8").splitlines()
    dearer, cheaper = (f",{row.cells['price']}," for row in (pools[1], pools[0]))
    table.write_text(
        "\n".join(line.replace(dearer, cheaper) if pools[1].name in line else line for line in lines), "utf-8"
    )
    assert set(wish.wrong_answers(TRIP, Sandbox(root, "zh"))["names"]) == {pools[0].name, pools[1].name}


def test_the_first_train_is_the_first_high_speed_one(demo_zh):
    first = min(row.departs for row in demo_zh.services("上海", "北京", "train") if row.id[0] in "GDC")
    kind = BUILTIN_KINDS["wish_first_train"]
    assert kind.of(departs=first).wrong_answers(TRIP, demo_zh) == {}
    assert kind.of(departs="23:59").wrong_answers(TRIP, demo_zh) == {"departs": first}


def test_conventions_use_official_labels_and_mean_different_things():
    meanings = []
    for convention in builtin_conventions().values():
        by_city = (*convention.wanted_in.values(), *convention.refused_in.values())
        assert set(convention.wanted).union(convention.refused, *by_city) <= english_labels(convention.kind).keys()
        assert set(convention.refused) <= set(convention.wanted)
        meanings.append((convention.kind, frozenset(convention.labels("wanted", "Beijing", "en"))))
    assert len(set(meanings)) == len(meanings)


def test_local_food_means_nothing_in_a_city_that_the_table_lacks():
    assert builtin_conventions()["local_food"].labels("wanted", "西安", "zh") == ()


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_card_has_every_conventions_words_in_one_language(lang):
    card = conventions_markdown(builtin_conventions(), lang)
    assert all(word in card for item in builtin_conventions().values() for word in item.words(lang))
    assert bool(han_pattern().search(card)) == (lang == "zh")


def test_a_short_name_is_no_other_places_name(shared_data):
    cities = open_sandbox(shared_data / "sandbox", "zh").cities.values()
    for name, forms in short_names("zh").items():
        homes = [city for city in cities if name in city.attractions]
        assert homes and not any(form in city.positions for city in homes for form in forms), name
