"""What a maintainer is told about a draft."""

from collections.abc import Iterator, Mapping, Sequence

from audit.drafting.annotation import GapKind
from audit.drafting.drafter import Draft
from audit.drafting.personal_data import without_personal_data
from audit.drafting.proving import Feasibility
from audit.findings import PROGRAMS, TEXT, Code, Finding
from audit.queries.solving import UNSOLVABLE, UNSOLVED

TRIP_UNSTATED = Code("trip_unstated", "error", "A request lacks a city, its days or its party.", "source")
TRIP_INFERRED = Code("trip_inferred", "warning", "The words only imply a part of the trip, as 'I' does one.", "source")
TRIP_DISPUTED = Code("trip_disputed", "warning", "The text also gives another city, length or party.", "source")
UNREAD = Code("unread_words", "warning", "Words were not understood, and may ask for something.", "source")
INEXPRESSIBLE = Code("inexpressible_wish", "warning", "No program over the sandbox can check a wish.", "source")
AMBIGUOUS = Code("ambiguous_name", "warning", "A name can mean several places, so it got no program.", "source")
UNCLEAR = Code("unclear_wish", "warning", "A wish or a condition was too unclear to get a program.", "source")
NEVER_BINDS = Code("no_counter_plan", "note", "No plan was found that breaks this wish alone.", "source")

_GAPS: Mapping[GapKind, tuple[Code, str]] = {
    "unread": (UNREAD, "was not understood"),
    "inexpressible": (INEXPRESSIBLE, "is a wish that the sandbox cannot check"),
    "ambiguous": (AMBIGUOUS, "can mean"),
    "unclear": (UNCLEAR, "may be a wish, but is not clear enough for a program"),
}
_MOST_CANDIDATES = 6


def remarks_on_draft(uid: str, draft: Draft) -> Iterator[Finding]:
    text = without_personal_data(draft.text)
    for name in draft.missing:
        message = f"No {name} was found that the sandbox can serve. Put it in the text, or in a column of that name."
        yield TRIP_UNSTATED.at(uid, name, message)
    for name in sorted(draft.inferred):
        words = text[slice(*draft.trip_quotes[name].span)]
        yield TRIP_INFERRED.at(uid, name, f"{name} is taken to be {draft.fields[name]}, from {words!r}.")
    for name, (value, quote) in draft.disputed.items():
        message = f"{name} is {draft.fields[name]}, but {text[slice(*quote.span)]!r} gives {value}."
        yield TRIP_DISPUTED.at(uid, TEXT, message, span=quote.span)
    for gap in draft.gaps:
        code, verdict = _GAPS[gap.kind]
        message = f"{text[slice(*gap.quote.span)]!r} {verdict} {_some_of(gap.candidates)}".rstrip()
        yield code.at(uid, TEXT, f"{message}.", span=gap.quote.span)


def _some_of(places: Sequence[str]) -> str:
    shown = list(places[:_MOST_CANDIDATES])
    if len(places) > len(shown):
        shown.append(f"{len(places) - len(shown)} more")
    return " or ".join(shown)


def remark_on_conflict(uid: str, verdict: Feasibility) -> Finding:
    """Its suggestion is the mended program, if one changed program is enough."""
    changes = verdict.mend.changes if verdict.mend else ()
    code = UNSOLVABLE if verdict.status == "impossible" else UNSOLVED
    if len(changes) != 1:
        return code.at(uid, PROGRAMS, verdict.explanation, severity="error", origin="source")
    field, suggestion = PROGRAMS.item(changes[0].program), changes[0].replacement
    return code.at(uid, field, verdict.explanation, suggestion=suggestion, severity="error", origin="source")
