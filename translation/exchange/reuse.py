"""A review and its translation memory: what was confirmed is remembered, and is not asked again."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from audit.findings import TEXT, errors_in
from audit.text import UNVERIFIED
from translation.exchange.memory import MEMORY_FILE, Confirmed, Memory, meaning_of
from translation.repair.edits import edited
from translation.review.cases import UnderReview
from translation.review.decisions import Decision
from translation.review.desk import Desk
from tripforge.hashing import digest
from tripforge.queries import Query


def memory_of(desk: Desk) -> Memory:
    file = desk.log.file.with_name(MEMORY_FILE)
    return Memory.read(file, to_update=True) if file.exists() else Memory()


def _source_of(case: UnderReview) -> Query | None:
    source = case.given.source
    return source if source and (source.lang, case.query.lang) == ("zh", "en") else None


def _touched(desk: Desk) -> set[object]:
    """The uids that someone has decided on, even if that was undone."""
    return {made.uid for action in desk.history.actions.values() for made in action if made.action != "note"}


def remember(desk: Desk, cases: Iterable[UnderReview]) -> None:
    """Put the texts that a person edited or confirmed into the memory, and take out those that were undone."""
    confirmed, withdrawn, touched = [], [], _touched(desk)
    for case in cases:
        if not (source := _source_of(case)):
            continue
        if case.decision and case.text_status not in ("wrong", "unverified"):
            confirmed.append(Confirmed(source.text, case.query.text, case.decision.who, source.uid, meaning_of(source)))
        elif source.uid in touched:
            withdrawn.append(source)
    with desk.log.locked():
        memory = memory_of(desk)
        if confirmed or (withdrawn and memory):
            memory.updated(confirmed, withdrawn).write(desk.log.file.with_name(MEMORY_FILE))


def signed_off(desk: Desk, case: UnderReview, query: Query, note: str, seen: str, action_id: str) -> Decision:
    """An edit whose author also vouches for the new text, where the rules cannot."""
    decision = desk.decision(case, "edit", query, note=note, seen=seen, id=action_id)
    if all(finding.code != UNVERIFIED.name for finding in desk.audit(case, query)):
        return decision
    codes, kept = (tuple(sorted({*known, UNVERIFIED.name})) for known in (decision.codes, decision.kept))
    return replace(decision, action="keep", codes=codes, kept=kept)


def _reusing(desk: Desk, case: UnderReview, source: Query, confirmed: Confirmed) -> Decision | None:
    query = edited(case.query, confirmed.english)
    if any(error.ref == TEXT and error.origin != "source" for error in errors_in(desk.audit(case, query))):
        return None
    note, action_id = "Confirmed in an earlier review.", digest("memory", source.uid, case.version, query.text)[:16]
    is_still_vouched_for = confirmed.meaning == meaning_of(source)
    if is_still_vouched_for and (query is not case.query or UNVERIFIED.name in case.open_codes):
        decision = signed_off(desk, case, query, note, case.version, action_id)
    elif query is not case.query:
        decision = desk.decision(case, "edit", query, note=note, id=action_id)
    else:
        return None
    return replace(decision, who=confirmed.who or decision.who)


def _decisions(desk: Desk, memory: Memory) -> Iterator[Decision]:
    touched = _touched(desk)
    for uid, case in desk.cases.items():
        source = None if uid in touched else _source_of(case)
        confirmed = memory.find(source) if source else None
        if source and confirmed and (decision := _reusing(desk, case, source, confirmed)):
            yield decision


def reuse_confirmed(desk: Desk) -> int:
    """Give each undecided record the translation that was confirmed for its Chinese text, and count them."""
    memory = memory_of(desk)
    return len(desk.record(_decisions(desk, memory)).recorded) if memory else 0
