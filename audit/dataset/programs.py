"""A record's programs against its keys, its trip and the rules of the benchmark's own audit."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from audit.findings import PROGRAMS, Code, FieldRef, Finding
from audit.probing import behaviours_of, city_words
from catalogs.catalog import Catalog
from catalogs.constraints import Constraint, basic_constraints
from catalogs.labels import legacy_labels
from tripforge.dataset import GenerationProfile
from tripforge.dataset.manifest import Sampling
from tripforge.dsl import compile_program
from tripforge.errors import did_you_mean
from tripforge.queries import Query
from tripforge.requirements import terms
from tripforge.sandbox import Sandbox
from tripforge.sandbox.layout import PLACE_TABLES

UNKNOWN_KEY = Code("unknown_key", "error", "A constraint key is unknown, or outside the dataset's profile.", "source")
KEY_MISMATCH = Code("key_mismatch", "error", "A program is not of the kind that its key names.", "source")
CONSTANT_PROGRAM = Code("constant_program", "error", "A program can never fail, or never hold.", "source")
BASIC_MISMATCH = Code("basic_mismatch", "error", "A basic program does not follow from the record's trip.", "source")
PROGRAM_FORM = Code("program_form", "error", "A program fails a substring test of the benchmark's audit.", "source")
LEGACY_LABEL = Code("legacy_label", "error", "A dataset's program, or its sandbox, has a legacy English label.")
PRIORITY_COUNT = Code(
    "priority_count", "error", "A record's priority constraints are miscounted, or too few.", "source"
)
STALE_METADATA = Code(
    "stale_metadata", "warning", "A constraint's category, tags or metadata are not its program's.", "source"
)

_KEYS = FieldRef("constraint_keys")
_TYPE_TEST = "activity_type(activity)"
_TIMED_KEYS = [f"{kind}_{form}" for kind in PLACE_TABLES for form in ("time_window", "exact_time")]
_SERVICE_BANS = ("forbidden_depart_transport", "forbidden_return_transport")
# Each key's substring, and how often it must occur.
_REQUIRED = {
    **dict.fromkeys(_TIMED_KEYS, (_TYPE_TEST, 1)),
    **dict.fromkeys(("attraction_order", "cross_category_order"), (_TYPE_TEST, 2)),
    **dict.fromkeys(_SERVICE_BANS, ("intercity_activities", 1)),
    **dict.fromkeys(
        ("outbound_departure_deadline", "return_departure_earliest"), (f"{_TYPE_TEST} in ['train', 'airplane']", 1)
    ),
    "walking_distance_budget": ("innercity_transport_distance(activity_transports(activity), 'walk')", 1),
}


@dataclass(frozen=True)
class KeyRules:
    catalog: Catalog
    profile: str
    allowed: Collection[str]
    expected: Sequence[str]  # the keys that should each occur
    sampling: Sampling
    from_catalog: bool  # the programs of the catalog's keys must be the catalog's own


def form_faults(key: str, program: str) -> Iterator[str]:
    """How a program fails the substring tests."""
    substring, times = _REQUIRED.get(key, ("", 0))
    if program.count(substring) < times:
        yield f"A program of {key} must contain `{substring}`{' twice' if times == 2 else ''}."
    indexing = ("allactivities(plan)[0]", "allactivities(plan)[-1]") if key in _SERVICE_BANS else ()
    yield from (
        f"A program of {key} must not contain `{banned}`." for banned in ("len(", *indexing) if banned in program
    )


def constant_programs(query: Query, sandbox: Sandbox) -> Iterator[Finding]:
    words = city_words(sandbox.city(query.trip.target_city), sandbox.lang)
    problems = [compile_program(program).problem for program in query.programs]
    runnable = [program for program, problem in zip(query.programs, problems, strict=True) if not problem]
    behaviours = behaviours_of(runnable, query.trip, words, sandbox.known_cities)
    for index, problem in enumerate(problems):
        if problem:
            yield CONSTANT_PROGRAM.at(query.uid, PROGRAMS.item(index), f"It can never hold: it cannot run ({problem}).")
        elif (behaviour := next(behaviours)).verdict is not None:
            yield CONSTANT_PROGRAM.at(query.uid, PROGRAMS.item(index), behaviour.in_words)


def check_programs(query: Query, generation: GenerationProfile, rules: KeyRules) -> Iterator[Finding]:
    uid, kinds = query.uid, rules.catalog.kinds
    for index, (key, program) in enumerate(zip(generation.constraint_keys, query.programs, strict=True)):
        if key not in rules.allowed:
            why = (
                f"is outside the profile {rules.profile}." if key in kinds else f"is unknown.{did_you_mean(key, kinds)}"
            )
            yield UNKNOWN_KEY.at(uid, _KEYS.item(index), f"The key {key!r} {why}")
        yield from (PROGRAM_FORM.at(uid, PROGRAMS.item(index), fault) for fault in form_faults(key, program))
        if query.lang == "en":
            yield from _legacy_labels(uid, PROGRAMS.item(index), program)
        if mismatch := _mismatch(query, generation, index, rules):
            yield mismatch
    yield from _check_priority(uid, generation, rules.sampling)


def _mismatch(query: Query, generation: GenerationProfile, index: int, rules: KeyRules) -> Finding | None:
    """How a program is at odds with its key, its trip or its metadata."""
    uid, field, key = query.uid, PROGRAMS.item(index), generation.constraint_keys[index]
    constraint, is_known_key = rules.catalog.recognise(query.programs[index]), key in rules.catalog.kinds
    is_catalogs = rules.from_catalog and is_known_key
    if constraint is None:
        if is_catalogs and key != "either_requirement":  # a branch may be a user's
            return KEY_MISMATCH.at(uid, field, f"The key is {key}, but this is not a program of that kind.")
    elif constraint.key != key and is_known_key:
        return KEY_MISMATCH.at(uid, field, f"The key is {key}, but the program is one of {constraint.key}.")
    elif constraint.kind.family == "basic" and constraint not in basic_constraints(query.trip):
        trip = f"days is {query.trip.days} and people_number is {query.trip.people}"
        return BASIC_MISMATCH.at(uid, field, f"{key} has {constraint.params}, but {trip}.")
    elif is_catalogs and (stale := _stale_field(constraint, generation, index)):
        return STALE_METADATA.at(uid, FieldRef(stale, index), f"It does not describe this program of {key}.")
    return None


def priority_count(keys: list[str], sampling: Sampling) -> int:
    return sum(key in (sampling.priority_constraint_keys or ()) for key in keys)


def _check_priority(uid: str, generation: GenerationProfile, sampling: Sampling) -> Iterator[Finding]:
    count = priority_count(generation.constraint_keys, sampling)
    stated = generation.priority_constraint_count
    if count != stated:
        yield PRIORITY_COUNT.at(uid, "priority_constraint_count", f"It is {stated}, but {count} keys have priority.")
    if count < sampling.min_priority_constraints:
        message = f"{count} keys have priority, but the manifest asks for {sampling.min_priority_constraints}."
        yield PRIORITY_COUNT.at(uid, _KEYS, message)


def _stale_field(constraint: Constraint, generation: GenerationProfile, index: int) -> str | None:
    if generation.constraint_categories[index] != constraint.category:
        return "constraint_categories"
    if set(generation.constraint_tags[index]) != set(constraint.tags):
        return "constraint_tags"
    metadata = generation.constraint_metadata
    if metadata and any(metadata[index].get(name) != value for name, value in constraint.metadata.items()):
        return "constraint_metadata"
    return None


@cache
def _legacy_spellings() -> frozenset[str]:
    return frozenset(label for kind in PLACE_TABLES for label in legacy_labels(kind))


def _legacy_labels(uid: str, field: FieldRef, program: str) -> Iterator[Finding]:
    if any(label in program for label in _legacy_spellings()):
        for term in terms(program):
            if term.role == "label" and term.kind and (canonical := legacy_labels(term.kind).get(term.text)):
                yield LEGACY_LABEL.at(uid, field, f"{term.text!r} is now {canonical!r}.", suggestion=canonical)
