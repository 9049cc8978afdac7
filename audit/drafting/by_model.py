"""A model's drafting of what the rules left. It fills in the reviewer's form, and must quote its evidence."""

import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from string import Template
from typing import Any, TypeVar

from audit.drafting.annotation import Gap, Quote
from audit.drafting.drafter import TRIP_FIELDS, Draft, draft_request
from audit.drafting.evidence import unsaid_figure
from audit.drafting.forms import FormField, FormKind, WishForm
from audit.drafting.merging import DraftedWish, merged
from audit.drafting.personal_data import without_personal_data
from audit.drafting.vocabulary import vocabulary_of
from catalogs.catalog import Catalog
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.llm import Model, Rejected, strict_object
from tripforge.sandbox import Sandbox
from tripforge.trip import Trip

Item = TypeVar("Item")

_LEFT_FOR_A_MODEL = ("unread", "unclear")  # it could only guess at an ambiguous name or an inexpressible wish
_TEXT = {"type": "string"}


def _list_of(item: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": item}


_TRIP_SCHEMA = strict_object({"fields": _list_of(strict_object({"name": _TEXT, "value": _TEXT, "quote": _TEXT}))})
_VALUES = _list_of(strict_object({"name": _TEXT, "items": _list_of(_TEXT)}))
_WISH_SCHEMA = strict_object({"wishes": _list_of(strict_object({"key": _TEXT, "values": _VALUES, "quote": _TEXT}))})


@cache
def _prompts() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("prompts.toml").read_text(encoding="utf-8"))


def _say(prompt: str, **values: object) -> str:
    return Template(_prompts()[prompt]).substitute(values)


def _described(field: FormField) -> str:
    sort = " | ".join(field.choices) or field.of or field.type
    return f"{field.name}: {'one or more of ' if field.several else ''}{sort}"


def _offered(kind: FormKind, lang: Lang) -> str:
    return f"{kind.key}: {kind.sentence[lang]} [{'; '.join(map(_described, kind.fields))}]"


class ModelDrafter:
    """For requests in the language of one sandbox. Personal data is blanked out of each prompt."""

    def __init__(self, model: Model, sandbox: Sandbox, catalog: Catalog | None = None) -> None:
        self._model, self._sandbox, self._catalog = model, sandbox, catalog

    def complete(self, draft: Draft) -> Draft:
        """Asks nothing about a draft with nothing left. Raises a `ModelError` if the model could not be asked."""
        if draft.missing:
            draft = self._with_trip(draft)
        left = [gap for gap in draft.gaps if gap.kind in _LEFT_FOR_A_MODEL]
        if draft.trip and left:
            self._add_wishes(draft, draft.trip, left)
        return draft

    def _ask(self, prompt: str, system: str, schema: Mapping[str, Any], read: Callable[[Any], Item]) -> list[Item]:
        """The sound items of the reply's one list. `read` raises InputError, whose words the model gets for a retry."""

        def sorted_out(reply: Any) -> tuple[list[Item], list[str]]:
            sound, faults = [], []
            for item in next(iter(reply.values())):
                try:
                    sound.append(read(item))
                except InputError as fault:
                    faults.append(str(fault))
            return sound, faults

        try:
            reply = self._model.json(prompt, schema, system=system, accept=lambda reply: sorted_out(reply)[1])
        except Rejected as rejection:
            reply = rejection.reply
        return sorted_out(reply)[0]

    def _with_trip(self, draft: Draft) -> Draft:
        def read(item: Mapping[str, str]) -> tuple[str, Any, Quote]:
            name, text = item["name"], item["value"].strip()
            value = self._other_city(text, draft) if name.endswith("city") else _count(text)
            if name not in draft.missing or not value:
                raise InputError(_say("bad_field", value=repr(text), name=name))
            return name, value, _quote(draft.text, item["quote"])

        system = _say("trip", fields=", ".join(draft.missing), cities=", ".join(self._sandbox.cities))
        found = self._ask(without_personal_data(draft.text), system, _TRIP_SCHEMA, read)
        given = {name: draft.fields[name] for name in TRIP_FIELDS} | {name: value for name, value, _ in found}
        whole = draft_request(draft.text, self._sandbox, given=given, catalog=self._catalog)
        whole.trip_quotes |= {name: quote for name, _, quote in found}
        whole.inferred = draft.inferred | {name for name, _, _ in found}
        whole.gaps = [gap for gap in whole.gaps if not any(quote.contains(gap.quote) for _, _, quote in found)]
        return whole

    def _other_city(self, text: str, draft: Draft) -> str | None:
        """The sandbox's name for a city, unless it lacks the city or the trip has it already."""
        known = self._sandbox.known_cities.find_typed(text)
        name = known.in_lang(draft.lang) if known else None
        return name if name in self._sandbox.cities and name not in draft.fields.values() else None

    def _add_wishes(self, draft: Draft, trip: Trip, left: list[Gap]) -> None:
        form, text = WishForm(trip, self._sandbox, self._catalog), without_personal_data(draft.text)
        offer = form.offer()
        kinds = {kind.key: kind for kind in offer.kinds if all(field.type != "wish" for field in kind.fields)}

        def read(item: Mapping[str, Any]) -> DraftedWish:
            quote = _quote(draft.text, item["quote"])
            if not any(quote.overlaps(gap.quote) for gap in left):
                raise InputError(_say("not_left", quote=repr(item["quote"])))
            fields = kinds[item["key"]].fields if item["key"] in kinds else []
            lists = {field.name for field in fields if field.several}
            given = {value["name"]: value["items"] for value in item["values"]}
            values = {name: items if name in lists else ", ".join(items) for name, items in given.items()}
            constraint = form.constraint(item["key"], values)
            if figure := unsaid_figure(constraint, quote.words, trip):
                raise InputError(_say("not_said", quote=repr(item["quote"]), figure=figure))
            return DraftedWish.of(constraint, draft.lang, "model", (quote,))

        lines = (_offered(kind, draft.lang) for kind in kinds.values())
        labels = (f"{name}: {', '.join(items)}" for name, items in offer.lists.items() if name.endswith("_labels"))
        prompt = _say(
            "request",
            text=text,
            trip=trip.as_fields(),
            drafted=[wish.meaning for wish in draft.wishes],
            left=[Quote.of(text, gap.quote.span).words for gap in left],
        )
        added = self._ask(prompt, _say("wishes", kinds="\n".join(lines), labels="\n".join(labels)), _WISH_SCHEMA, read)
        new = [wish for wish in added if wish.program not in draft.programs]
        draft.wishes = merged([*draft.wishes, *new], vocabulary_of(self._catalog), draft.lang)
        covered = [gap for gap in left if any(wish.quotes[0].contains(gap.quote) for wish in new)]
        draft.gaps = [gap for gap in draft.gaps if gap not in covered]


def _count(text: str) -> int | None:
    """The days or the people, of which there are fewer than a hundred."""
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 2 else None


def _quote(text: str, words: str) -> Quote:
    start = without_personal_data(text).find(words.strip()) if words.strip() else -1
    if start < 0:
        raise InputError(_say("not_quoted", quote=repr(words)))
    return Quote.of(text, (start, start + len(words.strip())))
