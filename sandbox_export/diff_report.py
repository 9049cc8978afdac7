"""A diff as text for people."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from sandbox_export.diff import Change, Diff

_TOKEN = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)  # a word, a number, or one other character
_CONTEXT_TOKENS = 8


def _excerpt(tokens: Sequence[str], start: int, end: int) -> str:
    before = "..." if start else ""
    after = "..." if end < len(tokens) else ""
    return f"{before}{''.join(tokens[start:end])!r}{after}"


def _text_edits(name: str, old: str, new: str) -> Iterator[str]:
    """Each changed span in full, with a few words around it."""
    was, now = _TOKEN.findall(old), _TOKEN.findall(new)
    for group in SequenceMatcher(None, was, now, autojunk=False).get_grouped_opcodes(_CONTEXT_TOKENS):
        (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
        yield f"{name}: {_excerpt(was, old_start, old_end)} -> {_excerpt(now, new_start, new_end)}"


def _list_edits(name: str, old: list[Any], new: list[Any]) -> Iterator[str]:
    """Items are matched first, so that one insertion does not make all the later ones differ."""
    matcher = SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        for was, now in zip_longest(range(old_start, old_end), range(new_start, new_end)):
            if now is None:
                yield f"{name}[{was}] removed: {old[was]!r}"
            elif was is None:
                yield f"{name}[{now}] added: {new[now]!r}"
            else:
                yield from edits(f"{name}[{now}]", old[was], new[now])


def edits(name: str, old: Any, new: Any) -> Iterator[str]:
    """One line for each difference between two values of a field."""
    if old == new:
        return
    if isinstance(old, str) and isinstance(new, str):
        yield from _text_edits(name, old, new)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_edits(name, old, new)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from edits(f"{name}.{key}", old.get(key), new.get(key))
    else:
        yield f"{name}: {old!r} -> {new!r}"


def _field_edits(fields: dict[str, dict[str, Any]]) -> list[str]:
    return [line for name, values in fields.items() for line in edits(name, values["old"], values["new"])]


def _change_text(change: Change) -> str:
    heading = f"{change.change} {change.lang}/{change.table} {change.key}"
    return "\n    ".join([heading, *_field_edits(change.fields)])


def _section(title: str, shown: Sequence[str], total: int) -> list[str]:
    if not shown:
        return []
    lines = [title, *(f"  {line}" for line in shown)]
    if total > len(shown):
        lines.append(f"  and {total - len(shown):,} more; --json lists them all")
    return lines


def diff_text(diff: Diff, limit: int = 20) -> str:
    """Up to `limit` files, records and queries are listed. A record that is listed shows all of its edits."""
    if diff.identical:
        return "No difference."
    manifest = _field_edits(diff.description)
    files = [f"{word} {path}" for path, word in diff.files.items()]
    totals = [
        f"{table}: {', '.join(f'{count:,} {word}' for word, count in counts.items())}"
        for table, counts in diff.counts.items()
    ]
    touched = [f"{touch.query.lang} {touch.query.uid}: {'; '.join(touch.reasons)}" for touch in diff.touched[:limit]]
    direct = sum(touch.direct for touch in diff.touched)
    touched_title = f"Queries touched: {len(diff.touched):,}, of which {direct:,} name a changed row"
    return "\n".join(
        [
            *_section("Manifest", manifest, len(manifest)),
            *_section("Files", files[:limit], len(files)),
            *_section("Totals", totals, len(totals)),
            *_section("Records and rows", list(map(_change_text, diff.changes[:limit])), len(diff.changes)),
            *_section(touched_title, touched, len(diff.touched)),
        ]
    )
