"""Write the manual's three reference pages from the code: commands, constraint keys and finding codes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from audit.findings import Code
from audit.meanings import codes_in
from catalogs.plugins import load_catalog
from tripforge.writing import write_text
from tripforge_cli.main import command_tree

DOCS = Path(__file__).parents[1] / "docs"

_NOTICE = "<!-- Written by scripts/write_reference.py. Edit the code, then run it. -->"
# The packages that define finding codes, and what reports them.
_CODE_HOMES = {
    "audit.text": "The text checker (every command that compares text with programs)",
    "audit.queries": "`audit queries`",
    "audit.model": "`audit queries --model`",
    "audit.settling": "Settling a text with `--model`",
    "audit.drafting": "`annotate`",
    "audit.dataset": "`audit dataset`",
    "audit.sandbox": "`audit sandbox`",
    "audit.deepplanning": "`deepplanning audit`",
    "translation": "`translate`, `generate polish`, `repair` and `review`",
    "sandbox_export": "`release queries`",
}


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return (
            "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|").replace("<", "&lt;") for cell in cells) + " |"
        )

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def _parameter(parameter: Any) -> tuple[str, str]:
    flags = [*parameter.opts, *parameter.secondary_opts]
    name = ", ".join(f"`{flag if flag.startswith('-') else flag.upper()}`" for flag in flags)
    default = parameter.default
    if isinstance(default, bool):
        default = ("on" if default else "off") if parameter.secondary_opts else ""
    has_default = isinstance(default, str | int | float | Path) and default != ""
    note = " [required]" if parameter.required else f" [default: {default}]" if has_default else ""
    return name, (parameter.help or "") + note


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Exit 0 means done and clean. Exit 1 means that the work ran and the data fell short. Exit 2 means bad "
        "usage or input. `evaluate` and `solve` exit 0 whatever the scores. Progress goes to standard error, on a "
        "terminal only. A model is used only when one is [named](models.md)."
    )
    commands = {f"tripforge {name}": command for name, command in command_tree().walk()}
    options = {
        name: [_parameter(parameter) for parameter in command.params if not parameter.hidden]
        for name, command in commands.items()
    }
    uses = Counter(row for rows in options.values() for row in rows)
    # Where a flag has several meanings, only the commonest is shared.
    shared = dict(row for row, count in reversed(uses.most_common()) if count > 3).items()
    for name, command in commands.items():
        yield f"## {name}"
        yield command.help
        if own := [row for row in options[name] if row not in shared]:
            yield _table(("Argument", "Meaning"), own)
        if common := [row[0] for row in options[name] if row in shared]:
            yield f"Also the [shared options](#shared-options) {', '.join(common)}."
    yield "## Shared options"
    yield _table(("Option", "Meaning"), sorted(shared))


def constraints_page() -> Iterator[str]:
    yield "# Constraint keys"
    yield (
        "Each key has one program, which alone defines it, and an exact wording in each language. The keys that "
        "begin with `wish_` are not in the contest preset, and a phrasebook gives them their everyday wording. "
        "Bounds are inclusive, days count from 1, and money is CNY for the whole party. A key's profile is "
        "the smallest that has it: `familiar`, then `legacy-full`, then `full`. `party_capacity` is in none, and "
        "`build` adds it: without it, a plan with no rooms meets any budget."
    )
    kinds = load_catalog().kinds.values()
    for family in dict.fromkeys(kind.family for kind in kinds):
        yield f"## {family}"
        for kind in (kind for kind in kinds if kind.family == family):
            yield f"### `{kind.key}`"
            tags = ", ".join(kind.tags) or "none"
            facts = f"Profile: {kind.profile or 'none'}. Category: {kind.category}. Tags: {tags}."
            yield "\n".join(f"- {line}" for line in (kind.template("en"), kind.template("zh"), facts))
            yield f"```text\n{kind.program}\n```"


def _codes(package: str) -> list[Code]:
    return sorted(set(codes_in(package)), key=lambda code: (code.name, code.meaning))


def findings_page() -> Iterator[str]:
    yield "# Finding codes"
    yield (
        "A finding's fields are in [formats](formats.md#findings). The severity and origin here are the usual "
        "ones: a rule may lower the severity when it is unsure, and a fault that the original has too gets the "
        "origin `source`."
    )
    listed: set[Code] = set()
    for package, title in _CODE_HOMES.items():
        codes = [code for code in _codes(package) if code not in listed]
        listed.update(codes)
        yield f"## {title}"
        rows = [(f"`{code.name}`", code.severity, code.origin, code.meaning) for code in codes]
        yield _table(("Code", "Severity", "Origin", "Meaning"), rows)


def pages() -> dict[Path, str]:
    makers = {"commands.md": commands_page, "constraints.md": constraints_page, "findings.md": findings_page}
    return {DOCS / name: "\n\n".join([_NOTICE, *make()]) + "\n" for name, make in makers.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        write_text(page, text)
