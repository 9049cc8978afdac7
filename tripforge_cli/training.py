"""`tripforge release training`: the agents' tools make the rows, and a release holds them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import typer

from catalogs.plugins import PluginOption, Plugins, load_catalog
from sandbox_export.commands import finish_release
from sandbox_export.options import ReleaseKeywords, StrPath, path_list, with_card, with_keywords
from tripforge.console import JsonOption, OutputDirOption, SandboxOption, WorkersOption, progress
from tripforge.errors import InputError

if TYPE_CHECKING:
    from sandbox_export.dataset import AuditedDataset
    from sandbox_export.manifest import Released
    from tripforge.sandbox.locate import SandboxSource


def release_training(
    datasets: StrPath | Iterable[StrPath],
    output_dir: StrPath,
    *,
    sandbox: "SandboxSource" = None,
    plugin: Plugins = None,
    workers: int | None = None,
    **keywords: Unpack[ReleaseKeywords],
) -> "Released":
    """Release training rows for the first split of a build, or of one dataset folder for each language."""
    from sandbox_export.training import TrainingReleaseOptions, release_rows
    from trials.training.rows import RowMaker
    from tripforge.dataset import Layout
    from tripforge.sandbox import open_sandbox
    from tripforge.workers import parallel_map
    from tripforge.writing import refuse_overlap

    catalog = load_catalog(plugin)

    def make_rows(dataset: "AuditedDataset", records: Iterable[dict[str, Any]]) -> Iterator[Any]:
        opened = open_sandbox(sandbox, dataset.lang, data=dataset.folder)
        refuse_overlap(Path(output_dir), opened.root)
        if opened.fingerprint != dataset.audit["sandbox_fingerprint"]:
            raise InputError(f"{opened.root} is not the sandbox that {dataset.folder} was proved on. Give that one.")
        uses_conventions = dataset.manifest.settings.get("preset") not in (None, "contest")
        maker = RowMaker(Layout.of(dataset.folder), opened, catalog, uses_conventions)
        return progress(parallel_map(maker, records, workers=workers, chunk_size=64), f"Writing {dataset.lang}")

    options = with_keywords(TrainingReleaseOptions(), keywords)
    return release_rows(path_list(datasets), Path(output_dir), options, make_rows)


@with_card("tripforge-training", "1.0.0")
def training(
    datasets: Annotated[list[Path], typer.Argument(help="The output folder of build, or audited dataset folders.")],
    output_dir: OutputDirOption = Path("artifacts/training"),
    sandbox: SandboxOption = None,
    plugin: PluginOption = None,
    workers: WorkersOption = None,
    *,
    card: ReleaseKeywords,
    as_json: JsonOption = False,
) -> None:
    """Release conversations, preference pairs, prompts and parsing rows for the first split, unless it is private."""
    manifest = release_training(datasets, output_dir, sandbox=sandbox, plugin=plugin, workers=workers, **card)
    finish_release(manifest, output_dir, as_json=as_json)
