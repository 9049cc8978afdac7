"""`tripforge release publish` and `tripforge fetch`."""

import sys
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tripforge.console import JsonOption, finish, print_json, printable
from tripforge.errors import InputError

if TYPE_CHECKING:
    from sandbox_export.hubs.publish import Publication
    from sandbox_export.provenance import Fetched


def _plan_text(plan: "Publication") -> str:
    if plan.error:
        return f"Plan for {plan.repo}: none, since the hub failed."
    steps = [f"create it as a {plan.visibility} repository"] * plan.create_repo
    for verb in ("add", "overwrite", "delete"):
        steps += [f"{verb} {path}" for path in getattr(plan, verb)]
    steps += [f"tag it {plan.tag}"] * plan.create_tag
    steps = steps or [f"nothing to do: {plan.tag} is this release"]
    steps += [f"keep {path}, which is not ours" for path in plan.keep]
    return f"Plan for {plan.repo} ({plan.visibility}):" + "".join(f"\n  {step}" for step in steps)


def publish(
    release: Annotated[str, typer.Argument(help="A release folder or archive.")],
    to: Annotated[
        list[str],
        typer.Option(
            metavar="HUB:OWNER/NAME", help="huggingface:owner/name or modelscope:owner/name. Repeat for both."
        ),
    ],
    tag: Annotated[str | None, typer.Option(help="The tag to make. Default: v<release version>.")] = None,
    public: Annotated[bool, typer.Option("--public", help="Make a new repository public, not private.")] = False,
    delete_others: Annotated[
        bool, typer.Option("--delete-others", help="Also delete files that no release of ours put there.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Verify a release, send it to each hub in one commit, tag it and read it back.

    Tokens come from HF_TOKEN and MODELSCOPE_API_TOKEN, or each hub's saved login. It is always safe to run again.
    """
    from sandbox_export.hubs.publish import PublishOptions, publish_release

    def show(plan: "Publication") -> None:
        print(printable(_plan_text(plan)), file=sys.stderr if as_json else sys.stdout, flush=True)

    results = publish_release(release, to, PublishOptions(tag, public, delete_others, dry_run), show)
    ok = not any(result.error for result in results)
    lines = [result.error or f"{result.repo}@{result.tag}: {result.status}" for result in results]
    if public:
        lines += [f"{r.repo} stays private: change that on the hub." for r in results if r.visibility == "private"]
    if dry_run:
        lines.append("Dry run: nothing was changed.")
    elif ok:
        lines.append("Every file was read back and matches" + (", so the mirrors agree." if len(results) > 1 else "."))
    else:
        lines.append("Not finished. The same command carries on from here.")
    summary = {"ok": ok, "dry_run": dry_run, "mirrors_agree": ok and not dry_run, "repositories": results}
    finish(summary, "\n".join(lines), as_json=as_json, ok=ok)


def _fetched_text(part: str, folder: Path, note: "Fetched") -> str:
    origin = f"{note.hub}:{note.repository}@{note.revision}"
    lines = [f"Fetched the {part} from {origin} (licence: {note.license or 'unknown'}) into {folder}"]
    lines += [f"  --queries {quote(str(folder / path))}  ({count:,})" for path, count in note.splits.items()]
    if (folder / "sandbox").is_dir():
        lines.append(f"  --sandbox {quote(str(folder / 'sandbox'))}  (these queries were proved on it)")
    return "\n".join(lines + [f"  Warning: {warning}" for warning in note.warnings])


def fetch(
    part: Annotated[Literal["all", "sandbox", "queries"], typer.Argument(help="What to fetch.")] = "all",
    hub: Annotated[str, typer.Option(help="huggingface or modelscope.")] = "huggingface",
    repo: Annotated[
        str | None, typer.Option(metavar="OWNER/NAME", help="The repository. Default: the official one.")
    ] = None,
    revision: Annotated[
        str | None, typer.Option(help="A branch, tag or commit. Default: the pinned commit where one is known.")
    ] = None,
    output_dir: Annotated[
        Path | None,
        typer.Option(help="Write sandbox/ and queries/ here. Default: under TRIPFORGE_HOME, where commands look."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Get the official sandbox and query splits from a hub, checked against their checksums.

    Every command then finds the sandbox without --sandbox. An earlier fetch is replaced only by a complete one.
    """
    from sandbox_export.hubs.fetch import Part
    from sandbox_export.hubs.fetch import fetch as fetch_part

    if part == "all" and (repo or revision):
        raise InputError("--repo and --revision name one repository. Run `fetch sandbox` or `fetch queries`.")
    parts: list[Part] = ["sandbox", "queries"] if part == "all" else [part]
    summary: dict[str, object] = {}
    for one in parts:
        folder, note = fetch_part(one, hub, repo_id=repo, revision=revision, output_dir=output_dir and output_dir / one)
        summary[one] = {"folder": str(folder)} | {name: item for name, item in vars(note).items() if name != "files"}
        if not as_json:  # at once, since the next part may fail
            print(printable(_fetched_text(one, folder, note)))
    if as_json:
        print_json(summary)
