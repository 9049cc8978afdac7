"""The review page and the calls behind it. They all run on one thread, so decisions never interleave."""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from translation.repair.edits import edited
from translation.review.decisions import Action, fingerprint
from translation.review.desk import Desk, Filter, UnderReview
from translation.review.terms import TermChange, TermDesk
from translation.review.views import View, case_view, findings_view, list_view
from tripforge.errors import InputError
from tripforge.loopback import LoopbackServer, json_body
from tripforge.pages import render_page
from tripforge.queries import Query
from tripforge.reading import typed

Call = TypeVar("Call")
_PAGE = Path(__file__).with_name("templates") / "review.html"


class _ListCall(msgspec.Struct):
    filter: Filter = Filter()
    offset: int = 0


class _CaseCall(msgspec.Struct):
    uid: str
    code: str = ""  # the kind of finding in view, if only one is
    text: str | None = None
    programs: list[str] | None = None


class _DecideCall(_CaseCall, kw_only=True):
    action: Action
    version: str  # of the record that the page shows
    note: str = ""


class _KindCall(msgspec.Struct):
    code: str
    action: Literal["accept", "keep"]
    uids: list[str]


class _UndoCall(msgspec.Struct):
    uids: list[str]
    save: int | None = None  # of the glossary entry that led to these edits


class _TermsCall(msgspec.Struct):
    search: str = ""
    uid: str = ""


class _Calls:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.terms = TermDesk(desk)

    def cases(self, call: _ListCall) -> View:
        return list_view(self.desk, call.filter, call.offset)

    def case(self, call: _CaseCall) -> View:
        case = self.desk.case(call.uid)
        return case_view(self.desk, case, call.code) | {"version": fingerprint(case.query)}

    def check(self, call: _CaseCall) -> View:
        case = self.desk.case(call.uid)
        return {"findings": findings_view(self.desk.audit(case, _drafted(case, call)))}

    def decide(self, call: _DecideCall) -> View:
        case = self.desk.case(call.uid)
        if call.version != fingerprint(case.query):
            raise InputError("This record was just changed elsewhere. Look at it again.")
        query, codes = case.query, [call.code] if call.code else []
        if call.action == "edit" and (query := _drafted(case, call)) is case.query:
            raise InputError("Nothing was changed. Keep the record instead.")
        if call.action == "accept":
            if not (repair := self.desk.proposal(case, call.code)):
                raise InputError("There is no proposal to accept. Edit the record, or keep it.")
            query, codes = repair.query, list(repair.codes)
        self.desk.record([self.desk.decision(case, call.action, query, codes, call.note)])
        return {"uids": [call.uid]}

    def decide_kind(self, call: _KindCall) -> View:
        return {"uids": self.desk.decide_kind(call.code, call.action, call.uids)}

    def undo(self, call: _UndoCall) -> View:
        if call.save is not None:
            self.terms.undo(call.save)
        cases = [case for case in map(self.desk.case, call.uids) if case.history]
        self.desk.record(self.desk.decision(case, "undo") for case in cases)
        return {"uids": [case.query.uid for case in cases]}


def _drafted(case: UnderReview, call: _CaseCall) -> Query:
    return edited(case.query, call.text, call.programs and [program for program in call.programs if program.strip()])


def review_server(desk: Desk, port: int = 0) -> LoopbackServer:
    calls = _Calls(desk)

    def route(name: str, kind: type[Call], answer: Callable[[Call], Any]) -> Route:
        async def endpoint(request: Request) -> Response:
            call = typed(await json_body(request), kind, "The request")
            desk.catch_up()
            return Response(msgspec.json.encode(answer(call)), media_type="application/json")

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    async def page(_: Request) -> Response:
        nonce = secrets.token_hex(16)
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline'; connect-src 'self'; "
            "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
        has_errors = bool(desk.select(Filter(severity="error"))[0])
        values = {"nonce": nonce, "who": desk.who, "name": desk.inputs.queries.name, "has_errors": has_errors}
        html = render_page(_PAGE, title="tripforge review", **values)
        return HTMLResponse(html, headers={"Content-Security-Policy": policy, "Cache-Control": "no-store"})

    routes = [
        Route("/", page),
        route("cases", _ListCall, calls.cases),
        route("uids", Filter, lambda wanted: [case.query.uid for case in desk.select(wanted)[0]]),
        route("case", _CaseCall, calls.case),
        route("check", _CaseCall, calls.check),
        route("decide", _DecideCall, calls.decide),
        route("decide-kind", _KindCall, calls.decide_kind),
        route("undo", _UndoCall, calls.undo),
        route("terms", _TermsCall, lambda call: calls.terms.find(call.search, call.uid)),
        route("term-preview", TermChange, calls.terms.preview),
        route("term-save", TermChange, calls.terms.save),
    ]
    return LoopbackServer(routes, port)
