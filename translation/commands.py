"""The commands that translate queries and reword generated text."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from audit.reporting import FINDINGS_FILE, AuditReport, FindingsOption, texts_in_words
from catalogs.plugins import PluginOption
from tripforge.console import JsonOption, OutputDirOption, QueriesOption, SandboxOption, finish
from tripforge.llm import Model, with_model

GlossaryOption = Annotated[
    Path | None, typer.Option("--glossary", help="A CSV or TBX glossary. Entries that a person edited always win.")
]
JobsOption = Annotated[
    int | None, typer.Option("--workers", min=1, metavar="N", help="How many processes, or model calls, run at once.")
]


def end_command(
    report: AuditReport, text: str, findings_file: Path | None, model: Model | None, as_json: bool
) -> NoReturn:
    summary = report.summary() | {"usage": model.usage.as_record() if model else None}
    if model and model.dry_run:
        finish({"usage": summary["usage"]}, "Nothing was written.", as_json=as_json)
    lines = [text]
    if report.findings:
        lines += [report.text(), f"Findings: {findings_file}"] if findings_file else [report.text()]
    elif report.texts:
        lines.append(f"Texts: {texts_in_words(report.texts)}")
    if any(finding.code == "text_unverified" for finding in report.findings):
        lines.append("Confirm or edit the unverified texts with `tripforge review serve`.")
    finish(summary, "\n".join(lines), as_json=as_json, ok=report.passed)


@with_model("translation")
def queries(
    queries: QueriesOption,
    sandbox: SandboxOption = None,
    output_dir: OutputDirOption = Path("artifacts/translated"),
    plans: Annotated[
        Path | None, typer.Option("--plans", help="Plans to translate into OUT/plans and to judge in both languages.")
    ] = None,
    stand_ins: Annotated[
        bool,
        typer.Option(
            "--stand-ins", help="For test cases: keep programs that do not parse, and romanise names that do not exist."
        ),
    ] = False,
    glossary: GlossaryOption = None,
    memory: Annotated[
        Path | None, typer.Option("--memory", help="A TMX file of confirmed translations, as `review apply` keeps.")
    ] = None,
    plugin: PluginOption = None,
    findings: FindingsOption = None,
    workers: JobsOption = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Translate Chinese queries into OUT/data/<uid>.json.

    Generated text is translated by rule. Free-form text needs a model, which tries again while its text is wrong. A
    text that neither the rules nor execution can verify is written with a warning, for a reviewer. A dataset folder's
    seed plans and counter-plans are translated and judged again. Exits 1 if a record is left out.
    """
    from translation.queries import translate_queries

    result = translate_queries(
        queries,
        output_dir,
        sandbox,
        plans=plans,
        glossary=glossary,
        memory=memory,
        model=model,
        plugin=plugin,
        findings=findings,
        workers=workers,
        stand_ins=stand_ins,
    )
    summary, total = result.summary(), len(result.outcomes)
    text = "Translated {translated:,} of {total:,} queries into {folder}: {by_rule:,} by rule, {by_model:,} by model."
    if "by_memory" in summary:
        text += " {by_memory:,} had a confirmed translation."
    if {"unknown_term", "untranslatable_program"} & {finding.code for finding in result.findings} and not stand_ins:
        text += "\nMend the programs that are named below. If they are faulty on purpose, give --stand-ins."
    report = AuditReport("Translation", total, result.findings, summary, texts=result.texts)
    end_command(
        report,
        text.format(total=total, folder=output_dir / "data", **summary),
        findings or output_dir / FINDINGS_FILE,
        model,
        as_json,
    )


@with_model(needed=True)
def polish(
    queries: Annotated[
        Path, typer.Option("--queries", "--input-dir", help="A dataset folder, or queries in any of their formats.")
    ],
    output_dir: OutputDirOption = Path("artifacts/polished"),
    sandbox: SandboxOption = None,
    plugin: PluginOption = None,
    verified_only: Annotated[
        bool, typer.Option("--verified-only", help="Drop a rewrite that stays unverified, and keep the original.")
    ] = False,
    findings: FindingsOption = None,
    workers: JobsOption = None,
    as_json: JsonOption = False,
    model: Model | None = None,
) -> None:
    """Reword queries with a model, keeping a rewrite unless it is wrong.

    One that the rules do not understand is settled by execution on the sandbox, or left for a reviewer.
    Every record is written to OUT/data, with a dataset's plans and manifest. Audit the result before releasing it.
    """
    from translation.polish import polish_queries

    run = polish_queries(
        queries, output_dir, model, sandbox=sandbox, plugin=plugin, verified_only=verified_only, findings=findings
    )
    text = "Reworded {polished:,} queries and left {unchanged:,} unchanged, in {folder}."
    report = AuditReport("Rewording", run.records, run.findings, run.summary(), texts=run.texts)
    end_command(
        report,
        text.format(folder=output_dir / "data", **run.summary()),
        findings or output_dir / FINDINGS_FILE,
        model,
        as_json,
    )
