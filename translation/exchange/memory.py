"""The translation memory: each Chinese text whose English a person has confirmed, as a TMX file."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from rapidfuzz import fuzz, process

from audit.settling import stamp, with_stamp
from translation.exchange.documents import (
    LANG,
    LANGUAGE_TAGS,
    add,
    as_read,
    document_bytes,
    in_language,
    read_document,
    text_of,
)
from translation.text.checking import CheckedText, TextChecker
from translation.text.free_form import with_text
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import Query
from tripforge.reading import refuse_newer
from tripforge.version import VERSION
from tripforge.writing import write_bytes

FORMAT_VERSION = 1
MEMORY_FILE = "memory.tmx"  # beside the log of decisions
_LEAST_LIKENESS = 75


class Confirmed(NamedTuple):
    source: str
    english: str
    who: str
    uid: str = ""
    meaning: str = ""  # `meaning_of` the query that it was confirmed for; empty in a memory from elsewhere


def meaning_of(source: Query) -> str:
    """A confirmation vouches for a text together with its trip and programs."""
    return digest(source.trip, source.programs)[:16]


def _key(text: str) -> str:
    return " ".join(as_read(text).split())


def _segment(unit: Element, lang: str) -> str:
    return next((text_of(variant.find("seg")).strip() for variant in in_language(unit, lang)), "")


class Memory:
    """Of two translations of one text, the later counts."""

    def __init__(self, translations: Iterable[Confirmed] = ()) -> None:
        self._by_source = {_key(confirmed.source): confirmed for confirmed in translations}

    @classmethod
    def read(cls, file: Path, *, to_update: bool = False) -> "Memory":
        root = read_document(file, "TMX", "tmx")
        version = text_of(root.find("header/prop[@type='x-format-version']"))
        if to_update and not version:
            remedy = "Move it, and give it to `translate queries --memory`."
            raise InputError(f"{file} is another tool's memory, and a review would write over it. {remedy}")
        refuse_newer(int(version) if version.isdecimal() else None, FORMAT_VERSION, file)
        translations = (
            Confirmed(
                _segment(unit, "zh"),
                _segment(unit, "en"),
                unit.get("creationid", ""),
                unit.get("tuid", ""),
                text_of(unit.find("prop[@type='x-meaning']")),
            )
            for unit in root.iter("tu")
        )
        return cls(confirmed for confirmed in translations if confirmed.source and confirmed.english)

    def write(self, file: Path) -> None:
        root = Element("tmx", version="1.4")
        about = {"creationtool": "tripforge", "creationtoolversion": VERSION, "o-tmf": "tripforge", "adminlang": "en"}
        about |= {"segtype": "block", "srclang": LANGUAGE_TAGS["zh"], "datatype": "plaintext"}
        add(add(root, "header", None, about), "prop", str(FORMAT_VERSION), {"type": "x-format-version"})
        body = add(root, "body")
        for confirmed in self._by_source.values():
            unit = add(body, "tu", None, {"tuid": confirmed.uid, "creationid": confirmed.who})
            add(unit, "prop", confirmed.meaning, {"type": "x-meaning"})
            for lang, text in (("zh", confirmed.source), ("en", confirmed.english)):
                add(add(unit, "tuv", None, {LANG: LANGUAGE_TAGS[lang]}), "seg", text)
        write_bytes(file, document_bytes(root))

    def __len__(self) -> int:
        return len(self._by_source)

    def updated(self, confirmed: Iterable[Confirmed], withdrawn: Iterable[Query]) -> "Memory":
        gone = {(_key(source.text), source.uid) for source in withdrawn}
        kept = (earlier for key, earlier in self._by_source.items() if (key, earlier.uid) not in gone)
        return Memory([*kept, *confirmed])

    def find(self, source: Query) -> Confirmed | None:
        return self._by_source.get(_key(source.text))

    @cached_property
    def _by_uid(self) -> dict[str, Confirmed]:
        return {confirmed.uid: confirmed for confirmed in self._by_source.values()}

    def nearest(self, source: Query) -> Confirmed | None:
        """The translation of this text, else of this record as it was, else of a text that is much like it."""
        if known := self.find(source) or self._by_uid.get(source.uid):
            return known
        like = process.extractOne(
            _key(source.text), self._by_source.keys(), scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS
        )
        return self._by_source[like[0]] if like else None

    def reused(self, source: Query, draft: Query, checker: TextChecker) -> CheckedText | None:
        """The English `draft` with the confirmed text, unless that is wrong now, as it is after a place is renamed."""
        if not (confirmed := self.find(source)):
            return None
        checked = checker.check(with_text(draft, confirmed.english), source)
        if checked.own_errors:
            return None
        if checked.status != "unverified" or confirmed.meaning != meaning_of(source):
            return checked
        record = with_stamp(checked.query.record, stamp(checked.query, "reviewer", confirmed.who))
        return CheckedText(replace(checked.query, record=record), "reviewer", [])
