"""Translating queries from any of their formats into a folder of `<uid>.json`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from audit.findings import Code
from audit.reporting import FINDINGS_FILE
from catalogs.plugins import Plugins, load_catalog
from translation.dataset import JOB, dataset_tasks, finish_dataset, is_dataset
from translation.exchange.memory import Memory
from translation.findings_copy import FindingsCopy
from translation.glossary import Glossary, GlossaryMaker
from translation.jobs import RecordJob, Task, Translation, run_job
from translation.outputs import as_lines, record_folder
from translation.provenance import Provenance
from translation.records import Translated, translate_query
from translation.sandbox import derive_sandbox
from translation.text.checking import TextChecker
from tripforge.dataset.layout import PLANS_FOLDER
from tripforge.errors import InputError
from tripforge.llm import Model, ModelOptions, using_model
from tripforge.plans import iter_plans
from tripforge.queries import Query, common_lang, iter_queries, read_queries
from tripforge.sandbox import Sandbox
from tripforge.sandbox.locate import SandboxSource

__all__ = ["Translated", "Translation", "translate_queries", "translate_query"]


SANDBOX_REWRITTEN = Code(
    "english_sandbox_rewritten", "warning", "The glossary changes English names, so the queries need a new sandbox."
)
_USE_NEW_SANDBOX = "The given English sandbox lacks some of the glossary's names. Use the output's sandbox/ folder."


@contextmanager
def _english_side(maker: GlossaryMaker, glossary: Glossary, output_dir: Path) -> Iterator[Sandbox]:
    """The English sandbox to judge on. Where none was given, one is derived and kept only for this run."""
    if maker.english is None:
        with TemporaryDirectory(prefix="tripforge-") as folder:
            yield derive_sandbox(maker.chinese, glossary, Path(folder))
    elif maker.needs_new_sandbox:
        yield derive_sandbox(maker.chinese, glossary, output_dir / "sandbox")
    else:
        yield maker.english


def _tasks(path: Path, plans: Path | None) -> tuple[list[Task], Provenance]:
    if not is_dataset(path):
        queries = read_queries(path)
        return _query_tasks(queries, plans), Provenance.of(path, queries)
    if plans:
        raise InputError(f"{path} is a dataset with its own plans. Leave out --plans, or give {path}/data.")
    return dataset_tasks(path)


def _plan_texts(plans: Path) -> dict[str, str]:
    texts = {}
    for entry in iter_plans(plans):
        if entry.problem:
            raise InputError(f"{entry.problem} Mend or remove that plan.")
        texts[entry.uid] = json.dumps(entry.plan, ensure_ascii=False, indent=2) + "\n"
    return texts


def _query_tasks(queries: list[Query], plans: Path | None) -> list[Task]:
    common_lang(queries, "zh")
    texts = _plan_texts(plans) if plans else {}
    if strays := texts.keys() - {query.uid for query in queries}:
        raise InputError(f"{plans} has a plan for {min(strays)!r}, which is not among the queries. Remove it.")
    return [Task(query.uid, query, {PLANS_FOLDER: texts[query.uid]} if query.uid in texts else {}) for query in queries]


def translate_queries(
    queries: Path | str,
    output_dir: Path | str,
    sandbox: SandboxSource = None,
    *,
    plans: Path | str | None = None,
    glossary: Path | str | None = None,
    memory: Path | str | None = None,
    model: Model | str | None = None,
    plugin: Plugins = None,
    findings: Path | str | None = None,
    workers: int | None = None,
    stand_ins: bool = False,
    **model_options: Unpack[ModelOptions],
) -> Translation:
    """Write each Chinese query that can be translated to `output_dir/data/<uid>.json`, and the findings beside them.

    A dataset's own plans, or `plans`, are translated too and judged again in English. `workers` counts the processes
    for that. A dry run of `model` writes nothing. `stand_ins` is as for `translate_query`. `memory` is a TMX
    file of confirmed translations.
    """
    queries, output_dir, plans = Path(queries), Path(output_dir), Path(plans) if plans else None
    findings_copy = FindingsCopy(findings, JOB, output_dir, [queries, plans, glossary, memory])
    confirmed = Memory.read(Path(memory)) if memory else None
    maker, catalog = GlossaryMaker(sandbox, [glossary] if glossary else []), load_catalog(plugin)
    terms = maker.for_new_sandbox() if maker.needs_new_sandbox else maker.for_queries()
    with using_model(model, role="translation", workers=workers, **model_options) as client:
        if client and client.dry_run:
            for query in iter_queries(queries):
                translate_query(query, terms, client, TextChecker(catalog), stand_ins=stand_ins, memory=confirmed)
            return Translation([])
        tasks, provenance = _tasks(queries, plans)
        has_plans = any(task.plans for task in tasks)
        needs_english = has_plans or client is not None or maker.english is not None
        with (
            record_folder(output_dir, JOB, provenance, queries, plans, *maker.databases.values()) as folder,
            _english_side(maker, terms, output_dir) if needs_english else nullcontext() as english,
        ):
            checker = TextChecker(catalog, english, maker.chinese)
            job = RecordJob(terms, checker, english if has_plans else None, maker.chinese, stand_ins, confirmed)
            result = run_job(job, tasks, folder, client, workers if has_plans else 1)
            if maker.english and maker.needs_new_sandbox:
                result.notes.append(SANDBOX_REWRITTEN.at("(sandbox)", "glossary", _USE_NEW_SANDBOX))
            folder.files.write_jsonl(FINDINGS_FILE, as_lines(result.findings))
            if english and is_dataset(queries):
                finish_dataset(queries, folder, english, result)
    findings_copy.write(result.findings)
    return result
