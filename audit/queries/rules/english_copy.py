"""The English copy that older Chinese records carry in `nature_language_en` says what the Chinese says."""

from collections.abc import Iterator
from dataclasses import replace

from audit.findings import Finding, errors_in
from audit.queries.case import Case
from audit.text import check_text
from tripforge.requirements import terms

_FIELD = "nature_language_en"
_UNREADABLE = "?"  # any clause may state a program that cannot be read


def check(case: Case) -> Iterator[Finding]:
    """Its faults are warnings, since no agent reads the copy. Names and labels are Chinese, so they are left out."""
    query, text = case.query, case.query.record.get(_FIELD)
    if query.lang == "zh" and text and isinstance(text, str):
        programs = tuple(_UNREADABLE if terms(program) else program for program in query.programs)
        english = replace(query, trip=query.trip.in_lang("en"), text=text, programs=programs)
        for finding in errors_in(check_text(english, query)):
            if finding.origin == "translation":
                yield replace(finding, field=_FIELD, severity="warning")
