"""Repairing one record: trying the rules' offers and keeping those that the audit finds better."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit.findings import TEXT, Finding, errors_in
from audit.queries import Audited, Sandboxes
from audit.queries.rules.source import STRUCTURE
from catalogs.plugins import Plugins, load_catalog
from translation.repair.edits import Change, changes_between, field_value
from translation.repair.evidence import Evidence, Rewrite, names_in
from translation.repair.rules import RULES, Basis, Mending, Offer, Rule, changes_meaning
from translation.text.checking import TextChecker
from tripforge.cities import BENCHMARK_CITIES, Cities, Lang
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
    plain_part: "Repair | None" = None  # its first steps, as far as they are right whatever else is wrong
    model_failure: str | None = None
    model_proposal: Query | None = None  # a model's mend that the evidence does not settle

    @property
    def settled(self) -> bool:
        return not self.remaining

    @property
    def applied(self) -> "Repair | None":
        """What may be written without a person: all of it if it leaves no fault, else its plain part."""
        return self if self.settled and self.changes else self.plain_part

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(change.reason for change in self.changes))

    def describe(self) -> str:
        remarks = self.reasons
        if self.changes_meaning:
            remarks.append("It changes what the query asks for.")
        if not self.settled:
            remarks.append("It does not mend everything.")
        return " ".join(remarks)


class _Step(NamedTuple):
    reason: str
    after: Mending
    is_plain: bool


class Repairer:
    rules: Sequence[Rule] = RULES

    def __init__(
        self, sandbox: SandboxSource = None, glossary_file: Path | None = None, plugin: Plugins = None
    ) -> None:
        self.sandbox = sandbox
        self.glossary_file = glossary_file
        self.sandboxes = Sandboxes.open(sandbox)
        self.catalog = load_catalog(plugin)

    @cached_property
    def _glossary(self) -> "Glossary | None":
        """Names made by rule are not the queries' names, so it takes an English sandbox or a glossary file."""
        langs = self.sandboxes.by_lang
        file = self.glossary_file if self.glossary_file and self.glossary_file.exists() else None
        if "zh" not in langs or not (file or "en" in langs):
            return None
        from translation.glossary import open_glossary

        return open_glossary(self.sandbox, file)

    @cached_property
    def cities(self) -> Cities:
        return next((sandbox.known_cities for sandbox in self.sandboxes.by_lang.values()), BENCHMARK_CITIES)

    def audit(self, query: Query, source: Query | None = None) -> list[Finding]:
        return self.sandboxes.audit(query, source, self.catalog)

    def outside_findings(self, given: Audited) -> list[Finding]:
        """Those that `audit` cannot make again."""
        return [finding for finding in given.findings if finding.code.startswith("model_")]

    def audit_again(self, given: Audited, query: Query) -> list[Finding]:
        """The findings of a new version. One from outside stands for as long as its field is unchanged."""
        if query is given.query:
            return given.findings
        outside = self.outside_findings(given)
        standing = [old for old in outside if field_value(query, old.ref) == field_value(given.query, old.ref)]
        return self.audit(query, given.source) + standing

    def text_checker(self, lang: Lang) -> TextChecker:
        return TextChecker(self.catalog, self.sandboxes.by_lang.get(lang), self.sandboxes.by_lang.get("zh"))

    def evidence(self, query: Query, source: Query | None) -> Evidence:
        places, source_names = partial(self._places, query), partial(self._source_names, query, source)
        return Evidence(source, self.catalog, self.cities, places, source_names, partial(self.audit, source=source))

    def _places(self, query: Query) -> Collection[str]:
        """A Chinese sandbox knows the English names of its hotels."""
        sandbox = self.sandboxes.for_query(query)
        names = self.cities.find(query.trip.target_city)
        if sandbox is None or names is None or names.in_lang(sandbox.lang) not in sandbox.cities:
            return ()
        city = sandbox.city(names.in_lang(sandbox.lang))
        if sandbox.lang == query.lang:
            return city.positions.keys()
        return {hotel.cells.get("hotelname_en", "") for hotel in city.rows("accommodation")}

    def _source_names(self, query: Query, source: Query | None) -> Collection[str]:
        if source is None or not (names := names_in(source)):
            return ()
        if source.lang == query.lang:
            return names
        if self._glossary is None:
            return ()
        meanings = (self._glossary.meanings(source.trip.target_city, name) for name in names)
        return {english for by_kind in meanings for english in by_kind.values()}

    def repair(self, given: Audited, codes: Collection[str] = ()) -> Repair:
        """Mend the errors, and the warnings with these codes, as far as the evidence settles them."""
        return self._mend(given, {error.code for error in errors_in(given.findings)} | set(codes), for_person=False)

    def propose(self, given: Audited, codes: Collection[str]) -> Repair:
        """Mend the findings with these codes in any way that a person might accept."""
        return self._mend(given, codes, for_person=True)

    def _mend(self, given: Audited, codes: Collection[str], *, for_person: bool) -> Repair:
        error_codes = {error.code for error in errors_in(given.findings)}
        let_stand, warning_codes = error_codes - set(codes), set(codes) - error_codes
        if for_person:
            let_stand |= excused_codes(given.findings, codes)
        evidence = self.evidence(given.query, given.source)

        def is_to_mend(finding: Finding) -> bool:
            return finding.code not in let_stand if finding.severity == "error" else finding.code in warning_codes

        def mending_of(query: Query) -> Mending:
            findings = self.audit_again(given, query)
            faults = list(filter(is_to_mend, findings))
            return Mending(query, findings, faults, evidence, lambda: self._glossary, for_person)

        mending = mending_of(given.query)
        meaning = for_person and any(map(changes_meaning, mending.faults))
        repair = Repair(given.query, given.source, (), tuple(mending.faults), tuple(sorted(codes)), meaning)
        all_plain = True
        for _ in range(_MAX_STEPS):
            steps = (_best_step(rule, mending, mending_of) for rule in self.rules)
            if not mending.faults or not (step := next(filter(None, steps), None)):
                break
            changes = changes_between(mending.query, step.after.query, step.reason, "rule")
            mending, all_plain = step.after, all_plain and step.is_plain
            repair = replace(
                repair, query=mending.query, changes=(*repair.changes, *changes), remaining=tuple(mending.faults)
            )
            if all_plain:
                repair = replace(repair, plain_part=repair)
        return repair


def excused_codes(findings: Sequence[Finding], codes: Collection[str]) -> set[str]:
    """Mending a fault that the source's program has too must leave a program that differs from the source's."""
    chosen = [finding for finding in findings if finding.code in codes and finding.ref != TEXT]
    return {STRUCTURE.name} - {finding.code for finding in findings} if any(map(changes_meaning, chosen)) else set()


def _best_step(rule: Rule, before: Mending, mending_of: Callable[[Query], Mending]) -> _Step | None:
    """A rule's first offer that is certain or mends everything, else the one that helps most, if any helps."""
    best, least = None, _badness(before)
    for offer in islice((offer for offer in rule(before) if offer.query is not before.query), _MAX_OFFERS):
        after = mending_of(offer.query)
        is_certain = offer.basis in (Basis.PLAIN, Basis.CERTAIN)
        if not is_certain and _badness(after) >= least:
            continue
        if step := _step_if_settled(offer, before, after):
            if is_certain or not after.faults:
                return step
            best, least = step, _badness(after)
    return best


def _step_if_settled(offer: Offer, before: Mending, after: Mending) -> _Step | None:
    """A text that is made to agree with its programs needs the evidence on their side, or a person."""
    if offer.basis is not Basis.PROGRAMS or before.for_person:
        return _Step(offer.reason, after, offer.basis is Basis.PLAIN)
    left = {(fault.code, fault.message) for fault in after.faults}
    mended = [fault for fault in before.faults if (fault.code, fault.message) not in left]
    rewrite = Rewrite(before.query, after.query.text, mended, before.evidence.catalog)
    if not before.evidence.settles(rewrite):
        return None
    brings_no_fault = {fault.code for fault in after.faults} <= {fault.code for fault in before.faults} - rewrite.codes
    return _Step(offer.reason, after, rewrite.is_plain and brings_no_fault)


def _badness(mending: Mending) -> tuple[int, int]:
    """Programs come first, because the text is judged against them."""
    in_programs = sum(fault.ref != TEXT for fault in errors_in(mending.faults))
    return in_programs, len(mending.faults)
