"""The English for the requirements of ChinaTravel's older splits. Translation and repair both speak through it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from tripforge.queries import Trip
from tripforge.sandbox import PlaceKind

Relation = Literal["all", "any", "none"]

MODES = {"metro": "by metro", "taxi": "by taxi", "walk": "on foot"}
ROOMS = {1: "single-bed", 2: "twin"}
_BUDGETS = {
    "attraction": "budget for attractions",
    "restaurant": "budget for meals",
    "accommodation": "budget for accommodation",
    "innercity": "budget for transportation within the city",
    "intercity": "budget for intercity transportation",
    "total": "total budget for the trip",
}
_SUBJECTS = {
    "attraction": ("visit", "an", "attraction", "of the type"),
    "restaurant": ("eat at", "a", "restaurant", "of the type"),
    "accommodation": ("stay at", "a", "hotel", "with the feature"),
}


def opening(trip: Trip) -> str:
    party = "I am traveling alone" if trip.people == 1 else f"We are {trip.people} people traveling"
    return f"{party} from {trip.start_city} to {trip.target_city} for {trip.days} day{'s' * (trip.days != 1)}."


def heading(*, any_of: bool) -> str:
    return f"{'At least one' if any_of else 'All'} of the following requirements must be met:"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _listed(items: Sequence[str], word: str) -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def _number(value: str | float) -> str:
    return f"{float(value):.6f}".rstrip("0").rstrip(".")  # 4.8100000000000005 is 4.81


class Voice(NamedTuple):
    """A party's wishes, each as a clause with no capital and no full stop."""

    people: int

    @property
    def _we(self) -> str:
        return "I" if self.people == 1 else "we"

    def want(self, wish: str, banned: bool = False) -> str:
        return f"{self._we} {'do not want' if banned else 'want'} to {wish}"

    def budget(self, what: str, limit: str | float) -> str:
        return f"{'my' if self.people == 1 else 'our'} {_BUDGETS[what]} is at most {_number(limit)} yuan"

    def free_attractions(self) -> str:
        return self.want("visit only free attractions")

    def places(self, kind: PlaceKind, relation: Relation, names: Sequence[str]) -> str:
        quoted = [f'"{name}"' for name in names]
        if len(names) > 1 and relation != "all":
            which = f"{'any' if relation == 'none' else 'at least one'} of {_listed(quoted, 'or')}"
        else:
            which = "both " * (len(names) == 2) + _listed(quoted, "and")
        return self.want(f"{_SUBJECTS[kind][0]} {which}", relation == "none")

    def labels(self, kind: PlaceKind, relation: Relation, labels: Sequence[str]) -> str:
        """No labels stand for the blank one that some sandbox rows have."""
        verb, article, noun, of_type = _SUBJECTS[kind]
        place, quoted = f"{'any' if relation == 'none' else article} {noun}", [f'"{label}"' for label in labels]
        if not labels:
            which = f"{place} whose type is left blank"
        elif relation == "all" and len(labels) > 1:
            which = "both " * (len(labels) == 2) + _listed([f"{place} {of_type} {label}" for label in quoted], "and")
        else:
            which = f"{place} {of_type} {_listed(quoted, 'or')}"
        return self.want(f"{verb} {which}", relation == "none")

    def room(self, beds: int, banned: bool = False) -> str:
        return self.want(f"stay in a {ROOMS[beds]} room", banned)

    def service(self, direction: Literal["outbound", "return"], service: str, banned: bool) -> str:
        return self.want(f"{'return' if direction == 'return' else 'travel to the destination'} by {service}", banned)

    def modes(self, relation: Relation, modes: Sequence[str]) -> str:
        ways = _listed([MODES[mode] for mode in modes], "and" if relation == "all" else "or")
        return self.want(f"get around the city {ways}", relation == "none")

    def stay(self, place: str, minutes: str | float, *, at_least: bool) -> str:
        return self.want(f'spend at {"least" if at_least else "most"} {_number(minutes)} minutes at "{place}"')

    def timed(self, place: str, time: str, *, leaving: bool, at_latest: bool) -> str:
        verb, bound = "leave" if leaving else "arrive at", "later" if at_latest else "earlier"
        return self.want(f'{verb} "{place}" no {bound} than {time}')

    def window(self, place: str, start: str, end: str) -> str:
        return self.want(f'visit "{place}" from {start} to {end}')

    def order(self, first: str, second: str) -> str:
        return self.want(f'go to "{first}" first, and then to "{second}"')

    def hotel_near(self, place: str, km: str | float) -> str:
        return self.want(f'stay at a hotel within {_number(km)} km of "{place}"')

    def taxi_if_far(self, km: str | float) -> str:
        return f"if the distance between two places is more than {_number(km)} km, {self._we} must take a taxi"
