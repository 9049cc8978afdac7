"""The audit of one record: its file, its programs, its texts and its proofs."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from audit.dataset.folder import Dataset, Record
from audit.dataset.programs import KeyRules, check_programs
from audit.dataset.proofs import COUNTER_MISSING, check_counter_plans, check_seed_plan, recognised
from audit.dataset.views import View, view_of
from audit.dataset.wording import check_wording
from audit.findings import Code, Finding
from catalogs.constraints import signature
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.plans import plan_digest
from tripforge.queries import Query
from tripforge.reading import read_json, typed
from tripforge.sandbox import Sandbox

BAD_RECORD = Code(
    "bad_record", "error", "A record's uid, list lengths or cities do not fit its file or the sandbox.", "source"
)


@dataclass
class Checked:
    """What the audit of one record hands to the audit of the whole dataset."""

    uid: str
    findings: list[Finding] = field(default_factory=list)
    record: Record | None = None  # None if it is too broken to be counted
    signature: str = ""
    plan_digest: str | None = None
    counter_plans: int = 0
    view: View | None = None


@dataclass(frozen=True)
class RecordAudit:
    """A job for `parallel_map`: call it with a record's file."""

    dataset: Dataset
    sandbox: Sandbox
    rules: KeyRules
    with_view: bool

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.sandbox)

    def __call__(self, file: Path) -> Checked:
        uid = file.stem
        try:
            content = read_json(file)
            record, query = typed(content, Record, file), Query.from_record(content, file, file)
        except InputError as error:
            return Checked(uid, [self.dataset.unreadable(uid, file, error)])
        if faults := self._shape_faults(uid, record):
            return Checked(uid, [BAD_RECORD.at(uid, name, message) for name, message in faults.items()])
        identity = signature(query.trip, (recognised(program) or program for program in query.programs))
        checked = Checked(uid, list(check_programs(query, record.generation_profile, self.rules)), record, identity)
        checked.findings += check_wording(query, record, ours=self.dataset.is_ours)
        earlier = len(checked.findings)
        seed_plan = self._seed_plan(query, checked)
        counter_plans = self._counter_plans(query, checked, None if checked.findings[earlier:] else seed_plan)
        if self.with_view:
            checked.view = view_of(record, seed_plan, counter_plans)
        return checked

    def _shape_faults(self, uid: str, record: Record) -> dict[str, str]:
        faults = {}
        if record.uid != uid:
            faults["uid"] = f"The file {uid}.json holds the uid {record.uid!r}."
        if not (count := len(record.hard_logic_py)):
            faults["hard_logic_py"] = "The record has no program."
        lists = ("constraint_keys", "constraint_categories", "constraint_tags", "constraint_metadata")
        parallel = {name: getattr(record.generation_profile, name) for name in lists}
        for name, values in (parallel | {"hard_logic_nl": record.hard_logic_nl}).items():
            if values is not None and len(values) != count:
                faults[name] = f"{name} has {len(values)} entries, but hard_logic_py has {count}."
        for name in ("start_city", "target_city"):
            if (city := getattr(record, name)) not in self.sandbox.cities:
                faults[name] = f"The sandbox has no city {city!r}. It has {', '.join(self.sandbox.cities)}."
        return faults

    def _seed_plan(self, query: Query, checked: Checked) -> Any:
        path = self.dataset.plan_file("seed_plans", query.uid)
        try:
            plan = read_json(path, allow_nan=True)
        except InputError as error:
            checked.findings.append(self.dataset.unreadable(query.uid, path, error))
            return None
        checked.findings += check_seed_plan(query, plan, self._evaluator)
        checked.plan_digest = plan_digest(query.trip, plan.get("itinerary")) if isinstance(plan, dict) else None
        return plan

    def _counter_plans(self, query: Query, checked: Checked, sound_seed: Any) -> Any:
        if not self.dataset.has_counter_plans:
            return None
        path = self.dataset.plan_file("counter_plans", query.uid)
        try:
            plans = read_json(path, allow_nan=True)
        except InputError as error:
            found = self.dataset.unreadable(query.uid, path, error)
            checked.findings.append(
                found if path.exists() else COUNTER_MISSING.at(found.uid, found.field, found.message)
            )
            return None
        checked.findings += check_counter_plans(query, plans, self._evaluator, sound_seed)
        checked.counter_plans = len(plans) - plans.count(None) if isinstance(plans, list) else 0
        return plans
