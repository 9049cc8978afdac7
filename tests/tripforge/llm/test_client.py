import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from tests.support.model_server import ModelServer, Raw, Say, call_tool
from tripforge.errors import InputError
from tripforge.llm import BadReply, ModelError, NotCalled, Outage, Rejected, Tool, strict_object, using_model
from tripforge.llm.cache import default_cache_file
from tripforge.workers import threaded_map

both_apis = pytest.mark.parametrize("wire_api", ["chat", "responses"])
COUNT = strict_object({"count": {"type": "integer"}})

OUTAGES = {
    "server error": Raw(503),
    "request timeout": Raw(408),
    "dropped connection": Raw(0),
    "error object with 200": Raw(200),
    "web page": Raw(200, "<html>Gateway</html>", {"Content-Type": "text/html"}),
    "truncated body": Raw(200, '{"choices": [{"mess'),
    "no choices": Raw(200, '{"choices": []}'),
    "endless rate limit": Raw(429),
    "failed midway": Say("", "error"),
    "out of resources": Say("Hello", "insufficient_system_resource"),
    "filtered": Raw(200, '{"status": "incomplete", "incomplete_details": {"reason": "content_filter"}, "output": []}'),
}
BAD_REPLIES = {
    "text cut short": Say("2. Keep the hotel under", "length"),
    "budget spent on reasoning": Say(None, "length", reasoning="Let me see"),
    "only spaces": Say("   \n"),
    "only reasoning": Say("<think>Hello</think>"),
    "unfinished reasoning": Say("<think>Hello"),
    "empty fence": Say("```\n \n```"),
}


@both_apis
@pytest.mark.parametrize("fault", [*OUTAGES, *BAD_REPLIES])
def test_a_faulty_answer_is_retried_and_never_used_or_cached(fault, wire_api):
    answer = (OUTAGES | BAD_REPLIES)[fault]
    with ModelServer([answer]) as server, server.model(wire_api=wire_api, retries=2) as model:
        with pytest.raises(Outage if fault in OUTAGES else BadReply):
            model.text("Hi")
        server.requests.clear()
        server.script = [answer, "Fine"]
        assert model.text("Hi") == "Fine"
        assert (model.usage.cached, model.usage.failed) == (0, 1)


def test_a_cut_off_response_that_claims_to_be_complete_is_not_used():
    with ModelServer([Say("Keep the", output_tokens=16)]) as server, pytest.raises(BadReply, match="cut off"):
        server.model(wire_api="responses", max_tokens=16).text("Hi")


@pytest.mark.parametrize("text", ["<think>{no}</think>\n{}", "{no}</think>{}", "```json\n{}\n```", "Here: {} Done."])
def test_json_is_found_behind_reasoning_fences_and_prose(text):
    with ModelServer([text.replace("{}", '{"count": 3}')]) as server:
        assert server.model().json("Count", COUNT) == {"count": 3}


@both_apis
def test_json_that_breaks_the_schema_is_asked_for_again(wire_api):
    with ModelServer(["three", {"count": "three"}, {"count": 3}]) as server:
        assert server.model(wire_api=wire_api).json("Count", COUNT) == {"count": 3}
    body = server.requests[0].body
    form = body["response_format"]["json_schema"] if wire_api == "chat" else body["text"]["format"]
    assert (form["schema"], form["strict"]) == (COUNT, True)


def test_a_provider_without_json_schema_is_asked_more_plainly_from_then_on():
    def script(request):
        plain = request.body["response_format"]["type"] == "json_object"
        return {"count": 1} if plain else Raw(400, '{"error": "This response_format type is unavailable"}')

    with ModelServer(script) as server, server.model() as model:
        assert [model.json(prompt, COUNT) for prompt in "ab"] == [{"count": 1}] * 2
    assert len(server.requests) == 3


def test_a_rejected_reply_goes_back_with_its_reasons_and_only_the_accepted_one_is_cached():
    def accept(text):
        return [] if text == "3 days" else ["The trip lasts 3 days."]

    with ModelServer(["4 days", "5 days", "4 days", "3 days"]) as server, server.model() as model:
        with pytest.raises(Rejected) as rejected:
            model.text("三天", accept=accept)
        assert (rejected.value.reply, rejected.value.reasons) == ("5 days", ["The trip lasts 3 days."])
        assert model.text("三天", accept=accept) == model.text("三天") == "3 days"
    assert len(server.requests) == 4
    assert "The trip lasts 3 days." in server.requests[1].prompt


def test_the_cache_outlives_a_run_and_is_keyed_by_content_and_settings():
    with ModelServer(lambda request: request.prompt.upper()) as server:
        server.model().text("a")  # never closed, like a killed run
        assert server.model(workers=2, timeout_seconds=9).text("a") == "A"
        assert len(server.requests) == 1
        server.model().text("a, edited")
        server.model(temperature=0.5).text("a")
        server.model(model="other").text("a")
        server.model(cache=False).text("a")
        assert len(server.requests) == 5


def test_a_damaged_cache_is_named():
    default_cache_file().write_text("not a database, but long enough to be read as one")
    with ModelServer(["Hello"]) as server, pytest.raises(InputError, match="reply cache"):
        server.model().text("Hi")


def test_the_deadline_covers_a_server_that_drips_blank_lines():
    with ModelServer([Raw(200, drip=30)]) as server, pytest.raises(Outage, match=r"within 0\.2 s"):
        server.model(timeout_seconds=0.2, retries=1).text("Hi")


def test_a_turn_keeps_to_its_time_limit_across_retries():
    with ModelServer([Raw(200, drip=30)]) as server, pytest.raises(Outage, match="time limit"):
        server.model(retries=50).turn([{"role": "user", "content": "Hi"}], timeout=0.3)


@pytest.mark.parametrize("header", [{"Retry-After": "0.3"}, {"retry-after-ms": "300"}])
def test_one_rate_limit_pauses_every_thread(header):
    with ModelServer([Raw(429, headers=header), "Hello"]) as server, server.model(workers=1, retries=1) as model:
        assert list(threaded_map(model.text, "abcd", workers=4)) == ["Hello"] * 4
    refused, *later = server.requests
    assert min(request.time for request in later) >= refused.time + 0.3


def test_calls_in_flight_are_bounded():
    with ModelServer(["Hello"], delay=0.05) as server, server.model(workers=3) as model:
        list(threaded_map(model.text, "abcdefghijkl", workers=12))
    assert 1 < server.most_in_flight <= 3


def outcome(model, prompt):
    try:
        return model.text(prompt)
    except ModelError as error:
        return type(error)


@pytest.mark.parametrize(
    "answer",
    [
        Raw(402),
        Raw(429, '{"error": {"code": "insufficient_quota"}}'),
        Raw(400, '{"error": {"code": "Arrearage"}}'),
        Raw(429, headers={"Retry-After": "3600"}),
        Raw(503, headers={"Retry-After": formatdate(time.time() + 86400, usegmt=True)}),
    ],
)
def test_an_empty_account_or_a_long_wait_stops_all_calls_at_once(answer):
    with ModelServer([answer]) as server, server.model() as model:
        assert [outcome(model, prompt) for prompt in "abc"] == [Outage] * 3
    assert len(server.requests) == 1


def test_closing_the_model_ends_the_calls_that_are_in_flight_or_waiting():
    with ModelServer([Raw(200, drip=60)]) as server, ThreadPoolExecutor(4) as threads:
        with server.model(workers=2) as model:
            calls = [threads.submit(model.text, prompt) for prompt in "abcd"]
            while len(server.requests) < 2:
                time.sleep(0.01)
        assert all(isinstance(call.exception(timeout=20), ModelError) for call in calls)
    assert len(server.requests) == 2


def test_a_long_outage_is_not_waited_out_record_by_record():
    with ModelServer([Raw(500)]) as server, server.model(retries=1) as model:
        assert {outcome(model, str(number)) for number in range(100)} == {Outage}
    assert len(server.requests) < 10


def test_a_request_that_the_provider_refuses_is_not_repeated():
    with ModelServer([Raw(400, "prompt too long")]) as server, pytest.raises(BadReply, match="too long"):
        server.model().text("Hi")
    assert len(server.requests) == 1


def test_a_refused_key_names_its_variable_and_is_not_echoed(monkeypatch):
    monkeypatch.setenv("MY_KEY", "secret-value")
    with ModelServer([Raw(401, "secret-value is wrong")]) as server, pytest.raises(InputError) as error:
        server.model(api_key_env="MY_KEY").text("Hi")
    assert "MY_KEY" in str(error.value) and "secret-value" not in str(error.value)


def test_a_redirect_is_not_followed():
    with ModelServer(["Hello"]) as other:
        moved = Raw(307, headers={"Location": f"{other.url}/chat/completions"})
        with ModelServer([moved]) as server, pytest.raises(InputError, match="base URL"):
            server.model().text("Hi")
    assert not other.requests


def test_max_calls_caps_requests_and_a_rerun_goes_on():
    with ModelServer(["Hello"]) as server:
        for expected in (3, 5):
            with server.model(max_calls=3) as model:
                outcomes = list(threaded_map(lambda prompt: outcome(model, prompt), "abcde", workers=5))
            assert outcomes.count("Hello") == len(server.requests) == expected
    assert (model.usage.input_tokens, model.usage.output_tokens, model.usage.cached) == (20, 10, 3)


def test_a_dry_run_estimates_only_what_is_not_cached():
    with ModelServer(["Hello"]) as server, server.model(dry_run=True) as model:
        server.model().text("a")
        assert [outcome(model, prompt) for prompt in ("a", "四个汉字")] == ["Hello", NotCalled]
    assert (len(server.requests), model.usage.calls, model.usage.input_tokens) == (1, 1, 4)


@both_apis
def test_a_conversation_with_tools(wire_api):
    def script(request):
        return f"It is {request.tool_results[0]}" if request.tool_results else call_tool("add", a=1, b=2)

    tools = [Tool("add", "Add two numbers.", strict_object({"a": {"type": "number"}, "b": {"type": "number"}}))]
    messages = [{"role": "user", "content": "1 + 2?"}]
    with ModelServer(script) as server, server.model(wire_api=wire_api, strict_tools=True) as model:
        while (reply := model.turn(messages, tools)).tool_calls:
            results = [call.answer(str(sum(json.loads(call.arguments).values()))) for call in reply.tool_calls]
            messages += [reply.message, *results]
    assert reply.text == "It is 3"
    _, call, result = server.requests[1].messages
    assert result["tool_call_id"] == call["tool_calls"][0]["id"]
    definition = server.requests[0].body["tools"][0]
    assert definition.get("function", definition)["strict"] is True


def test_the_sdk_is_not_imported_until_a_call_is_made():
    code = "import sys, tripforge.llm as llm; llm.open_model('m', dry_run=True); sys.exit('openai' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("limit", [{"dry_run": True}, {"max_calls": 0}, {"no_cache": True}])
def test_a_limit_that_an_open_model_would_not_keep_is_refused(limit):
    with ModelServer(["Hello"]) as server:
        with pytest.raises(InputError, match=next(iter(limit))), using_model(server.model(), **limit):
            pass
        limited = server.model(dry_run=True, max_calls=0, cache=False)
        with using_model(limited, **limit) as lent:
            assert lent is limited
