"""Which desires one party has: drawn by their chances, within what the settings allow and demand."""

from collections.abc import Sequence
from typing import NamedTuple

from catalogs.constraints import Kind
from synthetic_query_generation.config import SamplingConfig
from synthetic_query_generation.travellers.arranging import Read
from synthetic_query_generation.travellers.desires import (
    AGAINST_THRIFT,
    DESIRED_KEYS,
    GROUPS,
    IMPLIED_BY_THRIFT,
    UNNATURAL_KEYS,
    Desire,
)
from synthetic_query_generation.travellers.held_out import HeldOut
from synthetic_query_generation.travellers.scene import Scene
from synthetic_query_generation.wishes import Wish

_GUEST_CHANCE = 0.3  # that a query has a kind for which there is no desire, such as a plugin's
_DRAWS = 30  # of the whole set of desires, until it has a size and a make-up that will do
_RETURN_KEYS = ("wish_rail_return", "forbidden_return_transport", "wish_last_train", "wish_cheapest_flight_back")


class Want(NamedTuple):
    key: str
    read: Read
    is_demanded: bool  # by a quota or as a priority, so that the record cannot do without it


class Wanting:
    def __init__(self, config: SamplingConfig, kinds: Sequence[Kind]) -> None:
        self._config, self._kinds = config, kinds
        self._is_filtered = bool(config.only_constraint_keys or config.only_generators)

    def allowed(self, wish: Wish) -> list[Kind]:
        return [kind for kind in self._kinds if wish.keys.get(kind.key, wish.families.get(kind.family, True))]

    def fillers(self, wish: Wish) -> list[Kind]:
        """The kinds that may be drawn without being asked for by name."""
        return [kind for kind in self.allowed(wish) if self._is_filtered or kind.key not in UNNATURAL_KEYS]

    def wants(self, scene: Scene, wish: Wish, held_out: HeldOut) -> list[Want]:
        """Each has narrowed the scene's taste by the time that they are returned."""
        demanded = self._demanded(scene, wish)
        wants = []
        for desire in self._desires(scene, wish, demanded, held_out):
            if desire.key in _RETURN_KEYS and scene.taste.inbound:
                continue
            if read := desire.arrange(scene, desire.key):
                wants.append(Want(desire.key, read, desire.key in demanded))
        if scene.purse == "tight" and scene.trip.days > 2:
            wants += self._pressures(scene, wish, {want.key for want in wants})
        arranged, kinds = {want.key for want in wants}, scene.catalog.kinds
        wants += [Want(key, kinds[key].sample, True) for key in demanded if key in kinds and key not in arranged]
        guests = [kind for kind in self.fillers(wish) if kind.key not in demanded and kind.key not in DESIRED_KEYS]
        if guests and scene.rng.random() < _GUEST_CHANCE:
            guest = scene.rng.choice(guests)
            wants.insert(0, Want(guest.key, guest.sample, False))
        return sorted(wants, key=lambda want: not want.is_demanded)

    def _pressures(self, scene: Scene, wish: Wish, wanted: set[str]) -> list[Want]:
        """Wishes that pull against a tight budget: the cheapest trip is one with next to nothing in it."""
        kinds = (kind for kind in self.allowed(wish) if kind.key in AGAINST_THRIFT and kind.key not in wanted)
        return [Want(kind.key, kind.sample, False) for kind in kinds if scene.rng.random() < AGAINST_THRIFT[kind.key]]

    def _demanded(self, scene: Scene, wish: Wish) -> list[str]:
        config, rng, allowed = self._config, scene.rng, self.allowed(wish)
        keys = [key for key, wanted in wish.keys.items() if wanted]
        for family in (family for family, wanted in wish.families.items() if wanted):
            members = [kind.key for kind in allowed if kind.family == family]
            if members and not set(members).intersection(keys):
                keys.append(rng.choice([key for key in members if key in DESIRED_KEYS] or members))
        priorities = [kind.key for kind in allowed if kind.key in config.priority_constraint_keys]
        keys += rng.sample(priorities, min(config.min_priority_constraints, len(priorities)))
        if scene.purse != "ample" and any(kind.key == "total_budget" for kind in allowed):
            keys.append("total_budget")
        return list(dict.fromkeys(keys))

    def _desires(self, scene: Scene, wish: Wish, demanded: Sequence[str], held_out: HeldOut) -> list[Desire]:
        allowed, rng, config = {kind.key for kind in self.allowed(wish)}, scene.rng, self._config
        if scene.purse == "tight":
            allowed -= IMPLIED_BY_THRIFT.difference(demanded)
        groups = [
            [desire for desire in group if desire.key in allowed and self._suits(desire, scene)] for group in GROUPS
        ]
        drawn: list[Desire] = []
        for _ in range(_DRAWS):
            drawn = [desire for group in groups if (desire := _one_of(group, scene, demanded))]
            optional = [desire for desire in drawn if desire.key not in demanded]
            for desire in rng.sample(optional, min(len(optional), max(0, len(drawn) - config.max_constraints))):
                drawn.remove(desire)
            keys = [desire.key for desire in drawn]
            if len(drawn) >= config.min_constraints and not held_out.forbids(keys) and not held_out.lacks(keys):
                break
        return drawn

    def _suits(self, desire: Desire, scene: Scene) -> bool:
        if scene.trip.days == 1 and desire.needs_night:
            return False
        return desire.is_explicit or not self._config.is_plain


def _one_of(group: Sequence[Desire], scene: Scene, demanded: Sequence[str]) -> Desire | None:
    if insisted := [desire for desire in group if desire.key in demanded]:
        return scene.rng.choices(insisted, [desire.chance for desire in insisted])[0]
    left = scene.rng.random()
    for desire in group:
        if (left := left - desire.chance_for(scene.sort)) < 0:
            return desire
    return None
