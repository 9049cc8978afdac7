"""Running the text rules, so that one cause gives one finding."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from audit.discovery import rules_in
from audit.findings import Code, Finding, Severity, errors_in
from audit.text.comparison import compare_with_source
from audit.text.reading import TEXT_FIELD, Reading, TooLargeError, is_free_form, is_too_large, read_text
from audit.text.rules.additions import ADDED
from audit.text.rules.ending import TRUNCATED
from audit.text.rules.header import MISSING
from audit.text.rules.hedges import WEAKENED
from audit.text.rules.names import NAME_MISMATCH
from audit.text.rules.sense import WINDOW
from audit.text.rules.values import DROPPED
from audit.text.tokens import Span
from audit.text.verdict import Verdict
from catalogs.constraints import detect_wording, recognise
from tripforge.cities import han_pattern
from tripforge.queries import Query
from tripforge.sandbox import Sandbox

EMPTY = Code("empty_text", "error", "The query has no text.")
TOO_LARGE = Code("query_too_large", "error", "A query is past a limit: 10,000 characters, 100 programs or 300 values.")
LEFTOVER_CHINESE = Code("leftover_chinese", "error", "An English query has Chinese in its text or in a program.")
WRONG_LANGUAGE = Code("wrong_language", "error", "The text is not in the language of the query's cities.")
UNRELATED = Code("unrelated_text", "error", "The text names neither city and states none of the requirements.")
CHANGED = Code("changed_requirement", "error", "The text asks for something else in place of a program's requirement.")

_recognise = lru_cache(maxsize=1024)(recognise)


def _unreadable(query: Query) -> Finding | None:
    """A fault of the whole text, after which no other finding would say anything."""
    uid, text = query.uid, query.text
    if not text.strip():
        return EMPTY.at(uid, TEXT_FIELD, "The text is empty.")
    if query.lang == "zh":
        in_chinese = han_pattern().search(text)
        return (
            None if in_chinese else WRONG_LANGUAGE.at(uid, TEXT_FIELD, "The cities are Chinese, but the text is not.")
        )
    # Chinese inside a program's own name is reported on the program.
    runs = [run for run in han_pattern().finditer(text) if not any(run[0] in program for program in query.programs)]
    if not runs:
        return None
    span = runs[0].start(), runs[-1].end()
    return LEFTOVER_CHINESE.at(uid, TEXT_FIELD, f"The English text has {runs[0][0][:40]!r}.", span=span)


def _follows_from(finding: Finding, cause: Finding) -> bool:
    span, other = finding.span, cause.span
    overlaps = span is not None and other is not None and span[0] < other[1] and other[0] < span[1]
    if cause.code == TRUNCATED.name:
        return finding.code in (DROPPED.name, MISSING.name) or (
            overlaps and finding.code in (NAME_MISMATCH.name, ADDED.name)
        )
    return overlaps and finding.code == ADDED.name and cause.code in (NAME_MISMATCH.name, WEAKENED.name)


def _causes(reading: Reading, findings: list[Finding]) -> list[Finding]:
    """The findings without those that only follow from another."""
    has_trip = any("city" in token.tags or token.unit == "people" for token in reading.tokens)
    has_nothing = not has_trip and not any(statement.agrees for statement in reading.statements)
    if has_nothing and any(found.code == MISSING.name for found in errors_in(findings)):
        return [reading.finding(UNRELATED, f"The text is not about this trip: {reading.quote((0, 200))}.", None)]
    causes = [found for found in errors_in(findings) if found.code != ADDED.name]
    findings = [found for found in dict.fromkeys(findings) if not any(_follows_from(found, cause) for cause in causes)]
    dropped, added = ([found for found in errors_in(findings) if found.code == code.name] for code in (DROPPED, ADDED))
    if len(dropped) == 1 and added:
        changed = reading.finding(CHANGED, f"{dropped[0].message} {added[0].message}", added[0].span)
        return [changed, *(found for found in findings if found not in (dropped[0], added[0]))]
    return findings


def _checked(query: Query, free_form: bool) -> tuple[Reading | None, list[Finding]]:
    if fault := _unreadable(query):
        return None, [fault]
    try:
        reading = read_text(query, free_form)
    except TooLargeError as error:
        return None, [TOO_LARGE.at(query.uid, TEXT_FIELD, str(error))]
    findings = [finding for rule in rules_in("audit.text.rules") for finding in rule(reading)]
    return reading, _causes(reading, findings) if findings else findings


def _with_origin(finding: Finding, in_source: Counter[str]) -> Finding:
    if in_source[finding.code] > 0:
        in_source[finding.code] -= 1
        return replace(finding, origin="source")
    if finding.origin == "source":
        severity: Severity = "error" if finding.code == WINDOW.name else "warning"
        return replace(
            finding, origin="translation", severity=severity, message=f"{finding.message} The source does not."
        )
    return finding


def _is_catalog_wording(query: Query) -> bool:
    """Whether the text is, to the letter, what the catalog writes for these programs."""
    # From the end, where other people's queries all have the same few programs.
    if not all(map(_recognise, reversed(query.programs))):
        return False
    constraints = list(filter(None, map(_recognise, query.programs)))
    return detect_wording(query.trip, constraints, query.text, query.lang) is not None


def verify_text(
    query: Query,
    source: Query | None = None,
    *,
    sandbox: Sandbox | None = None,
    source_sandbox: Sandbox | None = None,
    names: Mapping[str, str] | None = None,
    trust_catalog: bool = True,
) -> Verdict:
    return Verdict(check_text(query, source, trust_catalog=trust_catalog), locate_programs(query))


def check_text(
    query: Query,
    source: Query | None = None,
    *,
    sandbox: Sandbox | None = None,
    source_sandbox: Sandbox | None = None,
    names: Mapping[str, str] | None = None,
    trust_catalog: bool = True,
) -> list[Finding]:
    """Compare a query's text with its trip and its programs.

    `source` is the query that the text was translated or reworded from. It decides the origin of each finding, and
    the two texts must hold the same numbers. A text in the catalog's exact wording passes at once,
    unless `trust_catalog` is off.
    """
    if trust_catalog and query.programs and not is_too_large(query) and _is_catalog_wording(query):
        return [fault] if (fault := _unreadable(query)) else []
    free_form = is_free_form(source or query)
    reading, findings = _checked(query, free_form)
    if source is None or reading is None or not (findings or free_form):
        return findings
    original, faults = _checked(source, free_form)
    if original is None:
        return findings
    in_source = Counter(fault.code for fault in faults)
    findings = [_with_origin(finding, in_source) for finding in findings]
    if not any(finding.severity == "error" and finding.origin == "translation" for finding in findings):
        findings += compare_with_source(reading, original)
    return findings


def locate_programs(query: Query) -> list[Span | None]:
    """For each program, the characters of the text that state it; None if nothing does."""
    spans: list[Span | None] = [None] * len(query.programs)
    try:
        statements = read_text(query, is_free_form(query)).statements
    except TooLargeError:
        return spans
    for statement in statements:
        if statement.clauses:
            start, end = spans[statement.program] or statement.span
            spans[statement.program] = min(start, statement.span[0]), max(end, statement.span[1])
    return spans
