"""Who wrote a release's texts, how its programs were made, and how much of that a person confirmed."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from audit.drafting import annotation_of, is_annotated
from tripforge.queries import Query
from tripforge.solver.counters import is_basic

Author = Literal["people", "generator", "model"]


def author_of(query: Query, stated: Author | None) -> Author | Literal["unstated"]:
    """A record that shows a machine wrote it counts as such, whatever the publisher states."""
    record = query.record
    if record.get("text_written_by") == "model":
        return "model"
    if "generation_profile" in record or record.get("text_written_by") == "generator":
        return "generator"
    if stated:
        return stated
    is_by_people = is_annotated(query) or record.get("text_written_by") == "people"
    return "people" if is_by_people or str(record.get("tag")).startswith("human") else "unstated"


def authorship(queries: Sequence[Query], stated: Author | None) -> dict[str, dict[str, int]]:
    """Counts for the card. A wish is any program but the basic ones."""
    annotations = list(map(annotation_of, queries))
    wishes = [
        note
        for query, annotation in zip(queries, annotations, strict=True)
        for program, note in zip(query.programs, annotation.programs, strict=True)
        if not is_basic(program)
    ]
    return {
        "text_written_by": dict(sorted(Counter(author_of(query, stated) for query in queries).items())),
        "wishes_written_by": dict(sorted(Counter(note.origin for note in wishes).items())),
        "confirmation": {
            "queries": len(queries),
            "queries_confirmed": sum(annotation.is_confirmed for annotation in annotations),
            "wishes": len(wishes),
            "wishes_confirmed": sum(bool(note.confirmed_by) for note in wishes),
            "queries_with_open_gaps": sum(bool(annotation.open_gaps) for annotation in annotations),
        },
    }
