"""A diff as its single edits, and as text for people."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from sandbox_export.diff import Change, Diff

_TOKEN = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)  # a word, a number, or one other character
_CONTEXT_TOKENS = 8

Span = tuple[int, int]


class Edit(NamedTuple):
    """One difference within a record or a row. A value that one side lacks is None."""

    name: str  # such as `days` or `hard_logic_py[2]`
    old: Any
    new: Any


def _excerpt(tokens: Sequence[str], start: int, end: int) -> str:
    before = "..." if start else ""
    after = "..." if end < len(tokens) else ""
    return f"{before}{''.join(tokens[start:end])!r}{after}"


def _matcher(was: Sequence[str], now: Sequence[str]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, was, now, autojunk=False)


def changed_spans(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """The words that differ, as spans of each text."""
    was, now = _TOKEN.findall(old), _TOKEN.findall(new)
    old_offsets, new_offsets = (list(accumulate(map(len, tokens), initial=0)) for tokens in (was, now))
    removed, added = [], []
    for step in Indel.opcodes(was, now):
        if step.tag == "delete":
            removed.append((old_offsets[step.src_start], old_offsets[step.src_end]))
        elif step.tag == "insert":
            added.append((new_offsets[step.dest_start], new_offsets[step.dest_end]))
    return removed, added


def _list_edits(name: str, old: list[Any], new: list[Any]) -> Iterator[Edit]:
    """Items are matched first, so that one insertion does not make all the later ones differ."""
    matcher = _matcher(list(map(repr, old)), list(map(repr, new)))
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        for was, now in zip_longest(range(old_start, old_end), range(new_start, new_end)):
            if now is None:
                yield Edit(f"{name}[{was}]", old[was], None)
            else:
                yield from edits(f"{name}[{now}]", None if was is None else old[was], new[now])


def edits(name: str, old: Any, new: Any) -> Iterator[Edit]:
    """Each difference between two values of a field, or between two records if `name` is empty."""
    if old == new:
        return
    if isinstance(old, list) and isinstance(new, list):
        yield from _list_edits(name, old, new)
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from edits(f"{name}.{key}" if name else key, old.get(key), new.get(key))
    elif isinstance(old or new, list) and None in (old, new):
        yield from _list_edits(name, old or [], new or [])
    else:
        yield Edit(name, old, new)


def field_edits(fields: dict[str, dict[str, Any]]) -> Iterator[Edit]:
    return (edit for name, values in fields.items() for edit in edits(name, values["old"], values["new"]))


def _edit_lines(edit: Edit) -> Iterator[str]:
    """Of two texts, each changed span in full, with a few words around it."""
    name, old, new = edit
    if new is None:
        yield f"{name} removed: {old!r}"
    elif old is None:
        yield f"{name} added: {new!r}"
    elif isinstance(old, str) and isinstance(new, str):
        was, now = _TOKEN.findall(old), _TOKEN.findall(new)
        for group in _matcher(was, now).get_grouped_opcodes(_CONTEXT_TOKENS):
            (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
            yield f"{name}: {_excerpt(was, old_start, old_end)} -> {_excerpt(now, new_start, new_end)}"
    else:
        yield f"{name}: {old!r} -> {new!r}"


def _field_lines(fields: dict[str, dict[str, Any]]) -> list[str]:
    return [line for edit in field_edits(fields) for line in _edit_lines(edit)]


def _change_text(change: Change) -> str:
    heading = f"{change.change} {change.lang}/{change.table} {change.key}"
    return "\n    ".join([heading, *_field_lines(change.fields)])


def _section(title: str, shown: Sequence[str], total: int) -> list[str]:
    if not shown:
        return []
    lines = [title, *(f"  {line}" for line in shown)]
    if total > len(shown):
        lines.append(f"  and {total - len(shown):,} more; --report and --json have them all")
    return lines


def diff_text(diff: Diff, limit: int = 20) -> str:
    """Up to `limit` files, records and queries are listed. A record that is listed shows all of its edits."""
    if diff.identical:
        return "No difference."
    manifest = _field_lines(diff.description)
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
