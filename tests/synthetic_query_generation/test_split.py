import gzip
import json
from collections import Counter
from random import Random
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.dataset import inspect_dataset
from catalogs.constraints import BUILTIN_KINDS, KINDS, recognise
from catalogs.profiles import PROFILES
from synthetic_query_generation import SplitConfig, generate_split
from synthetic_query_generation.quotas import Quota
from tests.support.trees import tree
from tripforge.dsl import compile_program
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.planner import Planner
from tripforge.queries import Query, Trip, read_queries
from tripforge.solver.levels import Rater
from tripforge.solver.proofs import clash


def keys(record):
    return record["generation_profile"]["constraint_keys"]


@pytest.fixture(scope="module")
def dataset(demo_zh, tmp_path_factory):
    out = tmp_path_factory.mktemp("dataset")
    generate_split(SplitConfig(output_dir=out, num_records=200, workers=1, preset="contest"), demo_zh, out)
    return [
        (
            query,
            json.loads((out / "seed_plans" / f"{query.uid}.json").read_bytes()),
            json.loads(gzip.decompress((out / "counter_plans" / f"{query.uid}.json.gz").read_bytes())),
        )
        for query in read_queries(out)
    ]


def test_each_counter_plan_is_realistic_and_breaks_its_own_requirement_alone(dataset, demo_zh):
    evaluator = Evaluator(demo_zh)
    for query, seed_plan, counter_plans in dataset:
        assert evaluator.judge(query, seed_plan).valid
        assert [plan is None for plan in counter_plans] == [KINDS[key].family == "basic" for key in keys(query.record)]
        for index, plan in enumerate(counter_plans):
            if plan:
                assert evaluator.commonsense(query.trip, plan) + evaluator.realism(query.trip, plan) == []
                verdicts = [compile_program(program).holds(plan, demo_zh) for program in query.programs]
                assert verdicts == [position != index for position in range(len(verdicts))]


def test_every_key_occurs_and_none_dominates(dataset):
    counts = Counter(key for query, *_ in dataset for key in keys(query.record) if KINDS[key].family != "basic")
    assert len(counts) == 50
    assert max(counts.values()) <= 0.1 * counts.total()


def sampled(dataset):
    """Each query with each of its constraints and their branches."""
    for query, *_ in dataset:
        yield from ((query, part) for one in map(recognise, query.programs) for part in (one, *one.branches))


def test_no_query_asks_for_a_label_that_its_city_lacks(dataset, demo_zh):
    labelled = [(query, one) for query, one in sampled(dataset) if one.key.endswith("_types")]
    assert labelled
    for query, constraint in labelled:
        places = demo_zh.city(query.trip.target_city).places(constraint.category)
        assert set(*constraint.values) <= {place.label for place in places.values()}


def test_no_rule_on_cars_or_rooms_is_at_odds_with_the_party(dataset):
    seats = {"taxi_cars": 4, "room_count": 2}
    spare = [seats[one.key] * one.values[0] - query.trip.people for query, one in sampled(dataset) if one.key in seats]
    assert min(spare) >= 0


def test_no_or_has_a_branch_that_the_rest_of_its_query_rules_out(dataset, demo_zh):
    ors = [(query, one) for query, *_ in dataset for one in map(recognise, query.programs) if one.branches]
    assert ors
    for query, one in ors:
        others = [program for program in query.programs if program != one.program]
        assert not any(clash(demo_zh, query.trip, [*others, branch.program]) for branch in one.branches)


def test_a_place_clashes_with_a_ban_on_its_type_and_with_no_other(demo_zh):
    first, *others = demo_zh.city("北京").attractions.values()
    ban = KINDS["forbidden_attraction_types"].of(forbidden_types=(first.label,)).program
    for sight in (first, next(sight for sight in others if sight.label != first.label)):
        wish = KINDS["required_attraction_names"].of(names=(sight.name,)).program
        assert clash(demo_zh, Trip("上海", "北京", 3, 2), [ban, wish]) == (sight is first)


def test_about_half_of_the_ors_have_a_branch_that_the_seed_plan_fails(dataset, demo_zh):
    one_sided = [
        not all(compile_program(branch.program).holds(plan, demo_zh) for branch in constraint.branches)
        for query, plan, _ in dataset
        for constraint in map(recognise, query.programs)
        if constraint.branches
    ]
    assert 0.3 < mean(one_sided) < 0.7


def test_a_query_names_little_of_its_seed_plan(dataset):
    def named_share(query, plan):
        places = {one["position"] for day in plan["itinerary"] for one in day["activities"] if "position" in one}
        return mean(any(f'"{place}"' in program for program in query.programs) for place in places)

    assert mean(named_share(query, plan) for query, plan, _ in dataset) <= 0.2


def test_fresh_blind_plans_seldom_meet_a_query(dataset, demo_zh):
    planner, evaluator, rng = Planner(demo_zh), Evaluator(demo_zh), Random(99)
    met = [evaluator.judge(query, planner.plan(query.trip, rng)).valid for query, *_ in dataset for _ in range(3)]
    assert mean(met) <= 0.02


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=6), st.integers(1, 20))
def test_a_quota_keeps_its_shares_after_every_twenty(weights, blocks):
    quota = Quota(dict(enumerate(weights)), "key")
    counts = Counter(quota[index] for index in range(20 * blocks))
    for value, weight in enumerate(weights):
        assert abs(counts[value] - 20 * blocks * weight / sum(weights)) < 2


@given(st.lists(st.integers(1, 9), min_size=1, max_size=6), st.integers(1, 5))
def test_a_quota_is_exact_whenever_its_shares_divide_the_count(parts, rounds):
    quota = Quota({value: part / sum(parts) for value, part in enumerate(parts)}, "key")
    counts = Counter(quota[index] for index in range(sum(parts) * rounds))
    assert [counts[value] for value in range(len(parts))] == [part * rounds for part in parts]


def test_quotas_with_different_keys_do_not_move_in_step():
    first, second = (Quota({True: 0.3, False: 0.7}, key) for key in "ab")
    assert 0.07 < mean(first[index] and second[index] for index in range(4000)) < 0.11


@pytest.mark.parametrize("preset", ["contest", "traveller"])
def test_quotas_are_met_exactly(make, preset):
    manifest, records = make(
        preset=preset,
        num_records=40,
        city_quota={"beijing": 0.5, "苏州": 0},
        days_quota={"2": 0.25, "3": 0.75},
        key_quota={"room_type": 0.3},
        family_quota={"budget": 0.6},
        splits={"train": 0.9, "test": 0.1},
    )
    assert Counter(record["target_city"] for record in records) == {"北京": 20, "上海": 10, "成都": 10}
    assert Counter(record["days"] for record in records) == {2: 10, 3: 30}
    assert sum("room_type" in keys(record) for record in records) == 12
    assert sum(any(BUILTIN_KINDS[key].family == "budget" for key in keys(record)) for record in records) == 24
    assert manifest["splits"] == {"test": 4, "train": 36}
    assert len({record["source_plan_uid"] for record in records}) == 40


@pytest.mark.parametrize("preset", ["contest", "traveller"])
def test_a_mix_of_difficulties_is_what_the_solver_finds(make, demo_zh, preset):
    _, records = make(num_records=12, preset=preset, difficulty={"easy": 0.25, "medium": 0.25, "hard": 0.5})
    rater = Rater(demo_zh)
    levels = [record["generation_profile"]["difficulty"]["level"] for record in records]
    assert Counter(levels) == {"easy": 3, "medium": 3, "hard": 6}
    assert [rater.rate(Query.from_record(record)).level for record in records] == levels


def test_profile_priority_keys_and_prose(make, tmp_path, demo_zh):
    priority = frozenset({"total_budget", "room_count", "required_attraction_types"})
    _, records = make(
        num_records=10, profile="familiar", priority_constraint_keys=priority, min_priority_constraints=2, style="prose"
    )
    for record in records:
        assert set(keys(record)) <= {*PROFILES["familiar"], "party_capacity"}
        assert len(priority & set(keys(record))) >= 2
        assert "\n" not in record["nature_language"]
    assert inspect_dataset(tmp_path / "out", demo_zh).passed


def test_narrow_settings_give_no_duplicates_and_count_why_they_fall_short(make):
    narrow = {"min_constraints": 1, "only_constraint_keys": frozenset({"room_type"}), "max_days": 2, "max_people": 1}
    manifest, records = make(num_records=30, **narrow)
    asked = {(record["start_city"], record["target_city"], *record["hard_logic_py"]) for record in records}
    assert len(asked) == len(records) == manifest["num_records_generated"] <= 24
    assert manifest["skipped_reasons"]["duplicate_signature"] >= 60


def test_raising_the_count_gives_the_bytes_of_one_run_and_lowering_it_is_refused(make, tmp_path):
    _, first = make("grown", num_records=5)
    _, grown = make("grown", num_records=9)
    make("whole", num_records=9)
    assert grown[:5] == first and tree(tmp_path / "grown") == tree(tmp_path / "whole")
    with pytest.raises(InputError, match="already holds 9 records"):
        make("grown", num_records=5)


def test_other_settings_and_foreign_folders_are_refused_untouched(make, tmp_path):
    make(num_records=2)
    before = tree(tmp_path)
    with pytest.raises(InputError, match="seed was 2026 and is now 7"):
        make(num_records=2, seed=7)
    with pytest.raises(InputError, match="did not make"):
        make("out/data", num_records=2)
    assert tree(tmp_path) == before


def test_a_torn_journal_and_a_lost_file_are_made_good(make, tmp_path):
    _, records = make(num_records=6)
    out = tmp_path / "out"
    whole = tree(out)
    (out / ".progress.jsonl").write_bytes(whole[".progress.jsonl"][:-30])
    (out / "seed_plans" / f"{records[1]['uid']}.json").unlink()
    make(num_records=6)
    assert tree(out) == whole


def test_merged_shards_give_the_bytes_of_one_run(make, tmp_path):
    for part in (1, 2, 3):
        assert len(make(f"shard{part}", num_records=9, shard=f"{part}/3")[1]) == 3
    make("merged", num_records=9, merge=tuple(tmp_path / f"shard{part}" for part in (3, 1, 2)))
    make("whole", num_records=9)
    assert tree(tmp_path / "merged") == tree(tmp_path / "whole")
    with pytest.raises(InputError, match="other settings"):
        make("mixed", num_records=9, seed=1, merge=(tmp_path / "shard1",))


def test_exclude_keeps_out_earlier_queries_even_with_the_same_seed(make, tmp_path):
    narrow = {"min_constraints": 1, "only_constraint_keys": frozenset({"room_type"}), "max_days": 2, "max_people": 1}
    _, earlier = make("earlier", num_records=10, **narrow)
    manifest, later = make("later", num_records=10, exclude=(tmp_path / "earlier",), **narrow)
    asked = {(one["start_city"], one["target_city"], *one["hard_logic_py"]) for one in earlier + later}
    assert len(asked) == 20 and manifest["skipped_reasons"]["excluded"] > 0


def test_a_quota_that_cannot_be_kept_as_written_is_refused(make):
    with pytest.raises(InputError, match="names a city twice"):
        make(city_quota={"beijing": 0.2, "北京": 0.5})
    with pytest.raises(InputError, match=r"leaves a share of 0\.5"):
        make(days_quota={"2": 0.5}, max_days=2)
