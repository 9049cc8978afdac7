"""The model's part of a query audit: it settles the unverified texts, and then gives its opinion."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Unpack

from audit.findings import TEXT, errors_in
from audit.model import ModelAudit
from audit.model.stage import Scope
from audit.queries.inputs import Sandboxes
from audit.queries.stages import Audited, Stage, threaded_stage
from audit.settling.stage import SettlingStage
from tripforge.llm import Model, ModelOptions, using_model


class ModelChecks:
    def __init__(self, opinions: ModelAudit, sandboxes: Sandboxes) -> None:
        self.is_dry_run = opinions.model.dry_run
        self._opinions = opinions
        self._settling = SettlingStage(sandboxes.by_lang, opinions.model)

    @property
    def stage(self) -> Stage:
        return threaded_stage(self._check, self._opinions.model.workers)

    def details(self) -> dict[str, object]:
        """What the summary gains. An audit in which the model left a record unchecked has not passed."""
        is_complete = self._opinions.complete and self._settling.complete
        return self._opinions.summary() | ({} if is_complete else {"status": "incomplete"})

    def _check(self, audited: Audited) -> Audited:
        if audited.text_status == "unverified":
            settled = self._settling.settle(audited.query, audited.findings)
            audited = Audited(audited.query, audited.source, *settled)
        opinion = self._opinions.findings(audited.query, audited.source, audited.findings)
        # An outage stops both checks, and is reported once.
        findings = audited.findings + [finding for finding in opinion if finding not in audited.findings]
        if any(error.ref == TEXT for error in errors_in(opinion)):
            return Audited(audited.query, audited.source, findings, "wrong")
        return audited._replace(findings=findings)


@contextmanager
def model_checks(
    model: Model | str | None,
    sandboxes: Sandboxes,
    scope: Scope,
    *,
    reaudit: bool,
    workers: int | None,
    **model_options: Unpack[ModelOptions],
) -> Iterator[ModelChecks | None]:
    """None if the options name no model."""
    with using_model(model, role="audit", workers=workers, **model_options) as opened:
        yield ModelChecks(ModelAudit(opened, scope, reaudit), sandboxes) if opened else None
