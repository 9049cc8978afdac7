"""Self-contained HTML pages with one shared look. Everything put into a page is escaped."""

import tomllib
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

import msgspec

from tripforge.cities import BENCHMARK_CITIES, CityName
from tripforge.writing import gzip_bytes

_SHARED = Path(__file__).with_name("templates")
_BATCH = 200


class Term(TypedDict):
    """A word of a page, in English and in Chinese."""

    name: tuple[str, str]
    meaning: NotRequired[tuple[str, str]]


class _Batch(NamedTuple):
    texts: str
    bodies: str


class Shelf:
    """A report's rows, packed so that the page opens at once however many there are.

    A row has a head, which is listed and filtered, a text, which is searched, and a body, which is shown when the row
    is opened. Only the heads are unpacked as the page opens.
    """

    def __init__(self, batch_size: int | None = None) -> None:
        self.batch_size = batch_size or _BATCH
        self._heads: list[msgspec.Raw] = []
        self._batches: list[_Batch] = []
        self._waiting: list[tuple[str, object]] = []

    def __len__(self) -> int:
        return len(self._heads)

    def add(self, head: object, text: str, body: object) -> None:
        """The head and the body are JSON values, or `msgspec.Raw` if they are encoded already."""
        self._heads.append(msgspec.Raw(msgspec.json.encode(head)))
        self._waiting.append((text, body))
        if len(self._waiting) == self.batch_size:
            self._batches.append(self._packed_waiting())
            self._waiting = []

    def packed_heads(self) -> str:
        return _packed(self._heads)

    def batches(self) -> list[_Batch]:
        return [*self._batches, self._packed_waiting()] if self._waiting else self._batches

    def _packed_waiting(self) -> _Batch:
        texts, bodies = zip(*self._waiting, strict=True)
        return _Batch(_packed(texts), _packed(bodies))


def _packed(value: object) -> str:
    return b64encode(gzip_bytes(msgspec.json.encode(value), level=5)).decode()


def _batches_in_turn(shelves: Mapping[str, Shelf]) -> list[tuple[str, int, _Batch]]:
    """Every shelf's first batch before any second one, since the first row may need them all."""
    batches = [(name, *numbered) for name, shelf in shelves.items() for numbered in enumerate(shelf.batches())]
    return sorted(batches, key=lambda batch: batch[1])


def read_terms(file: Path) -> dict[str, Term]:
    return msgspec.convert(tomllib.loads(file.read_text(encoding="utf-8")), dict[str, Term])


def city_terms(cities: Iterable[CityName]) -> dict[str, Term]:
    """A city is shown in the reader's language, and found by either name."""
    return {name: Term(name=(city.en, city.zh)) for city in cities for name in (city.en, city.zh)}


def report_page(
    template: Path, title: str, shelves: Mapping[str, Shelf], terms: Mapping[str, Term], **values: object
) -> Iterator[bytes]:
    """A page that extends `report.html`. It has the shared terms beside its own, of which `title` should be one."""
    terms = {**city_terms(BENCHMARK_CITIES), **read_terms(_SHARED / "terms.toml"), **terms}
    return page_chunks(template, title=title, shelves=shelves, terms=terms, batches_in_turn=_batches_in_turn, **values)


def render_page(template: Path, **values: object) -> str:
    return "".join(_pieces(template, values))


def page_chunks(template: Path, **values: object) -> Iterator[bytes]:
    """A page piece by piece, so that a large one is never held whole."""
    return map(str.encode, _pieces(template, values))


def _pieces(template: Path, values: Mapping[str, object]) -> Iterator[str]:
    """Render a Jinja template, which may extend or include the shared files and those that lie beside it.

    Pass data to a script as `<script type="application/json">{{ data | tojson }}</script>`.
    """
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([template.parent, _SHARED]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(template.name).generate(values)
