import json
import logging
from base64 import b64encode

import pytest

from tests.support import providers
from tests.support.model_server import ModelServer, Raw, Say, call_tool, refusal
from tripforge.errors import InputError
from tripforge.llm import BadReply, CutOff, ModelError, Outage, Tool, open_model, resolve_settings, strict_object
from tripforge.llm.cache import default_cache_file


def hello(_request):
    return "Hello"


def test_the_deepseek_alias_names_a_live_model_and_turns_its_thinking_off():
    with ModelServer(providers.deepseek(hello)) as server, open_model("deepseek", base_url=server.url) as model:
        assert model.turn([{"role": "user", "content": "Hi"}]).reasoning == ""


@pytest.mark.parametrize(
    "script", [providers.deepseek(hello), [Raw(404, "Not Found")], [refusal(400, "Model Not Exist")]]
)
def test_an_unknown_model_gets_the_endpoints_list(script):
    with ModelServer(script, models=providers.DEEPSEEK_MODELS) as server, pytest.raises(InputError) as error:
        server.model(model="deepseek-chat").text("Hi")
    assert "It lists deepseek-flash, deepseek-v4-pro." in str(error.value) and "base URL" not in str(error.value)


def test_a_model_is_blamed_only_if_the_endpoint_blames_it_or_lists_others():
    with ModelServer([refusal(404, "The model `m` does not exist")]) as server, pytest.raises(InputError) as error:
        server.model().text("Hi")
    assert "base URL" not in str(error.value)
    with ModelServer([Raw(404, "Not Found")]) as server, pytest.raises(InputError, match="base URL"):
        server.model().text("Hi")


def test_a_reasoning_model_is_asked_in_its_own_way_from_then_on():
    with ModelServer(providers.openai_reasoning(hello)) as server, server.model(temperature=0, top_p=0.1) as model:
        assert [model.text(prompt) for prompt in "ab"] == ["Hello"] * 2
    assert (len(server.requests), server.requests[-1].body["max_completion_tokens"]) == (5, 4096)
    assert "no temperature or top_p" in model.usage.describe()


def test_a_setting_that_cannot_be_mended_stops_the_run():
    with ModelServer([refusal(400, "Unknown parameter: 'thinking'.")]) as server, pytest.raises(InputError):
        server.model().text("Hi")


def test_a_throttle_in_the_words_of_an_empty_account_is_waited_out():
    with ModelServer(providers.dashscope(hello, throttled=3)) as server, server.model(model="qwen3-8b") as model:
        assert list(model.map(model.text, "abcdef")) == ["Hello"] * 6


def test_flagged_inputs_fail_alone_however_many():
    with ModelServer(providers.openrouter(hello, "duel")) as server, server.model() as model:
        for number in range(10):
            with pytest.raises(Outage, match="flagged this one input"):
                model.text(f"duel {number}, 余额不足")
        assert model.text("Hi") == "Hello"


def test_a_status_inside_a_200_counts_as_that_status():
    with ModelServer([Raw(200, refusal(402, "No funds", code=402).body)]) as server, pytest.raises(Outage) as error:
        server.model().text("Hi")
    assert "out of credit" in str(error.value) and len(server.requests) == 1


@pytest.mark.parametrize("answer", [Say(None, "length"), Say("A", "MAX_TOKENS"), Say("<think>So", output_tokens=4096)])
def test_a_reply_that_met_the_token_limit_is_told_from_a_bad_one(answer):
    with ModelServer([answer]) as server, pytest.raises(CutOff):
        server.model().text("Hi")


@pytest.mark.parametrize(
    ("provider", "wire_api"),
    [(providers.deepseek, "chat"), (providers.gemini, "chat"), (providers.gemini, "responses")],
)
def test_every_turn_goes_back_as_the_provider_gave_it(provider, wire_api):
    steps = iter([call_tool("now"), "Shall I go on?", Say("Looking.", "tool_calls", [("now", {})]), "Done"])
    messages, tools = [{"role": "user", "content": "Hi"}], [Tool("now", "The time.", strict_object({}))]
    with ModelServer(provider(lambda _: next(steps))) as server:
        model = server.model(model="deepseek-v4-pro", wire_api=wire_api)
        while (reply := model.turn(messages, tools)).text != "Done":
            results = [call.answer("noon") for call in reply.tool_calls]
            messages += [reply.message, *(results or [{"role": "user", "content": "Yes"}])]
        bare = [{"role": "assistant", "content": "Shall I go on?", "name": "retold"}, *messages]
        with pytest.raises(Outage, match="passed back"):
            server.model(model="deepseek-v4-pro").turn(bare, tools)


ECHOES = {
    "refused key": lambda echo: refusal(401, echo),
    "refused request": lambda echo: refusal(400, echo),
    "web page": lambda echo: Raw(200, f"<p>{echo}</p>"),
    "long page": lambda echo: Raw(503, "." * 270 + echo),
    "finish reason": lambda echo: Say("", echo),
    "reply": lambda echo: Say(echo, reasoning=echo),
}


@pytest.mark.parametrize("answer", ECHOES.values(), ids=ECHOES)
@pytest.mark.parametrize("place", ["key", "password", "header"])
def test_no_secret_comes_back_from_a_server_that_echoes_it(place, answer, monkeypatch, caplog):
    secret = "q7z"
    monkeypatch.setenv("MY_KEY", secret)
    caplog.set_level(logging.DEBUG)
    with ModelServer(lambda request: answer(f"{secret} {json.dumps(request.headers)}")) as server:
        settings = {
            "key": {"api_key_env": "MY_KEY"},
            "password": {"base_url": server.url.replace("//", f"//ann:{secret}@")},
            "header": {"extra_headers": {"X-Token": f"Bearer {secret}"}},
        }
        with server.model(**settings[place], retries=1) as model:
            try:
                said = model.text("Hi")
            except (ModelError, InputError) as error:
                said = str(error)
    stored = "".join(file.read_text("latin-1") for file in default_cache_file().parent.glob("replies*"))
    basic = b64encode(f"ann:{secret}".encode()).decode()
    everything = f"{said} {model.usage.describe()} {model.settings} {stored} {caplog.text}"
    assert "***" in said and secret not in everything and basic not in everything
    assert (server.requests[0].headers["authorization"] == f"Basic {basic}") == (place == "password")


def test_a_placeholder_key_that_is_an_ordinary_word_spoils_no_reply(monkeypatch):
    monkeypatch.setenv("MY_KEY", "2")
    with ModelServer(["2 people, 120 yuan"]) as server:
        assert server.model(api_key_env="MY_KEY").text("Translate: 2 人") == "2 people, 120 yuan"


@pytest.mark.parametrize("url", ["http://ann:12/34@127.0.0.1:9/v1", "http://ann:12#34@127.0.0.1:9", "ann:12@127.0.0.1"])
def test_a_password_that_breaks_the_address_is_not_shown(url):
    with pytest.raises(InputError, match="percent-encoded") as error:
        resolve_settings("m", base_url=url)
    assert "ann" not in str(error.value)


def test_a_models_bad_tool_call_is_not_taken_for_an_unknown_model():
    answer = refusal(400, "The model called a tool that was not found", code="tool_use_failed")
    with ModelServer([answer]) as server, pytest.raises(BadReply):
        server.model().text("Hi")
