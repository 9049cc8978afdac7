"""The conservative second look: a blind review, then an adjudication that leans towards keeping the text."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from audit.findings import errors_in
from audit.model.opinion import (
    CONFIDENCE_SCHEMA,
    FAULTS_SCHEMA,
    GROUND_RULES,
    TEXT_SCHEMA,
    Opinion,
    record_prompt,
    shown_programs,
    verified,
)
from audit.text import check_text
from tripforge.llm import Model, strict_object
from tripforge.queries import Query

Outcome = Literal["change_recommended", "data_conflict", "source_ambiguous", "keep_original", "manual_review"]
CONFIDENCE_THRESHOLD = 0.9

_VERDICTS = ["translation_error", "acceptable", "data_conflict", "source_ambiguous", "needs_review"]
_ACTIONS = ["keep_original", "rewrite", "fix_dictionary_or_oracle", "manual_review"]
_REVIEW = {
    "faults": FAULTS_SCHEMA,
    "explanation": TEXT_SCHEMA,
    "verdict": {"type": "string", "enum": _VERDICTS},
    "confidence": CONFIDENCE_SCHEMA,
}
_RULING = _REVIEW | {
    "change_necessary": {"type": "boolean"},
    "recommended_action": {"type": "string", "enum": _ACTIONS},
    "recommended_translation": TEXT_SCHEMA,
}
_BLIND_TASK = """\
Give one verdict: `translation_error` if the text has a fault; `acceptable` if it has none; `data_conflict` if it is \
true to the source but the programs ask for something else; `source_ambiguous` if the source can be read both ways; \
`needs_review` if you cannot tell."""
_RULING_TASK = """\
Two earlier opinions come with the record, and either may be wrong. Keep the text unless a change is necessary. \
If one is, recommend `rewrite` and give the whole text with the smallest change that mends it; otherwise leave \
`recommended_translation` empty."""


@dataclass(frozen=True, slots=True)
class Reaudit:
    outcome: Outcome
    blind_review: dict[str, Any]
    adjudication: dict[str, Any]

    @property
    def recommended_text(self) -> str | None:
        return self.adjudication["recommended_translation"].strip() if self.outcome == "change_recommended" else None


def reaudit(
    query: Query,
    source: Query | None,
    first: Opinion | dict[str, Any],
    model: Model,
    threshold: float = CONFIDENCE_THRESHOLD,
) -> Reaudit:
    """Two calls. Raises `ModelError` when either has no usable answer."""

    def ask(properties: dict[str, Any], task: str, **opinions: object) -> dict[str, Any]:
        source_programs = shown_programs(source, query) if source else []
        prompt = record_prompt(query, source, source_programs=source_programs, **opinions)
        answer: dict[str, Any] = model.json(prompt, strict_object(properties), system=f"{GROUND_RULES}\n{task}")
        return answer | {"faults": verified(answer["faults"], query, source)}

    blind = ask(_REVIEW, _BLIND_TASK)
    ruling = ask(_RULING, f"{_BLIND_TASK}\n{_RULING_TASK}", first_audit=first, blind_review=blind)
    return Reaudit(_outcome(query, source, blind, ruling, threshold), blind, ruling)


def _shows_an_error(stage: dict[str, Any], threshold: float) -> bool:
    return bool(stage["verdict"] == "translation_error" and stage["confidence"] >= threshold and stage["faults"])


def _outcome(
    query: Query, source: Query | None, blind: dict[str, Any], ruling: dict[str, Any], threshold: float
) -> Outcome:
    """Stated confidence is never enough: both stages must quote the fault, and the rules must pass the new text."""
    text = ruling["recommended_translation"].strip()
    is_confirmed = _shows_an_error(blind, threshold) and _shows_an_error(ruling, threshold)
    wants_rewrite = ruling["change_necessary"] and ruling["recommended_action"] == "rewrite"
    has_rewrite = wants_rewrite and text not in ("", query.text.strip())
    if is_confirmed and has_rewrite and not errors_in(check_text(replace(query, text=text), source)):
        return "change_recommended"
    for outcome in ("data_conflict", "source_ambiguous"):
        if outcome in (blind["verdict"], ruling["verdict"]):
            return outcome
    return "keep_original" if ruling["verdict"] == "acceptable" else "manual_review"
