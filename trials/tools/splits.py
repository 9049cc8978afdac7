"""The queries that the tools offer, without anything that tells of their constraints."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from audit.drafting.personal_data import without_personal_data
from trials.profiles import split_of
from trials.toolbox import ToolError
from tripforge.cities import Lang
from tripforge.errors import did_you_mean
from tripforge.public import for_model
from tripforge.queries import Query, Record, common_lang, iter_queries, read_query_file, read_uids

_CHECKOUT = Path("chinatravel")


def public_record(query: Query) -> Record:
    """All that an agent may see of a query, less personal data. Naming what is shown keeps any new field hidden."""
    shown = {"uid": query.uid, **query.trip.as_fields(), "nature_language": without_personal_data(query.text)}
    if preference := preference_in_words(query):
        shown["preference"] = without_personal_data(preference)
    return for_model(shown)


def preference_in_words(query: Query) -> str:
    """What the query's goal asks, in the query's language; empty if it has none. Of a list, the first item counts."""
    words = (query.lang == "en" and query.record.get("preference_en")) or query.record.get("preference")
    words = words[0] if words and isinstance(words, list) else words
    return words if isinstance(words, str) else ""


class Splits:
    """The splits in `sources`, and those of a benchmark checkout in the working directory."""

    def __init__(self, lang: Lang, sources: Sequence[Path] = ()) -> None:
        self._lang = lang
        self._given: dict[str, dict[str, Record]] = {}
        for source in sources:
            for query in iter_queries(source):
                common_lang([query], lang)
                split = split_of(query) or source.name.partition(".")[0]
                self._given.setdefault(split, {})[query.uid] = public_record(query)

    @cached_property
    def _lists(self) -> dict[str, Path]:
        return {file.stem: file for file in (_CHECKOUT / "evaluation" / "default_splits").glob("*.txt")}

    def names(self) -> list[str]:
        return sorted({*self._given, *self._lists})

    def load(self, split: str, uid: str | None, oracle_translation: bool) -> dict[str, Any]:
        if oracle_translation:
            raise ToolError("No tool gives a query's constraints. Leave oracle_translation out.", "PermissionError")
        if split not in self.names():
            raise ToolError(f"There is no split {split!r}. On offer: {', '.join(self.names()) or 'none'}.", "NotFound")
        uids = list(self._given[split]) if split in self._given else read_uids(self._lists[split])
        if uid is None:
            return {"split": split, "query_ids": uids, "query_count": len(uids)}
        if uid not in uids:
            raise ToolError(f"{split} has no query {uid!r}.{did_you_mean(uid, uids)}", "NotFound")
        query = self._given[split][uid] if split in self._given else self._from_checkout(split, uid)
        return {"split": split, "query_ids": [uid], "query": query}

    def _from_checkout(self, split: str, uid: str) -> Record:
        data = _CHECKOUT / "data" / ("en" if self._lang == "en" else "")
        for file in data / split / f"{uid}.json", *sorted(data.glob(f"*/{uid}.json")):
            if file.is_file():
                return public_record(read_query_file(file))
        raise ToolError(f"The checkout lists the query {uid!r} but does not hold it.", "NotFound")
