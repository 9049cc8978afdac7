"""The job of `tripforge annotate`. It lies here because English requests may need a sandbox to be translated first."""

from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

from catalogs.plugins import Plugins, load_catalog
from synthetic_query_generation.annotation.requests import read_requests
from synthetic_query_generation.annotation.run import AnnotationResult, Drafter, annotate_requests
from tripforge.cities import Lang
from tripforge.hashing import digest
from tripforge.llm import Model, ModelOptions, using_model
from tripforge.outputs import output_folder
from tripforge.sandbox import Sandbox, locate_databases, open_sandbox
from tripforge.sandbox.locate import SandboxSource
from tripforge.version import VERSION
from tripforge.workers import default_workers

_SANDBOX = "sandbox"


def annotate(
    queries: Path | str,
    output_dir: Path | str,
    sandbox: SandboxSource = None,
    *,
    plugin: Plugins = None,
    model: Model | str | None = None,
    workers: int | None = None,
    **model_options: Unpack[ModelOptions],
) -> AnnotationResult:
    """Draft the trip and the programs of each request, and prove the draft or say what stands in its way.

    A second call on the same folder goes on where the first stopped. A dry run writes nothing.
    """
    requests, catalog = read_requests(Path(queries)), load_catalog(plugin)
    databases = locate_databases(sandbox)
    langs = sorted({request.lang for request in requests})
    given = {lang: open_sandbox(sandbox, lang if lang in databases else "zh") for lang in langs}
    for request in requests:  # a misspelt city is refused before any work
        request.given_for(given[request.lang])
    with using_model(model, workers=workers, **model_options) as opened:
        if opened and opened.dry_run:
            with TemporaryDirectory() as scratch:
                deque(Drafter(_in_each_language(given, sandbox, Path(scratch)), catalog, opened).drafts(requests), 0)
            return AnnotationResult(Path(output_dir), {}, {}, [])
        inputs = {
            "generator": f"tripforge {VERSION}",
            "queries_digest": digest(requests),
            "sandbox_fingerprints": {lang: world.fingerprint for lang, world in given.items()},
            "plugins": list(catalog.plugin_digests),
            "model": opened.settings.model if opened else None,
        }
        with output_folder(output_dir, "annotate", inputs, sources=[Path(queries), *databases.values()]) as folder:
            drafter = Drafter(_in_each_language(given, sandbox, folder.path), catalog, opened)
            # With a model, `workers` counts calls in flight, and may be far above the number of cores.
            processes = min(workers, default_workers()) if opened and workers else workers
            return annotate_requests(requests, drafter, folder, workers=processes)


def _in_each_language(given: dict[Lang, Sandbox], source: SandboxSource, folder: Path) -> dict[Lang, Sandbox]:
    """If English requests were given a Chinese sandbox alone, an English one is derived from it, as by `build`."""
    if "en" not in given or given["en"].lang == "en":
        return given
    from translation.sandbox import english_sandbox

    return given | {"en": english_sandbox(source, folder / _SANDBOX).sandbox}
