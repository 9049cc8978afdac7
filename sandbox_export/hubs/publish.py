"""Publishing one release to several hubs. All that can be checked is checked before any of them is written to."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sandbox_export.about import is_word
from sandbox_export.archives import archive_sums, write_zip
from sandbox_export.checksums import SUMS_FILE, sums_bytes, sums_under
from sandbox_export.hubs.publisher import Publication as Publication
from sandbox_export.hubs.publisher import Publisher
from sandbox_export.hubs.publisher import PublishOptions as PublishOptions
from sandbox_export.hubs.repo import Repo, open_repo
from sandbox_export.integrity import read_sums, require_sound, unpacked_sums
from sandbox_export.licenses import LICENSE_IDS, license_id
from sandbox_export.manifest import RELEASE_MANIFEST, ReleaseManifest, read_release_manifest
from sandbox_export.options import name_list
from sandbox_export.scratch import scratch_folder
from sandbox_export.sources import ReleaseSource, opened
from tripforge.errors import InputError
from tripforge.hashing import file_sha256
from tripforge.public import unlisted_files
from tripforge.results import Result
from tripforge.sandbox.layout import DATABASE_FOLDERS


class PublishResult(Result, kw_only=True):
    ok: bool
    dry_run: bool
    mirrors_agree: bool
    repositories: list[Publication]


def _hub_files(folder: Path, manifest: ReleaseManifest, scratch: Path) -> dict[str, Path]:
    """The release as a hub holds it: each packed folder as one ZIP, and a checksum list to match."""
    sums = read_sums(folder / SUMS_FILE)
    files = {path: folder / path for path in sums if path.partition("/")[0] not in manifest.packed_folders}
    for name in manifest.packed_folders:
        if paths := sums_under(name, sums):
            files[f"{name}.zip"] = archive = scratch / f"{name}.zip"
            with archive.open("wb") as stream:
                write_zip(stream, {path: folder / name / path for path in paths}, name)
            sums[archive.name] = file_sha256(archive)
    (scratch / SUMS_FILE).write_bytes(sums_bytes({path: sums[path] for path in files}))
    return dict(sorted((files | {SUMS_FILE: scratch / SUMS_FILE}).items()))


def _every_path(folder: Path, manifest: ReleaseManifest) -> list[str]:
    """All that a hub would get, inside the ZIPs too."""
    paths = list(unpacked_sums(folder, manifest))
    for lang, root in DATABASE_FOLDERS.items():
        if archive := manifest.raw_archives.get(lang):
            paths += [f"{root}/{path}" for path in archive_sums(folder / archive, root)]
    return paths


def _publishable(folder: Path, name: object) -> ReleaseManifest:
    require_sound(folder, name)
    if not (folder / RELEASE_MANIFEST).is_file() or not (manifest := read_release_manifest(folder)).is_ours:
        raise InputError(f"{name} is not a hub release made by tripforge. Make one with `tripforge release sandbox`.")
    if manifest.kind == "verification" and manifest.private_splits:
        raise InputError(f"{name} holds the programs of private splits, so it is never published. Give the release.")
    if unlisted := unlisted_files(manifest.kind, _every_path(folder, manifest)):
        raise InputError(f"{name} holds {unlisted[0]}, which is no part of such a release. Make the release again.")
    if manifest.license not in LICENSE_IDS:
        raise InputError(
            f"The card of {name} has the licence {manifest.license!r}, which Hugging Face would refuse. "
            f"Make the release again with --license {license_id(manifest.license)}."
        )
    return manifest


def _targets(addresses: Sequence[str], options: PublishOptions) -> list[Repo]:
    repos = []
    for repo, revision in map(open_repo, dict.fromkeys(addresses)):
        if revision:
            raise InputError(f"A release goes to the main branch of {repo}. Leave out @{revision}; --tag names it.")
        if options.tag is not None and (options.tag == repo.branch or not is_word(options.tag)):
            raise InputError(f"--tag is {options.tag!r}. Use letters and digits, joined by . _ + or -, and no branch.")
        if not options.dry_run and not repo.token():
            raise InputError(f"Publishing to {repo} needs a token. Set {repo.token_variable}, or log in to that hub.")
        repos.append(repo)
    return repos


def publish_release(
    release: ReleaseSource,
    addresses: Sequence[str],
    options: PublishOptions | None = None,
    show_plan: Callable[[Publication], None] = lambda _: None,
) -> list[Publication]:
    """Send a release to each `hub:owner/name`. Every plan is made and shown before anything is written.

    Each repository that did not fail was read back and equals the release, so those mirrors agree.
    """
    options = options or PublishOptions()
    repos = _targets(addresses, options)
    with opened(release) as folder, scratch_folder() as packed, scratch_folder() as downloads:
        manifest = _publishable(folder, release)
        files = _hub_files(folder, manifest, packed)
        publishers = [Publisher(repo, files, manifest, options, downloads) for repo in repos]
        for publisher in publishers:
            publisher.attempt(publisher.plan)
            show_plan(publisher.result)
        if not options.dry_run:
            for publisher in publishers:
                publisher.attempt(publisher.check_card)
            for publisher in publishers:
                publisher.attempt(publisher.carry_out)
    return [publisher.result for publisher in publishers]


def publish(
    release: ReleaseSource,
    to: str | Sequence[str],
    *,
    tag: str | None = None,
    public: bool = False,
    delete_others: bool = False,
    dry_run: bool = False,
    show_plan: Callable[[Publication], None] = lambda _: None,
) -> PublishResult:
    """`publish_release` under the command's options, with one result for all the hubs."""
    options = PublishOptions(tag, public, delete_others, dry_run)
    repositories = publish_release(release, name_list(to), options, show_plan)
    ok = not any(repository.error for repository in repositories)
    return PublishResult(ok=ok, dry_run=dry_run, mirrors_agree=ok and not dry_run, repositories=repositories)
