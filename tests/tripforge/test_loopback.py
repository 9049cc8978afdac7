import json
from http.client import HTTPConnection

import pytest
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.support.serving import running
from tripforge.errors import InputError
from tripforge.loopback import MAX_BODY_BYTES, LoopbackServer, json_body


@pytest.fixture(scope="module")
def port():
    async def echo(request):
        return JSONResponse(await json_body(request))

    with running(LoopbackServer([Route("/", echo, methods=["POST"])])) as url:
        yield int(url.rpartition(":")[2])


def post(port, body=b"[1]", **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/", body, {n.replace("_", "-"): v.format(port) for n, v in headers.items()})
    response = connection.getresponse()
    return response.status, json.load(response)


@pytest.mark.parametrize("headers", [{}, {"Host": "localhost:{}"}, {"Origin": "http://127.0.0.1:{}"}])
def test_its_own_pages_and_plain_clients_are_served(port, headers):
    assert post(port, **headers) == (200, [1])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid:{}"},
        {"Host": "127.0.0.1.rebound.invalid:{}"},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_foreign_hosts_and_origins_are_refused(port, headers):
    assert post(port, **headers)[0] == 403


@pytest.mark.parametrize(
    ("body", "why"), [(b"{", "JSON"), (b"\xff", "UTF-8"), (b" " * (MAX_BODY_BYTES + 1), "limit")], ids=range(3)
)
def test_a_bad_body_is_named(port, body, why):
    status, answer = post(port, body)
    assert status == 400 and why in answer["error"]


def test_a_port_in_use_is_named(port):
    with pytest.raises(InputError, match="--port"):
        LoopbackServer([], port)
