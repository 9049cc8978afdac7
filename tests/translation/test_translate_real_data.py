"""The proof by execution, and the published queries, on the full sandbox."""

import gzip
import json

import pytest

from tests.support.translating import assert_faithful
from translation.plans import translate_plan
from translation.queries import translate_query
from translation.sandbox import english_sandbox
from translation.terms import TripTerms
from tripforge.evaluator import Evaluator
from tripforge.queries import Query, read_queries


@pytest.fixture(scope="module")
def english(shared_data, tmp_path_factory):
    return english_sandbox(shared_data / "sandbox", tmp_path_factory.mktemp("english"))


def test_the_full_english_sandbox_is_faithful(english):
    assert_faithful(english.sandbox.root.parent)


def test_every_conformance_case_gets_the_benchmarks_verdict_in_english(shared_data, english):
    evaluator = Evaluator(english.sandbox)
    with gzip.open(shared_data / "conformance" / "cases.jsonl.gz") as lines:
        cases = [json.loads(line) for line in lines]
    assert len(cases) == 1600
    for case in cases:
        query = Query.from_record(case["query"])
        record = translate_query(query, english.glossary, stand_ins=True).record
        plan = translate_plan(case["plan"], TripTerms(english.glossary, query.trip.target_city, query.trip.start_city))
        verdict = evaluator.judge(Query.from_record(record), plan).to_json()
        for part, expected in case["expected"].items():
            assert verdict[part] == (pytest.approx(expected) if part == "preference" else expected), case["uid"]


@pytest.mark.parametrize("name", ["aic_zh", "phase1_zh"])
def test_published_generated_queries_translate_by_rule_and_pass_the_checker(shared_data, english, name):
    for source in read_queries(shared_data / "queries" / f"{name}.jsonl"):
        record, findings, *_ = translate_query(source, english.glossary)
        has_blank_label = "left blank" in record["nature_language"]  # which no text can state
        assert {finding.code for finding in findings} <= ({"text_unverified"} if has_blank_label else set()), source.uid
