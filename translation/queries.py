"""Translating queries from any of their formats into a folder of `<uid>.json`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from audit.findings import Code
from translation.glossary import Glossary, GlossaryMaker
from translation.jobs import RecordJob, Task, Translation, run_job
from translation.outputs import output_folder
from translation.records import Translated, translate_query
from translation.sandbox import write_databases
from tripforge.errors import InputError
from tripforge.llm import Model
from tripforge.plans import iter_plans
from tripforge.queries import Query, common_lang, iter_queries, read_queries
from tripforge.sandbox import Sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.writing import refuse_overlap

__all__ = ["Translated", "Translation", "translate_queries", "translate_query"]


SANDBOX_REWRITTEN = Code(
    "english_sandbox_rewritten", "warning", "The glossary changes English names, so the queries need a new sandbox."
)


@contextmanager
def _english_side(maker: GlossaryMaker, glossary: Glossary, output_dir: Path) -> Iterator[Sandbox]:
    """The English sandbox to judge on. Where none was given, one is derived and kept only for this run."""
    if maker.english is None:
        with TemporaryDirectory(prefix="tripforge-") as folder:
            yield write_databases(maker.chinese, glossary, Path(folder))
    elif maker.needs_new_sandbox:
        yield write_databases(maker.chinese, glossary, output_dir / "sandbox")
    else:
        yield maker.english


def _tasks(queries: list[Query], plans: Path | None) -> list[Task]:
    common_lang(queries, "zh")
    texts = {}
    for entry in iter_plans(plans) if plans else ():
        if entry.problem:
            raise InputError(f"{entry.problem} Mend or remove that plan.")
        texts[entry.uid] = json.dumps(entry.plan, ensure_ascii=False, indent=2) + "\n"
    if strays := texts.keys() - {query.uid for query in queries}:
        raise InputError(f"{plans} has a plan for {min(strays)!r}, which is not among the queries. Remove it.")
    return [Task(query.uid, query, {"plans": texts[query.uid]} if query.uid in texts else {}) for query in queries]


def translate_queries(
    queries: Path,
    output_dir: Path,
    sandbox: SandboxSource = None,
    *,
    plans: Path | None = None,
    glossary_file: Path | None = None,
    model: Model | None = None,
    workers: int | None = None,
    stand_ins: bool = False,
) -> Translation:
    """Write each Chinese query that can be translated to `output_dir/data/<uid>.json`.

    A dataset's own plans, or `plans`, are translated too and judged again in English. `workers` counts the processes
    for that; queries alone are quicker in one. A dry run of `model` writes nothing. `stand_ins` is as for
    `translate_query`.
    """
    maker = GlossaryMaker(sandbox, [glossary_file] if glossary_file else [])
    glossary = maker.for_new_sandbox() if maker.needs_new_sandbox else maker.for_queries()
    refuse_overlap(output_dir, queries, plans, maker.chinese.root, maker.english.root if maker.english else None)
    if model and model.dry_run:
        for query in iter_queries(queries):
            translate_query(query, glossary, model, stand_ins=stand_ins)
        return Translation([])
    if not (queries / "seed_plans").is_dir():
        tasks = _tasks(read_queries(queries), plans)
        english_side = _english_side(maker, glossary, output_dir) if plans or maker.english else nullcontext()
        with output_folder(output_dir) as folder, english_side as english:
            for name in ("manifest.json", "uids.txt"):  # of a dataset that was translated here before
                (output_dir / name).unlink(missing_ok=True)
            job = RecordJob(glossary, output_dir, english if plans else None, maker.chinese, stand_ins=stand_ins)
            result = run_job(job, tasks, folder, model, workers if plans else 1)
    elif plans:
        raise InputError(f"{queries} is a dataset with its own plans. Leave out --plans, or give {queries}/data.")
    else:
        from translation.dataset import translate_dataset

        with _english_side(maker, glossary, output_dir) as english:
            result = translate_dataset(
                queries, output_dir, glossary, english, chinese=maker.chinese, model=model, workers=workers
            )
    if maker.english and maker.needs_new_sandbox:
        message = "The given English sandbox lacks the glossary's names. Use the one in the output's sandbox/ folder."
        result.notes.append(SANDBOX_REWRITTEN.at("(sandbox)", "glossary", message))
    return result
