"""The glossary's rows as a TBX termbase, and back."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from translation.exchange.documents import LANG, LANGUAGE_TAGS, add, document_bytes, in_language, read_document, text_of

# Tools drop the fields that they do not know but keep an entry's id, so the id says which row an entry is.
_ID = re.compile(r"tf\d+\.(?P<city>[^.]*)\.(?P<kind>\w+)\.(?P<origin>\w+)\.(?P<check>v\d+-\w+)")
_ELSEWHERE = ("city", "kind", "zh", "en", "check", "comment")
_REJECTED = ("deprecated", "superseded", "notrecommended", "forbidden")


def tbx_bytes(rows: Iterable[Mapping[str, str]]) -> bytes:
    """TBX of 2008, which every tool reads."""
    root = Element("martif", {"type": "TBX", LANG: "en"})
    source = add(add(add(root, "martifHeader"), "fileDesc"), "sourceDesc")
    add(source, "p", "The glossary of a tripforge sandbox")
    body = add(add(root, "text"), "body")
    for number, row in enumerate(rows, 1):
        entry_id = ".".join([f"tf{number}", row["city"], row["kind"], row["origin"], row["check"]])
        entry = add(body, "termEntry", None, {"id": entry_id})
        add(entry, "descrip", f"{row['city']}/{row['kind']}", {"type": "subjectField"})
        for name, cell in row.items():
            if cell and name not in _ELSEWHERE:
                add(entry, "admin", cell, {"type": name})
        if row.get("comment"):
            add(entry, "note", row["comment"])
        for lang, tag in LANGUAGE_TAGS.items():
            add(add(add(entry, "langSet", None, {LANG: tag}), "tig"), "term", row[lang])
    return document_bytes(root)


def _term(entry: Element, lang: str) -> str:
    """The preferred term of a language; else its first that is not rejected."""
    groups = [group for terms in in_language(entry, lang) for group in terms if group.find(".//term") is not None]
    statuses = [" ".join(map(text_of, group.iter("termNote"))).lower() for group in groups]
    usable = [
        (group, status)
        for group, status in zip(groups, statuses, strict=True)
        if not any(word in status for word in _REJECTED)
    ]
    usable.sort(key=lambda pair: "preferred" not in pair[1])
    return text_of(usable[0][0].find(".//term")).strip() if usable else ""


def _row(entry: Element) -> dict[str, str]:
    row = {"city": "", "kind": ""} | {field.get("type", ""): text_of(field) for field in entry.findall("admin")}
    if ours := _ID.fullmatch(entry.get("id", "")):
        row |= ours.groupdict()
    elif subject := re.fullmatch(r"([\w-]*)/(\w+)", text_of(entry.find("descrip[@type='subjectField']")).strip()):
        row |= {"city": subject[1], "kind": subject[2]}
    comment = "\n".join(text_of(note).strip() for note in entry.iter("note"))
    return row | {"zh": _term(entry, "zh"), "en": _term(entry, "en"), "comment": comment}


def tbx_rows(file: Path) -> Iterator[dict[str, str]]:
    """The entries of a termbase of 2008 or 2019. One from elsewhere has an empty `kind`."""
    root = read_document(file, "TBX", "martif", "tbx")
    return (_row(entry) for entry in root.iter() if entry.tag in ("termEntry", "conceptEntry"))
