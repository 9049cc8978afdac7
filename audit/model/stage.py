"""The model's part of a query audit: opinions and re-audits turned into findings."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal

import typer

from audit.findings import TEXT, Code, Finding
from audit.model.opinion import Opinion, ask_opinion
from audit.model.reaudit import reaudit
from tripforge.llm import Model, ModelError
from tripforge.queries import Query

MODEL_REWRITE = Code("model_rewrite", "note", "A new text that the re-audit recommends and the rules accept.")
MODEL_UNCERTAIN = Code("model_uncertain", "warning", "A model could not decide, or its stages disagree. Ask a person.")
MODEL_DATA_CONFLICT = Code(
    "model_data_conflict", "warning", "A model finds the text true to its source but not to its programs.", "source"
)
MODEL_SOURCE_AMBIGUOUS = Code("model_source_ambiguous", "warning", "A model finds the source ambiguous.", "source")
MODEL_UNCHECKED = Code("model_unchecked", "warning", "The model gave no answer. This says nothing about the record.")
_FOR_A_PERSON = {
    "data_conflict": MODEL_DATA_CONFLICT,
    "source_ambiguous": MODEL_SOURCE_AMBIGUOUS,
    "manual_review": MODEL_UNCERTAIN,
}

Scope = Literal["all", "doubtful"]
ModelScopeOption = Annotated[
    Scope, typer.Option("--model-scope", help="Show the model every record, or those with a rule's error or warning.")
]
ReauditOption = Annotated[
    bool, typer.Option("--reaudit/--no-reaudit", help="Confirm each fault that the model finds with two more calls.")
]


@dataclass
class ModelAudit:
    """Call `findings` from up to `model.workers` threads."""

    model: Model
    scope: Scope = "all"
    reaudit: bool = True
    counts: Counter[str] = field(default_factory=Counter)  # verdicts, outcomes, `unchecked`, `quotes_discarded`
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    @property
    def complete(self) -> bool:
        """False if a record went unchecked, in which case the audit has not passed."""
        return self.model.dry_run or not self.counts["unchecked"]

    def summary(self) -> dict[str, object]:
        return {"model_audit": dict(sorted(self.counts.items())), "usage": self.model.usage.as_record()}

    def findings(self, query: Query, source: Query | None = None, by_rule: Sequence[Finding] = ()) -> list[Finding]:
        """What the model adds to the rules' findings for one record."""
        if self.scope == "doubtful" and all(finding.severity == "note" for finding in by_rule):
            return []
        try:
            opinion = ask_opinion(query, source, self.model)
            self._count(**{opinion.verdict: 1}, quotes_discarded=opinion.discarded)
            if opinion.verdict == "invalid" and self.reaudit:
                return self._confirmed(query, source, opinion)
        except ModelError as error:
            self._count(unchecked=1)
            return [] if self.model.dry_run else [MODEL_UNCHECKED.at(query.uid, TEXT, str(error))]
        return opinion_findings(query.uid, opinion)

    def _confirmed(self, query: Query, source: Query | None, opinion: Opinion) -> list[Finding]:
        second = reaudit(query, source, opinion, self.model.for_role("reaudit"))
        self._count(**{second.outcome: 1})
        if second.outcome == "keep_original":
            return []
        why = second.adjudication["explanation"]
        if second.recommended_text:
            rewrite = MODEL_REWRITE.at(query.uid, TEXT, why, suggestion=second.recommended_text)
            return [*(evidence.as_finding(query.uid) for evidence in second.adjudication["faults"]), rewrite]
        doubts = opinion_findings(query.uid, replace(opinion, verdict="review"))[1:]
        return [_FOR_A_PERSON[second.outcome].at(query.uid, TEXT, why), *doubts]

    def _count(self, **counts: int) -> None:
        with self._lock:
            self.counts.update(counts)


def opinion_findings(uid: str, opinion: Opinion) -> list[Finding]:
    quoted = [evidence.as_finding(uid) for evidence in opinion.evidence]
    if opinion.verdict != "review":
        return quoted
    doubts = [replace(finding, severity="warning") for finding in quoted]
    return [MODEL_UNCERTAIN.at(uid, TEXT, opinion.explanation), *doubts]
