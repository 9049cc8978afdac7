"""A phrasebook's reading of a query, as the catalog's `Match`."""

from collections.abc import Sequence

from catalogs.constraints import Constraint, basic_constraints
from catalogs.matching import Match, Sentence
from catalogs.parties import PARTIES
from catalogs.phrasebook.reading import Clause, Reading, read_story
from catalogs.phrasebook.sayings import OWN_SENTENCE, Speaker
from catalogs.phrasebook.story import Story
from catalogs.phrasebook.topics import ASIDES
from tripforge.hashing import keyed_random

# The basic constraints that a clause states. The others go without saying.
_STATED_BY = {"trip_days": "days", "people_number": "party"}


def match_story(speaker: Speaker, constraints: Sequence[Constraint], text: str) -> Match:
    reading = read_story(speaker, constraints, text)
    true_basics = basic_constraints(speaker.trip)
    basics = {index: item.key for index, item in enumerate(constraints) if item in true_basics}
    unsaid = tuple(index for index, key in basics.items() if key not in _STATED_BY)
    sentences = [Sentence((0, 0), unsaid)] if unsaid else []
    so_far: set[str] = set()
    for clause in reading.clauses:
        so_far.update(clause.topics)
        programs = [index for index, key in basics.items() if _STATED_BY.get(key) in clause.topics]
        programs += [index for index, (_, stating) in reading.stated.items() if stating is clause]
        sentences.append(
            Sentence(
                clause.span,
                tuple(sorted(programs)),
                phrasing=_phrasing(speaker, constraints, programs, clause, text),
                states_cities={"start", "target"} <= so_far,
                states_size={"party", "days"} <= so_far,
                phrase=clause.phrase.source if clause.phrase else "",
            )
        )
    return Match(text, tuple(constraints), tuple(sentences), is_story=True)


def _phrasing(
    speaker: Speaker, constraints: Sequence[Constraint], programs: Sequence[int], clause: Clause, text: str
) -> int:
    if clause.topics != (OWN_SENTENCE,) or not programs:
        return 0
    forms = speaker.sayings(constraints[programs[0]])[0].slots["sentence"].forms
    return next(number for number, form in enumerate(forms) if text.startswith(form, clause.span[0]))


def story_of_text(speaker: Speaker, constraints: Sequence[Constraint], text: str) -> Story:
    """A story for a whole text whose record has none, as in a release: the same party, wishes and asides."""
    reading = read_story(speaker, constraints, text)
    phrases = [clause.phrase for clause in reading.clauses if clause.phrase]
    registers = [phrase.register for phrase in phrases]
    return Story(
        party=_party_named(speaker, reading, text),
        register="official" if "official" in registers else max(registers, key=registers.count),
        topics=tuple(reading.stated[index][0] if index in reading.stated else "" for index in range(len(constraints))),
        asides=tuple(topic for phrase in phrases for topic in phrase.topics if topic in ASIDES),
        seed=keyed_random(text).getrandbits(32),
    )


def _party_named(speaker: Speaker, reading: Reading, text: str) -> str:
    """The party with the longest name in the clause that states it."""
    start, end = next(clause.span for clause in reading.clauses if "party" in clause.topics)
    words, people = text[start:end].lower(), speaker.trip.people

    def longest_name(party: str) -> int:
        names = (form for value in speaker.book.party(party, people).values() for form in value.forms)
        return max((len(name) for name in names if name.lower() in words), default=0)

    return max((name for name, party in PARTIES.items() if people in party.sizes), key=longest_name)
