"""Repairing one record: trying the rules' offers and keeping those that the audit finds better."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from audit.findings import Finding, errors_in
from audit.queries import Audited, Sandboxes
from audit.queries.rules.source import STRUCTURE
from translation.repair.edits import TEXT, Change, changes_between, field_value
from translation.repair.rules import RULES, Job, Rule, changes_meaning
from tripforge.queries import Query
from tripforge.sandbox.locate import SandboxSource

if TYPE_CHECKING:
    from translation.glossary import Glossary

_MAX_STEPS = 40
_MAX_OFFERS = 60  # of one rule in one step


@dataclass(frozen=True)
class Repair:
    query: Query  # as far as it got
    source: Query | None
    changes: tuple[Change, ...]
    remaining: tuple[Finding, ...]  # of the faults that it set out to mend, or that it brought to light
    codes: tuple[str, ...]
    changes_meaning: bool = False
    model_failure: str | None = None

    @property
    def settled(self) -> bool:
        return not self.remaining

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(change.reason for change in self.changes))

    def describe(self) -> str:
        remarks = ["It changes what the query asks for."] * self.changes_meaning
        return " ".join([*self.reasons, *remarks, *["It does not mend everything."] * (not self.settled)])


class Repairer:
    rules: Sequence[Rule] = RULES

    def __init__(self, sandbox: SandboxSource = None, glossary_file: Path | None = None) -> None:
        self.sandbox = sandbox
        self.glossary_file = glossary_file
        self.sandboxes = Sandboxes.open(sandbox)

    @cached_property
    def _glossary(self) -> "Glossary | None":
        """Names made by rule are not the queries' names, so it takes an English sandbox or a glossary file."""
        langs = self.sandboxes.by_lang
        file = self.glossary_file if self.glossary_file and self.glossary_file.exists() else None
        if "zh" not in langs or not (file or "en" in langs):
            return None
        from translation.glossary import open_glossary

        return open_glossary(self.sandbox, file)

    def audit(self, query: Query, source: Query | None = None) -> list[Finding]:
        return self.sandboxes.audit(query, source)

    def outside_findings(self, given: Audited) -> list[Finding]:
        """Those that `audit` cannot make again."""
        return [finding for finding in given.findings if finding.code.startswith("model_")]

    def audit_again(self, given: Audited, query: Query) -> list[Finding]:
        """The findings of a new version. One from outside stands for as long as its field is unchanged."""
        if query is given.query:
            return given.findings
        outside = self.outside_findings(given)
        standing = [old for old in outside if field_value(query, old.field) == field_value(given.query, old.field)]
        return self.audit(query, given.source) + standing

    def repair(self, given: Audited, codes: Collection[str] = ()) -> Repair:
        """Mend the errors, and the warnings with these codes, without guessing or changing what is asked for."""
        return self._mend(given, {error.code for error in errors_in(given.findings)} | set(codes), for_person=False)

    def propose(self, given: Audited, codes: Collection[str]) -> Repair:
        """Mend the findings with these codes in any way that a person might accept."""
        return self._mend(given, codes, for_person=True)

    def _mend(self, given: Audited, codes: Collection[str], *, for_person: bool) -> Repair:
        error_codes = {error.code for error in errors_in(given.findings)}
        let_stand, warning_codes = error_codes - set(codes), set(codes) - error_codes
        if for_person:
            let_stand |= excused_codes(given.findings, codes)

        def job_for(query: Query) -> Job:
            findings = self.audit_again(given, query)
            faults = [
                f for f in findings if (f.code not in let_stand if f.severity == "error" else f.code in warning_codes)
            ]
            return Job(query, given.source, findings, faults, lambda: self._glossary, for_person)

        job = job_for(given.query)
        meaning = for_person and any(map(changes_meaning, job.faults))
        changes: list[Change] = []
        for _ in range(_MAX_STEPS):
            steps = (_best_step(rule, job, job_for) for rule in self.rules)
            if not job.faults or not (step := next(filter(None, steps), None)):
                break
            reason, after = step
            changes += changes_between(job.query, after.query, reason, "rule")
            job = after
        return Repair(job.query, job.source, tuple(changes), tuple(job.faults), tuple(sorted(codes)), meaning)


def excused_codes(findings: Sequence[Finding], codes: Collection[str]) -> set[str]:
    """Mending a fault that the source's program has too must leave a program that differs from the source's."""
    chosen = [finding for finding in findings if finding.code in codes and finding.field != TEXT]
    return {STRUCTURE.name} - {finding.code for finding in findings} if any(map(changes_meaning, chosen)) else set()


def _best_step(rule: Rule, job: Job, job_for: Callable[[Query], Job]) -> tuple[str, Job] | None:
    """A rule's first offer that is certain or mends everything, else the one that helps most, if any helps."""
    best, least = None, _badness(job)
    for offer in islice((offer for offer in rule(job) if offer.query is not job.query), _MAX_OFFERS):
        after = job_for(offer.query)
        if offer.certain or not after.faults:
            return offer.reason, after
        if _badness(after) < least:
            best, least = (offer.reason, after), _badness(after)
    return best


def _badness(job: Job) -> tuple[int, int]:
    """Programs come first, because the text is judged against them."""
    in_programs = sum(fault.field != TEXT for fault in errors_in(job.faults))
    return in_programs, len(job.faults)
