"""Format 1 logged a rename only as edits of the queries, each with a note that says what was renamed."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from translation.review.decisions import Decision, Rename
from translation.review.history import History
from translation.review.renames import Renames

_QUOTED = r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NOTE = re.compile(rf"Glossary: (.+) is {_QUOTED}, not {_QUOTED}\.")


def older_renames(history: History, names: Renames) -> Iterator[Decision]:
    """A rename for each such action that stands, as part of that action. Plans and sandbox can then follow it."""
    if not names.is_editable:
        return
    for decisions in list(history.actions.values()):
        edits = [made for made in decisions if made.codes == ("glossary",) and history.stands(made)]
        if not edits or not (note := _NOTE.fullmatch(edits[0].note)):
            continue
        chinese, new, old = note[1], ast.literal_eval(note[2]), ast.literal_eval(note[3])
        if term := names.term_called(chinese, history.given[edits[0].uid].trip):
            rename = Rename(term=term, old=old, new=new, made_on={made.uid: made.fingerprint for made in edits})
            yield replace(edits[0], uid="", action="rename", text=None, programs=None, rename=rename)
