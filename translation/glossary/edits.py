"""A person's entries: checking them, and following renames to the place that they mean."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from translation.glossary.entries import GlossaryEntry, Section, Term, name_key
from translation.glossary.naming import fault_in_name, names_must_differ
from translation.glossary.sheet import SheetLine
from tripforge.cities import Cities
from tripforge.errors import InputError, did_you_mean


def latest_edits(files: Iterable[Sequence[SheetLine]]) -> dict[Section, dict[str, SheetLine]]:
    """A person's lines by section and name. A later file wins, unless that would undo a fresh edit."""
    edits: dict[Section, dict[str, SheetLine]] = {}
    for line in (line for lines in files for line in lines if line.entry.origin == "person"):
        term = line.entry.term
        earlier = edits.setdefault(term.section, {}).get(term.zh)
        if earlier and earlier.edited and earlier.entry.en != line.entry.en:
            if not line.edited:
                continue
            raise InputError(
                f"{line.where} calls {term.zh!r} {line.entry.en!r}, but {earlier.where} calls it "
                f"{earlier.entry.en!r}. Keep one."
            )
        edits[term.section][term.zh] = line
    return edits


def _last_rename(line: SheetLine, lines: Mapping[str, SheetLine], sandbox_names: Mapping[str, object]) -> SheetLine:
    """Follow `A -> B`, `B -> C` to the end. The name of another place is a name, and not a further step."""
    steps = [line]
    while (following := lines.get(steps[-1].entry.en)) and following is not steps[-1]:
        if following in steps:
            loop = " -> ".join(repr(step.entry.term.zh) for step in (*steps, following))
            raise InputError(f"{line.where}: these renames loop: {loop}. Keep one of them.")
        steps.append(following)
    stops = (number for number, step in enumerate(steps) if number and step.entry.term.zh in sandbox_names)
    return steps[next(stops, len(steps)) - 1]


def _checked(term: Term, line: SheetLine, cities: Cities) -> GlossaryEntry:
    english = line.entry.en
    if fault := fault_in_name(term, english, cities):
        raise InputError(f"{line.where}: the English name {english!r} of the {term} {fault}.")
    return GlossaryEntry(term, english, "person")


def resolve_edits(
    lines: Mapping[str, SheetLine],
    terms: Iterable[Term],
    machine_entries: Callable[[], Iterable[GlossaryEntry]],
    cities: Cities,
) -> dict[Term, GlossaryEntry]:
    """The entries that a person's lines give one section. A line's `zh` is a term, or an English name to replace."""
    by_name: dict[str, list[Term]] = {}
    for term in terms:
        by_name.setdefault(term.zh.strip(), []).append(term)
    by_english: dict[str, list[Term]] = {}
    if lines.keys() - by_name.keys():
        for entry in machine_entries():
            by_english.setdefault(entry.en.strip(), []).append(entry.term)
    given = {line.entry.en for name, line in lines.items() if name in by_name}
    reached = {line.entry.en for name, line in lines.items() if line.entry.en != name}
    entries: dict[Term, GlossaryEntry] = {}
    for name, line in sorted(lines.items(), key=lambda item: item[0] in by_name):  # a line on the term itself wins
        last = _last_rename(line, lines, by_name)
        named = by_name.get(name) or by_english.get(name, [])
        if not named and name not in reached and last.entry.en not in given:
            hint = did_you_mean(name, [*by_name, *by_english])
            raise InputError(
                f"{line.where} leads nowhere: the sandbox has no {line.entry.term}. Correct the row or delete it.{hint}"
            )
        if len({term.zh for term in named}) > 1 and name not in by_name:
            raise InputError(f"{line.where}: {name!r} is the name of several places. Give the Chinese name in zh.")
        entries |= {term: _checked(term, last, cities) for term in named}
    _refuse_shared_names(entries.values(), lines)
    return entries


def _refuse_shared_names(entries: Iterable[GlossaryEntry], lines: Mapping[str, SheetLine]) -> None:
    owners: dict[str, Term] = {}
    for term, english, *_ in entries:
        owner = owners.setdefault(name_key(english), term)
        if owner.zh != term.zh and names_must_differ(term.section):
            raise name_taken(lines, english, owner, term)


def name_taken(lines: Mapping[str, SheetLine], english: str, owner: Term, term: Term) -> InputError:
    where = next(line.where for line in reversed(list(lines.values())) if line.entry.en == english)
    return InputError(f"{where}: {english!r} would name both {owner.zh!r} and {term.zh!r}. Change one.")
