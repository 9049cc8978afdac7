"""The settings of a generation run. Each is a flag, a key of a TOML recipe and a Python argument, defined once."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal

from catalogs.plugins import PLUGIN_HELP
from catalogs.splits import check_new_split_names
from tripforge.dataset import WHOLE_SPLIT
from tripforge.dataset.layout import MOST_RECORDS_AS_FILES, LayoutChoice
from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.queries import check_uid
from tripforge.setting_checks import Yielding, check_range, flag_of, order_bounds
from tripforge.settings import CHANGES_NOTHING, setting, settle_types

Shares = dict[str, float]
MAX_DAYS = 7
MAX_PEOPLE = 8
UID_DIGITS = 16
SHARE_ROUNDING = 0.011  # so that three shares of 0.33 make a whole
_MAX_RECORDS = 1_000_000
_MAX_CONSTRAINTS = 30
_MAX_BLIND_PLANS = 1000

Preset = Literal["traveller", "contest", "easy", "medium", "preference"]
_DEFAULT_PRESET: Preset = "traveller"
# The fewest and the most, by default.
_WISHES = {"traveller": (2, 7), "easy": (1, 2), "medium": (3, 5), "preference": (2, 4)}
_CONTEST_COUNTS = ("min_logic_constraints", "min_tricky_constraints", "max_or_candidates_per_plan")
_CONTEST_SETTINGS = ("style", "profile", *_CONTEST_COUNTS)


class _Unnamed(str):
    """The default of a setting that selects the contest preset when it is named."""


def _check_shares(name: str, shares: Mapping[str, float], *, total: Literal["one", "at most one", "any"]) -> None:
    flag, whole = flag_of(name), sum(shares.values())
    if not all(0 <= share <= 1 for share in shares.values()):
        raise InputError(f"{flag} has a share outside 0 to 1. Write 0.25 for a quarter.")
    if shares and total != "any" and (whole > 1 + SHARE_ROUNDING or (total == "one" and whole < 1 - SHARE_ROUNDING)):
        raise InputError(f"The shares of {flag} add up to {whole:g}. They must add up to {total}.")


@dataclass(frozen=True, kw_only=True)
class RunConfig:
    output_dir: Path = setting("The folder to write.", changes_records=False)
    num_records: int = setting("How many records.", 100, changes_records=False)
    sandbox: str | Path | None = setting(
        "database/, database_en/, their parent folder, or `demo`. "
        "Default: TRIPFORGE_SANDBOX, then ./chinatravel/environment, then what `fetch` stored.",
        None,
        changes_records=False,
    )
    seed: int = setting("The same seed and settings give the same bytes.", 2026)

    def __post_init__(self) -> None:
        settle_types(self)
        check_range(self, "num_records", 1, _MAX_RECORDS)
        check_range(self, "seed", 0, 2**63 - 1)

    def record_settings(self) -> dict[str, Any]:
        """The settings that change the records, as JSON values."""
        values = {
            field.name: getattr(self, field.name) for field in fields(self) if CHANGES_NOTHING not in field.metadata
        }
        return {
            name: sorted(value) if isinstance(value, set | frozenset | tuple | list) else value
            for name, value in values.items()
        }

    @property
    def stream_key(self) -> str:
        """Names the run's random streams. With the seed alone, runs with other settings would share their plans."""
        return digest(self.record_settings())


@dataclass(frozen=True, kw_only=True)
class TripsConfig(RunConfig):
    min_days: int = setting("The shortest trip.", Yielding(2))
    max_days: int = setting(f"The longest trip, up to {MAX_DAYS}.", Yielding(5))
    min_people: int = setting("The smallest party.", 1)
    max_people: int = setting(f"The largest party, up to {MAX_PEOPLE}.", Yielding(5))
    city_quota: Shares = setting("Shares of destinations, as beijing=0.3,上海=0.2. Other cities share the rest.", {})
    days_quota: Shares = setting("Shares of trip lengths, as 2=0.5,3=0.25. Other lengths share the rest.", {})

    def __post_init__(self) -> None:
        super().__post_init__()
        order_bounds(self, 1, MAX_DAYS, ("min_days", "max_days"))
        order_bounds(self, 1, MAX_PEOPLE, ("min_people", "max_people"))
        for name in ("city_quota", "days_quota"):
            _check_shares(name, getattr(self, name), total="at most one")
        for days in self.days_quota:
            if str(days) not in map(str, range(1, MAX_DAYS + 1)):
                raise InputError(f"--days-quota names {days!r}. A trip lasts 1 to {MAX_DAYS} days.")


@dataclass(frozen=True, kw_only=True)
class SeedQueryConfig(TripsConfig):
    """Write bare trip requests: two cities, days and a party size."""

    lang: Literal["zh", "en"] = setting("The requests' language.", "en")
    uid_prefix: str = setting("What each uid begins with.", "synthetic_seed")
    tag: str = setting("Each record's `tag`.", "synthetic_seed")


@dataclass(frozen=True, kw_only=True)
class PlansConfig(TripsConfig):
    """Make a varied plan that a person would follow for each trip: those of --queries, or random ones."""

    queries: Path | None = setting("Trips to plan; their requirements are not read.", None, changes_records=False)
    lang: Literal["zh", "en"] | None = setting("Default: that of the queries, else Chinese.", None)
    workers: int | None = setting("How many processes. Default: one a core.", None, changes_records=False)


@dataclass(frozen=True, kw_only=True)
class SamplingConfig(RunConfig):
    uid_prefix: str = setting("What each uid begins with.", "synthetic_hard")
    tag: str = setting("Each record's `tag`.", "synthetic_hard")
    style: Literal["list", "prose"] = setting(
        "A numbered list or a paragraph. It selects the contest preset.", _Unnamed("list")
    )
    profile: Literal["full", "legacy-full", "familiar"] = setting(
        "Which of upstream's sets of keys to use. It selects the contest preset.", _Unnamed("full")
    )
    min_constraints: int = setting(
        "The fewest requirements in a query, basic ones aside. The default is the contest preset's.", Yielding(4)
    )
    max_constraints: int = setting("The most.", Yielding(7))
    difficulty: Shares = setting("easy, medium, hard or a mix, as easy=0.2,hard=0.8. Default: as it comes.", {})
    splits: Shares = setting("Named shares of the records, as train=0.9,test=0.1. Default: one split, `full`.", {})
    key_quota: Shares = setting("Shares of the records that have a key, as room_type=0.3,total_budget=0.5.", {})
    family_quota: Shares = setting("Shares of the records that have a family's keys, as budget=0.5.", {})
    exclude: tuple[Path, ...] = setting(
        "An earlier release, dataset or query file whose queries must not recur.", (), changes_records=False
    )
    priority_constraint_keys: frozenset[str] = setting("Keys of which each query must have some.", frozenset())
    min_priority_constraints: int = setting("How many of those.", 0)
    min_logic_constraints: int = setting("How many bans and ORs to aim for in a contest query.", Yielding(2))
    min_tricky_constraints: int = setting("How many requirements with a tricky tag to aim for in one.", 2)
    budget_margin: float = setting("The largest relative slack on a limit, before rounding.", 0.03)
    include_basic_constraints: bool = setting("Check days, party and tickets.", True, off="--no-basic-constraints")
    include_negative_constraints: bool = setting("Use bans.", True, off="--no-negative-constraints")
    include_or_constraints: bool = setting("Use ORs.", True, off="--no-or-constraints")
    party_capacity: bool = setting("Require a hotel every night, and enough rooms and cars.", False)
    max_or_candidates_per_plan: int = setting("How many ORs to try on a plan, in the contest preset.", 8)
    only_generators: frozenset[str] = setting("Use only these families.", frozenset())
    disabled_generators: frozenset[str] = setting("Leave out these families.", frozenset(), flag="--disable-generators")
    only_constraint_keys: frozenset[str] = setting("Use only these keys.", frozenset())
    disabled_constraint_keys: frozenset[str] = setting(
        "Leave out these keys.", frozenset(), flag="--disable-constraint-keys"
    )
    blind_plans: int = setting("How many requirement-blind plans measure each query's difficulty.", 20)
    plugin: tuple[Path, ...] = setting(PLUGIN_HELP, (), flag="--plugin --phrasebook", changes_records=False)
    workers: int | None = setting("How many processes. Default: one a core.", None, changes_records=False)
    layout: LayoutChoice = setting(
        "files: upstream's layout, a file for each record and plan. shards: gzipped JSONL, for large datasets. "
        f"auto: shards above {MOST_RECORDS_AS_FILES:,} records.",
        "auto",
        changes_records=False,
    )
    shard: str | None = setting(
        "Make only part I of N, as 1/4; join the parts with --merge.", None, changes_records=False
    )
    merge: tuple[Path, ...] = setting(
        "The output folder of a --shard run, whose records this run takes over.", (), changes_records=False
    )
    scheduler: str | None = setting("The address of a Dask scheduler to run on.", None, changes_records=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_uid(f"{self.uid_prefix}_{'0' * UID_DIGITS}", "--uid-prefix")
        order_bounds(
            self,
            0,
            _MAX_CONSTRAINTS,
            ("min_priority_constraints", "min_constraints"),
            ("min_constraints", "max_constraints"),
            ("min_logic_constraints", "max_constraints"),
        )
        check_range(self, "min_tricky_constraints", 0, _MAX_CONSTRAINTS)
        check_range(self, "max_or_candidates_per_plan", 0, 1000)
        check_range(self, "budget_margin", 0, 1)
        check_range(self, "blind_plans", 10, _MAX_BLIND_PLANS)
        if self.workers is not None:
            check_range(self, "workers", 1, 1024)
        if self.min_priority_constraints > len(self.priority_constraint_keys):
            raise InputError("--min-priority-constraints needs at least that many --priority-constraint-keys.")
        for name in ("difficulty", "splits", "key_quota", "family_quota"):
            _check_shares(name, getattr(self, name), total="any" if name.endswith("quota") else "one")
        if unknown := self.difficulty.keys() - {"easy", "medium", "hard"}:
            raise InputError(f"--difficulty names {min(unknown)!r}. The levels are easy, medium and hard.")
        check_new_split_names(self.splits, "--splits")
        _ = self.shard_part

    @property
    def shard_part(self) -> tuple[int, int]:
        """This run's part, from 0, and how many parts there are."""
        part, _, parts = (self.shard or "1/1").partition("/")
        if not (part.isdecimal() and parts.isdecimal() and 1 <= int(part) <= int(parts)):
            raise InputError(f"--shard is {self.shard!r}. Write I/N, with I from 1 to N.")
        return int(part) - 1, int(parts)

    def record_settings(self) -> dict[str, Any]:
        settings = super().record_settings() | {"style": str(self.style), "profile": str(self.profile)}
        if self.is_contest:
            return settings
        kept = {name: value for name, value in settings.items() if name not in _CONTEST_SETTINGS}
        return kept | {"first_split": self.first_split}

    @property
    def is_contest(self) -> bool:
        return True

    @property
    def is_plain(self) -> bool:
        """Whether queries follow the benchmark's easy and medium splits, with explicit wishes in a fixed frame."""
        return False

    @property
    def has_goals(self) -> bool:
        return False

    @property
    def first_split(self) -> str | None:
        """Set if the other splits are to have wishes and phrases that this one never has."""
        return None

    @property
    def keeps_seed_plans(self) -> bool:
        return True

    def keeps_basic_key(self, key: str) -> bool:
        wanted = self.include_basic_constraints and (key != "party_capacity" or self.party_capacity)
        return wanted and key not in self.disabled_constraint_keys


@dataclass(frozen=True, kw_only=True)
class FromPlansConfig(SamplingConfig):
    """Read requirements off anyone's valid plans, and prove that each one matters."""

    plans_dir: Path = setting(
        'A folder of plans, or JSONL of {"uid", "plan"}.', flag="--plans-dir --plans", changes_records=False
    )
    plan_glob: str = setting("Which files of the folder are plans.", "*.json", changes_records=False)
    excluded_plan_prefixes: tuple[str, ...] = setting(
        "Skip plans whose name starts so.", (), flag="--exclude-plan-prefixes"
    )
    lang: Literal["auto", "zh", "en"] = setting("The plans' language. auto: that of most of them.", "auto")
    shuffle: bool = setting("Take the plans in random order, not by name.", True)
    max_seed_plans: int = setting("Use only this many plans; 0 for all.", 0)
    variants_per_plan: int = setting("How many records to try from each plan.", 1)
    validate_seed_commonsense: bool = setting(
        "Skip a plan that fails commonsense. Without it, its times and costs are first worked out afresh.", True
    )
    copy_seed_plans: bool = setting("Keep each record's plan, without which the audit cannot pass.", True)
    flat_output: bool = setting("Put the records beside the manifest, not in data/.", False)
    split_file: Path | None = setting("Also write the uids here, one a line.", None, changes_records=False)
    max_manifest_errors: int = setting("How many skipped attempts the manifest lists.", 50, changes_records=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range(self, "variants_per_plan", 1, 10_000)
        check_range(self, "max_seed_plans", 0, _MAX_RECORDS)
        check_range(self, "max_manifest_errors", 0, _MAX_RECORDS)
        if self.flat_output and self.layout == "shards":
            raise InputError("--flat-output writes a file for each record. Drop it, or --layout shards.")

    @property
    def keeps_seed_plans(self) -> bool:
        return self.copy_seed_plans

    def keeps_basic_key(self, key: str) -> bool:
        return super().keeps_basic_key(key) and (not self.only_constraint_keys or key in self.only_constraint_keys)


@dataclass(frozen=True, kw_only=True)
class SplitConfig(SamplingConfig, TripsConfig):
    """Records from the planner's own plans, one plan for each."""

    preset: Preset | None = setting(
        "traveller (the default): requests as people write them. contest: lists of exact requirements. "
        "easy, medium: the manner of the benchmark's splits of those names. "
        "preference: travellers' requests, each with one of the benchmark's six goals.",
        None,
    )
    held_out: bool = setting("Keep some pairs of wishes and some phrases for the splits after the first.", True)
    uid_prefix: str = setting("What each uid begins with.", "trip")
    tag: str = setting("Each record's `tag`.", "tripforge")
    budget_margin: float = setting("The largest relative slack on a limit, before rounding.", 0.1)
    party_capacity: bool = setting("Require a hotel every night, and enough rooms and cars.", True)
    private_splits: frozenset[str] = setting(
        "Splits whose programs no export may hold. They need a secret --seed.",
        frozenset(),
        changes_records=False,
        adds_to_recipe=True,
    )

    def __post_init__(self) -> None:
        self._settle_preset()
        super().__post_init__()
        if unknown := self.private_splits - (self.splits.keys() or {WHOLE_SPLIT}):
            raise InputError(f"--private-splits names {min(unknown)!r}, which is not one of --splits.")
        if self.has_goals and (self.min_days == 1 or self.days_quota.get("1")):
            raise InputError("--preset preference needs trips of 2 days or more, as one goal is the hotel's cost.")

    def _settle_preset(self) -> None:
        named = [name for name in ("style", "profile") if not isinstance(getattr(self, name), _Unnamed)]
        if self.preset is None:
            named += [name for name in _CONTEST_COUNTS if getattr(self, name) != getattr(SamplingConfig, name)]
            object.__setattr__(self, "preset", "contest" if named else _DEFAULT_PRESET)
        if self.preset not in _WISHES:
            return
        if named:
            raise InputError(
                f"{flag_of(named[0])} belongs to --preset contest, not {self.preset}. Drop one of the two."
            )
        for name, default in zip(("min_constraints", "max_constraints"), _WISHES[self.preset], strict=True):
            if isinstance(getattr(self, name), Yielding):
                object.__setattr__(self, name, Yielding(default))

    @property
    def is_contest(self) -> bool:
        return self.preset == "contest"

    @property
    def is_plain(self) -> bool:
        return self.preset in ("easy", "medium")

    @property
    def has_goals(self) -> bool:
        return self.preset == "preference"

    @property
    def first_split(self) -> str | None:
        holds_out = self.preset in ("traveller", "preference") and self.held_out and len(self.splits) > 1
        return next(iter(self.splits)) if holds_out else None
