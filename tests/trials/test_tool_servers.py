import asyncio
import json
import sys
import threading
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from trials.tools.http import tools_server

EVERY_ATTRACTION = {"city": "Beijing", "key": "name", "op": "contains", "value": ""}


def test_the_command_line_pages_for_each_client(cli, monkeypatch):
    monkeypatch.setenv("CHINATRAVEL_LANG", "en")

    def call(*arguments):
        return cli("tools", "call", *arguments, "--sandbox", "demo")

    assert call("attractions_select", json.dumps(EVERY_ATTRACTION)).json["data"]["page"] == 1
    other = call("next_page", "--client", "other")
    assert (other.code, other.json["success"]) == (1, False)
    assert [call("next_page").json["data"]["page"] for _ in range(2)] == [2, 3]
    assert call("attractions_keys", '{"city": "北京"}', "--lang", "zh").code == 0
    assert cli("tools", "list", "--format", "chat").json["tools"][0]["function"]["name"] == "attractions_keys"


@pytest.fixture
def send(demo_en):
    server = tools_server(demo_en)
    thread = threading.Thread(target=server.run)
    thread.start()

    def send(path, body=None, headers=(), jar=None):
        request = Request(server.url + path, None if body is None else json.dumps(body).encode(), dict(headers))
        try:
            with build_opener(ProxyHandler({}), HTTPCookieProcessor(jar)).open(request) as response:
                return json.load(response)
        except HTTPError as error:
            with error:
                return error.code

    yield send
    server.stop()
    thread.join()


def test_http_keeps_a_cursor_for_each_client(send):
    select, turn, jar = (
        {"tool": "attractions_select", "arguments": EVERY_ATTRACTION},
        {"tool": "next_page"},
        CookieJar(),
    )
    first = send("/call", select)["client"]
    send("/call", select, jar=jar)
    assert [send("/call", turn | {"client": first})["data"]["page"] for _ in range(2)] == [2, 3]
    assert send("/call", turn, jar=jar)["data"]["page"] == 2
    assert send("/call", turn, {"X-Client-Id": first})["data"]["page"] == 4
    assert '"client"' in send("/call", turn)["error"]


def test_http_refuses_bad_requests_and_other_origins(send):
    assert send("/health")["service"] == "chinatravel-agent-env"
    assert send("/tools?format=responses&strict=1")["tools"][0]["strict"]
    assert [send("/call", []), send("/tools?format=x"), send("/nowhere")] == [400, 400, 404]
    assert send("/call", {"tool": "next_page"}, {"Origin": "null"}) == 403


def test_the_official_mcp_client_lists_calls_and_pages():
    from mcp import Client, StdioServerParameters

    arguments = ["tools", "mcp", "--sandbox", "demo", "--lang", "en"]
    server = StdioServerParameters(command=str(Path(sys.executable).with_name("tripforge")), args=arguments)

    async def session():
        async with Client(server) as client:
            await client.call_tool("attractions_select", EVERY_ATTRACTION)
            return await client.list_tools(), await client.call_tool("next_page"), await client.call_tool("goto", {})

    listed, page, failure = asyncio.run(session())
    assert len(listed.tools) == 21
    assert (page.is_error, json.loads(page.content[0].text)["data"]["page"]) == (False, 2)
    assert (failure.is_error, json.loads(failure.content[0].text)["error_type"]) == (True, "ValidationError")
