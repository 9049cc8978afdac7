"""The model's replies here are written by hand and replayed, the wrong ones too."""

from dataclasses import replace

import pytest

from audit.dataset import audit_dataset
from audit.queries import audit_queries
from audit.settling import Settler, stamp, stamp_of, text_status, with_stamp
from audit.text import NUMBER, UNVERIFIED
from tests.support.datasets import edited, write_dataset
from tests.support.model_server import ModelServer, Raw
from tests.support.program_styles import spelled_out
from tests.support.queries import program, query
from tripforge.llm import ModelError
from tripforge.queries import Query
from tripforge.reading import iter_jsonl
from tripforge.writing import write_jsonl

TRIP = {"start_city": "Shanghai", "target_city": "Beijing", "days": 4, "people_number": 3}
QUERY = query(
    "Whatever we put in our mouths had better leave change from 1500.", program("restaurant_budget", limit=1500)
)


def meals(test, types="MEAL"):
    return spelled_out(f"t=0\neach:\n  if {types}: t+=@cost\nresult={test}")


def reading(*programs, unwritten=(), **trip):
    return {"trip": TRIP | trip, "programs": list(programs), "unwritten": list(unwritten)}


RIGHT = reading(meals("t<=1500"))


@pytest.fixture
def settle(demo_en):
    def run(*replies, query=QUERY):
        with ModelServer(list(replies)) as server:
            return Settler(demo_en, server.model()).settle(query), server.requests

    return run


def test_agreement_verifies_the_text_and_the_model_sees_nothing_else(settle):
    settlement, (request,) = settle(RIGHT)
    assert (settlement.status, settlement.findings, settlement.verification.by) == ("verified", [], "model")
    assert request.prompt == QUERY.text
    assert not any(secret in request.messages[0]["content"] for secret in ("1500", "restaurant_cost", "Shanghai"))


@pytest.mark.parametrize(
    "reply",
    [
        reading(meals("t<=1550")),
        reading(meals("t>=1500")),
        reading(meals("t<=1500*people_count(plan)")),
        reading(meals("t<=1500", "@type=='dinner'")),
        reading(),
        reading(meals("t<=1500"), program("total_budget", limit=90000)),
    ],
)
def test_another_reading_is_an_error_with_the_plan_that_shows_it(settle, reply):
    settlement, _ = settle(reply)
    (finding,) = settlement.findings
    assert (settlement.status, settlement.verification, finding.code) == ("wrong", None, "text_disagrees")
    assert finding.as_record()["plan"]["itinerary"]


@pytest.mark.parametrize("trip", [{"people_number": 2}, {"start_city": "Wuhan"}, {"days": 5}])
def test_another_trip_is_an_error(settle, trip):
    assert settle(reading(meals("t<=1500"), **trip))[0].status == "wrong"


@pytest.mark.parametrize(
    "reply",
    [
        reading(meals("t<=1500"), unwritten=["a quiet table"]),
        reading(meals("t<=1500"), days=None),
        reading(meals("t<=1500"), meals("t<=50", "@type=='supper'")),
        reading("import os"),
        "I would rather not.",
    ],
)
def test_a_reading_that_is_not_whole_settles_nothing(settle, reply):
    settlement, _ = settle(reply)
    assert (settlement.status, [finding.code for finding in settlement.findings]) == ("unverified", ["text_unsettled"])


def test_a_slip_of_the_models_is_sent_back(settle):
    settlement, requests = settle(reading(meals("t<=1500", "@type=='meal'")), RIGHT)
    assert settlement.status == "verified"
    assert "never fail" in requests[1].prompt


def test_an_outage_says_nothing_about_the_record(settle):
    with pytest.raises(ModelError):
        settle(Raw(402))


@pytest.mark.parametrize(
    "edit", [{"nature_language": QUERY.text + " "}, {"hard_logic_py": [meals("t<=1500")]}, {"days": 5}]
)
def test_any_edit_retires_a_stamp(edit):
    record = with_stamp(QUERY.record, stamp(QUERY, "reviewer", "Someone"))
    assert stamp_of(Query.from_record(record)).name == "Someone"
    assert stamp_of(Query.from_record(record | edit)) is None


def test_a_stamp_settles_a_doubt_and_never_an_error():
    doubt, error = (code.at(QUERY.uid, "nature_language", "") for code in (UNVERIFIED, NUMBER))
    by_model, by_rule = (Query.from_record(with_stamp(QUERY.record, stamp(QUERY, by))) for by in ("model", "rule"))
    assert [text_status(by_model, found) for found in ([], [doubt], [doubt, error])] == ["rule", "model", "wrong"]
    assert text_status(by_rule, [doubt]) == "unverified"
    assert stamp_of(replace(QUERY, record=QUERY.record | {"text_verification": "model"})) is None


NO_OPINION = {"faults": [], "explanation": "", "verdict": "pass", "confidence": 1}


def scripted(reply):
    """A model that gives this reading of any text, and finds no fault when it is asked for its opinion."""
    return ModelServer(lambda request: reply if "unwritten" in request.messages[0]["content"] else NO_OPINION)


def test_the_query_audit_settles_only_the_unverified_and_its_stamps_hold_without_a_model(cli, tmp_path):
    plain = query("Meal budget 1500.", *QUERY.programs, uid="plain")
    write_jsonl(tmp_path / "queries.jsonl", [QUERY.record, plain.record])
    flags = "--queries", tmp_path / "queries.jsonl", "--sandbox", "demo", "--output-dir", tmp_path / "out"
    assert "Texts: 1 verified, 1 unverified, 0 wrong" in cli("audit", "queries", *flags).out
    with scripted(RIGHT) as server:
        assert "Texts: 2 verified (1 by a model), 0 unverified" in cli("audit", "queries", *flags, *server.flags).out
    assert sum("unwritten" in request.text for request in server.requests) == 1
    stamped = tmp_path / "out/stamped_queries.jsonl"
    assert [record["text_verification"]["by"] for _, record in iter_jsonl(stamped)] == ["model", "rule"]
    again = audit_queries(stamped)
    assert again.summary()["text_status"]["model"] == 1
    assert UNVERIFIED.name not in again.summary()["finding_counts"]


def test_a_disagreement_fails_the_query_audit_and_no_sandbox_settles_nothing(tmp_path):
    write_jsonl(tmp_path / "queries.jsonl", [QUERY.record])
    with scripted(reading(meals("t<=150"))) as server:
        audit = audit_queries(tmp_path / "queries.jsonl", sandbox="demo", model=server.model())
        assert (audit.ok, audit.summary()["texts"]["wrong"]) == (False, 1)
        assert (
            "text_unsettled"
            in audit_queries(tmp_path / "queries.jsonl", model=server.model()).summary()["finding_counts"]
        )


def test_the_dataset_audit_settles_a_reworded_text_on_its_own_plans(tmp_path, demo_en):
    root = write_dataset(tmp_path / "en", demo_en, size=2)
    with edited(root / "data/r0.json") as record:
        record["polish_status"] = "polished"
        record["nature_language"] += " Let it all hang together like a string of pearls, nothing jarring."
    assert audit_dataset(root, demo_en).report["text_not_by_rule"] == {"r0": "unverified"}
    trip = {name: record[name] for name in TRIP}
    with scripted(reading(*record["hard_logic_py"][4:], **trip)) as server:
        audit = audit_dataset(root, demo_en, model=server.model())
    assert (audit.ok, audit.report["text_not_by_rule"]) == (True, {"r0": "model"})
    with ModelServer([Raw(402)]) as server:
        assert not audit_dataset(root, demo_en, model=server.model()).ok
