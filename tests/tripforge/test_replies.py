import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tripforge.replies import answer_in, plan_in

DRAFT, FINAL = ({"people_number": 2, "itinerary": [{"day": day, "activities": []}]} for day in (9, 1))


def filled(reply):
    return reply.replace("DRAFT", json.dumps(DRAFT)).replace("FINAL", json.dumps(FINAL, indent=1))


@pytest.mark.parametrize(
    "reply",
    [
        "FINAL",
        "Here: ```json\nFINAL\n``` Enjoy {your trip}!",
        "DRAFT is wrong. FINAL",
        'FINAL {"tokens": 5}',
        "<output>FINAL</output> and not DRAFT",
        "<OUTPUT>DRAFT</OUTPUT> No. <OUTPUT>FINAL",
        "<output>FINAL</output> See the <output> tags, between <output> and </output>.",
        "I will use <output>the tags</output> or not: FINAL",
        '{"itinerary": [{"day": 1} oh, once more: FINAL',
        "<think><output>DRAFT</output></think>FINAL",
        "<output>DRAFT</output></think>FINAL",
        "FINAL<Thinking>or <output>DRAFT</output>?</Thinking>",
        "<|channel|>analysis<|message|>DRAFT<|end|><|channel|>final<|message|>FINAL",
    ],
)
def test_the_last_answer_is_the_plan(reply):
    assert plan_in(filled(reply)) == FINAL


@pytest.mark.parametrize(
    "reply",
    [
        "<think><output>DRAFT</output> no</think>I found none.",
        "<think>DRAFT",
        "[THINK]DRAFT[/THINK]",
        "◁think▷DRAFT",
        "DRAFT</think>",
        "DRAFT <reasoning>Wait, that is",
        "<output>DRAFT</output> Wrong. <output>",
        "<output>DRAFT</output> Wrong. <output>There is no plan.</output>",
        '<output>DRAFT</output> Wrong. <output>{"itinerary": [oops]}</output>',
        '<output>DRAFT</output> Wrong: {"people_number": 2, "sta',
        'DRAFT Wrong: {"itinerary": [{"day": 1} {"day": 2}]}',
        '{"rejected": DRAFT}',
    ],
)
def test_a_draft_never_stands_in_for_the_answer(reply):
    assert plan_in(filled(reply)) is None


@pytest.mark.parametrize("form", ["DRAFT No: FINAL", "<output>DRAFT</output> No: <output>FINAL"])
def test_a_reply_cut_anywhere_in_its_last_plan_has_none(form):
    reply = filled(form)
    start = reply.index(filled("FINAL"))
    assert [end for end in range(start + 1, len(reply)) if plan_in(reply[:end])] == []


@given(st.text(st.sampled_from('ab {}[],"\\\n')), st.text(st.sampled_from('{}"ab\n')))
def test_a_plan_is_read_unchanged_whatever_surrounds_it(name, chatter):
    plan = {"itinerary": [{"position": name}]}
    assert plan_in(f"{chatter}<output>{json.dumps(plan)[:-1]},\n}}</output>{chatter}") == plan


def test_a_tag_inside_a_plans_string_is_text():
    plan = FINAL | {"note": "no </think> or <think> here"}
    assert plan_in(f"<output>{json.dumps(plan)}</output>") == plan


PIECES = ["<think>", "</think>", "<output>", "</output>", '{"itinerary":', "{", "}", "[", '"', "\\", "\ud800", "1e999"]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.none() | st.binary())
def test_nothing_raises(reply):
    assert plan_in(reply) is None or "itinerary" in plan_in(reply)


@pytest.mark.parametrize("piece", [*PIECES, '{"', '{"a":', ", ", " "], ids=ascii)
def test_a_model_that_repeats_itself_gives_no_plan(piece):
    assert plan_in('{"itinerary":' + piece * 20_000 + "]}") in (None, {"itinerary": []})


def test_thinking_is_removed_from_plain_text():
    assert answer_in("<think>Hm</think>\nHello\n") == "Hello"
