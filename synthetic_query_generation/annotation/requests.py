"""Reading a survey: rows with a uid and a text, and perhaps parts of the trip. No other column is kept."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from audit.drafting.drafter import TRIP_FIELDS
from audit.text import language_of
from tripforge.cities import Lang
from tripforge.dataset.layout import Layout
from tripforge.errors import InputError, did_you_mean
from tripforge.public import is_private
from tripforge.queries import Query, check_uid, privacy_marker
from tripforge.reading import read_json
from tripforge.record_files import Columns, StoredRecord, iter_records
from tripforge.sandbox import Sandbox

_TEXT_FIELDS = ("nature_language", "text", "request", "query")
_COLUMNS = Columns(("uid",), (*_TEXT_FIELDS, *TRIP_FIELDS, "tag"), ("private",))
_KNOWN = frozenset((*_COLUMNS.required, *_COLUMNS.optional, *_COLUMNS.flags))
_MARKS = ("private", "generation_profile")
_ANY_TRIP = {"start_city": "?", "target_city": "?", "days": 1, "people_number": 1}


class Request(NamedTuple):
    uid: str
    text: str
    lang: Lang
    given: dict[str, Any]  # the fields of the trip that its row has
    kept: dict[str, Any]  # its tag, and its marks if it is private or a machine wrote it

    def given_for(self, sandbox: Sandbox) -> dict[str, Any]:
        """With the cities as the sandbox spells them."""
        given = dict(self.given)
        for name in given.keys() & {"start_city", "target_city"}:
            city = sandbox.known_cities.find_typed(given[name])
            if city is None or city.in_lang(sandbox.lang) not in sandbox.cities:
                hint = did_you_mean(given[name], sandbox.cities)
                raise InputError(f"The {name} of request {self.uid} is {given[name]!r}, which the sandbox lacks.{hint}")
            given[name] = city.in_lang(sandbox.lang)
        return given


def read_requests(path: Path) -> list[Request]:
    requests: dict[str, Request] = {}  # by the lower case of the uid: it is a file name, and many disks ignore case
    marked = privacy_marker(path)
    for stored in _stored(path):
        request = _request(stored.load(), stored.where, marked)
        if requests.setdefault(request.uid.lower(), request) is not request:
            raise InputError(f"{stored.where} repeats the uid {request.uid!r}. Give each request its own.")
    if not any(request.text.strip() for request in requests.values()):
        raise InputError(f"{path} holds no request. Give rows with a uid, and a text under {_TEXT_FIELDS[1]}.")
    # A row with no text has no language of its own.
    usual = next(request.lang for request in requests.values() if request.text.strip())
    return [request if request.text.strip() else request._replace(lang=usual) for request in requests.values()]


def _stored(path: Path) -> Iterator[StoredRecord]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a JSONL, CSV or xlsx file of requests.")
    if not path.is_dir():
        return iter_records(path, _COLUMNS)
    return (StoredRecord(str(file), partial(read_json, file)) for file in Layout.of(path).record_files())


def _request(record: object, where: str, marked: Callable[[Query], Query]) -> Request:
    if not isinstance(record, dict) or record.get("uid") in (None, ""):
        raise InputError(f"{where} has no uid. A request has a uid and a text.")
    uid, text = check_uid(record["uid"], where), _text(record, where)
    stated = {name: record[name] for name in TRIP_FIELDS if record.get(name) not in (None, "")}
    marks = {name: record[name] for name in _MARKS if record.get(name)}
    query = marked(Query.from_record({"uid": uid, **_ANY_TRIP, **stated, **marks}, where))
    author = record.get("text_written_by") or ("generator" if "generation_profile" in marks else "")
    kept = {"tag": str(record.get("tag") or ""), "private": is_private(query.record), "text_written_by": str(author)}
    given = {name: query.record[name] for name in stated}
    return Request(uid, text, language_of(text), given, {name: value for name, value in kept.items() if value})


def _text(record: dict[str, Any], where: str) -> str:
    """Under one of the usual names, or else in the only other column, which a survey heads with its question."""
    named = [name for name in _TEXT_FIELDS if name in record]
    others = [name for name in record if name and name not in _KNOWN]
    if not named and len(others) != 1:
        raise InputError(f"{where} has no text. Name its column {' or '.join(_TEXT_FIELDS[:2])}.")
    texts = {str(record[name]) for name in named or others if record[name] not in (None, "")}
    if len(texts) > 1 or any(isinstance(record[name], list | dict) for name in named or others):
        raise InputError(f"{where} must have one text, but has several under {' and '.join(named or others)}.")
    return texts.pop() if texts else ""
