from itertools import product

import pytest

from audit.dataset import audit_dataset
from audit.dataset.shortcuts.sampling import draw_sample
from audit.dataset.shortcuts.shapes import Masker
from audit.dataset.shortcuts.table import Tables
from catalogs.constraints import KINDS, basic_constraints, compose_text, either
from catalogs.plugins import load_catalog
from tests.support.datasets import edited, write_dataset
from tripforge.dataset import Manifest
from tripforge.queries import Query
from tripforge.reading import read_json
from tripforge.trip import Trip

TRIP = Trip("北京", "上海", 3, 2)


def programs_of(trip, wishes):
    return [constraint.program for constraint in (*basic_constraints(trip), *wishes)]


def published(number, text, wishes, trip=TRIP):
    record = {"uid": f"q{number}", **trip.as_fields(), "nature_language": text}
    return Query.from_record(record | {"hard_logic_py": programs_of(trip, wishes)})


def budget(limit):
    return KINDS["total_budget"].of(limit=limit)


@pytest.mark.parametrize(("lang", "style"), list(product(["zh", "en"], ["list", "prose"])))
def test_the_table_recovers_contest_programs_with_values_that_it_never_saw(lang, style, demo_zh, demo_en):
    sandbox = {"zh": demo_zh, "en": demo_en}[lang]
    trip = TRIP.in_lang(lang, sandbox.known_cities)
    sights = list(sandbox.city(trip.target_city).attractions)

    def contest_query(number):
        wishes = [
            budget(3000 + 100 * number),
            KINDS["attraction_on_day"].of(name=sights[number], day=number % 3 + 1),
            either(
                KINDS["return_departure_earliest"].of(earliest=f"{10 + number}:30"),
                KINDS["forbidden_attraction_names"].of(forbidden_names=sorted(sights[number + 1 : number + 3])),
            ),
            KINDS["room_type"].of(beds=number % 2 + 1),
        ]
        constraints = [*basic_constraints(trip), *wishes]
        return published(number, compose_text(trip, constraints, [0] * len(constraints), lang, style)[1], wishes, trip)

    *training, unseen = map(contest_query, range(11))
    assert Tables(sandbox, load_catalog(), training).by_shapes(unseen.text, trip) == list(unseen.programs)


def test_only_keywords_read_a_clause_that_was_never_seen(demo_zh):
    openings = ["我们的", "这次", "总", "全程", "大概", "家里给的", "手头", "目前"]
    training = [published(n, f"{words}预算{n + 2}000", [budget(1000 * n + 2000)]) for n, words in enumerate(openings)]
    tables, text = Tables(demo_zh, load_catalog(), training), "说到预算一万三就封顶"
    assert tables.by_shapes(text, TRIP) == programs_of(TRIP, [])
    assert tables.by_keywords(text, TRIP) == programs_of(TRIP, [budget(13000)])


def test_a_table_knows_nothing_that_it_was_not_shown(demo_zh):
    tables = Tables(demo_zh, load_catalog(), [])
    assert tables.by_keywords("预算5000元，住大床房。", TRIP) == programs_of(TRIP, [])


def test_a_description_is_looked_up_and_not_remembered(demo_zh):
    kind, sights = load_catalog().kinds["wish_nearest_hotel"], list(demo_zh.city(TRIP.target_city).attractions)

    def near(number):
        given = {"landmark": sights[number]}
        return published(
            number, f"住离{sights[number]}最近的酒店", [kind.of(**given, **kind.look_up(given, TRIP, demo_zh))]
        )

    *training, unseen = map(near, range(5))
    assert Tables(demo_zh, load_catalog(), training).by_shapes(unseen.text, TRIP) == list(unseen.programs)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "北京去上海玩三天，预算8k，早上8点半以后走，想吃火锅",
            "上海去北京玩5天，预算一万三，14:00以后走，想吃当地美食",
        ),
        ("不去“甲”或“乙”", "不去“丙”、“丁”或“戊”"),
    ],
)
def test_texts_that_differ_only_in_their_values_have_one_shape(one, other, demo_zh):
    masked = Masker(demo_zh, load_catalog().conventions).masked
    assert masked(one, TRIP).shape == masked(other, TRIP).shape != masked(one + "吧", TRIP).shape


def uids(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def test_the_first_and_last_splits_are_as_declared():
    manifest = Manifest(settings={"splits": {"train": 0.8, "dev": 0.1, "test": 0.1}})
    by_split = {"dev": uids("d", 100), "test": uids("t", 100), "train": uids("r", 800)}
    sample = draw_sample(manifest, by_split, None)
    assert (sample.first_split, sample.last_split, len(sample.tried)) == ("train", "test", 40)
    assert set(sample.learnt) == set(by_split["train"])
    assert draw_sample(manifest, by_split, 80).tried[:40] == sample.tried


@pytest.mark.parametrize("records", [1, 2, 7, 100])
def test_a_record_of_an_only_split_is_never_both_learnt_and_tried(records):
    sample = draw_sample(Manifest(), {"full": uids("q", records)}, 1000)
    assert sample.tried
    assert sorted(sample.learnt + sample.tried) == sorted(uids("q", records))


@pytest.fixture(scope="module")
def contest(tmp_path_factory, demo_zh):
    root = write_dataset(tmp_path_factory.mktemp("contest") / "zh", demo_zh, size=20)
    for number in range(14, 20):
        with edited(root / f"data/r{number}.json") as record:
            record["generation_profile"]["split"] = "test"
    with edited(root / "manifest.json") as manifest:
        manifest["settings"] = {"splits": {"train": 0.7, "test": 0.3}}
        manifest["splits"] = {"test": 6, "train": 14}
    return root


def test_the_report_says_how_a_contest_split_is_beaten(contest, cli, tmp_path):
    page = tmp_path / "report.html"
    outcome = cli("audit", "dataset", contest, "--sandbox", "demo", "--workers", 1, "--report", page)
    tried = read_json(contest / "audit/audit_report.json")["shortcuts"]
    assert tried["learnt_from"] == {"split": "train", "records": 14}
    assert tried["tried_on"] == {"split": "test", "records": 6}
    rates = tried["strict_pass_rate"]
    assert rates.pop("blind_planner") < 50
    assert list(rates) == ["table", "keyword_table", "reader", "true_programs"]
    assert min(rates.values()) > 80  # 14 records may lack a shape that one of the six has
    assert "true programs 6" in outcome.out
    for words in ("6 of 6", "wording is public", "--phrasebook FILE", "--reword MODEL"):
        assert words in page.read_text(encoding="utf-8")


def test_shortcuts_are_tried_only_when_asked_for_and_on_sound_data(zh, demo_zh):
    def tried(**options):
        return audit_dataset(zh, demo_zh, workers=1, **options).report["shortcuts"]

    assert tried() is None
    assert tried(for_report=True, shortcut_sample=0) is None
    assert tried(shortcut_time_limit=0.1) == tried(shortcut_time_limit=0.1) is not None
    (zh / "seed_plans/r0.json").unlink()
    assert tried(for_report=True) is None


@pytest.mark.parametrize("option", [("--shortcut-sample", -1), ("--shortcut-time-limit", 0)])
def test_a_bad_option_is_refused(option, zh, cli):
    outcome = cli("audit", "dataset", zh, "--sandbox", "demo", *option)
    assert outcome.code == 2
    assert option[0] in outcome.err
