"""Self-contained HTML pages with one shared look. Everything put into a page is escaped."""

from pathlib import Path

_SHARED = Path(__file__).with_name("templates")


def render_page(template: Path, **values: object) -> str:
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
    return environment.get_template(template.name).render(values)
