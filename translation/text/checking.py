"""Deciding whether a new text is verified, wrong or unverified, and marking its record so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from audit.findings import Finding
from audit.settling import TextStatus, stamp_of, text_status, with_stamp
from audit.text import UNVERIFIED, check_text
from catalogs.catalog import Catalog
from catalogs.plugins import load_catalog
from tripforge.dataset import Layout
from tripforge.llm import Model
from tripforge.plans import Plan
from tripforge.queries import Query, Record
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox

if TYPE_CHECKING:
    from audit.settling.stage import SettlingStage

AUTHOR_FIELD = "text_written_by"


class CheckedText(NamedTuple):
    query: Query  # with the stamp of whoever verified it, if the rules did not
    status: TextStatus
    findings: list[Finding]  # why it is wrong or unverified

    @property
    def own_errors(self) -> list[Finding]:
        """The errors that the text's source does not have too. No other wording of the source would mend those."""
        return [found for found in self.findings if found.severity == "error" and found.origin != "source"]

    @property
    def warnings(self) -> list[Finding]:
        """The findings to report when the text is written all the same."""
        return [replace(finding, severity="warning") for finding in self.findings]

    def marked(self, record: Record, *, by_model: bool) -> Record:
        """A record that has this text, saying what a release must know if the rules did not verify it."""
        record = with_stamp(record, stamp_of(self.query))
        record.pop(AUTHOR_FIELD, None)
        if by_model and self.status != "rule":
            record[AUTHOR_FIELD] = "model"
        return record


@dataclass(frozen=True)
class TextChecker:
    catalog: Catalog = field(default_factory=load_catalog)
    sandbox: Sandbox | None = None  # in the language of the new texts
    source_sandbox: Sandbox | None = None
    settling: "SettlingStage | None" = None
    dataset: Layout | None = None  # whose seed plans and counter-plans save the solver from making its own

    def settling_with(self, model: Model | None) -> "TextChecker":
        """The same checker, which also has the model settle by execution what the rules do not understand."""
        if model is None:
            return self
        from audit.settling.stage import SettlingStage

        return replace(self, settling=SettlingStage({self.sandbox.lang: self.sandbox} if self.sandbox else {}, model))

    def check(self, query: Query, source: Query | None, names: Mapping[str, str] | None = None) -> CheckedText:
        """`names` has the new spelling of each place in the source's text."""
        query = replace(query, record=with_stamp(query.record, None))
        findings = check_text(
            query, source, sandbox=self.sandbox, source_sandbox=self.source_sandbox, names=names, catalog=self.catalog
        )
        findings = [found for found in findings if found.severity == "error" or found.code == UNVERIFIED.name]
        status = text_status(query, findings)
        if status != "unverified" or self.settling is None:
            return CheckedText(query, status, findings)
        settled = self.settling.settle(query, findings, *self._proofs(query.uid))
        stamped = replace(query, record=with_stamp(query.record, settled.verification))
        return CheckedText(stamped, settled.text_status, settled.findings)

    def _proofs(self, uid: str) -> tuple[Plan | None, Sequence[Plan | None]]:
        if self.dataset is None:
            return None, ()
        seed, counters = self.dataset.seed_plan_file(uid), self.dataset.counter_plans_file(uid)
        return read_json(seed) if seed.is_file() else None, read_json(counters) if counters.is_file() else ()
