"""What the settings ask of each numbered record: its split, its difficulty and its keys."""

from typing import NamedTuple

from catalogs.catalog import Catalog
from catalogs.constraints import Kind
from synthetic_query_generation.config import SHARE_ROUNDING, SamplingConfig, Shares
from synthetic_query_generation.goals import GoalDealer
from synthetic_query_generation.quotas import Quota
from tripforge.dataset import WHOLE_SPLIT
from tripforge.errors import InputError, did_you_mean

OR_KEY = "either_requirement"
# These fit few plans, or name too much of one, so they lead this many times as often as other keys.
_SELDOM_FITTING = {
    **dict.fromkeys(("distinct_accommodation_count", "taxi_cars", "intercity_modes_include"), 2),
    **dict.fromkeys(("accommodation_budget", "accommodation_on_day", "cross_category_order"), 2),
    "accommodation_exact_time": 3,  # other planners seldom check in at a round time
}


class Wish(NamedTuple):
    split: str
    level: str | None  # the one that it must have
    lead: str | None  # a key to try first; every key takes its turn, so that none is rare
    keys: dict[str, bool]  # keys under a quota: whether this record has each
    families: dict[str, bool]
    goal: str | None = None  # a key of `catalogs.goals.GOALS`


def is_logic(kind: Kind) -> bool:
    return kind.key == OR_KEY or kind.family == "negative"


def _lead_share(kind: Kind) -> float:
    """Bans and ORs have places of their own in each query, so they seldom need to lead."""
    return _SELDOM_FITTING.get(kind.key, 0.4 if is_logic(kind) else 1)


def is_enabled(kind: Kind, config: SamplingConfig, catalog: Catalog) -> bool:
    """Whether the settings let a kind be sampled."""
    if kind.key == OR_KEY:
        family_on = config.is_contest and config.include_or_constraints and config.max_or_candidates_per_plan > 0
    else:
        family_on = kind.family not in ("basic", *config.disabled_generators)
        family_on &= not config.only_generators or kind.family in config.only_generators
        family_on &= kind.family != "negative" or config.include_negative_constraints
    in_profile = not config.is_contest or kind.key not in catalog.kinds or catalog.is_in_profile(kind, config.profile)
    key_on = not config.only_constraint_keys or kind.key in config.only_constraint_keys
    return family_on and in_profile and key_on and kind.key not in config.disabled_constraint_keys


def _check_names(config: SamplingConfig, catalog: Catalog, enabled: list[Kind]) -> None:
    families = catalog.names() if config.is_contest else catalog.names(every=True)
    for name in sorted({*config.only_generators, *config.disabled_generators, *config.family_quota}):
        if name not in families:
            hint = did_you_mean(name, families) or " `tripforge generate list-generators` lists them."
            raise InputError(f"There is no constraint family {name!r}.{hint}")
    if catalog.factories:  # their keys are not known until they run
        return
    wanted = {*config.priority_constraint_keys, *config.key_quota}
    for key in sorted({*wanted, *config.only_constraint_keys, *config.disabled_constraint_keys}):
        if key not in catalog.kinds:
            raise InputError(f"There is no constraint key {key!r}.{did_you_mean(key, catalog.kinds)}")
    available = {name for kind in enabled for name in (kind.key, kind.family)}
    for name, share in (config.key_quota | config.family_quota).items():
        if share and name not in available:
            raise InputError(f"{name} has a quota, but is not sampled under these settings. Drop one or the other.")
    if len(config.priority_constraint_keys & available) < config.min_priority_constraints:
        raise InputError("Too few of --priority-constraint-keys are sampled under this profile and these filters.")


class Wishes:
    def __init__(self, config: SamplingConfig, catalog: Catalog) -> None:
        enabled = [kind for kind in catalog.kinds.values() if is_enabled(kind, config, catalog)]
        _check_names(config, catalog, enabled)
        seed = config.seed

        def yes_or_no(shares: Shares) -> dict[str, Quota[bool]]:
            return {name: Quota({True: share, False: 1 - share}, seed, name) for name, share in sorted(shares.items())}

        self._split_shares = dict(sorted(config.splits.items())) or {WHOLE_SPLIT: 1}
        self._splits = Quota(self._split_shares, seed, "split")
        self._goals = GoalDealer(self._splits.__getitem__, seed) if config.has_goals else None
        self._levels = Quota(dict(sorted(config.difficulty.items())), seed, "level") if config.difficulty else None
        self._leads = Quota({kind.key: _lead_share(kind) for kind in enabled}, seed, "lead") if enabled else None
        self._keys, self._families = yes_or_no(config.key_quota), yes_or_no(config.family_quota)

    def require_every_split(self, count: int) -> None:
        """Refuse shares that leave a named split without a record, or that would give it one only by luck."""
        dealt = {self._splits[index] for index in range(count)}
        for name, share in self._split_shares.items():
            if name not in dealt or share * count < 1 - SHARE_ROUNDING:
                raise InputError(
                    f"--splits gives {name} a share of {share:g}, which is too small for {count:,} records. "
                    "Raise the share or --num-records."
                )

    def of(self, index: int, *, plan_index: int, lead_index: int) -> Wish:
        """Records with one `plan_index` are in one split."""
        return Wish(
            self._splits[plan_index],
            self._levels[index] if self._levels else None,
            self._leads[lead_index] if self._leads else None,
            {key: quota[index] for key, quota in self._keys.items()},
            {family: quota[index] for family, quota in self._families.items()},
            self._goals[index] if self._goals else None,
        )
