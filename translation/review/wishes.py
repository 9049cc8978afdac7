"""A drafted request on the page: its wishes in plain words, a form to change them, and whether it can be met."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from audit import drafting
from audit.drafting.annotation import Span, annotation_of
from translation.review.cases import UnderReview
from translation.review.decisions import Decision
from translation.review.desk import Desk
from translation.review.views import View
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.errors import InputError
from tripforge.queries import Query, Trip
from tripforge.sandbox import Sandbox
from tripforge.solver import Solver
from tripforge.solver.counters import is_basic

if TYPE_CHECKING:
    from audit.drafting import Feasibility, WishForm
    from audit.drafting.forms import Form, FormValues

_VERDICTS_KEPT = 256


class WishStep(msgspec.Struct, kw_only=True):
    """`index` is a program's, except that `dismiss` takes a gap's. `put` without one adds a wish."""

    step: Literal["confirm", "dismiss", "remove", "put", "trip"]
    index: int | None = None
    key: str = ""
    values: dict[str, Any] = {}  # of the wish's form, or the trip's fields
    words: str = ""  # of the text, which the wish stands for
    start: int = 0  # where to look for them first


class WishDesk:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._catalog = desk.inputs.repairer.catalog
        self._words = desk.inputs.in_plain_words
        self._solver = lru_cache(maxsize=2)(Solver)
        self._verdict = lru_cache(maxsize=_VERDICTS_KEPT)(self._solve)

    def _sandbox(self, lang: Lang) -> Sandbox:
        if sandbox := self._desk.repairer.sandboxes.by_lang.get(lang):
            return sandbox
        raise InputError(f"This needs the {LANGUAGE_NAMES[lang]} sandbox. Start again with --sandbox.")

    def _form(self, query: Query) -> "WishForm":
        return drafting.WishForm(query.trip, self._sandbox(query.lang), self._catalog)

    def view(self, query: Query, lang: Lang) -> View:
        annotation = annotation_of(query)
        notes = list(enumerate(annotation.programs))
        basics = [(index, note) for index, note in notes if is_basic(query.programs[index])]
        wishes = [(index, note) for index, note in notes if (index, note) not in basics]
        return {
            "trip": {
                "index": basics[0][0] if basics else None,
                "quotes": sorted({quote for _, note in basics for quote in note.quotes}),
                "doubts": sorted({doubt for _, note in basics for doubt in note.doubts}),
                "confirmed_by": min((note.confirmed_by for _, note in basics), default=""),
            },
            "wishes": [
                {
                    "index": index,
                    "number": number,
                    "words": self._words(query.programs[index], lang) or note.meaning,
                    "quotes": note.quotes,
                    "origin": note.origin,
                    "doubts": note.doubts,
                    "confirmed_by": note.confirmed_by,
                }
                for number, (index, note) in enumerate(wishes, 1)
            ],
            "gaps": annotation.gaps,
        }

    def form_view(self, query: Query, index: int | None) -> View:
        form = self._form(query)
        offer, program = form.offer(), dict(enumerate(query.programs)).get(-1 if index is None else index)
        filled = form.values_of(program) if program else None
        return {
            "form": offer,
            "filled": filled and _as_offered(filled, offer),
            "cities": list(self._sandbox(query.lang).cities),
        }

    def after(self, query: Query, step: WishStep) -> Query:
        """Raises InputError, in words for the reviewer, for a step that cannot be taken."""
        who = self._desk.who
        if step.step == "trip":
            return drafting.set_trip(query, self._trip(query, step.values), who)
        if step.step == "put":
            constraint = self._form(query).constraint(step.key, step.values)
            return drafting.put_wish(query, constraint, who, index=step.index, span=_span(query.text, step))
        take = {"confirm": drafting.confirm_wish, "dismiss": drafting.dismiss_gap, "remove": drafting.remove_wish}
        return take[step.step](query, -1 if step.index is None else step.index, who)

    def _trip(self, query: Query, fields: dict[str, Any]) -> Trip:
        own = query.trip.as_fields()
        trip = Query.from_record({"uid": query.uid} | {name: fields.get(name) for name in own}, "The trip").trip
        for city in (trip.start_city, trip.target_city):
            self._sandbox(query.lang).city(city)
        if trip.start_city == trip.target_city:
            raise InputError(f"The trip cannot go from {trip.start_city} to {trip.target_city}. Choose another city.")
        return trip

    def decision(self, case: UnderReview, step: WishStep, seen: str, action_id: str, note: str) -> Decision:
        """A step's indexes mean nothing in another version than the one that was seen, so it is not taken there."""
        query = self.after(case.query, step) if seen == case.version else case.query
        return self._desk.decision(case, "wish", query, [f"wish_{step.step}"], note, seen=seen, id=action_id)

    def _solve(self, sandbox: Sandbox, uid: str, trip: Trip, programs: tuple[str, ...]) -> "Feasibility":
        query = Query(uid, trip, programs, "", {})
        return drafting.feasibility(self._solver(sandbox), query, self._catalog)

    def feasibility_view(self, query: Query, lang: Lang) -> View:
        verdict = self._verdict(self._sandbox(query.lang), query.uid, query.trip, query.programs)
        changes = verdict.mend.changes if verdict.mend else ()
        return {
            "status": verdict.status,
            "conflict": verdict.conflict,
            "reason": verdict.reason,
            "days": verdict.mend.days if verdict.mend else None,
            "mend": [
                {
                    "old": self._words(query.programs[change.program], lang),
                    "new": change.replacement and self._words(change.replacement, lang),
                }
                for change in changes
            ],
        }

    def preview_view(self, query: Query, step: WishStep, lang: Lang) -> View:
        """The wish in plain words, and whether the query could be met with it."""
        after = self.after(query, step)
        added = [program for program in after.programs if program not in query.programs and not is_basic(program)]
        return {"words": " ".join(self._words(program, lang) for program in added)} | self.feasibility_view(after, lang)


def _as_offered(filled: "FormValues", offer: "Form") -> "FormValues":
    """A drafted list, such as of spicy cuisines, may have labels that this city lacks and the form would refuse."""
    values = dict(filled.values)
    for field in next(kind.fields for kind in offer.kinds if kind.key == filled.key):
        if field.several and field.type == "listed":
            values[field.name] = [value for value in values[field.name] if value in offer.lists[field.of]]
    return msgspec.structs.replace(filled, values=values)


def _span(text: str, step: WishStep) -> Span | None:
    if not (words := step.words.strip()):
        return None
    start = text.find(words, step.start) if words in text[step.start :] else text.find(words)
    if start < 0:
        raise InputError(f"The text does not have the words “{words}”. Copy them from it, or leave the box empty.")
    return start, start + len(words)
