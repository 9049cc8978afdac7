"""A generated record. Its fields are in the order of the file, and those that upstream lacks have defaults."""

from typing import Any

from msgspec import UNSET, Struct, UnsetType

from tripforge.trip import Trip

WHOLE_SPLIT = "full"  # the one split of a dataset that names none


class Difficulty(Struct, frozen=True):
    level: str
    blind_plans: int = 0
    blind_passes: int = 0
    blind_pass_rate: float = 0.0
    rated_by: str | UnsetType = UNSET  # "solver"; without it, the level follows from the blind pass rate


class GenerationProfile(Struct, kw_only=True):
    lang: str | None = None
    sampled_constraints: int = 0
    valid_candidate_constraints: int = 0
    rejected_candidate_constraints: int = 0
    # These four, and `phrasings`, are parallel to the record's programs.
    constraint_keys: list[str]
    constraint_categories: list[str]
    constraint_tags: list[list[str]]
    constraint_metadata: list[dict[str, Any]] | None = None
    logic_constraint_count: int = 0
    priority_constraint_count: int = 0
    or_constraint_count: int = 0
    not_constraint_count: int = 0
    style: str | UnsetType = UNSET
    phrasings: list[int] | UnsetType = UNSET
    story: dict[str, Any] | UnsetType = UNSET  # in place of those two: what a traveller's text was composed from
    split: str | None = None
    difficulty: Difficulty | None = None


class DatasetRecord(Struct, kw_only=True):
    uid: str
    tag: str | None = None
    start_city: str
    target_city: str
    days: int
    people_number: int
    hard_logic_py: list[str]
    hard_logic_nl: list[str]
    nature_language: str
    # A goal, in the preference preset: its wording, its program, and the scores of a typical and of the best plan.
    preference: str | UnsetType = UNSET
    preference_en: str | UnsetType = UNSET
    preference_py: str | UnsetType = UNSET
    preference_typical: float | UnsetType = UNSET
    preference_best: float | UnsetType = UNSET
    source_plan_uid: str
    seed_plan_path: str | None = None
    generation_profile: GenerationProfile
    private: bool | UnsetType = UNSET  # true if no export may hold its programs
    text_verification: dict[str, str] | UnsetType = UNSET
    text_written_by: str | UnsetType = UNSET
    polish_status: str | UnsetType = UNSET

    @property
    def trip(self) -> Trip:
        return Trip(self.start_city, self.target_city, self.days, self.people_number)

    @property
    def split(self) -> str:
        return self.generation_profile.split or WHOLE_SPLIT
