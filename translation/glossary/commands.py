"""The commands that write an English sandbox and its glossary."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from audit.reporting import FINDINGS_FILE, AuditReport, FindingsOption
from translation.commands import GlossaryOption, JobsOption, end_command
from tripforge.console import JsonOption, OutputDirOption, SandboxOption
from tripforge.llm import Model, with_model

if TYPE_CHECKING:
    from translation.sandbox import Naming

UsersOption = Annotated[
    Path | None,
    typer.Option("--queries", help="Queries, whose names come first for review. With --source they are learned from."),
]
SourceOption = Annotated[
    Path | None, typer.Option("--source", help="The Chinese originals of English --queries, matched by uid.")
]
OfficialOption = Annotated[
    Path | None, typer.Option("--official", help="Any part of an official English sandbox, to learn names from.")
]
RemakeOption = Annotated[
    bool, typer.Option("--remake", help="Make the names by rule again. Data that has the old names must be made again.")
]


def _report(naming: "Naming") -> tuple[AuditReport, str]:
    summary: dict[str, Any] = naming.summary()
    sources = ", ".join(f"{count:,} {origin}" for origin, count in summary["origins"].items() if count)
    text = f"{summary['places']:,} places: {sources}.\n{summary['flagged']:,} names are marked for review."
    if summary["outdated"]:
        text += f" {summary['outdated']:,} of them are kept from earlier rules; --remake replaces those."
    return AuditReport("Glossary", summary["entries"], naming.findings, summary), text


@with_model("translation")
def sandbox(
    sandbox: SandboxOption = None,
    output_dir: OutputDirOption = Path("artifacts/sandbox"),
    glossary: GlossaryOption = None,
    queries: UsersOption = None,
    source: SourceOption = None,
    official: OfficialOption = None,
    remake: RemakeOption = False,
    findings: FindingsOption = None,
    workers: JobsOption = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Write a complete English sandbox: OUT/database, OUT/database_en and OUT/glossary.csv.

    A name comes from the glossary, else from the English sandbox, else from --official or from --queries and their
    --source, else from `hotelname_en`, else from the model if one is named, else from rules. Edit OUT/glossary.csv and
    run the command again to change names everywhere.
    """
    from translation.glossary.sheet import GLOSSARY_FILE
    from translation.sandbox import translate_sandbox

    naming = translate_sandbox(
        sandbox,
        output_dir,
        glossary=glossary,
        queries=queries,
        source=source,
        official=official,
        remake=remake,
        model=model,
        findings=findings,
    )
    report, text = _report(naming)
    text = f"Wrote {output_dir / 'database_en'}. {text}\nGlossary: {output_dir / GLOSSARY_FILE}"
    end_command(report, text, findings or output_dir / FINDINGS_FILE, model, as_json)


@with_model("translation")
def glossary(
    sandbox: SandboxOption = None,
    output: Annotated[
        Path, typer.Option("--output", help="The .csv or .tbx file to write. Edits that it already has are kept.")
    ] = Path("artifacts/glossary.csv"),
    glossary: GlossaryOption = None,
    queries: UsersOption = None,
    source: SourceOption = None,
    official: OfficialOption = None,
    remake: RemakeOption = False,
    findings: Annotated[Path | None, typer.Option("--findings", help="Where to write the findings, as JSONL.")] = None,
    workers: JobsOption = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Write the glossary for a translator to edit, with the names that most need it first.

    With both languages in the sandbox, it is learned by pairing their rows, and rows that do not pair and names
    that collide are reported. Pass the edited file to the other commands with --glossary.
    """
    from translation.sandbox import write_glossary

    naming = write_glossary(
        sandbox,
        output,
        glossary=glossary,
        queries=queries,
        source=source,
        official=official,
        remake=remake,
        model=model,
        findings=findings,
    )
    report, text = _report(naming)
    end_command(report, f"Wrote {output}. {text}", findings, model, as_json)
