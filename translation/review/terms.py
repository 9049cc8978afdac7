"""The glossary as the page shows it, and the queries that an entry touches."""

from itertools import islice

import msgspec

from translation.glossary import GlossaryEntry, Term, TermKind
from translation.review.decisions import Decision
from translation.review.desk import Desk
from translation.review.renames import mentions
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
    """The entries that match a search; with none, those of one record."""
    search, case = search.strip().casefold(), desk.cases.get(uid)

    def is_shown(entry: GlossaryEntry) -> bool:
        if search:
            return search in entry.term.zh or search in entry.en.casefold()
        if case is None or not desk.names.bears_on(entry.term, case.query.trip):
            return False
        source = case.given.source
        return mentions(case.query, entry.en) or bool(source and mentions(source, entry.term.zh))

    entries = (entry for entry in desk.names.entries() if entry.term.kind != "dish" and is_shown(entry))
    return {"terms": [e.term._asdict() | {"en": e.en, "origin": e.origin} for e in islice(entries, _ENTRIES_SHOWN)]}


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
