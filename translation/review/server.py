"""The review page and its server. The calls all run on one thread, so they never interleave."""

import secrets
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from audit.meanings import code_terms
from translation.review.calls import Calls
from translation.review.cases import Filter
from translation.review.desk import Desk
from tripforge.loopback import LoopbackServer, json_body
from tripforge.pages import render_page
from tripforge.reading import typed

_TEMPLATES = Path(__file__).with_name("templates")


def _first_filter(desk: Desk) -> Filter:
    """The most pressing work: drafted wishes, then errors, then whatever is open."""
    choices = Filter("unconfirmed"), Filter(severity="error")
    return next((wanted for wanted in choices if desk.select(wanted)[0]), Filter())


def _prepare_wording(desk: Desk) -> None:
    """The first programs that are put into words set up the whole catalog, which no click should wait for."""
    for case in islice(desk.cases.values(), 1):
        for program in case.query.programs:
            desk.inputs.in_plain_words(program, "en")


def review_server(desk: Desk, port: int = 0) -> LoopbackServer:
    _prepare_wording(desk)
    codes = {code for case in desk.cases.values() for _, code in case.all_kinds}
    meanings = {code: term["meaning"] for code, term in code_terms(codes, desk.inputs.codes_home).items()}

    def route(name: str, kind: type, answer: Callable[[Any], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            call: object = typed(await json_body(request), kind, "The request")
            desk.catch_up()
            return Response(msgspec.json.encode(answer(call)), media_type="application/json")

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    async def page(_: Request) -> Response:
        nonce = secrets.token_hex(16)
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; connect-src 'self'; "
            "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        desk.catch_up()
        setup = {"who": desk.who, "meanings": meanings, "filter": msgspec.to_builtins(_first_filter(desk))}
        values = {"nonce": nonce, "name": desk.inputs.queries.name, "setup": setup}
        html = render_page(_TEMPLATES / "review.html", title="tripforge review", **values)
        return HTMLResponse(html, headers={"Content-Security-Policy": policy, "Cache-Control": "no-store"})

    calls = (route(name, *call) for name, call in Calls(desk).by_name().items())
    return LoopbackServer([Route("/", page), *calls], port)
