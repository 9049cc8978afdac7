import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from statistics import mean

import pytest

from audit.dataset import inspect_dataset
from audit.text import verify_text
from catalogs.catalog import Catalog
from catalogs.constraints import BUILTIN_KINDS, KINDS
from catalogs.plugins import load_catalog
from synthetic_query_generation import SplitConfig, generate_split
from synthetic_query_generation.travellers.desires import DESIRED_KEYS, UNNATURAL_KEYS
from tripforge.errors import InputError
from tripforge.queries import read_queries
from tripforge.requirements import is_understood, read_program

CATALOG = load_catalog()


def keys(record):
    return record["generation_profile"]["constraint_keys"][4:]


@pytest.fixture(scope="module")
def folder(demo_zh, tmp_path_factory):
    out = tmp_path_factory.mktemp("travellers")
    config = SplitConfig(output_dir=out, num_records=160, workers=1, splits={"train": 0.75, "dev": 0.25})
    generate_split(config, demo_zh, out)
    return out


@pytest.fixture(scope="module")
def queries(folder):
    return read_queries(folder)


def test_every_proof_holds_and_every_text_is_verified(folder, demo_zh):
    assert inspect_dataset(folder, demo_zh).findings == []


def test_the_mix_of_wishes_is_near_that_of_people(queries):
    people = {
        "预算|费|花|开销": 0.91,
        "高铁": 0.4,
        "一家|孩|老人|父母|小|妈": 0.29,
        "当地|本地": 0.2,
        "床|标间|标准间": 0.76,
    }
    for words, share in people.items():
        assert abs(mean(bool(re.search(words, query.text)) for query in queries) - share) < 0.2, words
    assert not any(re.search("恰好|准时|张票|辆车", query.text) for query in queries)


def test_every_level_is_common(queries):
    levels = Counter(query.record["generation_profile"]["difficulty"]["level"] for query in queries)
    assert min(levels[level] for level in ("easy", "medium", "hard")) >= 0.12 * len(queries)


def test_programs_are_understood_name_their_city_and_describe_rightly(queries, demo_zh):
    described = 0
    for query in queries:
        for program in query.programs:
            constraint = CATALOG.recognise(program)
            assert is_understood(read_program(program)) and "target_city" not in program
            assert constraint.wrong_answers(query.trip, demo_zh) == {}
            described += bool(constraint.kind.look_up)
    assert described > 0.2 * len(queries)


def test_a_text_without_one_of_its_wishes_is_wrong(queries):
    for query in queries[:60]:
        for sentence in CATALOG.match(query).sentences:
            start, end = sentence.span
            if sentence.programs and start < end:
                shortened = replace(query, text=query.text[:start] + query.text[end:])
                assert verify_text(shortened).status == "wrong", (query.text, shortened.text)


def test_each_later_query_has_a_pair_of_wishes_and_a_phrase_that_the_first_split_lacks(queries):
    def features(query):
        pairs = set(combinations(sorted(set(keys(query.record))), 2))
        return pairs, {sentence.phrase for sentence in CATALOG.match(query).sentences}

    first = [features(query) for query in queries if query.record["generation_profile"]["split"] == "train"]
    seen_pairs, seen_phrases = (set().union(*column) for column in zip(*first, strict=True))
    later = [features(query) for query in queries if query.record["generation_profile"]["split"] == "dev"]
    assert len(later) == 40 and all(pairs - seen_pairs and phrases - seen_phrases for pairs, phrases in later)


@pytest.mark.parametrize(("preset", "sizes"), [("easy", {1, 2}), ("medium", {3, 4, 5})])
def test_the_benchmarks_own_manner_has_only_explicit_wishes(make, tmp_path, demo_zh, preset, sizes):
    _, records = make(preset=preset, num_records=16)
    for record in records:
        assert (
            re.fullmatch(r"当前位置\w+。[^。]+，请[^。]+。", record["nature_language"]) and len(keys(record)) in sizes
        )
        assert not any(BUILTIN_KINDS[key].look_up for key in keys(record))
    assert inspect_dataset(tmp_path / "out", demo_zh).passed


def test_a_kind_that_no_desire_has_is_sampled_in_its_own_words(demo_zh, tmp_path):
    catalog = Catalog()
    program = KINDS["total_attraction_count"].program.replace("attraction_count", "sights")
    catalog.add(replace(KINDS["total_attraction_count"], key="my_count", program=program))
    generate_split(SplitConfig(output_dir=tmp_path, num_records=20, workers=1), demo_zh, tmp_path, registry=catalog)
    having = [query for query in read_queries(tmp_path) if "my_count" in keys(query.record)]
    assert having and all(catalog.match(query).is_whole for query in having)


def test_a_contest_kind_comes_when_a_quota_names_it(make):
    _, records = make(num_records=6, key_quota={"attraction_order": 1})
    assert all("attraction_order" in keys(record) for record in records)


def test_the_tables_of_keys_name_real_kinds():
    assert DESIRED_KEYS.isdisjoint(UNNATURAL_KEYS) and BUILTIN_KINDS.keys() >= DESIRED_KEYS | UNNATURAL_KEYS
    assert BUILTIN_KINDS.keys() - KINDS.keys() <= DESIRED_KEYS


@pytest.mark.parametrize(
    ("settings", "preset"),
    [({}, "traveller"), ({"style": "list"}, "contest"), ({"profile": "full"}, "contest"), ({"preset": "easy"}, "easy")],
)
def test_naming_a_style_or_a_profile_selects_the_contest_preset(settings, preset):
    config = SplitConfig(output_dir="out", **settings)
    assert config.preset == replace(config, seed=1).preset == preset


def test_a_style_with_another_preset_is_refused():
    with pytest.raises(InputError, match="--style belongs to --preset contest"):
        SplitConfig(output_dir="out", preset="traveller", style="prose")


def test_a_build_with_a_phrasebook_shares_no_plan_with_one_without(make, tmp_path):
    (book := tmp_path / "mine.toml").write_text('language = "zh"', encoding="utf-8")
    public, private = make("a", num_records=3)[1], make("b", num_records=3, plugin=[book])[1]
    assert not {record["source_plan_uid"] for record in public} & {record["source_plan_uid"] for record in private}


def test_a_split_stays_private_when_the_note_of_it_is_damaged(make, tmp_path):
    make(num_records=2, private_splits=["full"])
    (note := tmp_path / "out" / ".private_splits.json").write_bytes(b"")
    manifest, records = make(num_records=3)
    assert manifest.private_splits == ["full"] and all(record["private"] for record in records)
    assert b"full" in note.read_bytes()
