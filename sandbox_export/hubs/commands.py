"""`tripforge release publish` and `tripforge fetch`."""

import sys
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tripforge.console import JsonOption, finish, printable

if TYPE_CHECKING:
    from sandbox_export.hubs.publish import Publication, PublishResult
    from sandbox_export.provenance import Fetched


def _plan_text(plan: "Publication") -> str:
    if plan.error:
        return f"Plan for {plan.repo}: none, since the hub failed."
    steps = [f"create it as a {plan.visibility} repository"] if plan.create_repo else []
    for verb, paths in (("add", plan.add), ("overwrite", plan.overwrite), ("delete", plan.delete)):
        steps += [f"{verb} {path}" for path in paths]
    if plan.create_tag:
        steps.append(f"tag it {plan.tag}")
    steps = steps or [f"nothing to do: {plan.tag} is this release"]
    steps += [f"keep {path}, which is not ours" for path in plan.keep]
    return f"Plan for {plan.repo} ({plan.visibility}):" + "".join(f"\n  {step}" for step in steps)


def _published_text(result: "PublishResult", *, public: bool) -> str:
    lines = []
    for repository in result.repositories:
        lines.append(repository.error or f"{repository.repo}@{repository.tag}: {repository.status}")
        lines += [f"  Warning: {warning}" for warning in repository.warnings]
        if repository.cite:
            lines.append(f"  Cite it as {repository.cite}")
        if public and repository.visibility == "private":
            lines.append(f"  {repository.repo} stays private: change that on the hub.")
    if result.dry_run:
        lines.append("Dry run: nothing was changed.")
    elif not result.ok:
        lines.append("Not finished. The same command carries on from here.")
    elif len(result.repositories) > 1:
        lines.append("Every file was read back and matches, so the mirrors agree.")
    else:
        lines.append("Every file was read back and matches.")
    return "\n".join(lines)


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
    from sandbox_export.hubs.publish import publish as publish_to

    def show(plan: "Publication") -> None:
        print(printable(_plan_text(plan)), file=sys.stderr if as_json else sys.stdout, flush=True)

    result = publish_to(
        release, to, tag=tag, public=public, delete_others=delete_others, dry_run=dry_run, show_plan=show
    )
    finish(result.summary(), _published_text(result, public=public), as_json=as_json, ok=result.ok)


def _fetched_text(part: str, folder: Path, note: "Fetched") -> str:
    origin = f"{note.hub}:{note.repository}@{note.revision}"
    lines = [f"Fetched the {part} from {origin} (licence: {note.license or 'unknown'}) into {folder}"]
    lines += [f"  --queries {quote(str(folder / path))}  ({count:,})" for path, count in note.splits.items()]
    for path, count in note.requests.items():
        lines.append(f"  {quote(str(folder / path))}  ({count:,} texts, with no trips or programs)")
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

    Every command then finds the sandbox without --sandbox. A split that cannot be read is named and left out.
    """
    from sandbox_export.hubs.fetch import fetch_data

    result = fetch_data(part, output_dir, hub=hub, repo=repo, revision=revision)
    errors = list(result.errors.values())
    for fetched in result.parts.values():
        errors += [f"The split {split} was left out. {fault}" for split, fault in fetched.note.faults.items()]
    for error in errors:
        print(printable(f"Error: {error}"), file=sys.stderr)
    text = "\n".join(_fetched_text(name, *fetched) for name, fetched in result.parts.items())
    finish(result.summary(), text or "Nothing was fetched.", as_json=as_json, ok=result.ok)
