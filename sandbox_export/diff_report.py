"""A diff as one JSON object, and as text for people."""

from collections import Counter
from typing import Any

from sandbox_export.diff import Change, Diff


def _counts(diff: Diff) -> dict[str, dict[str, int]]:
    counts: dict[str, dict[str, int]] = {}
    for (table, change), count in Counter((f"{c.lang}/{c.table}", c.change) for c in diff.changes).items():
        counts.setdefault(table, {})[change] = count
    return counts


def diff_summary(diff: Diff) -> dict[str, object]:
    return {
        "identical": diff.identical,
        "manifest": diff.description,
        "files": diff.files,
        "counts": _counts(diff),
        "changes": [change.as_record() for change in diff.changes],
        "touched_queries": [touch.as_record() for touch in diff.touched],
    }


def _edit(name: str, old: Any, new: Any) -> str:
    """`old -> new`, from shortly before the first difference."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        index = next(index for index, item in enumerate(old) if item != new[index])
        return _edit(f"{name}[{index}]", old[index], new[index])
    texts = repr(old), repr(new)
    same = next((index for index, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
    start = same - 20 if same > 40 else 0
    cut = (f"{'...' * bool(start)}{text[start : start + 70]}{'...' * (len(text) > start + 70)}" for text in texts)
    return f"{name}: {' -> '.join(cut)}"


def _change_line(change: Change) -> str:
    edits = "".join(f"\n    {_edit(name, **values)}" for name, values in change.fields.items())
    return f"{change.change} {change.lang}/{change.table} {change.key}{edits}"


def diff_text(diff: Diff, limit: int = 20) -> str:
    if diff.identical:
        return "No difference."

    def section(title: str, lines: list[str], total: int | None = None) -> list[str]:
        more = (total or len(lines)) - limit
        shown = lines[:limit] + [f"and {more:,} more; --json lists them all"] * (more > 0)
        return [title, *(f"  {line}" for line in shown)] if lines else []

    direct = sum(touch.direct for touch in diff.touched)
    totals = [f"{table}: {', '.join(f'{n:,} {word}' for word, n in c.items())}" for table, c in _counts(diff).items()]
    return "\n".join(
        [
            *section("Manifest", [_edit(name, **values) for name, values in diff.description.items()]),
            *section("Files", [f"{word} {path}" for path, word in diff.files.items()]),
            *section("Totals", totals),
            *section("Records and rows", list(map(_change_line, diff.changes[:limit])), len(diff.changes)),
            *section(
                f"Queries touched: {len(diff.touched):,}, of which {direct:,} name a changed row",
                [f"{touch.query.lang} {touch.query.uid}: {'; '.join(touch.reasons)}" for touch in diff.touched],
            ),
        ]
    )
