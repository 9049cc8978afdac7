"""Against a real llama.cpp server with SmolLM2-135M-Instruct, which speaks the protocol but cannot translate.

Set TRIPFORGE_TEST_LLAMA_URL to the server's base URL, such as http://127.0.0.1:18431/v1.
"""

import os
from urllib.parse import urlsplit

import pytest

from audit.findings import errors_in
from audit.text import check_text
from translation.glossary import open_glossary
from translation.records import translate_query
from tripforge.llm import BadReply, Model, ModelSettings, Rejected, strict_object
from tripforge.queries import Query

URL = os.environ.get("TRIPFORGE_TEST_LLAMA_URL", "")
pytestmark = pytest.mark.skipif(
    urlsplit(URL).hostname not in ("127.0.0.1", "localhost"), reason="TRIPFORGE_TEST_LLAMA_URL names no loopback server"
)

EXAMPLES = {
    "我们三个人想从北京去西安玩4天，预算5000元。": (
        "The three of us want to go from Beijing to Xi'an for 4 days on 5000 RMB."
    ),
    "我一个人想从上海去南京玩2天，预算1500元。": (
        "I want to go alone from Shanghai to Nanjing for 2 days on 1500 RMB."
    ),
    "我们两个人想从广州去深圳玩3天，预算3000元。": (
        "The two of us want to go from Guangzhou to Shenzhen for 3 days on 3000 RMB."
    ),
}
TRIPS = [("Chengdu", "Suzhou", "成都", "苏州", 5, 4), ("Suzhou", "Beijing", "苏州", "北京", 2, 6)]


def real_model(**settings):
    usual = {"model": "smollm2-135m", "base_url": URL, "temperature": 0, "max_tokens": 80, "retries": 1}
    return Model(ModelSettings(**usual | settings, timeout_seconds=300))


def queries(start, target, start_zh, target_zh, days, people):
    text = f"我们{people}个人想从{start_zh}去{target_zh}玩{days}天，预算6300元。"
    trip = {"uid": "real", "days": days, "people_number": people, "nature_language": text}
    cities = (start_zh, target_zh), (start, target)
    return [Query.from_record(trip | {"start_city": origin, "target_city": goal}) for origin, goal in cities]


def test_a_schema_is_enforced_and_the_reply_is_cached():
    schema = strict_object({"colour": {"type": "string", "enum": ["red", "blue"]}})
    with real_model() as model:
        assert model.json("Pick a colour.", schema) == model.json("Pick a colour.", schema)
    assert (model.usage.calls, model.usage.cached) == (1, 1) and model.usage.output_tokens


@pytest.mark.parametrize("wire_api", ["chat", "responses"])
def test_a_reply_that_hits_the_token_limit_is_not_used(wire_api):
    with real_model(wire_api=wire_api, max_tokens=8) as model, pytest.raises(BadReply, match="cut off"):
        model.text("Tell a long story about a train.")


@pytest.mark.parametrize("trip", TRIPS)
def test_its_fluent_wrong_translations_are_rejected(trip):
    source, draft = queries(*trip)
    shots = [
        {"role": r, "content": c} for pair in EXAMPLES.items() for r, c in zip(("user", "assistant"), pair, strict=True)
    ]

    def objections(text):
        candidate = Query.from_record(draft.record | {"nature_language": text})
        return [error.message for error in errors_in(check_text(candidate, source))]

    with real_model() as model, pytest.raises(Rejected) as rejected:
        model.text([*shots, {"role": "user", "content": source.text}], accept=objections, attempts=1)
    print(source.text, rejected.value.reply, rejected.value.reasons)
    assert rejected.value.reply.isascii()


@pytest.mark.parametrize("trip", TRIPS)
def test_the_translator_writes_no_record_from_it(trip):
    with real_model() as model:
        translated = translate_query(queries(*trip)[0], open_glossary("demo"), model)
    print(translated.findings)
    assert translated.record is None and model.usage.output_tokens
    assert translated.findings[0].code in ("translation_rejected", "model_unanswered")
