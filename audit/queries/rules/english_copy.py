"""The English copy that older Chinese records carry in `nature_language_en` says what the Chinese says."""

from collections.abc import Iterator
from dataclasses import replace

from audit.findings import FieldRef, Finding, errors_in
from audit.queries.subject import UNREADABLE_PROGRAM, QueryUnderAudit
from audit.text import check_text
from tripforge.requirements import terms

_COPY = FieldRef("nature_language_en")


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    """Its faults are warnings, since no agent reads the copy. Names and labels are Chinese, so they are left out."""
    query, text = subject.query, subject.query.record.get(_COPY.name)
    if query.lang == "zh" and text and isinstance(text, str):
        programs = tuple(UNREADABLE_PROGRAM if terms(program) else program for program in query.programs)
        english = replace(query, trip=query.trip.in_lang("en", subject.cities), text=text, programs=programs)
        for finding in errors_in(check_text(english, query, catalog=subject.catalog)):
            if finding.origin == "translation":
                yield replace(finding.moved_to(_COPY), severity="warning")
