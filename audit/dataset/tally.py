"""What can be said only of all the records together: duplicates, leaks between splits, coverage and counts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from statistics import fmean, median

from msgspec import UNSET

from audit.dataset.bookkeeping import check_privacy
from audit.dataset.folder import WHOLE, Dataset
from audit.dataset.held_out import HeldOutTally, first_split_of
from audit.dataset.programs import KeyRules, priority_count
from audit.dataset.record import CheckedRecord
from audit.findings import PROGRAMS, Code, Finding
from audit.settling.stamps import TEXT_STATUSES, TextStatus
from catalogs.profiles import NEW_KEYS, PROFILES

DUPLICATE_QUERY = Code("duplicate_query", "error", "Two records ask the same, in whatever order.", "source")
SPLIT_LEAK = Code("split_leak", "error", "Records of two splits share a seed plan.", "source")
RECORD_COUNT = Code("record_count", "error", "A dataset or a split has not as many records as it should.", "source")
KEY_NOT_COVERED = Code(
    "key_not_covered",
    "warning",
    "Keys of the profile occur in no record. It is an error if the profile was asked for.",
    "source",
)
FEW_SEED_PLANS = Code("few_seed_plans", "warning", "There are under half as many seed plans as records.", "source")


class Tally:
    def __init__(self, dataset: Dataset) -> None:
        self._manifest = dataset.manifest
        self.records = 0
        self.keys: Counter[str] = Counter()
        self.examples: dict[str, tuple[str, str]] = {}  # each key's first text and program
        self.text_statuses: dict[str, TextStatus] = {}  # by uid
        self._marks_privacy = False
        self._unmarked: list[tuple[str, str]] = []  # the uid and split of each record with no `private`
        self.uids_by_split: defaultdict[str, list[str]] = defaultdict(list)
        first_split = first_split_of(dataset.manifest)
        self._held_out = HeldOutTally(first_split) if first_split else None
        self._counter_plans = 0
        self._categories: Counter[str] = Counter()
        self._tags: Counter[str] = Counter()
        self._sizes: dict[str, list[int]] = {"all": [], "new": [], "priority": []}
        self._first_with_signature: dict[str, str] = {}
        self._source_plans: set[str] = set()
        self._first_with_plan: dict[str, tuple[str, str]] = {}  # by a plan's uid and by its digest: uid and split

    def add(self, checked: CheckedRecord) -> list[Finding]:
        """Count a record, and say how it clashes with those before it."""
        self.records += 1
        self.text_statuses[checked.uid] = checked.text_status
        if (record := checked.record) is None:
            return []
        generation, uid = record.generation_profile, checked.uid
        keys, split = generation.constraint_keys, record.split
        self.keys.update(keys)
        self._categories.update(generation.constraint_categories)
        self._tags.update(tag for tags in generation.constraint_tags for tag in tags)
        self.uids_by_split[split].append(uid)
        if self._held_out and checked.traits:
            self._held_out.add(checked.traits)
        if record.private is UNSET:
            self._unmarked.append((uid, split))
        else:
            self._marks_privacy = True
        self._counter_plans += checked.counter_plans
        self._source_plans.add(record.source_plan_uid)
        self._sizes["all"].append(len(keys))
        self._sizes["new"].append(sum(key in NEW_KEYS for key in keys))
        self._sizes["priority"].append(priority_count(keys, self._manifest.sampling_config))
        for key, text, program in zip(keys, record.hard_logic_nl, record.hard_logic_py, strict=True):
            self.examples.setdefault(key, (text, program))

        findings = []
        if (first := self._first_with_signature.setdefault(checked.signature, uid)) != uid:
            findings.append(DUPLICATE_QUERY.at(uid, PROGRAMS, f"It has the same trip and programs as {first}."))
        marks = filter(None, (record.source_plan_uid, checked.plan_digest))
        for other, other_split in sorted({self._first_with_plan.setdefault(mark, (uid, split)) for mark in marks}):
            if other_split != split:
                message = f"It is in the split {split} and has the seed plan of {other}, which is in {other_split}."
                findings.append(SPLIT_LEAK.at(uid, "source_plan_uid", message))
        return findings

    def findings(self, expected: int | None, rules: KeyRules, *, must_cover: bool) -> Iterator[Finding]:
        stated = {"expected_records": expected, "num_records_generated": self._manifest.num_records_generated}
        for field, count in stated.items():
            if count not in (None, self.records):
                yield RECORD_COUNT.at(WHOLE, field, f"There are {self.records} records, but {field} is {count}.")
        if not self.records:
            yield RECORD_COUNT.at(WHOLE, "data", "The dataset has no record.")
        splits, counted = self._manifest.splits, Counter({name: len(uids) for name, uids in self.uids_by_split.items()})
        # A broken record is in no split, and has been reported.
        if splits is not None and counted.total() == self.records and Counter(splits) != counted:
            yield RECORD_COUNT.at(WHOLE, "splits", f"The manifest has {splits}, but the records {dict(counted)}.")
        if self._held_out:
            yield from self._held_out.findings()
        if self._marks_privacy:  # in a dataset of version 0.1.0 only the manifest says what is private
            for uid, split in self._unmarked:
                yield from check_privacy(uid, split, self._manifest, is_private=False)
        if missing := [key for key in rules.expected if key not in self.keys]:
            message = f"No record has these keys of the profile {rules.profile}, outside an OR: {', '.join(missing)}."
            yield KEY_NOT_COVERED.at(WHOLE, "constraint_keys", message, severity="error" if must_cover else None)
        if 2 * len(self._source_plans) < (expected or self.records):
            message = f"{self.records} records come from only {len(self._source_plans)} seed plans."
            yield FEW_SEED_PLANS.at(WHOLE, "source_plan_uid", message)

    def figures(self, rules: KeyRules) -> dict[str, object]:
        """The counts of `audit_report.json`."""
        expected, sampling = rules.expected, self._manifest.sampling_config
        priority = _spread(self._sizes["priority"])
        del priority["median"]
        return {
            "records_checked": self.records,
            "counter_plans_checked": self._counter_plans,
            **text_figures(self.text_statuses),
            "unique_signatures": len(self._first_with_signature),
            "unique_source_plans": len(self._source_plans),
            "held_out": self._held_out.figures() if self._held_out else None,
            "expected_constraint_key_count": len(expected),
            "covered_constraint_key_count": sum(key in self.keys for key in expected),
            "expected_constraint_keys": sorted(expected),
            "withheld_constraint_keys": sorted(set(PROFILES["full"]) - set(expected)),
            "constraint_key_counts": dict(sorted(self.keys.items())),
            "constraint_category_counts": dict(sorted(self._categories.items())),
            "constraint_tag_counts": dict(sorted(self._tags.items())),
            "constraints_per_record": _spread(self._sizes["all"]),
            "new_constraints_per_record": _spread(self._sizes["new"]),
            "priority_constraints_per_record": {
                "configured_keys": sorted(sampling.priority_constraint_keys or ()),
                "configured_minimum": sampling.min_priority_constraints,
                **priority,
            },
        }


def text_figures(statuses: Mapping[str, TextStatus]) -> dict[str, object]:
    return {
        "text_status": dict.fromkeys(TEXT_STATUSES, 0) | Counter(statuses.values()),
        "text_not_by_rule": {uid: status for uid, status in statuses.items() if status != "rule"},
    }


def _spread(counts: list[int]) -> dict[str, float]:
    counts = counts or [0]
    return {"min": min(counts), "max": max(counts), "mean": round(fmean(counts), 3), "median": median(counts)}
