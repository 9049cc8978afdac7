"""The `tripforge release` commands that need no hub, and upstream's three export scripts."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

import typer

from catalogs.plugins import PluginOption
from sandbox_export.options import ReleaseKeywords, VersionOption, with_card
from tripforge.console import JsonOption, OutputDirOption, SandboxOption, WorkersOption, finish, print_json
from tripforge.errors import InputError

if TYPE_CHECKING:
    from sandbox_export.manifest import Released

_WHERE = "a folder, a ZIP or tar file, or hub:owner/name@revision"
MetadataOption = Annotated[
    Path | None, typer.Option("--english-metadata-dir", help="The output of fix-sandbox, whose report is included.")
]
OpenOption = Annotated[
    list[str] | None,
    typer.Option("--open", metavar="SPLIT", help="Give out the programs of a split that was built as private."),
]
_SANDBOX_VERSION = "2026.08"
_CHECKOUT = Path("chinatravel/environment")


def _written_manifest(release: Path) -> dict[str, object]:
    from sandbox_export.manifest import RELEASE_MANIFEST
    from tripforge.reading import read_json

    return dict(read_json(release / RELEASE_MANIFEST))


def finish_release(manifest: "Released", output_dir: Path, *, as_json: bool) -> NoReturn:
    lines = [f"Released {manifest.name} {manifest.release_version} to {output_dir}"]
    for config, splits in manifest.configs.items():
        lines.append(f"  {config}: {', '.join(f'{split} {rows:,}' for split, rows in splits.items())}")
    if left_out := sum(audit.get("left_out", 0) for audit in manifest.audit.values()):
        lines.append(f"Left out, for an error or for want of a whole trip: {left_out:,}")
    if confirmation := [counts["confirmation"] for counts in manifest.authorship.values()]:
        confirmed, total = (sum(counts[name] for counts in confirmation) for name in ("queries_confirmed", "queries"))
        lines.append(f"Confirmed by a person: {confirmed:,} of {total:,}")
    if manifest.private_splits:
        lines.append(f"Programs withheld: {', '.join(manifest.private_splits)}")
    if issues := sum(manifest.known_issues.values()):
        lines.append(f"The card lists {issues:,} known issues.")
    if not manifest.date_published:
        lines.append(
            "Before you publish it, give --date-published, which Croissant requires, "
            "and your own --name, --release-version, --creator and --url."
        )
    finish(_written_manifest(output_dir), "\n".join(lines), as_json=as_json)


@with_card("tripforge-queries", "1.0.0")
def queries(
    datasets: Annotated[
        list[Path],
        typer.Argument(help="The output of build or annotate, a dataset folder for each language, or any queries."),
    ],
    output_dir: OutputDirOption = Path("artifacts/release"),
    sandbox: SandboxOption = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="The split of queries that are no dataset. Default: full.")
    ] = None,
    written_by: Annotated[
        Literal["people", "generator", "model"] | None,
        typer.Option(help="Who wrote the texts, for the card, where the records do not say."),
    ] = None,
    leave_out_faulty: Annotated[
        bool, typer.Option("--leave-out-faulty", help="Release the queries that have no error, and count the others.")
    ] = False,
    findings: Annotated[Path | None, typer.Option(help="Write the audit's findings here, as JSONL.")] = None,
    workers: WorkersOption = None,
    private: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT", help="Withhold this split's programs too. Repeat for several.")
    ] = None,
    open_splits: OpenOption = None,
    ship_sandbox: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Include this sandbox. Default: the one that build derived, if any."),
    ] = None,
    bundle_dir: Annotated[
        Path | None, typer.Option(help="Also write the plans and counter-plans here, as a verification bundle.")
    ] = None,
    trial_results: Annotated[
        Path | None, typer.Option(help='Results for the card: a JSON file of {"method": {"metric": value}}.')
    ] = None,
    rows_per_shard: Annotated[int, typer.Option(min=1, help="The most rows in one Parquet file.")] = 5000,
    plugin: PluginOption = None,
    *,
    card: ReleaseKeywords,
    as_json: JsonOption = False,
) -> None:
    """Release datasets, or anyone's queries, as Parquet, JSONL and the benchmark's layout, with no plan in it.

    A dataset needs a fresh, clean audit and verified texts. Other queries are audited and solved here; an error stops
    the release, and so does personal data. A split that was built as private stays so without --open.
    """
    from sandbox_export.queries import release_queries

    manifest = release_queries(
        datasets,
        output_dir,
        sandbox=sandbox,
        split=split,
        written_by=written_by,
        leave_out_faulty=leave_out_faulty,
        findings=findings,
        workers=workers,
        private=private or (),
        open_splits=open_splits or (),
        ship_sandbox=ship_sandbox,
        trial_results=trial_results or {},
        bundle_dir=bundle_dir,
        rows_per_shard=rows_per_shard,
        plugin=plugin,
        **card,
    )
    finish_release(manifest, output_dir, as_json=as_json)


@with_card("ChinaTravel-Sandbox", _SANDBOX_VERSION)
def sandbox(
    sandbox: SandboxOption = None,
    output_dir: OutputDirOption = Path("artifacts/sandbox-release"),
    english_metadata_dir: MetadataOption = None,
    *,
    card: ReleaseKeywords,
    as_json: JsonOption = False,
) -> None:
    """Release a sandbox in each language that it has, as raw ZIPs and typed Parquet.

    Faults of the source go into the card as known issues. A difference between the languages stops the release.
    """
    from sandbox_export.sandbox import release_sandbox

    manifest = release_sandbox(sandbox, output_dir, english_metadata_dir=english_metadata_dir, **card)
    finish_release(manifest, output_dir, as_json=as_json)


def hf_sandbox(
    output_dir: Annotated[Path, typer.Argument(help="The new release.")],
    chinese_source: Annotated[Path, typer.Option(help="The Chinese database.")] = _CHECKOUT / "database",
    english_source: Annotated[Path, typer.Option(help="The English database.")] = _CHECKOUT / "database_en",
    english_metadata_dir: MetadataOption = None,
    release_version: VersionOption = _SANDBOX_VERSION,
) -> None:
    """`tripforge release sandbox` under upstream's arguments. Prints the manifest."""
    from sandbox_export.sandbox import release_sandbox
    from tripforge.sandbox.locate import open_sandbox

    sides = open_sandbox(chinese_source, "zh"), open_sandbox(english_source, "en")
    databases = {side.lang: side.root for side in sides}
    release_sandbox(databases, output_dir, release_version=release_version, english_metadata_dir=english_metadata_dir)
    print_json(_written_manifest(output_dir))


@with_card(None, _SANDBOX_VERSION)
def fix_sandbox(
    output: Annotated[Path | None, typer.Argument(metavar="[OUTPUT_DIR]", help="The new folder.")] = None,
    output_dir: Annotated[Path | None, typer.Option(help="The same as OUTPUT_DIR.")] = None,
    source: Annotated[
        str | None, typer.Option("--source", "--sandbox", metavar="PATH", help="The English sandbox, found as usual.")
    ] = None,
    archive: Annotated[Path | None, typer.Option(help="Also pack the result into this new ZIP file.")] = None,
    *,
    card: ReleaseKeywords,
    as_json: JsonOption = False,
) -> None:
    """Copy an English sandbox with its legacy labels made canonical, and print the manifest.

    FIXES.md names every changed row. A label that is neither canonical nor a known alias is an error.
    """
    from sandbox_export.about import Imprint
    from sandbox_export.fix_sandbox import fix_sandbox as fix
    from tripforge.hashing import file_sha256

    if output and output_dir:
        raise InputError("Give OUTPUT_DIR or --output-dir, not both.")
    folder = output or output_dir or Path("artifacts/fixed-sandbox")
    imprint = Imprint(
        creator=card["creator"], url=card["url"], date_published=card["date_published"], license_url=card["license_url"]
    )
    version, licence = card["release_version"], card["license"]
    report = fix(source, folder, archive, version=version, licence=licence, imprint=imprint, replace=card["replace"])
    manifest = report.summary()
    print_json(manifest | {"archive_sha256": file_sha256(archive)} if archive and as_json else manifest)
    if archive and not as_json:
        print(f"archive_sha256={file_sha256(archive)}")


def phase2(
    dataset_dir: Annotated[Path, typer.Option(help="An audited dataset, in either language.")],
    output: Annotated[Path, typer.Option("--output", "--output-jsonl", help="The .csv or .jsonl file to write.")],
    report: Annotated[Path, typer.Option(help="The JSON report to write.")],
    expected_records: Annotated[int, typer.Option(help="How many records the dataset must have.")] = 2000,
    records_per_shard: Annotated[int, typer.Option(min=0, help="Write <output stem>/part-00000 onward.")] = 0,
    official_eval_uids: Annotated[Path | None, typer.Option(help="The official test subset: one uid a line.")] = None,
    official_eval_output: Annotated[Path | None, typer.Option(help="Also write that subset to this file.")] = None,
    expected_official: Annotated[int | None, typer.Option(help="How many uids that subset must have.")] = None,
    source_audit_report: Annotated[Path | None, typer.Option(help="An audit report that must have passed.")] = None,
    open_splits: OpenOption = None,
    plugin: PluginOption = None,
) -> None:
    """Export a dataset in the columns of ChinaTravel's Phase 2. Prints the report."""
    from sandbox_export.phase2 import Phase2Export, export_phase2

    export = Phase2Export(
        dataset_dir,
        output,
        report,
        expected_records,
        records_per_shard,
        official_eval_uids,
        official_eval_output,
        expected_official,
        source_audit_report,
        open_splits or (),
    )
    result = export_phase2(export, plugin=plugin)
    finish(result.summary(), "", as_json=True, ok=result.status == "passed")


def verify(
    release: Annotated[str, typer.Argument(help=f"The release: {_WHERE}.")],
    bundle: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Its verification bundle: judge every plan and counter-plan again."),
    ] = None,
    sandbox: SandboxOption = None,
    load: Annotated[bool, typer.Option("--load", help="Also load every config with the datasets library.")] = False,
    plugin: PluginOption = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check that no file of a release is changed, missing or extra. Exits 1 if one is."""
    from sandbox_export.verify import verify_release

    result = verify_release(release, bundle=bundle, sandbox=sandbox, load=load, workers=workers, plugin=plugin)
    checked = f"{result.files:,} files match their checksums"
    if load:
        checked += "; every config loads"
    if bundle:
        checked += f"; the proofs of {result.proofs:,} records hold"
    lines = [*(f"Warning: {warning}" for warning in result.warnings), *result.lines()]
    lines.append(f"OK: {checked}." if result.ok else f"FAILED: {release} is not as it was released.")
    finish(result.summary(), "\n".join(lines), as_json=as_json, ok=result.ok)


def diff(
    old: Annotated[str, typer.Argument(help=f"The earlier release or sandbox: {_WHERE}.")],
    new: Annotated[str, typer.Argument(help="The later one.")],
    queries: Annotated[
        Path | None, typer.Option(help="Say which of these queries a sandbox change touches. Default: the release's.")
    ] = None,
    solve: Annotated[
        bool, typer.Option("--solve", help="Solve the touched queries on both sandboxes, and list those that differ.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(help="Also write a page with every change and every touched query.")
    ] = None,
    workers: WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what changed between two releases by record, row and field. Exits 0 whatever it finds."""
    from sandbox_export.diff import diff_releases
    from sandbox_export.diff_page import check_diff_page, write_diff_page
    from sandbox_export.diff_report import diff_text

    if report:
        check_diff_page(report, old, new, queries)
    if solve:
        from sandbox_export.solvability import diff_and_solve, shifts_text

        result, shifts = diff_and_solve(old, new, queries, workers=workers)
        summary, lines = result.summary() | {"solvability": shifts}, [diff_text(result), shifts_text(shifts)]
    else:
        result, shifts = diff_releases(old, new, queries), []
        summary, lines = result.summary(), [diff_text(result)]
    if report:
        write_diff_page(report, result, old, new, shifts)
        lines.append(f"Report: {report}")
    finish(summary, "\n".join(lines), as_json=as_json)
