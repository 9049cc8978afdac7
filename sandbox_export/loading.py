"""Loading a release with `datasets`, as its users will."""

from collections.abc import Iterator
from pathlib import Path

from sandbox_export.manifest import RELEASE_MANIFEST, read_release_manifest
from sandbox_export.scratch import scratch_folder


def loading_problems(folder: Path) -> Iterator[tuple[str, str]]:
    """Each config of the card that does not load, or whose splits are not those of the manifest."""
    import datasets

    datasets.disable_progress_bars()
    expected = read_release_manifest(folder).configs if (folder / RELEASE_MANIFEST).is_file() else {}
    if not expected:
        yield "--load", "the manifest lists no config to load"
    for config, splits in expected.items():
        with scratch_folder() as cache:
            try:
                # The builder, unlike `load_dataset`, never reports a download to anyone.
                builder = datasets.load_dataset_builder(str(folder.resolve()), config, cache_dir=str(cache))
                builder.download_and_prepare()
                loaded = {split: len(rows) for split, rows in builder.as_dataset().items()}
            except (ValueError, OSError, datasets.exceptions.DatasetsError) as error:
                yield f"config {config}", f"does not load: {error.__cause__ or error}"
                continue
        if loaded != splits:
            yield f"config {config}", f"loads {loaded}, but the manifest says {splits}"
