"""Self-contained HTML pages with one shared look. Everything put into a page is escaped."""

from collections.abc import Iterator, Mapping
from pathlib import Path

_SHARED = Path(__file__).with_name("templates")


def render_page(template: Path, **values: object) -> str:
    return "".join(_pieces(template, values))


def page_chunks(template: Path, **values: object) -> Iterator[bytes]:
    """A page piece by piece, so that a large one is never held whole."""
    return map(str.encode, _pieces(template, values))


def _pieces(template: Path, values: Mapping[str, object]) -> Iterator[str]:
    """Render a Jinja template, which may extend `page.html` and include files that lie beside it.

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
