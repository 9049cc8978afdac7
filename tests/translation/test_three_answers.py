"""A model's texts: the wrong are tried again, the unverified are settled by execution, and a person gets the rest.

The model's replies are replayed. They were written for these tests, the wrong ones too.
"""

import json

import pytest

from tests.support import older_queries as older
from tests.support.model_server import ModelServer, Raw
from tests.support.translating import write_queries, zh_query
from translation.polish import polish_queries
from translation.queries import translate_queries
from translation.repair.inputs import Inputs
from translation.repair.run import repair
from translation.review.decisions import DecisionLog
from translation.review.desk import Desk, Filter
from translation.review.run import apply_review
from translation.review.views import list_view
from tripforge.queries import Query, read_queries

SOURCE = "我们两个人从上海去北京玩三天，住宿总共不超过900元。"
TRIP = "The two of us are going from Shanghai to Beijing for three days. "
PLAIN = TRIP + "The accommodation budget is at most 900 yuan."
WRONG = TRIP + "The accommodation budget is at most 700 yuan."
IDIOM = TRIP + "Where we rest our heads should set us back 900 yuan, tops."
LIMIT = older.budget("accommodation", 900)


def reading(limit):
    """What a model that sees only the text writes of it."""
    trip = {"start_city": "Shanghai", "target_city": "Beijing", "days": 3, "people_number": 2}
    return {"trip": trip, "programs": [older.budget("accommodation", limit)], "unwritten": []}


UNSURE = reading(900) | {"programs": [], "unwritten": ["Where we rest our heads"]}


@pytest.fixture
def translate(tmp_path):
    def run(*replies, **fields):
        queries = write_queries(tmp_path / "zh.jsonl", zh_query(SOURCE, [LIMIT], **fields))
        with ModelServer(list(replies)) as server:
            result = translate_queries(queries, tmp_path / "en", "demo", model=server.model())
        file = tmp_path / "en/data/q1.json"
        return result, json.loads(file.read_bytes()) if file.exists() else None, server.requests

    return run


def test_a_text_that_the_rules_verify_costs_one_call_and_needs_no_mark(translate):
    result, record, requests = translate(PLAIN)
    assert (result.texts, len(requests)) == ({"rule": 1}, 1)
    assert not {"text_verification", "text_written_by"} & record.keys()


def test_a_text_that_stays_wrong_is_counted_and_left_out(translate):
    result, record, requests = translate(WRONG)
    assert (result.texts, record, len(requests), result.ok) == ({"wrong": 1}, None, 3, False)


def test_an_unverified_text_is_not_retried_but_verified_by_execution(translate):
    result, record, requests = translate(IDIOM, reading(900))
    assert (result.texts, result.findings, record["text_verification"]["by"]) == ({"model": 1}, [], "model")
    assert len(requests) == 2 and SOURCE not in json.dumps(requests[1].messages, ensure_ascii=False)


def test_a_text_that_execution_shows_wrong_is_tried_again(translate):
    result, record, requests = translate(IDIOM, reading(9000), PLAIN)
    assert (result.texts, record["nature_language"]) == ({"rule": 1}, PLAIN)
    assert "as a model reads it" in requests[2].prompt


@pytest.mark.parametrize("answer", [UNSURE, Raw(402)])
def test_what_execution_cannot_settle_goes_to_a_person(translate, answer, tmp_path):
    result, record, _ = translate(IDIOM, answer)
    assert result.ok and result.texts == {"unverified": 1}
    assert record["text_written_by"] == "model" and "text_verification" not in record
    assert repair(tmp_path / "en", tmp_path / "mended", source=tmp_path / "zh.jsonl", sandbox="demo").repaired == 0

    desk = Desk(Inputs(tmp_path / "en"), DecisionLog(tmp_path / "log.jsonl"), "tester")
    assert list_view(desk, Filter())["texts"] == {"verified": 0, "unverified": 1, "wrong": 0}
    assert list_view(desk, Filter("unverified"))["total"] == 1
    desk.decide_kind("text_unverified", "keep")
    assert apply_review(desk, tmp_path / "final").texts == {"verified": 1, "unverified": 0, "wrong": 0}
    assert read_queries(tmp_path / "final")[0].record["text_verification"]["by"] == "reviewer"
    again = Desk(Inputs(tmp_path / "final"), DecisionLog(tmp_path / "other.jsonl"))
    assert again.text_statuses() == {"reviewer": 1}


def test_keeping_a_wrong_text_does_not_verify_it(tmp_path):
    queries = older.write_folder(tmp_path / "en", [older.record("a", "the accommodation budget is 700.", LIMIT)])
    desk = Desk(Inputs(queries), DecisionLog(tmp_path / "log.jsonl"))
    desk.record([desk.decision(desk.case("a"), "keep")])
    assert apply_review(desk, tmp_path / "final").texts == {"verified": 0, "unverified": 0, "wrong": 1}


def test_a_retry_tells_nothing_of_a_private_records_programs(translate):
    _, record, requests = translate(WRONG, IDIOM, reading(9000), PLAIN, private=True)
    retries = requests[1].prompt, requests[3].prompt
    assert record["private"] is True and all("does not say what the request does" in prompt for prompt in retries)
    assert not any("hard_logic_py" in prompt or "900" in prompt for prompt in retries)


@pytest.mark.parametrize(
    ("replies", "status", "text"),
    [
        ([WRONG, IDIOM, reading(900)], "polished", IDIOM),
        ([IDIOM, UNSURE], "unverified", IDIOM),
        ([IDIOM, reading(9000), WRONG], "not_polished", PLAIN),
    ],
)
def test_a_rewrite_is_called_polished_only_once_it_is_verified(replies, status, text, tmp_path):
    query = Query.from_record(older.record("a", "") | {"nature_language": PLAIN, "hard_logic_py": [LIMIT]})
    with ModelServer(replies) as server:
        polish_queries(write_queries(tmp_path / "q.jsonl", query), tmp_path / "out", server.model(), sandbox="demo")
    [written] = read_queries(tmp_path / "out")
    assert (written.record["polish_status"], written.text) == (status, text)


def test_an_unverified_rewrite_can_be_dropped_instead(tmp_path):
    query = Query.from_record(older.record("a", "") | {"nature_language": PLAIN, "hard_logic_py": [LIMIT]})
    queries = write_queries(tmp_path / "q.jsonl", query)
    with ModelServer([IDIOM, UNSURE]) as server:
        run = polish_queries(queries, tmp_path / "out", server.model(), sandbox="demo", verified_only=True)
    assert run.ok and run.polished == 0 and read_queries(tmp_path / "out")[0].text == PLAIN


def test_the_command_shows_the_three_counts(cli, tmp_path):
    queries = write_queries(tmp_path / "zh.jsonl", zh_query(SOURCE, [LIMIT]))
    flags = "--sandbox", "demo", "--queries", queries, "--output-dir", tmp_path / "en"
    with ModelServer([IDIOM, UNSURE]) as server:
        printed = cli("translate", "queries", *flags, *server.flags).out
        summary = cli("translate", "queries", *flags, *server.flags, "--json").json
    assert "0 verified, 1 unverified, 0 wrong" in printed and "checked" not in printed
    assert summary["texts"] == {"verified": 0, "unverified": 1, "wrong": 0}


def test_a_text_with_personal_data_goes_to_no_model(tmp_path):
    queries = write_queries(tmp_path / "zh.jsonl", zh_query(f"{SOURCE}电话13812345678", [LIMIT]))
    with ModelServer([PLAIN]) as server:
        translated = translate_queries(queries, tmp_path / "en", "demo", model=server.model())
        polished = polish_queries(queries, tmp_path / "polished", server.model())
    assert [finding.code for finding in translated.findings + polished.findings] == ["phone_number"] * 2
    assert not server.requests


def test_withheld_programs_stay_withheld_and_do_not_become_an_empty_list(translate, tmp_path):
    translate(PLAIN, hard_logic_py=None)
    assert [query.lacks_programs for query in read_queries(tmp_path / "en")] == [True]
