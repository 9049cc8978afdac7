"""The glossary as the page shows it, and the queries that an entry touches."""

from itertools import islice

import msgspec

from translation.glossary import Term, TermKind
from translation.glossary.ordering import count_uses, review_order
from translation.review.decisions import Decision
from translation.review.desk import Desk
from translation.review.views import View, diff_view
from tripforge.queries import Query

_ENTRIES_SHOWN = 30
_QUERIES_SHOWN = 8


class TermChange(msgspec.Struct):
    city: str
    kind: TermKind
    zh: str
    en: str  # as the page shows it
    new_en: str

    @property
    def term(self) -> Term:
        return Term(self.city, self.kind, self.zh)

    def decision(self, desk: Desk, action_id: str | None = None) -> Decision:
        return desk.renaming(self.term, self.new_en, seen=self.en, id=action_id)


def terms_view(desk: Desk, search: str, uid: str) -> View:
    """The entries that match a search; with none, those of one record and then the rest. Doubtful ones come first."""
    search, case = search.strip().casefold(), desk.cases.get(uid)
    entries = [
        entry
        for entry in desk.names.entries()
        if entry.term.kind != "dish" and (search in entry.term.zh or search in entry.en.casefold())
    ]
    uses = count_uses(entries, (case.given.source or case.query for case in desk.cases.values()), desk.repairer.cities)
    ordered = review_order(entries, uses)
    if case and not search:
        own = count_uses(entries, filter(None, (case.query, case.given.source)), desk.repairer.cities)
        ordered.sort(key=lambda entry: entry.term not in own)
    shown = [
        entry.term._asdict() | {"en": entry.en, "origin": entry.origin, "confidence": entry.confidence}
        for entry in ordered[:_ENTRIES_SHOWN]
    ]
    return {"terms": shown}


def preview_view(desk: Desk, changes: list[TermChange]) -> View:
    """What saving these names would do to the queries."""
    renamed: dict[str, Query] = {}
    for rename in filter(None, (change.decision(desk).rename for change in changes)):
        for case in desk.naming(rename.term, rename.old):
            query = desk.names.with_name(renamed.get(case.query.uid, case.query), case.given.source, rename)
            if query is not case.query:
                renamed[case.query.uid] = query
    shown = [
        {"uid": uid, "diffs": diff_view(desk, desk.cases[uid].query, query)[:1]}
        for uid, query in islice(renamed.items(), _QUERIES_SHOWN)
    ]
    return {"total": len(renamed), "queries": shown}
