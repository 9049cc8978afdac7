"""Settling as a part of an audit: what it does to one record's findings."""

import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from audit.findings import TEXT, Finding, errors_in
from audit.model.stage import MODEL_UNCHECKED
from audit.settling.settler import Settler, unsettled_by
from audit.settling.stamps import TextStatus, Verification, without_doubts
from tripforge.cities import LANGUAGE_NAMES, Lang
from tripforge.llm import Model, ModelError
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox


class SettledRecord(NamedTuple):
    findings: list[Finding]
    text_status: TextStatus
    verification: Verification | None = None


class SettlingStage:
    def __init__(self, sandboxes: Mapping[Lang, Sandbox], model: Model) -> None:
        self.model = model
        self._settlers = {lang: Settler(sandbox, model) for lang, sandbox in sandboxes.items()}
        self._was_cut_short = threading.Event()

    @property
    def complete(self) -> bool:
        """False if the model could not be asked about a record."""
        return not self._was_cut_short.is_set()

    def settle(
        self,
        query: Query,
        findings: list[Finding],
        seed_plan: Plan | None = None,
        counter_plans: Sequence[Plan | None] = (),
    ) -> SettledRecord:
        """For a record whose text is unverified. One that has an error is to be mended first, and costs no call."""
        if errors_in(findings) or not query.programs:
            return SettledRecord(findings, "unverified")
        if query.lang not in self._settlers:
            reason = (
                f"A model's reading can be run only with a sandbox in {LANGUAGE_NAMES[query.lang]}. Give --sandbox."
            )
            return SettledRecord(findings + unsettled_by(query, reason).findings, "unverified")
        try:
            settlement = self._settlers[query.lang].settle(query, seed_plan, counter_plans)
        except ModelError as error:
            if self.model.dry_run:
                return SettledRecord(findings, "unverified")
            self._was_cut_short.set()
            return SettledRecord([*findings, MODEL_UNCHECKED.at(query.uid, TEXT, str(error))], "unverified")
        if settlement.status == "unverified":
            return SettledRecord(findings + settlement.findings, "unverified")
        status: TextStatus = "model" if settlement.status == "verified" else "wrong"
        return SettledRecord(without_doubts(findings) + settlement.findings, status, settlement.verification)
