"""The text checker: read the text, compare the reading, and give one of three answers."""

from collections import ChainMap, Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import ParamSpec

from audit.findings import TEXT, Finding, errors_in
from audit.text import codes
from audit.text.comparing.check import Check, names_in
from audit.text.comparing.source import Agreement, compare_with_source
from audit.text.comparing.subject import is_free_form, is_generated
from audit.text.reader.read import MAX_TEXT_CHARACTERS, TooLargeError
from audit.text.reader.tokens import Span
from audit.text.verdict import Verdict
from catalogs.catalog import Catalog
from catalogs.matching import Match
from catalogs.plugins import load_catalog
from tripforge.cities import han_pattern
from tripforge.queries import Query
from tripforge.sandbox import City, Sandbox
from tripforge.sandbox.pairing import pair_places

Arguments = ParamSpec("Arguments")

MAX_PROGRAMS = 100


def is_too_large(query: Query) -> bool:
    return len(query.text) > MAX_TEXT_CHARACTERS or len(query.programs) > MAX_PROGRAMS


def _unreadable(query: Query) -> Finding | None:
    """A fault of the whole text, after which no other finding would say anything."""
    uid, text = query.uid, query.text
    if is_too_large(query):
        size = f"The query has {len(text):,} characters and {len(query.programs):,} programs"
        return codes.TOO_LARGE.at(uid, TEXT, f"{size}; the limits are {MAX_TEXT_CHARACTERS:,} and {MAX_PROGRAMS}.")
    if not text.strip():
        return codes.EMPTY.at(uid, TEXT, "The text is empty.")
    if query.lang == "zh":
        if han_pattern().search(text):
            return None
        return codes.WRONG_LANGUAGE.at(uid, TEXT, "The cities are Chinese, but the text is not.")
    # Chinese inside a program's own name is reported on the program.
    runs = [run for run in han_pattern().finditer(text) if not any(run[0] in program for program in query.programs)]
    if not runs:
        return None
    span = runs[0].start(), runs[-1].end()
    return codes.LEFTOVER_CHINESE.at(uid, TEXT, f"The English text has {runs[0][0][:40]!r}.", span=span)


def _match(query: Query, catalog: Catalog) -> Match | None:
    """The catalog's own sentences in a text. Other people's queries have none, and are told by their programs."""
    if not query.programs:
        return None
    if "hard_logic_nl" not in query.record:
        # From the end, where other people's queries all have the same few programs, or else only an either-or.
        last = catalog.recognise(query.programs[-1])
        is_lone_choice = last is not None and bool(last.branches) and len(query.programs) == 1
        if is_lone_choice or not all(map(catalog.recognise, reversed(query.programs))):
            return None
    match = catalog.match(query)
    is_by_chance = match.is_story and not match.is_whole and not is_generated(query)  # people use its phrases too
    return None if is_by_chance else match


def verify_text(
    query: Query,
    source: Query | None = None,
    *,
    sandbox: Sandbox | None = None,
    source_sandbox: Sandbox | None = None,
    names: Mapping[str, str] | None = None,
    catalog: Catalog | None = None,
    trust_catalog: bool = True,
) -> Verdict:
    """Whether a query's text says what its trip and its programs do: verified, wrong or unverified.

    `source` is the query that the text was translated or reworded from. It decides the origin of each finding, and
    the two readings are compared for whatever no program checks. `names` gives this text's name for places of the
    source. A sandbox in a text's language lets short names and other places be read. A sentence in the catalog's
    exact wording is taken to state its program, unless `trust_catalog` is off.
    """
    unplaced: list[Span | None] = [None] * len(query.programs)
    if fault := _unreadable(query):
        return Verdict([fault], unplaced)
    catalog, names = catalog or load_catalog(), names or {}
    match = _match(query, catalog) if trust_catalog else None
    if match and match.is_whole:
        sentences = map(match.sentence_of, range(len(query.programs)))
        return Verdict([], [sentence.span if sentence else None for sentence in sentences])
    free_form, is_translation = is_free_form(source or query), (source or query).lang != query.lang
    try:
        check = Check(
            query, match, catalog, sandbox, names.values(), free_form=free_form, is_translation=is_translation
        )
    except TooLargeError as error:
        return Verdict([codes.TOO_LARGE.at(query.uid, TEXT, str(error))], unplaced)
    findings = check.findings()
    if source and _needs_source(check, findings) and not _unreadable(source):
        source_match = _match(source, catalog) if trust_catalog else None
        with suppress(TooLargeError):
            original = Check(source, source_match, catalog, source_sandbox or sandbox, names, free_form=free_form)
            findings = _against_source(check, original, names)
    return Verdict(findings, check.spans(), check.checked.reading)


def _needs_source(check: Check, findings: list[Finding]) -> bool:
    """A text that programs account for needs none, unless it has a fault whose origin is to be told."""
    has_fault = any(found.severity == "error" or found.origin == "source" for found in findings)
    return has_fault or check.checked.free_form or check.has_opaque


def _against_source(check: Check, original: Check, names: Mapping[str, str]) -> list[Finding]:
    agreement = Agreement()
    if check.checked.free_form or check.has_opaque:
        every_name = ChainMap(dict(names), _paired_names(original, check), _sandbox_names(original, check))
        agreement = compare_with_source(check.checked, original.checked, every_name, required=names)
    in_source = Counter(fault.code for fault in original.findings())
    findings = [_with_origin(finding, in_source) for finding in check.findings(agreement)]
    if not any(found.origin == "translation" for found in errors_in(findings)):
        findings += dict.fromkeys(agreement.findings)
    if errors_in(findings):
        return [found for found in findings if found.code != codes.UNVERIFIED.name]
    return findings


def _with_origin(finding: Finding, in_source: Counter[str]) -> Finding:
    """A fault is the source's if the source has one of that code too."""
    if finding.code == codes.UNVERIFIED.name:
        return finding
    if in_source[finding.code] > 0:
        in_source[finding.code] -= 1
        return replace(finding, origin="source")
    if finding.origin == "source":
        return replace(finding, origin="translation", message=f"{finding.message} The source does not.")
    return finding


def _paired_names(original: Check, check: Check) -> dict[str, str]:
    """Translated programs name the same places in the same order."""
    theirs, ours = names_in(original.checked.query), names_in(check.checked.query)
    return dict(zip(theirs, ours, strict=True)) if len(theirs) == len(ours) else {}


def _sandbox_names(original: Check, check: Check) -> dict[str, str]:
    """The English name of each place of the target city, if both sandboxes are at hand."""
    chinese, english = original.city, check.city
    if chinese and english and (chinese.lang, english.lang) == ("zh", "en"):
        return _english_names(chinese, english)
    return {}


@lru_cache(maxsize=16)
def _english_names(chinese: City, english: City) -> dict[str, str]:
    return {place.name: twin.name for place, twin in reversed(pair_places(chinese, english))}


def _findings_alone(verify: Callable[Arguments, Verdict]) -> Callable[Arguments, list[Finding]]:
    def check_text(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> list[Finding]:
        """The findings of `verify_text`, whose arguments it takes. A text is wrong if any finding is an error."""
        return verify(*arguments, **keywords).findings

    return check_text


check_text = _findings_alone(verify_text)


def locate_programs(query: Query) -> list[Span | None]:
    """For each program, the characters of the text that state it; None if nothing does."""
    return verify_text(query, trust_catalog=False).spans
