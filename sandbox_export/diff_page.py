"""A diff as a page, with every change and every touched query."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from audit.findings_page import file_names
from sandbox_export.diff import Change, Diff
from sandbox_export.diff_report import Edit, changed_spans, edits, field_edits
from sandbox_export.options import StrPath
from sandbox_export.touched import Touch
from tripforge.outputs import check_output_file, output_file
from tripforge.pages import Shelf, read_terms, report_page
from tripforge.plan_views import TripView, trip_view
from tripforge.public import is_private

if TYPE_CHECKING:
    from sandbox_export.solvability import Shift

_JOB = "release diff"
_TEMPLATES = Path(__file__).with_name("diff_templates")


class _Row(NamedTuple):
    id: str
    title: str
    tags: dict[str, str]  # part, change, table, language
    edits: Sequence[Edit] = ()
    notes: Sequence[str] = ()
    text: str = ""
    trip: TripView | None = None


def _change_row(change: Change, number: int) -> _Row:
    part = "part:records" if change.is_record else "part:rows"
    tags = {"part": part, "change": change.change, "table": change.table, "language": change.lang}
    name = f"{change.lang}/{change.table}/{change.key}"
    # Rows of a sandbox may share a name.
    unique = name if change.is_record else f"{name}/{number}"
    return _Row(unique, change.key, tags, list(edits("", change.old or {}, change.new or {})))


def _touch_row(touch: Touch, shift: "Shift | None") -> _Row:
    """A private query's text may never have been released, so it is left out."""
    query, notes = touch.query, list(touch.reasons)
    tags = {"part": "part:touched", "change": "direct" if touch.direct else "indirect", "language": query.lang}
    if shift:
        tags["solvability"] = "worse" if shift.worse else "better"
        notes.append(f"{shift.old} → {shift.new}. {shift.explanation}")
    text = "" if is_private(query.record) else query.text
    return _Row(f"{query.lang}/touched/{query.uid}", query.uid, tags, (), notes, text, trip_view(query.trip))


def _rows(diff: Diff, shifts: Sequence["Shift"]) -> Iterator[_Row]:
    for name, values in diff.description.items():
        tags = {"part": "part:manifest", "change": "changed"}
        yield _Row(f"manifest/{name}", name, tags, list(field_edits({name: values})))
    yield from (_change_row(change, number) for number, change in enumerate(diff.changes, 1))
    shifted = {(shift.lang, shift.uid): shift for shift in shifts}
    yield from (_touch_row(touch, shifted.get((touch.query.lang, touch.query.uid))) for touch in diff.touched)
    yield from (_Row(f"file/{path}", path, {"part": "part:files", "change": word}) for path, word in diff.files.items())


def _edit_view(edit: Edit) -> dict[str, Any]:
    old, new = (None if value is None else str(value) for value in (edit.old, edit.new))
    is_text = isinstance(edit.old, str) and isinstance(edit.new, str)
    return {"name": edit.name, "old": old, "new": new, "spans": changed_spans(edit.old, edit.new) if is_text else None}


def _shelf(diff: Diff, shifts: Sequence["Shift"]) -> Shelf:
    shelf = Shelf()
    for row in _rows(diff, shifts):
        words = [row.text, *row.notes, *(str(part) for edit in row.edits for part in edit if part is not None)]
        body = {"edits": list(map(_edit_view, row.edits)), "notes": row.notes, "text": row.text}
        shelf.add((row.id, row.title, row.tags, row.trip), "\n".join(words), body)
    return shelf


def check_diff_page(path: StrPath, *inputs: StrPath | None) -> None:
    """Refuse, before any long work, a page that would replace a user's file or lie within what is compared."""
    check_output_file(Path(path), _JOB, sources=[Path(source) for source in inputs if source])


def write_diff_page(path: StrPath, diff: Diff, old: StrPath, new: StrPath, shifts: Sequence["Shift"] = ()) -> None:
    """Write the page for the diff of `old` and `new`, with the `shifts` of `diff_and_solve` if there are any."""
    check_diff_page(path, old, new)
    shelves, terms = {"changes": _shelf(diff, shifts)}, read_terms(_TEMPLATES / "terms.toml")
    values = {"diff": diff, "names": file_names(old=Path(old), new=Path(new)), "shifts": shifts}
    with output_file(Path(path), _JOB) as stream:
        stream.writelines(report_page(_TEMPLATES / "diff.html", "Release diff", shelves, terms, **values))
