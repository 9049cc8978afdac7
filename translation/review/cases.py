"""A record under review, and the ways to choose among them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Literal

from audit.drafting.annotation import annotation_of, is_annotated
from audit.findings import PROGRAMS, TEXT, Code, Finding, errors_in
from audit.queries import Audited
from audit.settling import TextStatus, stamp, stamp_of, text_status, with_stamp
from audit.text import UNVERIFIED
from translation.review.decisions import Decision, fingerprint
from tripforge.hashing import digest
from tripforge.queries import Query

UNCONFIRMED = Code("wishes_unconfirmed", "warning", "A person has yet to confirm a request's drafted wishes.", "source")
Status = Literal["open", "unverified", "unconfirmed", "decided", "all"]
_QUEUES = {"unverified": UNVERIFIED.name, "unconfirmed": UNCONFIRMED.name}


def as_reviewed(query: Query, findings: list[Finding]) -> list[Finding]:
    """A drafted request is open until a person has confirmed all of it. Then its findings count as in a release."""
    if not is_annotated(query):
        return findings
    if (annotation := annotation_of(query)).is_confirmed:
        from audit.drafting.weighing import weighed

        return list(weighed(query, findings))
    confirmed = sum(bool(note.confirmed_by) for note in annotation.programs)
    message = f"{confirmed} of {len(annotation.programs)} programs are confirmed."
    return [*findings, UNCONFIRMED.at(query.uid, PROGRAMS, message)]


def turn_after(history: Sequence[Decision]) -> str:
    """The part of a version that names the last decision, since one that keeps a record changes nothing in it."""
    return digest(history[-1].id)[:8] if history else ""


class UnderReview:
    """One record after some decisions. It never changes: a further decision makes a new one."""

    def __init__(self, given: Audited, query: Query, findings: list[Finding], history: Sequence[Decision] = ()) -> None:
        self.given = given
        self.query = query
        self.findings = findings  # of `query`
        self.history = history  # without notes, and without what was undone
        self.open_kinds = frozenset((finding.severity, finding.code) for finding in self.open_findings)
        self.all_kinds = frozenset((finding.severity, finding.code) for finding in (*given.findings, *findings))
        self.searched = f"{query.uid}\n{query.text}\n{given.source.text if given.source else ''}".casefold()

    @cached_property
    def version(self) -> str:
        """Names this state of the record. A decision holds only on the version that its author saw."""
        return ".".join(filter(None, (fingerprint(self.query), turn_after(self.history))))

    @property
    def decision(self) -> Decision | None:
        return self.history[-1] if self.history else None

    @property
    def kept(self) -> tuple[str, ...]:
        return self.history[-1].kept if self.history else ()

    @property
    def is_changed(self) -> bool:
        return self.query is not self.given.query

    @property
    def open_findings(self) -> list[Finding]:
        kept = self.kept
        return [finding for finding in self.findings if finding.severity != "note" and finding.code not in kept]

    @property
    def open_codes(self) -> set[str]:
        return {code for _, code in self.open_kinds}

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
    """The statuses `unverified` and `unconfirmed` are queues: of texts to verify, and of wishes to confirm."""

    status: Status = "open"
    severity: Literal["error", "warning", ""] = ""
    code: str = ""
    search: str = ""

    @property
    def kind(self) -> str:
        """The one kind of finding that is in view, if only one is."""
        return _QUEUES.get(self.status, self.code)

    def _searched(self, cases: Iterable[UnderReview]) -> list[UnderReview]:
        if self.status == "decided":
            cases = (case for case in cases if case.history or case.is_changed)
        search = self.search.strip().casefold()
        return [case for case in cases if search in case.searched]

    def select(self, cases: Iterable[UnderReview]) -> tuple[list[UnderReview], Counter[tuple[str, str]]]:
        """The matching cases, and how many each `(severity, code)` would match in place of `code`."""
        cases = self._searched(cases)
        is_browsing = self.status in ("decided", "all")
        severity = "" if self.status in _QUEUES else self.severity
        takes_clean_records = is_browsing and not severity and not self.kind
        kinds_of = attrgetter("all_kinds" if is_browsing else "open_kinds")
        # Many cases have the same kinds, so each combination is looked at once.
        counts: Counter[tuple[str, str]] = Counter()
        matching = set()
        for kinds, times in Counter(map(kinds_of, cases)).items():
            shown = [kind for kind in kinds if severity in ("", kind[0])]
            counts.update(dict.fromkeys(shown, times))
            if takes_clean_records or any(self.kind in ("", code) for _, code in shown):
                matching.add(kinds)
        return [case for case in cases if kinds_of(case) in matching], counts
