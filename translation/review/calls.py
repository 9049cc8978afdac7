"""The calls behind the page. Each that decides something says what its author saw, and has an id."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct

from audit.drafting.annotation import is_annotated
from translation.repair.edits import edited, with_trip
from translation.review import views
from translation.review.cases import Filter, UnderReview
from translation.review.decisions import Decision
from translation.review.desk import Desk
from translation.review.terms import TermChange, preview_view, terms_view
from translation.review.views import View
from translation.review.wishes import WishDesk, WishStep
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.queries import Query, Trip


class _ListCall(Struct):
    filter: Filter = Filter()
    index: int = 0
    uid: str = ""
    tab: str = ""


class _CaseCall(Struct):
    uid: str
    code: str = ""  # the kind of finding in view, if only one is
    lang: Lang = "en"
    index: int | None = None  # of the wish whose form is asked for


class _Draft(Struct):
    text: str
    programs: list[str]
    trip: Trip


class _DraftCall(Struct):
    uid: str
    draft: _Draft | None = None


class _DecideCall(_DraftCall, kw_only=True):
    id: str
    seen: str
    action: Literal["accept", "keep", "edit", "note"]
    codes: list[str] = []
    note: str = ""


class _KindPreviewCall(Struct):
    filter: Filter
    action: Literal["accept", "keep"]


class _KindCall(Struct):
    id: str
    code: str
    action: Literal["accept", "keep"]
    seen: list[tuple[str, str]]  # each uid with its version


class _UndoCall(Struct):
    id: str


class _HistoryCall(Struct):
    offset: int = 0


class _TermsCall(Struct):
    search: str = ""
    uid: str = ""


class _RenameCall(Struct):
    changes: list[TermChange]
    id: str = ""


class _WishCall(Struct):
    uid: str
    seen: str
    step: WishStep
    id: str = ""
    note: str = ""
    lang: Lang = "en"


class Calls:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._wishes = desk, WishDesk(desk)

    def by_name(self) -> dict[str, tuple[type, Callable[[Any], object]]]:
        """Each call's type of request, and what answers it."""
        desk = self._desk
        return {
            "cases": (_ListCall, self._cases),
            "case": (_CaseCall, self._case),
            "check": (_DraftCall, self._check),
            "decide": (_DecideCall, self._decide),
            "kind-preview": (_KindPreviewCall, self._kind_preview),
            "decide-kind": (_KindCall, self._decide_kind),
            "undo": (_UndoCall, lambda call: views.receipt_view(desk, desk.undo(call.id))),
            "history": (_HistoryCall, lambda call: views.history_view(desk, call.offset)),
            "terms": (_TermsCall, lambda call: terms_view(desk, call.search, call.uid)),
            "rename-preview": (_RenameCall, lambda call: preview_view(desk, call.changes)),
            "rename": (_RenameCall, self._rename),
            "feasibility": (_CaseCall, lambda call: self._wishes.feasibility_view(self._query(call.uid), call.lang)),
            "wish-form": (_CaseCall, lambda call: self._wishes.form_view(self._query(call.uid), call.index)),
            "wish-preview": (_WishCall, self._wish_preview),
            "wish": (_WishCall, self._wish),
        }

    def _query(self, uid: str) -> Query:
        return self._desk.case(uid).query

    def _record(self, *decisions: Decision | None) -> View:
        return views.receipt_view(self._desk, self._desk.record(filter(None, decisions)))

    def _cases(self, call: _ListCall) -> View:
        listed = views.list_view(self._desk, call.filter, call.index, call.uid)
        return listed | {"last_action": views.last_action_view(self._desk, call.tab)}

    def _case(self, call: _CaseCall) -> View:
        case = self._desk.case(call.uid)
        request = self._wishes.view(case.query, call.lang) if is_annotated(case.query) else None
        return views.case_view(self._desk, case, call.code, call.lang) | {"request": request}

    def _check(self, call: _DraftCall) -> View:
        desk, case = self._desk, self._desk.case(call.uid)
        query = _drafted(case, call.draft)
        findings = views.findings_view(desk, desk.audit(case, query))
        return {"findings": findings, "diffs": views.diff_view(desk, case.query, query)}

    def _decide(self, call: _DecideCall) -> View:
        case = self._desk.case(call.uid)
        query = _drafted(case, call.draft)
        if call.action in ("accept", "edit") and query is case.query and call.seen == case.version:
            raise InputError("Nothing was changed. Keep the record instead.")
        if fault := call.draft and self._desk.inputs.fault_in(query):
            raise InputError(f"{call.uid} cannot be saved: {fault}")
        return self._record(
            self._desk.decision(case, call.action, query, call.codes, call.note, seen=call.seen, id=call.id)
        )

    def _kind_preview(self, call: _KindPreviewCall) -> View:
        return views.kind_view(self._desk, call.filter, with_examples=call.action == "accept")

    def _decide_kind(self, call: _KindCall) -> View:
        cases = ((self._desk.case(uid), seen) for uid, seen in call.seen)
        decide = self._desk.kind_decision
        return self._record(*(decide(case, call.code, call.action, seen=seen, id=call.id) for case, seen in cases))

    def _rename(self, call: _RenameCall) -> View:
        return self._record(*(change.decision(self._desk, call.id) for change in call.changes))

    def _wish_preview(self, call: _WishCall) -> View:
        return self._wishes.preview_view(self._query(call.uid), call.step, call.lang)

    def _wish(self, call: _WishCall) -> View:
        return self._record(self._wishes.decision(self._desk.case(call.uid), call.step, call.seen, call.id, call.note))


def _drafted(case: UnderReview, draft: _Draft | None) -> Query:
    """A program whose box was emptied is taken out. One that was empty all along keeps its place."""
    if draft is None:
        return case.query
    programs = [program for program in draft.programs if program.strip() or program in case.query.programs]
    return with_trip(edited(case.query, draft.text, programs), draft.trip)
