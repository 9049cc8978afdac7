"""The command tree. Each command lives in its own package and is imported only when it runs."""

import os
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from tripforge.launch import LazyGroup, Mount, command_of, run
from tripforge.version import VERSION

_GENERATE = {
    "seed-queries": Mount("Write bare trip requests.", "synthetic_query_generation.commands:seed_queries"),
    "plans": Mount("Make a valid, realistic plan for each trip.", "synthetic_query_generation.commands:plans"),
    "from-plans": Mount("Read proved requirements off plans.", "synthetic_query_generation.commands:from_plans"),
    "list-generators": Mount("List the constraint families.", "synthetic_query_generation.commands:list_generators"),
    "polish": Mount("Reword queries with a model, keeping their meaning.", "translation.commands:polish"),
}
_TRANSLATE = {
    "sandbox": Mount("Write a complete English sandbox.", "translation.glossary.commands:sandbox"),
    "queries": Mount("Translate queries, their programs and their plans.", "translation.commands:queries"),
    "glossary": Mount("Write the glossary for a translator to edit.", "translation.glossary.commands:glossary"),
}
_AUDIT = {
    "dataset": Mount("Re-derive every proof of a generated dataset.", "audit.dataset.command:dataset"),
    "queries": Mount("Check anyone's queries: programs, text and source.", "audit.queries.command:queries"),
    "sandbox": Mount("Check a sandbox, or its two languages cell by cell.", "audit.sandbox.command:sandbox"),
    "calibrate": Mount("Measure the audit on planted faults.", "audit.calibration.command:calibrate"),
}
_REVIEW = {
    "serve": Mount("Decide findings on a local page.", "translation.review.commands:serve"),
    "export": Mount("Write a review sheet.", "translation.review.commands:export"),
    "apply": Mount("Apply decisions to a copy of the queries.", "translation.review.commands:apply"),
}
_RELEASE = {
    "queries": Mount("Release a dataset, or anyone's queries.", "sandbox_export.commands:queries"),
    "training": Mount("Release training rows for the first split.", "tripforge_cli.training:training"),
    "sandbox": Mount("Release a bilingual sandbox.", "sandbox_export.commands:sandbox"),
    "deepplanning": Mount("Release DeepPlanning tasks and their tables.", "sandbox_export.deepplanning:deepplanning"),
    "fix-sandbox": Mount("Rewrite legacy English labels.", "sandbox_export.commands:fix_sandbox"),
    "verify": Mount("Check a release's files and proofs.", "sandbox_export.commands:verify"),
    "diff": Mount("Say what changed between two releases.", "sandbox_export.commands:diff"),
    "publish": Mount("Send a release to Hugging Face or ModelScope.", "sandbox_export.hubs.commands:publish"),
}
_TOOLS = {
    "list": Mount("Print the tools' schemas.", "trials.tools.commands:list_tools"),
    "call": Mount("Call one tool.", "trials.tools.commands:call"),
    "serve": Mount("Serve the tools over HTTP on loopback.", "trials.tools.commands:serve"),
    "mcp": Mount("Serve the tools over MCP on standard input and output.", "trials.tools.commands:mcp"),
}
_DEEPPLANNING = {
    "run": Mount("Run a model on the tasks, then convert and score.", "trials.deepplanning.commands:run"),
    "convert": Mount("Turn reports into plans.", "tripforge.deepplanning.commands:convert"),
    "evaluate": Mount("Score plans.", "tripforge.deepplanning.commands:evaluate"),
    "audit": Mount("Check tasks against their tables and languages.", "audit.deepplanning.command:audit"),
    "repair": Mount("Make every copy of a task's dates agree.", "translation.deepplanning:repair"),
}
COMMANDS = {
    "build": Mount("Plan, generate, audit and release a split: the main job.", "tripforge_cli.build_command:build"),
    "generate": Mount("Make trips, plans and queries in steps.", _GENERATE),
    "evaluate": Mount("Judge plans as the benchmark does, with reasons.", "tripforge.evaluator.command:evaluate"),
    "solve": Mount("Find a plan for each query, or prove that none exists.", "tripforge.solver.command:solve"),
    "annotate": Mount(
        "Draft and prove the programs of requests that people wrote.", "tripforge_cli.annotate_command:annotate"
    ),
    "translate": Mount("Translate a sandbox or queries into English.", _TRANSLATE),
    "audit": Mount("Check a dataset, queries or a sandbox.", _AUDIT),
    "repair": Mount("Fix faulty queries by rule, then by model.", "translation.repair.command:repair"),
    "review": Mount("Decide findings by hand.", _REVIEW),
    "release": Mount("Make, verify, compare and publish releases.", _RELEASE),
    "export": Mount("Copy a dataset into upstream's layout, or into shards.", "tripforge_cli.export_command:export"),
    "fetch": Mount("Get the official sandbox and queries from a hub.", "sandbox_export.hubs.commands:fetch"),
    "trial": Mount("Try a split on an agent.", "trials.command:trial"),
    "tools": Mount("The sandbox tools, for agents.", _TOOLS),
    "deepplanning": Mount("Run, convert, score and audit DeepPlanning tasks.", _DEEPPLANNING),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tripforge {VERSION}")
        raise typer.Exit


def _top_options(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def command_tree() -> LazyGroup:
    summary = "Make, prove, translate and release travel-planning benchmark data."
    return LazyGroup("tripforge", summary, COMMANDS, params=command_of(_top_options).params)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Arrow's own allocator takes 30 MB more to write a release, and cannot reuse what earlier stages have freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    run(command_tree(), arguments, "tripforge")
