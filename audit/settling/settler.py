"""Settling a text: a model that sees only the text writes its requirements, and they are run against the real ones."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from audit.findings import PROGRAMS, TEXT, Code, Finding
from audit.settling.comparison import Disagreement, compare_programs
from audit.settling.stamps import Verification, stamp
from audit.settling.writing import MAX_PROGRAMS, ProgramBrief, WrittenRequirements, write_requirements
from audit.text import Status, is_too_large
from tripforge.llm import BadReply, CutOff, Model
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.solver import Solver

DISAGREES = Code(
    "text_disagrees",
    "error",
    "What a model reads in the text gives another verdict than the programs, or another trip.",
)
UNSETTLED = Code("text_unsettled", "warning", "Running a model's reading of the text settled nothing. Ask a person.")

_SHOWN_CHARACTERS = 300


@dataclass(frozen=True)
class Settlement:
    status: Status
    findings: list[Finding] = field(default_factory=list)
    verification: Verification | None = None  # for `with_stamp`, if the text is verified
    programs: tuple[str, ...] = ()  # as the model wrote them


def unsettled_by(query: Query, reason: str) -> Settlement:
    return Settlement("unverified", [UNSETTLED.at(query.uid, TEXT, reason)])


class Settler:
    """Settles queries in the language of one sandbox. Make one for a run; threads may share it."""

    def __init__(self, sandbox: Sandbox, model: Model) -> None:
        self.sandbox, self.model = sandbox, model
        self._solver = Solver(sandbox)
        self._solving = threading.Lock()

    def settle(
        self, query: Query, seed_plan: Plan | None = None, counter_plans: Sequence[Plan | None] = ()
    ) -> Settlement:
        """Raises a `ModelError` if the model could not be asked, which says nothing about the record."""
        if obstacle := self._obstacle(query):
            return unsettled_by(query, obstacle)
        try:
            written = write_requirements(query.text, ProgramBrief(query.trip, self.sandbox), self.model)
        except CutOff:
            raise
        except BadReply as error:
            return unsettled_by(query, str(error))
        with self._solving:
            settlement = self._judge(query, written, seed_plan, counter_plans)
        return replace(settlement, programs=written.programs)

    def _obstacle(self, query: Query) -> str | None:
        if not query.programs:
            return "The query has no programs to compare its text with."
        if is_too_large(query) or not query.text.strip():
            return "The text is empty, or the query is too large to be read."
        if not {query.trip.start_city, query.trip.target_city} <= self.sandbox.cities.keys():
            return "The sandbox lacks a city of the trip."
        return None

    def _judge(
        self, query: Query, written: WrittenRequirements, seed_plan: Plan | None, counter_plans: Sequence[Plan | None]
    ) -> Settlement:
        if other_trip := self._other_trip(query, written):
            return Settlement("wrong", [DISAGREES.at(query.uid, TEXT, other_trip)])
        if unstated := [name for name, value in written.trip.items() if value is None]:
            return unsettled_by(query, f"The model did not find {' or '.join(unstated)} in the text.")
        if len(written.programs) > MAX_PROGRAMS:
            return unsettled_by(query, f"The model wrote more than {MAX_PROGRAMS} programs.")
        if written.unwritten:
            return unsettled_by(query, f"The model has no program for {written.unwritten[0][:_SHOWN_CHARACTERS]!r}.")
        comparison = compare_programs(query, written.programs, self._solver, seed_plan, counter_plans)
        if comparison.disagreement:
            finding = DISAGREES.at(query.uid, TEXT, _in_words(comparison.disagreement, written))
            return Settlement("wrong", [replace(finding, plan=comparison.disagreement.plan)])
        if comparison.outcome == "undecided":
            return unsettled_by(query, comparison.reason)
        return Settlement("verified", verification=stamp(query, "model", self.model.settings.model))

    def _other_trip(self, query: Query, written: WrittenRequirements) -> str | None:
        for name, own in query.trip.as_fields().items():
            read = written.trip[name]
            if isinstance(read, str) and (city := self.sandbox.known_cities.find_typed(read)):
                read = city.in_lang(query.lang)
            if read not in (None, own):
                return f"A model reads the text's {name} as {read!r}, but the record has {own!r}."
        return None


def _in_words(disagreement: Disagreement, written: WrittenRequirements) -> str:
    plan = f"a plan with {disagreement.adjustment}" if disagreement.adjustment else "a valid plan"
    if disagreement.rejected_by == "query":
        program = PROGRAMS.item(disagreement.program)
        return f"The text, as a model reads it, allows {plan}, which {program} rejects: {disagreement.reason}."
    ending = written.programs[disagreement.program][-_SHOWN_CHARACTERS:]
    return (
        f"The programs allow {plan}, which the text rejects as a model reads it: {disagreement.reason}. "
        f"The model wrote …{ending!r}."
    )
