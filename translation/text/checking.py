"""Deciding whether a new text is verified, wrong or unverified, and marking its record so."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from audit.findings import Finding
from audit.settling import TextStatus, stamp_of, text_status, with_stamp
from audit.text import UNVERIFIED, verify_text
from catalogs.catalog import Catalog
from catalogs.plugins import load_catalog
from tripforge.queries import Query, Record
from tripforge.sandbox import Sandbox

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
        if by_model and self.status != "rule":
            record[AUTHOR_FIELD] = "model"
        return record


@dataclass(frozen=True)
class TextChecker:
    catalog: Catalog = field(default_factory=load_catalog)
    sandbox: Sandbox | None = None  # in the language of the new texts
    source_sandbox: Sandbox | None = None

    def check(self, query: Query, source: Query | None, names: Mapping[str, str] | None = None) -> CheckedText:
        """`names` has the new spelling of each place in the source's text."""
        query = replace(query, record=with_stamp(query.record, None))
        verdict = verify_text(query, source, sandbox=self.sandbox, source_sandbox=self.source_sandbox, names=names)
        findings = [found for found in verdict.findings if found.severity == "error" or found.code == UNVERIFIED.name]
        return CheckedText(query, text_status(query, findings), findings)
