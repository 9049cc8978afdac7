"""The records under review, and the one door through which decisions reach them."""

import getpass
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice, takewhile
from typing import Literal

from msgspec.structs import replace

from audit.drafting.annotation import is_annotated
from audit.findings import Finding, errors_in
from audit.queries import Audited
from audit.queries.rules.vocabulary import NO_SUCH_NAME
from audit.text import UNVERIFIED
from translation.glossary.entries import Term
from translation.glossary.sheet import GLOSSARY_FILE
from translation.repair.inputs import Inputs
from translation.repair.repairer import Repair, Repairer, excused_codes
from translation.review.cases import UNCONFIRMED, Filter, UnderReview, as_reviewed
from translation.review.conflicts import Conflict, Receipt
from translation.review.decisions import Action, Decision, DecisionLog, changes_from, fingerprint, now
from translation.review.history import History
from translation.review.older_renames import older_renames
from translation.review.renames import Named, Renames, mentions, named
from tripforge.errors import InputError
from tripforge.queries import Query

__all__ = ["Desk", "Filter", "UnderReview"]

_CONFIRMING = {UNCONFIRMED.name, UNVERIFIED.name}  # of a drafted request: to keep either is to confirm all of it
_RECORDS_OF_A_RENAME = 20


class Desk:
    def __init__(self, inputs: Inputs, log: DecisionLog, who: str | None = None) -> None:
        self.inputs = inputs
        self.log = log
        self.who = who or _login_name()
        self.names = Renames(inputs, inputs.glossary or log.file.with_name(GLOSSARY_FILE))
        self.cases: dict[str, UnderReview] = {}
        for audited in inputs.audited():
            given = audited._replace(findings=as_reviewed(audited.query, audited.findings))
            self.cases[given.query.uid] = UnderReview(given, given.query, given.findings)
        self.history = History({uid: case.query for uid, case in self.cases.items()})
        lines = log.unread()
        older = list(takewhile(lambda line: line.format_version == 1, lines))
        self._take(chain(older, older_renames(self.history, self.names), lines[len(older) :]))

    # The state

    @property
    def repairer(self) -> Repairer:
        return self.names.repairer

    def catch_up(self) -> None:
        """Take in the decisions that were added to the log, by us or by another program."""
        self._take(self.log.unread())

    def _take(self, decisions: Iterable[Decision]) -> None:
        moved: set[str] = set()
        for decision in filter(self.history.take, decisions):
            if rename := decision.rename:
                self.names.take(self.history.positions[decision.key], decision, rename)
                moved.update(case.query.uid for case in self.naming(rename.term, rename.old, rename.new))
            else:
                moved.add(decision.uid)
        for uid in moved:
            before, standing = self.cases[uid], tuple(self.history.standing[uid])
            query = self._left_by(before.given, standing)
            findings = before.findings if query.record == before.query.record else self.audit(before, query)
            self.cases[uid] = UnderReview(before.given, query, findings, standing)

    def _left_by(self, given: Audited, decisions: Sequence[Decision]) -> Query:
        query = decisions[-1].made_of(given.query) if decisions else given.query
        since = self.history.positions[decisions[-1].key] if decisions else 0
        query = self.names.followed(query, given.source, since)
        return given.query if query.record == given.query.record else query

    def undecided(self, case: UnderReview) -> UnderReview:
        """A record with none of its own decisions. It still has the new names, or it would not fit the sandbox."""
        query = self._left_by(case.given, ())
        return UnderReview(case.given, query, self.audit(case, query))

    def naming(self, term: Term, *names: str) -> list[UnderReview]:
        """The records that have a term under one of these names."""
        cases = (case for case in self.cases.values() if self.names.bears_on(term, case.query.trip))
        return [case for case in cases if any(mentions(case.query, name) for name in names)]

    def case(self, uid: str) -> UnderReview:
        if uid not in self.cases:
            raise InputError(f"{self.inputs.queries} has no query {uid!r}.")
        return self.cases[uid]

    def select(self, wanted: Filter) -> tuple[list[UnderReview], Counter[tuple[str, str]]]:
        return wanted.select(self.cases.values())

    def text_statuses(self) -> Counter[str]:
        return Counter(case.text_status for case in self.cases.values())

    def lost_decisions(self) -> list[str]:
        """The uids whose decision is retired, unless the record changed into just what was decided."""
        pairs = ((decision, self.cases[uid].given.query) for uid, decision in self.history.retired.items())
        return [d.uid for d, query in pairs if d.action != "undo" and not d.has_made(query)]

    def audit(self, case: UnderReview, query: Query) -> list[Finding]:
        if query is case.given.query:
            return case.given.findings
        findings = as_reviewed(query, self.repairer.audit_again(case.given, query))
        # A Chinese sandbox, when it is the only one, knows its hotels by their old English names.
        new_names = [repr(entry.en) for entry in self.names.changed if "en" not in self.repairer.sandboxes.by_lang]
        return [f for f in findings if f.code != NO_SUCH_NAME.name or not any(name in f.message for name in new_names)]

    def proposal(self, case: UnderReview, code: str = "") -> Repair | None:
        """The repair of one kind of finding; with none given, of the errors, or else of the first kind that has one."""
        current, findings = Audited(case.query, case.given.source, case.findings), case.open_findings
        errors = {error.code for error in errors_in(findings)}
        choices = [errors, *({other} for other in dict.fromkeys(f.code for f in findings) if other not in errors)]
        if code:
            choices = [{code} & case.open_codes]
        repairs = (self.repairer.propose(current, codes) for codes in choices if codes)
        return next((repair for repair in repairs if repair.changes), None)

    def also_rewritten(self, case: UnderReview, repair: Repair) -> list[str]:
        """The other kinds of finding that a proposal takes away, as when two are about one clause."""
        if not (others := case.open_codes - set(repair.codes) - _CONFIRMING):
            return []
        return sorted(others - {finding.code for finding in self.audit(case, repair.query)})

    # Making decisions, which are not yet recorded

    def decision(
        self,
        case: UnderReview,
        action: Action,
        query: Query | None = None,
        codes: Collection[str] = (),
        note: str = "",
        *,
        seen: str | None = None,
        id: str | None = None,
    ) -> Decision:
        """`query` is the new version, and `codes` the findings that it is about, by default all that are open.

        `seen` is the version that the author saw. Decisions with one `id` are one action, which is done only once.
        """
        query, codes = query or case.query, sorted(codes or case.open_codes)
        kept = {*case.kept, *codes} if action == "keep" else set(case.kept)
        if query is not case.query and kept:  # what was let stand does not excuse a new fault of its kind
            before = {(finding.code, finding.message) for finding in case.findings}
            kept -= {found.code for found in self.audit(case, query) if (found.code, found.message) not in before}
            kept -= {UNVERIFIED.name} if action != "keep" else set()  # nobody has confirmed the new version
        if query is not case.query and action == "accept":
            kept |= excused_codes(case.findings, codes)
        if is_annotated(query) and kept & _CONFIRMING:
            from audit.drafting import confirm_query

            query, kept = confirm_query(query, self.who), kept - _CONFIRMING
        decision = self._begun(action, case.query.uid, case.version if seen is None else seen, note, id)
        if action == "note":
            return decision
        return replace(decision, **changes_from(case.given.query, query), kept=tuple(sorted(kept)), codes=tuple(codes))

    def renaming(
        self, term: Term, english: str, note: str = "", *, seen: str | None = None, id: str | None = None
    ) -> Decision:
        """Give a term another English name. `seen` is the name that the author saw."""
        cases = self.naming(term, self.names.entry(term).en) or self.cases.values()
        uids = (case.query.uid for case in islice(cases, _RECORDS_OF_A_RENAME))
        rename = self.names.rename(term, english, {uid: self.history.fingerprints[uid] for uid in uids})
        return replace(self._begun("rename", "", rename.old if seen is None else seen, note, id), rename=rename)

    def _begun(self, action: Action, uid: str, seen: str, note: str, action_id: str | None) -> Decision:
        return Decision(
            id=action_id or secrets.token_hex(8),
            uid=uid,
            action=action,
            who=self.who,
            when=now(),
            fingerprint=self.history.fingerprints.get(uid, ""),
            seen=seen,
            note=note,
        )

    def kind_decision(
        self, case: UnderReview, code: str, action: Literal["accept", "keep"], *, seen: str, id: str
    ) -> Decision | None:
        """A decision on one kind of finding alone; None if it is not open, or no proposal mends just that."""
        is_stale = seen != case.version  # a conflict, whatever is proposed now
        if is_stale or (action == "keep" and code in case.open_codes):
            return self.decision(case, action, None, [code], seen=seen, id=id)
        repair = self.proposal(case, code) if action == "accept" else None
        if repair and repair.settled and not self.also_rewritten(case, repair):
            return self.decision(case, action, repair.query, [code], id=id)
        return None

    # Recording them

    def record(self, decisions: Iterable[Decision]) -> Receipt:
        """Log each decision that is new and was made on the present state. The others change nothing."""
        receipt, sent = Receipt(), sorted(decisions, key=lambda decision: decision.rename is not None)
        if not sent:
            return receipt
        with self.log.locked():
            self.catch_up()
            lines: dict[tuple[str, str | Term], Decision] = {}
            by_uid: dict[str, list[Decision]] = defaultdict(list)  # the renames are under ""
            for decision in sent:
                if decision.key in self.history.positions or decision.key in lines:
                    receipt.repeated.append(decision)
                elif self._is_so_already(decision):
                    receipt.repeated.append(decision)
                    if decision.uid:  # its note is kept, and so is its id, or it could come back after an undo
                        lines[decision.key] = self._begun("note", decision.uid, "", decision.note, decision.id)
                elif conflict := self._conflict(decision, by_uid[decision.uid]):
                    receipt.conflicts.append(conflict)
                else:
                    receipt.recorded.append(decision)
                    lines[decision.key] = decision
                    by_uid[decision.uid].append(decision)
            self.log.append(list(lines.values()))
            self.catch_up()
            self.names.write_rows(receipt.recorded)
        return receipt

    def _is_so_already(self, decision: Decision) -> bool:
        """Whether someone else came to the very same result."""
        if decision.rename:
            return not decision.undoes and self.names.entry(decision.rename.term).en == decision.rename.new
        case = self.case(decision.uid)
        if not case.history or decision.seen == case.version:
            return False
        saw_same_content = decision.seen.partition(".")[0] == fingerprint(case.query)
        changes_nothing = decision.made_of(case.given.query).record == case.query.record
        is_settled = case.open_codes.isdisjoint(decision.codes)
        if decision.action == "keep":
            return changes_nothing and saw_same_content and is_settled
        mends = decision.action == "edit" or (decision.action == "accept" and set(case.kept).isdisjoint(decision.codes))
        return mends and changes_nothing and not saw_same_content and (is_settled or decision.action == "edit")

    def _conflict(self, decision: Decision, beside: Sequence[Decision]) -> Conflict | None:
        """`beside` are the decisions on its record, or the renames, that are about to be recorded with it."""
        if decision.rename:
            pending: dict[Named, str] = {named(d.rename.term): d.rename.new for d in beside if d.rename}
            return self.names.conflict(decision, decision.rename, pending)
        if decision.action == "note":
            return None
        case = self.case(decision.uid)
        rivals = [other for other in beside if other.action != "note"]
        if decision.undoes:
            earlier = [made.id for made in case.history[:-1]]
            if decision.undoes not in earlier:
                return None
            wanted = self._left_by(case.given, case.history[: earlier.index(decision.undoes)])
        elif decision.seen == case.version and not rivals:
            return None
        else:
            wanted = decision.made_of(case.given.query)
        return Conflict(decision, (*case.history, *rivals), case.query, wanted)

    def undo(self, action_id: str) -> Receipt:
        """Undo an action in each record and name where nothing has been decided on top of it."""
        with self.log.locked():
            self.catch_up()
            if action_id not in self.history.actions:
                raise InputError(f"{self.log.file} has no action {action_id!r} on these queries.")
            undos = []
            for made in reversed(self.history.actions[action_id]):
                rename = made.rename and replace(made.rename, old=made.rename.new, new=made.rename.old)
                undo = self._begun("undo", made.uid, rename.old if rename else "", "", f"undo-{action_id}")
                if self.history.stands(made):
                    undos.append(replace(undo, undoes=action_id, rename=rename, codes=made.codes))
            return self.record(undos)

    def decide_kind(self, code: str, action: Literal["accept", "keep"], uids: Iterable[str] | None = None) -> list[str]:
        """Decide one kind of finding where it is open, or only in `uids`, as one action, and give the uids decided."""
        self.catch_up()
        cases, action_id = map(self.case, self.cases if uids is None else dict.fromkeys(uids)), secrets.token_hex(8)
        decisions = (self.kind_decision(case, code, action, seen=case.version, id=action_id) for case in cases)
        return [decision.uid for decision in self.record(filter(None, decisions)).recorded]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "unknown"
