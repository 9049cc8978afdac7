"""Translating queries from any of their formats into a folder of `<uid>.json`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from translation.glossary import Glossary, GlossaryMaker
from translation.jobs import RecordJob, Task, Translation, run_job
from translation.outputs import output_folder
from translation.records import Translated, translate_query
from translation.sandbox import write_databases
from tripforge.errors import InputError
from tripforge.llm import Model
from tripforge.plans import iter_plans
from tripforge.queries import Query, common_lang, read_queries
from tripforge.sandbox import Sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.writing import refuse_overlap

__all__ = ["Translated", "Translation", "translate_queries", "translate_query"]


@contextmanager
def _english_side(maker: GlossaryMaker, glossary: Glossary) -> Iterator[Sandbox]:
    """The English sandbox to judge on: the given one, or for a while the one that `translate sandbox` would write."""
    if maker.english:
        yield maker.english
        return
    with TemporaryDirectory(prefix="tripforge-") as folder:
        yield write_databases(maker.chinese, glossary, Path(folder))


def _tasks(queries: list[Query], plans: Path | None) -> list[Task]:
    texts = {}
    for entry in iter_plans(plans) if plans else ():
        if entry.problem:
            raise InputError(f"{entry.problem} Mend or remove that plan.")
        texts[entry.uid] = json.dumps(entry.plan, ensure_ascii=False)
    if strays := texts.keys() - {query.uid for query in queries}:
        raise InputError(f"{plans} has a plan for {min(strays)!r}, which is not among the queries. Remove it.")
    return [Task(query.uid, query, {"plans": texts[query.uid]} if query.uid in texts else {}) for query in queries]


def estimate_calls(queries: Iterable[Query], glossary: Glossary, model: Model) -> Translation:
    """A dry run: the model counts what it would be asked, and nothing is written."""
    for query in queries:
        translate_query(query, glossary, model)
    return Translation([])


def translate_queries(
    queries: Path | list[Query],
    output_dir: Path,
    sandbox: SandboxSource | GlossaryMaker = None,
    *,
    plans: Path | None = None,
    glossary_file: Path | None = None,
    model: Model | None = None,
    workers: int | None = None,
) -> Translation:
    """Write each Chinese query that can be translated to `output_dir/data/<uid>.json`.

    A dataset's own plans, or `plans`, are translated too and judged again in English. `workers` counts processes
    for those; queries alone are quicker in one.
    """
    source = queries if isinstance(queries, Path) else None
    if not isinstance(sandbox, GlossaryMaker):
        sandbox = GlossaryMaker(sandbox, [glossary_file] if glossary_file else [])
    maker, glossary = sandbox, sandbox.for_queries()
    refuse_overlap(output_dir, source, plans, maker.chinese.root, maker.english.root if maker.english else None)
    if source and (source / "seed_plans").is_dir() and not (model and model.dry_run):
        from translation.dataset import translate_dataset

        if plans:
            raise InputError(f"{source} is a dataset with its own plans. Leave out --plans, or give {source}/data.")
        with _english_side(maker, glossary) as english:
            return translate_dataset(
                source, output_dir, glossary, english, chinese=maker.chinese, model=model, workers=workers
            )
    records = read_queries(queries) if isinstance(queries, Path) else queries
    common_lang(records, "zh")
    if model and model.dry_run:
        return estimate_calls(records, glossary, model)
    tasks = _tasks(records, plans)
    with output_folder(output_dir) as folder:
        for name in ("manifest.json", "uids.txt"):  # of a dataset that was translated here before
            (output_dir / name).unlink(missing_ok=True)
        if not plans:
            return run_job(RecordJob(glossary, output_dir), tasks, folder, model, workers=1)
        with _english_side(maker, glossary) as english:
            return run_job(RecordJob(glossary, output_dir, english, maker.chinese), tasks, folder, model, workers)
