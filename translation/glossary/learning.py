"""Learning names from what a user already has: queries in both languages, and any part of an official sandbox."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio
from rapidfuzz.utils import default_process

from audit.findings import Code, Finding
from translation.glossary.entries import LABELS, PLACES, GlossaryEntry, Term, name_key
from translation.glossary.making import GlossaryMaker
from translation.glossary.naming import DISPUTED, entry_by_rule, fault_in_name
from translation.glossary.survey import Survey
from translation.names import tidy_name
from tripforge.dsl import lift_literals
from tripforge.errors import InputError
from tripforge.queries import Query, common_lang
from tripforge.sandbox.contents import table_files
from tripforge.sandbox.layout import DATABASE_FOLDERS
from tripforge.sandbox.pairing import pair_by

NAME_CONFLICT = Code("name_conflict", "warning", "The sources that names are learned from disagree about a place.")
NAME_NOT_LEARNED = Code("name_not_learned", "note", "A query or a row gives a place no English name that can be used.")

_CLEARLY_BETTER = 30  # points of similarity, out of 200, by which two names must fit better when they change places


class Claim(NamedTuple):
    """One source's English for a term."""

    term: Term
    english: str
    source: str
    is_official: bool = False


class _Program(NamedTuple):
    frame: tuple[object, ...]  # what no translation changes: the code and the numbers
    strings: list[str]


def _programs(query: Query) -> Iterator[_Program]:
    for lifted in filter(None, map(lift_literals, query.programs)):
        numbers = [value for value in lifted.literals if not isinstance(value, str)]
        strings = [value for value in lifted.literals if isinstance(value, str)]
        yield _Program(("".join(lifted.shape.split()), *numbers), strings)


def _uncrossed(claims: list[Claim], maker: GlossaryMaker) -> list[Claim]:
    """A set has no order, so two names may have changed places. The rules' own names show which is which."""
    expected = [entry_by_rule(claim.term, maker.cities).en for claim in claims] if len(claims) > 1 else []
    names = [claim.english for claim in claims]

    def fit(place: int, name: int) -> float:
        return token_set_ratio(expected[place], names[name], processor=default_process)

    for _ in claims:
        for one, other in combinations(range(len(claims)), 2):
            if fit(one, other) + fit(other, one) > fit(one, one) + fit(other, other) + _CLEARLY_BETTER:
                names[one], names[other] = names[other], names[one]
    return [claim._replace(english=name) for claim, name in zip(claims, names, strict=True)]


def _query_claims(source: Query, query: Query, maker: GlossaryMaker) -> Iterator[Claim | Finding]:
    """The strings that stand in the same spot of programs that are otherwise the same."""
    city = maker.cities.find(source.trip.target_city)
    if city is None or city != maker.cities.find(query.trip.target_city):
        yield NAME_NOT_LEARNED.at(query.uid, "target_city", "The two queries are not about one city of the sandbox.")
        return

    def places(name: str) -> list[Term]:
        return [] if maker.terms_called("", name, LABELS.values()) else maker.terms_called(city.slug, name, PLACES)

    pairs, unpaired, _ = pair_by(list(_programs(source)), list(_programs(query)), [lambda program: program.frame])
    strings = dict.fromkeys(both for ours, theirs in pairs for both in zip(ours.strings, theirs.strings, strict=True))
    claims = [Claim(places(zh)[0], english, f"query {query.uid}") for zh, english in strings if places(zh)]
    for claim in _uncrossed(claims, maker):
        yield from (claim._replace(term=term) for term in places(claim.term.zh))
    for name in dict.fromkeys(name for program in unpaired for name in program.strings if places(name)):
        message = f"No English program matches the one that names {name!r}."
        yield NAME_NOT_LEARNED.at(query.uid, "hard_logic_py", message)


def claims_of_queries(
    sources: Sequence[Query], queries: Sequence[Query], maker: GlossaryMaker
) -> Iterator[Claim | Finding]:
    common_lang(sources, "zh")
    common_lang(queries, "en")
    by_uid = {source.uid: source for source in sources}
    shared = [query for query in queries if query.uid in by_uid]
    if not shared:
        raise InputError("--queries and --source have no uid in common, so no name can be learned from them.")
    for query in shared:
        yield from _query_claims(by_uid[query.uid], query, maker)


def claims_of_sandbox(official: Path, maker: GlossaryMaker) -> Iterator[Claim | Finding]:
    """The names of the English rows that pair with Chinese ones. Rows and tables may be missing."""
    folder = next((path for path in (official / DATABASE_FOLDERS["en"], official) if table_files(path)), None)
    if folder is None:
        raise InputError(
            f"{official} holds no table of a sandbox. --official takes a database_en/ or any part of one, "
            "with each file in its usual place, such as attractions/beijing/attractions.csv."
        )
    survey = Survey(maker.chinese.root, folder)
    for term, spellings in survey.paired.items():
        if term.kind in (*PLACES, "metro_station", "metro_line", "dish"):
            yield from (Claim(term, english, "the official sandbox", True) for english in spellings)
    yield from survey.strays


def _rivals(spellings: Sequence[Sequence[Claim]]) -> str:
    described = (
        f"{first.english!r} in {first.source}" + (f" and {len(more)} more" if more else "")
        for first, *more in spellings
    )
    return "; ".join(described)


def _decided(term: Term, claims: list[Claim], maker: GlossaryMaker) -> tuple[GlossaryEntry, Finding | None]:
    """The official sandbox outranks queries, and more queries outrank fewer."""
    by_name: dict[str, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_name[name_key(claim.english)].append(claim)
    spellings = sorted(by_name.values(), key=lambda alike: (not any(c.is_official for c in alike), -len(alike)))
    entry = GlossaryEntry(term, spellings[0][0].english, "learned")
    known = maker.known(term)
    if known and known.origin != "model" and name_key(known.en) not in by_name and not maker.is_made(known):
        winner = entry if known.origin in ("catalog", "learned") else known
        message = f"The {term} is {known.en!r} ({known.origin}), but {_rivals(spellings)}. It is now {winner.en!r}."
    elif len(spellings) > 1:
        message = f"The {term} is {_rivals(spellings)}. The first is taken."
    else:
        return entry, None
    return entry._replace(review="disputed", confidence=DISPUTED), NAME_CONFLICT.at(maker.where(term), "name", message)


def learn_names(maker: GlossaryMaker, evidence: Sequence[Claim | Finding]) -> list[Finding]:
    """Give the maker the name that each term's claims come to, and report what they disagree about."""
    findings = [item for item in evidence if isinstance(item, Finding)]
    claims: dict[Term, list[Claim]] = defaultdict(list)
    for claim in (item for item in evidence if isinstance(item, Claim) and maker.has_term(item.term)):
        is_untranslated = claim.english == claim.term.zh
        english = claim.english if is_untranslated else tidy_name(claim.english)
        if fault := fault_in_name(claim.term, english, maker.cities):
            message = f"In {claim.source}, the name {english!r} of the {claim.term} {fault}."
            findings.append(NAME_NOT_LEARNED.at(maker.where(claim.term), "name", message))
        else:
            claims[claim.term].append(claim._replace(english=english))
    decided = [_decided(term, alike, maker) for term, alike in claims.items()]
    maker.learn(entry for entry, _ in decided)
    return [finding for _, finding in decided if finding] + findings
