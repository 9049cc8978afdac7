"""Settling a dataset's unverified texts with a model, on the dataset's own plans."""

from collections.abc import Iterator
from dataclasses import replace

from audit.dataset.folder import Dataset
from audit.dataset.record import CheckedRecord
from audit.findings import errors_in
from audit.model.stage import MODEL_UNCHECKED
from audit.settling.stage import SettlingStage
from tripforge.llm import Model
from tripforge.queries import read_query_file
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox


def with_texts_settled(
    records: Iterator[CheckedRecord], dataset: Dataset, sandbox: Sandbox, model: Model
) -> Iterator[CheckedRecord]:
    stage, layout = SettlingStage({sandbox.lang: sandbox}, model), dataset.layout

    def settled(checked: CheckedRecord) -> CheckedRecord:
        if checked.text_status != "unverified" or errors_in(checked.findings):
            return checked
        uid = checked.uid
        seed_plan = read_json(layout.seed_plan_file(uid), allow_nan=True)
        counter_plans = read_json(layout.counter_plans_file(uid), allow_nan=True) if dataset.has_counter_plans else ()
        query = read_query_file(layout.record_file(uid))
        findings, status, _ = stage.settle(query, checked.findings, seed_plan, counter_plans)
        # A stored audit that the model did not finish must not count as passed.
        findings = [replace(f, severity="error") if f.code == MODEL_UNCHECKED.name else f for f in findings]
        return replace(checked, findings=findings, text_status=status)

    return model.map(settled, records)
