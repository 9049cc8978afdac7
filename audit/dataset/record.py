"""The audit of one record: its file, its programs, its texts and its proofs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from audit.dataset.bookkeeping import check_bookkeeping, check_shape
from audit.dataset.folder import Dataset, RecordFiles
from audit.dataset.goals import check_stored_goal
from audit.dataset.held_out import Traits, first_split_of, traits_of
from audit.dataset.programs import KEY_MISMATCH, KeyRules, check_programs, constant_programs
from audit.dataset.proofs import COUNTER_MISSING, check_counter_plans, check_seed_plan
from audit.dataset.users_kinds import WRONG_WORDING, check_users_kinds
from audit.dataset.views import View, view_of
from audit.dataset.wording import check_wording
from audit.findings import Finding, errors_in
from audit.queries.rules.descriptions import check_descriptions
from audit.settling.stamps import TextStatus, standing, text_status
from audit.text import is_too_large
from catalogs.constraints import signature
from tripforge.dataset import DatasetRecord, StoredFile
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.plans import plan_digest
from tripforge.queries import Query
from tripforge.reading import read_json, typed
from tripforge.sandbox import Sandbox


@dataclass
class CheckedRecord:
    """What the audit of one record hands to the audit of the whole dataset."""

    uid: str
    findings: list[Finding] = field(default_factory=list)
    record: DatasetRecord | None = None  # None if it is too broken to be counted
    signature: str = ""
    text_status: TextStatus = "unverified"
    plan_digest: str | None = None
    counter_plans: int = 0
    view: View | None = None
    traits: Traits | None = None  # set if the dataset has held-out splits


@dataclass(frozen=True)
class RecordAudit:
    """A job for `parallel_map`: call it with a record's files."""

    dataset: Dataset
    sandbox: Sandbox
    rules: KeyRules
    last_listed: str | None  # the file name up to which the page lists records; None if no page is wanted

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.sandbox)

    def __call__(self, files: RecordFiles) -> CheckedRecord:
        file = files.record
        uid, catalog = file.stem, self.rules.catalog
        try:
            content = read_json(file)
            record, query = typed(content, DatasetRecord, file), Query.from_record(content, file, file)
        except InputError as error:
            return CheckedRecord(uid, [self.dataset.unreadable(uid, file, error)])
        if faults := list(check_shape(uid, record, self.sandbox)):
            return CheckedRecord(uid, faults)
        identity = signature(query.trip, (catalog.recognise(program) or program for program in query.programs))
        checked = CheckedRecord(uid, [], record, identity)
        if first_split_of(self.dataset.manifest) and not is_too_large(query):
            checked.traits = traits_of(query, record, catalog)
        self._check_proofs(query, record, files, checked)
        on_record = [
            *check_bookkeeping(record, self.dataset),
            *check_programs(query, record.generation_profile, self.rules),
            *check_descriptions(query, catalog, self.sandbox),
            *check_stored_goal(query, self.dataset, self._evaluator),
        ]
        if constant := self._constant_programs(query, checked.findings):
            # What is wrong with the program's key, sentence and plans follows from this, and would only mislead.
            checked.findings = constant + [finding for finding in on_record if finding.code != KEY_MISMATCH.name]
            return checked
        wording = check_wording(query, record, catalog, self.sandbox, ours=self.dataset.is_ours)
        is_misworded = any(finding.code == WRONG_WORDING.name for finding in checked.findings)
        checked.text_status = "wrong" if is_misworded else text_status(query, wording)
        checked.findings[:0] = on_record + standing(wording, checked.text_status)
        return checked

    def _constant_programs(self, query: Query, on_proofs: list[Finding]) -> list[Finding]:
        """Sound proofs have shown already that each program can both hold and fail."""
        is_proved = self.dataset.has_counter_plans and not errors_in(on_proofs)
        return [] if is_proved or is_too_large(query) else list(constant_programs(query, self.sandbox))

    def _check_proofs(self, query: Query, record: DatasetRecord, files: RecordFiles, checked: CheckedRecord) -> None:
        seed_plan = self._seed_plan(query, files.seed_plan, checked)
        counter_plans = self._counter_plans(
            query, files.counter_plans, checked, None if checked.findings else seed_plan
        )
        if not errors_in(checked.findings):
            checked.findings += check_users_kinds(query, self.rules.catalog, seed_plan, self.sandbox)
        if self.last_listed is not None:
            listed = files.record.name <= self.last_listed
            checked.view = view_of(record, seed_plan, counter_plans, self.sandbox, listed=listed)

    def _seed_plan(self, query: Query, path: StoredFile, checked: CheckedRecord) -> Any:
        try:
            plan = read_json(path, allow_nan=True)
        except InputError as error:
            checked.findings.append(self.dataset.unreadable(query.uid, path, error))
            return None
        checked.findings += check_seed_plan(query, plan, self._evaluator)
        checked.plan_digest = plan_digest(query.trip, plan.get("itinerary")) if isinstance(plan, dict) else None
        return plan

    def _counter_plans(self, query: Query, path: StoredFile, checked: CheckedRecord, sound_seed: Any) -> Any:
        if not self.dataset.has_counter_plans:
            return None
        try:
            plans = read_json(path, allow_nan=True)
        except InputError as error:
            found = self.dataset.unreadable(query.uid, path, error)
            checked.findings.append(
                found if path.is_file() else COUNTER_MISSING.at(found.uid, found.ref, found.message)
            )
            return None
        checked.findings += check_counter_plans(query, plans, self._evaluator, sound_seed)
        checked.counter_plans = len(plans) - plans.count(None) if isinstance(plans, list) else 0
        return plans
