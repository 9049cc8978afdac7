"""The records under review, each as the decisions so far have left it."""

import getpass
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Literal

from audit.findings import TEXT, Finding, errors_in
from audit.queries import Audited
from audit.settling import TextStatus, stamp, stamp_of, text_status, with_stamp
from audit.text import UNVERIFIED
from translation.repair.edits import edited
from translation.repair.inputs import Inputs
from translation.repair.repairer import Repair, excused_codes
from translation.review.decisions import Action, Decision, DecisionLog, fingerprint, now
from tripforge.errors import InputError
from tripforge.queries import Query


class UnderReview:
    """One record after some decisions. It never changes: a further decision makes a new one."""

    def __init__(self, given: Audited, query: Query, findings: list[Finding], history: Sequence[Decision] = ()) -> None:
        self.given = given
        self.query = query
        self.findings = findings  # of `query`
        self.history = history  # without what was undone
        self.open_kinds = frozenset((finding.severity, finding.code) for finding in self.open_findings)
        self.all_kinds = frozenset((finding.severity, finding.code) for finding in (*given.findings, *findings))
        self.searched = f"{query.uid}\n{query.text}\n{given.source.text if given.source else ''}".casefold()

    @property
    def decision(self) -> Decision | None:
        return self.history[-1] if self.history else None

    @property
    def kept(self) -> tuple[str, ...]:
        return self.history[-1].kept if self.history else ()

    @property
    def open_findings(self) -> list[Finding]:
        kept = self.kept
        return [finding for finding in self.findings if finding.severity != "note" and finding.code not in kept]

    @cached_property
    def final_query(self) -> Query:
        """The record to write. A person who keeps a text that the rules did not understand has verified it."""
        keeps = [made for made in self.history if made.action == "keep" and UNVERIFIED.name in made.codes]
        if not keeps or UNVERIFIED.name not in self.kept:
            return self.query
        record = with_stamp(self.query.record, stamp(self.query, "reviewer", keeps[-1].who))
        return replace(self.query, record=record, file=None)

    @cached_property
    def text_status(self) -> TextStatus:
        status = text_status(self.final_query, (finding for finding in self.findings if finding.ref == TEXT))
        earlier = stamp_of(self.query)  # the audit then leaves out its doubts
        return earlier.by if earlier and status == "rule" else status

    @property
    def new_errors(self) -> list[Finding]:
        """Errors that a decision brought in and that nobody has let stand."""
        known = {(finding.code, finding.ref) for finding in errors_in(self.given.findings)}
        return [error for error in errors_in(self.open_findings) if (error.code, error.ref) not in known]


@dataclass(frozen=True)
class Filter:
    status: Literal["open", "decided", "all"] = "open"
    severity: Literal["error", "warning", ""] = ""
    code: str = ""
    search: str = ""

    @property
    def takes_clean_records(self) -> bool:
        return self.status != "open" and not self.severity and not self.code


class Desk:
    def __init__(self, inputs: Inputs, log: DecisionLog, who: str | None = None) -> None:
        self.inputs = inputs
        self.repairer = inputs.repairer
        self.log = log
        self.who = who or _login_name()
        self.cases = {given.query.uid: UnderReview(given, given.query, given.findings) for given in inputs.audited()}
        self._fingerprints = {uid: fingerprint(case.query) for uid, case in self.cases.items()}
        self.retired: dict[str, Decision] = {}  # decisions about an earlier version of a record
        self.catch_up()

    def catch_up(self) -> None:
        """Take in the decisions that were added to the log, by us or by another program."""
        histories: dict[str, Sequence[Decision]] = {}
        for decision in self.log.unread():
            if not (case := self.cases.get(decision.uid)):
                continue
            if decision.fingerprint != self._fingerprints[decision.uid]:
                self.retired[decision.uid] = decision
                continue
            self.retired.pop(decision.uid, None)
            history = histories.get(decision.uid, case.history)
            histories[decision.uid] = history[:-1] if decision.action == "undo" else [*history, decision]
        for uid, history in histories.items():
            before, given = self.cases[uid], self.cases[uid].given
            query = edited(given.query, history[-1].text, history[-1].programs) if history else given.query
            same = (query.text, query.programs) == (before.query.text, before.query.programs)
            self.cases[uid] = UnderReview(given, query, before.findings if same else self.audit(before, query), history)

    def text_statuses(self) -> Counter[str]:
        return Counter(case.text_status for case in self.cases.values())

    def lost_decisions(self) -> list[str]:
        """The uids whose decision is retired, unless the record changed into just what was decided."""
        pairs = ((decision, self.cases[uid].given.query) for uid, decision in self.retired.items())
        return [d.uid for d, query in pairs if d.action != "undo" and not d.has_made(query)]

    def case(self, uid: str) -> UnderReview:
        if uid not in self.cases:
            raise InputError(f"{self.inputs.queries} has no query {uid!r}.")
        return self.cases[uid]

    def audit(self, case: UnderReview, query: Query) -> list[Finding]:
        return self.repairer.audit_again(case.given, query)

    def proposal(self, case: UnderReview, code: str = "") -> Repair | None:
        """The repair of one kind of finding; with none given, of the errors, or else of the first kind that has one."""
        current = Audited(case.query, case.given.source, case.findings)
        findings = case.open_findings
        errors = {error.code for error in errors_in(findings)}
        choices = [errors, *({other} for other in dict.fromkeys(f.code for f in findings) if other not in errors)]
        repairs = (self.repairer.propose(current, codes) for codes in choices if codes and (not code or code in codes))
        return next((repair for repair in repairs if repair.changes), None)

    def select(self, wanted: Filter) -> tuple[list[UnderReview], Counter[tuple[str, str]]]:
        """The matching cases, and how many each `(severity, code)` would match in place of `wanted.code`."""
        cases: Iterable[UnderReview] = self.cases.values()
        if wanted.status == "decided":
            cases = [case for case in cases if case.history]
        if search := wanted.search.strip().casefold():
            cases = [case for case in cases if search in case.searched]
        kinds_of = attrgetter("open_kinds" if wanted.status == "open" else "all_kinds")
        # Many cases have the same kinds, so each combination is looked at once.
        counts: Counter[tuple[str, str]] = Counter()
        matching = set()
        for kinds, times in Counter(map(kinds_of, cases)).items():
            shown = [kind for kind in kinds if wanted.severity in ("", kind[0])]
            counts.update(dict.fromkeys(shown, times))
            if any(wanted.code in ("", code) for _, code in shown) or wanted.takes_clean_records:
                matching.add(kinds)
        return [case for case in cases if kinds_of(case) in matching], counts

    def decision(
        self, case: UnderReview, action: Action, query: Query | None = None, codes: Collection[str] = (), note: str = ""
    ) -> Decision:
        """A decision that is not yet recorded. `query` is the new version; `codes` are the findings it is about."""
        given, query = case.given.query, query or case.query
        codes = sorted(codes or {finding.code for finding in case.open_findings})
        kept = {*case.kept, *codes} if action == "keep" else set(case.kept)
        if query is not case.query and kept:  # what was let stand does not excuse a new fault of its kind
            before = {(finding.code, finding.message) for finding in case.findings}
            kept -= {found.code for found in self.audit(case, query) if (found.code, found.message) not in before}
        if query is not case.query and action == "accept":
            kept |= excused_codes(case.findings, codes)
        return Decision(
            uid=given.uid,
            action=action,
            who=self.who,
            when=now(),
            fingerprint=self._fingerprints[given.uid],
            text=None if query.text == given.text else query.text,
            programs=None if query.programs == given.programs else query.programs,
            kept=tuple(sorted(kept)),
            codes=tuple(codes),
            note=note,
        )

    def record(self, decisions: Iterable[Decision]) -> None:
        self.log.append(decisions)
        self.catch_up()

    def decide_kind(self, code: str, action: Literal["accept", "keep"], uids: Iterable[str] | None = None) -> list[str]:
        """Decide one kind of finding where it is open, or only in `uids`, and give the uids. Others stay open."""
        decisions = []
        for case in self.cases.values() if uids is None else map(self.case, dict.fromkeys(uids)):
            if all(code != open_code for _, open_code in case.open_kinds):
                continue
            if action == "keep":
                decisions.append(self.decision(case, action, None, [code]))
            elif (repair := self.proposal(case, code)) and repair.settled:
                decisions.append(self.decision(case, action, repair.query, repair.codes))
        self.record(decisions)
        return [decision.uid for decision in decisions]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
