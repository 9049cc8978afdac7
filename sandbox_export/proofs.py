"""The verification bundle: a release's plans and counter-plans, kept apart from it, and judged again on request."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from audit.findings import errors_in
from sandbox_export.about import About
from sandbox_export.checksums import sha256
from sandbox_export.dataset import Dataset, public_rows
from sandbox_export.manifest import MANIFEST_FILE, Manifest, read_manifest
from sandbox_export.parquet import Columns
from sandbox_export.query_card import proof_sections
from sandbox_export.sealing import Release
from sandbox_export.scratch import inner_folder
from tripforge.cities import LANGS, LANGUAGE_NAMES, Lang
from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256, tree_files
from tripforge.queries import iter_queries
from tripforge.sandbox.locate import SandboxSource, locate_databases, open_sandbox
from tripforge.writing import json_bytes

_AUDITED = re.compile(r"((data|seed_plans|counter_plans)/)?[^./][^/]*\.json(\.gz)?|uids\.txt")
_INDEX_COLUMNS: Columns = dict.fromkeys(("uid", "record", "seed_plan", "counter_plans"), "text")
_SUMMARY = (
    "The answers to a query release: a plan that meets each query and, for each requirement, a plan that breaks that "
    "one alone. Keep it away from the systems under test. Each config lists the files of each query.\n\n"
    "查询集的答案：每条查询的可行行程，以及每项要求对应的、仅违反该项要求的行程。请勿提供给被测系统。"
)
_USAGE = "```sh\ntripforge release verify RELEASE --bundle . --sandbox SANDBOX\n```"
_SHARED_FACTS = ("splits", "private_splits", "sandbox_fingerprints", "settings", "audit")


def _add_dataset(bundle: Release, dataset: Dataset, splits: Mapping[str, Sequence[str]]) -> None:
    lang = dataset.lang
    bundle.add_folder(lang, dataset.folder, filter(_AUDITED.fullmatch, tree_files(dataset.folder)))

    def held(*paths: str) -> str | None:
        return next((f"{lang}/{path}" for path in paths if f"{lang}/{path}" in bundle.sums), None)

    for split, uids in splits.items():
        index = [
            {
                "uid": uid,
                "record": held(f"data/{uid}.json", f"{uid}.json"),
                "seed_plan": held(f"seed_plans/{uid}.json"),
                "counter_plans": held(f"counter_plans/{uid}.json.gz"),
            }
            for uid in uids
        ]
        bundle.add_table(f"data/{lang}/{split}.parquet", index, _INDEX_COLUMNS, config=lang, split=split)


def seal_bundle(
    bundle: Release,
    datasets: Sequence[Dataset],
    splits: Mapping[str, Sequence[str]],
    about: About,
    manifest: Mapping[str, Any],
) -> None:
    """Copy and index each dataset's records and plans. `splits`, `about` and `manifest` are those of their release."""
    for dataset in datasets:
        _add_dataset(bundle, dataset, splits)
    details = {"proves": sha256(json_bytes(manifest))} | {name: manifest[name] for name in _SHARED_FACTS}
    bundle.seal(
        replace(about, kind="verification", name=f"{about.name}-verification", summary=_SUMMARY),
        {"Judging the proofs again / 重新验证": _USAGE} | proof_sections(details),
        details,
        packed=about.languages,
    )


def _unproved(release: Path, manifest: Manifest, lang: Lang, dataset: Path) -> Iterator[str]:
    """The uids of the released queries that are not, field for field, a record of the bundle."""
    proved = {digest(split, row) for split, row in public_rows(dataset, manifest.private_splits)}
    for split in manifest.configs[lang]:
        released = iter_queries(release / "data" / lang / f"{split}.jsonl")
        yield from (query.uid for query in released if digest(split, query.record) not in proved)


def judge_bundle(
    release: Path, bundle: Path, sandbox: SandboxSource, workers: int | None
) -> tuple[int, dict[str, str]]:
    """Audit a sound bundle again. Returns how many records were judged, and what is wrong with which."""
    from audit.dataset import inspect_dataset

    manifest = read_manifest(release)
    if not (bundle / MANIFEST_FILE).is_file() or read_manifest(bundle).proves != file_sha256(release / MANIFEST_FILE):
        raise InputError("--bundle is not the verification bundle of this release. Give the one written with it.")
    judged = 0
    problems: dict[str, str] = {}
    with ExitStack() as stack:
        ships_one = "sandbox" in manifest.packed_folders
        for lang in (lang for lang in LANGS if lang in manifest.configs):
            given = not ships_one or (sandbox and lang in locate_databases(sandbox))
            world = open_sandbox(sandbox if given else stack.enter_context(inner_folder(release, "sandbox")), lang)
            if manifest.sandbox_fingerprints.get(lang) not in (None, world.fingerprint):
                raise InputError(
                    f"{world.root} is not the sandbox that the {LANGUAGE_NAMES[lang]} queries were proved on. Give "
                    f"--sandbox the one with the fingerprint {manifest.sandbox_fingerprints[lang]}."
                )
            dataset = stack.enter_context(inner_folder(bundle, lang))
            audit = inspect_dataset(dataset, world, workers=workers)
            judged += audit.report["records_checked"]
            problems |= {f"{lang} {f.uid} {f.field}": f.message for f in errors_in(audit.findings)}
            for uid in _unproved(release, manifest, lang, dataset) if audit.passed else ():
                problems[f"{lang} {uid}"] = "the released query is not the one that the bundle proves"
    return judged, problems
