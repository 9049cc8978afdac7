"""The log replayed: which decisions stand, on which record, and which actions they were part of."""

from collections import defaultdict
from collections.abc import Mapping

from translation.glossary.entries import Term
from translation.review.cases import turn_after
from translation.review.decisions import Decision, fingerprint
from translation.review.renames import mentions
from tripforge.queries import Query


class History:
    """`given` are the records before any decision, by uid. Lines about any others are another review's."""

    def __init__(self, given: Mapping[str, Query]) -> None:
        self.given = given
        self.fingerprints = {uid: fingerprint(query) for uid, query in given.items()}
        self.positions: dict[tuple[str, str | Term], int] = {}  # of every decision of this review, by its key
        self.actions: dict[str, list[Decision]] = defaultdict(list)  # by id, the oldest first; an undo is none
        self.standing: dict[str, list[Decision]] = defaultdict(list)  # by uid, without notes
        self.notes: dict[str, list[Decision]] = defaultdict(list)
        self.retired: dict[str, Decision] = {}  # about an earlier version of a record
        self.passed_over: dict[str, Decision] = {}  # made beside another, as when two logs were joined
        self._undone: set[tuple[str, str | Term]] = set()

    def stands(self, decision: Decision) -> bool:
        return decision.key not in self._undone

    def take(self, decision: Decision) -> bool:
        """Take the next line of the log, and say whether it changes the state of its record or name."""
        if not self._is_ours(decision) or decision.key in self.positions:
            return False
        self.positions[decision.key] = len(self.positions) + 1
        if decision.action == "undo":
            return self._undo(decision)
        if decision.uid and decision.action != "note" and not self._is_in_turn(decision):
            self.passed_over[decision.uid] = decision
            return False
        if decision.action == "note":
            if decision.note:  # an empty one only marks a decision as received
                self.notes[decision.uid].append(decision)
                self.actions[decision.id].append(decision)
            return False
        self.actions[decision.id].append(decision)
        if decision.uid:
            self.standing[decision.uid].append(decision)
            self.passed_over.pop(decision.uid, None)
        return True

    def _is_ours(self, decision: Decision) -> bool:
        if rename := decision.rename:
            if decision.undoes:
                return (decision.undoes, rename.term) in self.positions
            made_on = ((uid, mark) for uid, mark in rename.made_on.items() if uid in self.given)
            return any(mark == self.fingerprints[uid] or mentions(self.given[uid], rename.old) for uid, mark in made_on)
        if decision.uid not in self.fingerprints:
            return False
        is_current = decision.fingerprint == self.fingerprints[decision.uid]
        if decision.action != "note":
            self.retired.pop(decision.uid, None)
            if not is_current:
                self.retired[decision.uid] = decision
        return is_current

    def _is_in_turn(self, decision: Decision) -> bool:
        """Format 1 does not say what was seen."""
        return not decision.seen or decision.seen.partition(".")[2] == turn_after(self.standing[decision.uid])

    def _undo(self, undo: Decision) -> bool:
        standing, notes = self.standing[undo.uid], self.notes[undo.uid]
        action_id = undo.undoes or (standing[-1].id if standing else "")  # format 1 undoes the record's latest
        is_latest = bool(standing) and standing[-1].id == action_id
        if is_latest:
            standing.pop()
        if all(made.id != action_id for made in standing):
            self._undone.add((action_id, undo.subject))
        notes[:] = [note for note in notes if note.id != action_id]
        return is_latest or undo.rename is not None
