"""How much an audit's findings weigh on an annotated query, which `annotate` and a release must agree on."""

from collections.abc import Iterable
from dataclasses import replace

from audit.drafting.annotation import is_annotated
from audit.drafting.basics import shares_rooms
from audit.drafting.evidence import reviewer_overrules_reader
from audit.drafting.personal_data import PERSONAL_CODES
from audit.findings import TEXT, Finding
from audit.queries.rules.trip import TRIP_MISMATCH
from audit.queries.solving import UNREALISTIC
from catalogs.catalog import Catalog
from tripforge.queries import Query


def weighed(query: Query, findings: Iterable[Finding], catalog: Catalog | None = None) -> list[Finding]:
    """A party may share the rooms that it asked for, and a reviewer overrule the reader. Plans must be realistic."""
    if not is_annotated(query):
        return list(findings)

    def is_excused(finding: Finding) -> bool:
        if finding.code == TRIP_MISMATCH.name and finding.ref.program is not None:
            return shares_rooms([query.programs[finding.ref.program]], query.trip)
        is_on_meaning = finding.ref == TEXT and finding.code not in PERSONAL_CODES
        return is_on_meaning and reviewer_overrules_reader(query, catalog)

    def weigh(finding: Finding) -> Finding:
        if finding.code == UNREALISTIC.name and not shares_rooms(query.programs, query.trip):
            return replace(finding, severity="error")
        return replace(finding, severity="warning") if finding.severity == "error" and is_excused(finding) else finding

    return list(map(weigh, findings))
