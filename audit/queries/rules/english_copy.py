"""The English copy that older Chinese records carry in `nature_language_en` says what the Chinese says."""

from collections.abc import Iterator
from dataclasses import replace

from audit.findings import Finding, errors_in
from audit.queries.case import Case
from audit.text import check_text
from audit.text.rules.additions import ADDED
from tripforge.requirements import terms

_FIELD = "nature_language_en"


def check(case: Case) -> Iterator[Finding]:
    """Its faults are warnings, since no agent reads the copy. Names and labels are Chinese, so they are left out."""
    query, text = case.query, case.query.record.get(_FIELD)
    if query.lang == "zh" and text and isinstance(text, str):
        programs = tuple(program for program in query.programs if not terms(program))
        english = replace(query, trip=query.trip.in_lang("en"), text=text, programs=programs)
        for finding in errors_in(check_text(english, query)):
            if finding.origin == "translation" and (finding.code != ADDED.name or programs == query.programs):
                yield replace(finding, field=_FIELD, severity="warning")
