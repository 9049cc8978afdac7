import json
from pathlib import Path

import pytest

from tests.support.deepplanning import report
from tests.support.model_server import ModelServer
from tests.support.older_queries import chinese
from tripforge.errors import InputError
from tripforge.launch import run
from tripforge.llm import Model, open_model, resolve_settings, with_model
from tripforge.writing import write_jsonl

EXAMPLE = Path(__file__).parents[3] / "translation_api_config.example.json"
LOCAL = "http://127.0.0.1:9/v1"


@pytest.fixture
def config(tmp_path):
    def write(api, **sections):
        file = tmp_path / "config.json"
        file.write_text(json.dumps({"api": {"model": "m", **api}, **sections}), encoding="utf-8-sig")
        return file

    return write


@pytest.mark.parametrize(
    ("name", "sent", "host", "key", "top_p"),
    [
        ("DeepSeek", "deepseek-flash", "api.deepseek.com", "DEEPSEEK_API_KEY", 1e-8),
        ("deepseek/Reasoner", "Reasoner", "api.deepseek.com", "DEEPSEEK_API_KEY", 1e-8),
        ("gpt-4o", "gpt-4o", "api.openai.com", "OPENAI_API_KEY", 0.01),
        ("glm4-plus", "glm-4-plus", "open.bigmodel.cn", "ZHIPUAI_API_KEY", 0.01),
        ("zhipu/x", "x", "open.bigmodel.cn", "ZHIPUAI_API_KEY", 0.01),
        ("openai/x", "x", "api.openai.com", "OPENAI_API_KEY", None),
        ("Qwen/Qwen3", "Qwen/Qwen3", "api.openai.com", "OPENAI_API_KEY", None),
    ],
)
def test_aliases_use_their_own_providers_key(name, sent, host, key, top_p, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    settings = resolve_settings(name)
    assert (settings.model, settings.host, settings.api_key_env, settings.top_p) == (sent, host, key, top_p)


def test_no_model_is_used_unless_one_is_named(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    assert resolve_settings() is None
    monkeypatch.setenv("OPENAI_MODEL", "second")
    monkeypatch.setenv("CHINATRAVEL_OPENAI_MODEL", "first")
    assert resolve_settings() is None
    assert (resolve_settings(needed=True).model, resolve_settings("rule", needed=True)) == ("first", None)
    with pytest.raises(InputError, match="--model"):
        resolve_settings(base_url=LOCAL)


@pytest.mark.parametrize(
    ("variables", "sent"),
    [
        ({}, "EMPTY"),
        ({"OPENAI_BASE_URL": "HERE"}, "openai-key"),
        ({"CHINATRAVEL_OPENAI_API_KEY": "own-key"}, "own-key"),
        ({"CHINATRAVEL_OPENAI_API_KEY": "own-key", "CHINATRAVEL_OPENAI_BASE_URL": "HERE"}, "own-key"),
        ({"CHINATRAVEL_OPENAI_API_KEY": "own-key", "CHINATRAVEL_OPENAI_BASE_URL": LOCAL}, "EMPTY"),
    ],
)
def test_one_providers_key_is_never_sent_to_another(variables, sent, monkeypatch):
    keys = {"OPENAI_API_KEY": "openai-key", "DEEPSEEK_API_KEY": "other-key", "OPENAI_CUSTOM_HEADERS": "X-Key: other"}
    with ModelServer(["Hello"]) as server:
        for name, value in (keys | variables).items():
            monkeypatch.setenv(name, value.replace("HERE", server.url))
        open_model("deepseek", base_url=server.url).text("Hi")
    headers = server.requests[0].headers
    assert headers["authorization"] == f"Bearer {sent}" and "x-key" not in headers


def test_a_config_files_key_and_headers_stay_with_its_endpoint(config, monkeypatch):
    monkeypatch.setenv("TRANSLATION_API_KEY", "config-key")
    settings = resolve_settings(
        config=config({"url": "http://127.0.0.1:8/v1", "extra_headers": {"X-Key": "k"}}), base_url=LOCAL
    )
    assert settings.api_key_env != "TRANSLATION_API_KEY" and not settings.extra_headers


def test_a_config_file_shapes_the_request(config, monkeypatch):
    monkeypatch.setenv("TRANSLATION_API_KEY", "config-key")
    with ModelServer(["Hello"]) as server:
        api = {"base_url": f"{server.url}/chat/completions/", "auth_header": "api-key", "auth_scheme": ""}
        api |= {"extra_headers": {"X-Team": "a"}, "max_tokens_field": "max_completion_tokens", "temperature": 1}
        repair = {"api": {"temperature": None, "extra_body": {"thinking": {"type": "disabled"}}}}
        file = config(api, audit={"api": {"max_tokens": 99}, "repair": repair})
        with open_model(config=file, role="audit") as model:
            model.text("Hi")
            model.for_role("repair").text("Hi")
    audit, repair = server.requests
    assert (audit.path, audit.body["temperature"], model.usage.calls) == ("/v1/chat/completions", 1, 2)
    assert (audit.headers["api-key"], audit.headers["x-team"]) == ("config-key", "a")
    assert "authorization" not in audit.headers
    del repair.body["messages"]
    assert repair.body == {"model": "m", "max_completion_tokens": 99, "thinking": {"type": "disabled"}}


def test_variables_choose_the_wire_api_and_the_token_field(monkeypatch):
    monkeypatch.setenv("OPENAI_WIRE_API", "Responses")
    with ModelServer(["Hello"]) as server:
        open_model("m", base_url=server.url).text("Hi")
        monkeypatch.setenv("CHINATRAVEL_OPENAI_TOKEN_LIMIT_ARG", "")
        open_model("m", base_url=server.url).text("Hi")
    assert [request.path for request in server.requests] == ["/v1/responses"] * 2
    assert [request.body.get("max_output_tokens") for request in server.requests] == [4096, None]


@pytest.mark.parametrize(
    ("api", "message"),
    [
        ({"base_url": "localhost:8000"}, "not an address"),
        ({"base_url": LOCAL, "workers": 0}, "workers"),
        ({"base_url": LOCAL, "temprature": 1}, "'temperature'"),
        ({"base_url": LOCAL, "api_key": "sk-secret"}, "holds a key"),
        ({"base_url": LOCAL, "api_key_env": "sk-secret"}, "name of a variable"),
        ({"base_url": LOCAL, "auth_header": "api key"}, "header's name"),
        ({"api_key_env": "MY_KEY"}, "no endpoint"),
        ({"base_url": LOCAL, "model": ""}, "No model is named"),
    ],
)
def test_a_wrong_config_is_named_without_its_key(api, message, config):
    with pytest.raises(InputError, match=message) as error:
        resolve_settings(config=config(api))
    assert "sk-secret" not in str(error.value)


def test_a_missing_key_is_named_before_any_call(config):
    with ModelServer(["Hello"]) as server, pytest.raises(InputError, match="TRANSLATION_API_KEY"):
        open_model(config=config({"base_url": server.url})).text("Hi")
    assert not server.requests


def test_the_example_config_loads():
    assert resolve_settings(config=EXAMPLE, role="translation").temperature == 0.7


def test_a_command_gets_its_model_from_the_shared_options(capsys):
    @with_model()
    def greet(model: Model | None, name: str = "", workers: int | None = None):
        print(model.text(name), model.workers)

    with ModelServer(lambda request: f"Hello {request.prompt}") as server, pytest.raises(SystemExit):
        run(greet, ["--name", "you", "--workers", "3", *server.flags])
    out, err = capsys.readouterr()
    assert out == "Hello you 3\n" and "1 calls" in err


def test_commands_that_can_work_without_a_model_ignore_the_environments(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(Path("zh.jsonl"), chinese())
    Path("id_0.txt").write_text(report().replace("15:30-17:30 | attraction |", "15:30-17:30 see"), encoding="utf-8")
    commands = [
        ["audit", "queries", "--queries", "zh.jsonl"],
        ["repair", "--queries", "zh.jsonl"],
        ["translate", "queries", "--queries", "zh.jsonl", "--sandbox", "demo"],
        ["deepplanning", "convert", "--reports", "id_0.txt"],
    ]
    with ModelServer(["Hello"]) as server:
        for name, value in {"MODEL": "ambient", "BASE_URL": server.url, "API_KEY": "key"}.items():
            monkeypatch.setenv(f"OPENAI_{name}", value)
        outcomes = [cli(*command) for command in commands]
    assert not server.requests and all(outcome.code in (0, 1) and "Model:" not in outcome.err for outcome in outcomes)
