"""XML as translators' tools write it: read with no entities and no outside references, whatever its namespace."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from tripforge.errors import InputError

LANG = "{http://www.w3.org/XML/1998/namespace}lang"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"
LANGUAGE_TAGS = {"zh": "zh-CN", "en": "en"}

_MOST_BYTES = 256 * 2**20
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")


def _content(file: Path) -> bytes | str:
    """The parser knows UTF-8 and UTF-16, but none of the Chinese encodings that a file may declare."""
    if not file.is_file():
        raise InputError(f"{file} does not exist, or is not a file.")
    if file.stat().st_size > _MOST_BYTES:
        raise InputError(f"{file} is over the limit of {_MOST_BYTES // 2**20} MB. Split it.")
    data = file.read_bytes()
    declared = _DECLARED_ENCODING.match(data)
    return data.decode(declared[1].decode()) if declared else data


def read_document(file: Path, kind: str, *roots: str) -> Element:
    """The root of a file of this `kind`, with the namespaces taken off every tag."""
    try:
        root: Element = fromstring(_content(file))
    except DefusedXmlException:
        raise InputError(f"{file} declares XML entities, which are not read. Save it without them.") from None
    except (ParseError, LookupError, UnicodeError) as error:
        raise InputError(f"{file} is not well-formed XML: {error}. Save it from your tool again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag not in roots:
        raise InputError(f"{file} is not {kind}: it opens with <{root.tag}>.")
    return root


def text_of(element: Element | None) -> str:
    """An element's text, through any inline marks but without a tool's formatting codes."""
    if element is None:
        return ""
    for inline in element.iter():
        if inline.tag in ("bpt", "ept", "it"):
            inline.text = None
    return "".join(element.itertext())


def in_language(parent: Element, lang: str) -> Iterator[Element]:
    """The children for a language, of any region or script."""
    return (child for child in parent if re.split("[-_]", child.get(LANG, "").lower())[0] == lang)


def as_read(text: str) -> str:
    """A text as it comes back from a file: XML has no control characters, and one kind of line break."""
    return re.sub(r"\r\n?", "\n", _NOT_IN_XML.sub("\ufffd", text)).strip()


def add(parent: Element, tag: str, text: str | None = None, attributes: dict[str, str] | None = None) -> Element:
    """A new child. One that will hold other elements starts a line, so that the file can be read and compared."""
    child = SubElement(parent, tag, attributes or {})
    child.text, child.tail = "\n" if text is None else text, "\n"
    return child


def document_bytes(root: Element) -> bytes:
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
