import csv
import shutil

import pytest

from audit.dataset import inspect_dataset
from audit.queries import audit_query
from catalogs.constraints import either
from catalogs.constraints.families import described
from catalogs.conventions import FAMOUS_SIGHTS, HIGH_SPEED_LETTERS
from catalogs.plugins import load_catalog
from tests.support.datasets import edited, write_dataset
from trials.tools.session import SandboxTools
from tripforge.queries import Query
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.trip import Trip

KINDS = {kind.key: kind for kind in described.KINDS}
TRIP = Trip("北京", "上海", 3, 2)


@pytest.fixture(scope="module")
def wishes(demo_zh):
    """One right constraint of each kind, by key."""
    city = demo_zh.city(TRIP.target_city)
    landmark = next(iter(city.attractions))
    nearest = min(city.restaurants.values(), key=lambda row: city.router.distance(landmark, row.name))
    features = tuple(sorted({row.label for row in city.rows("accommodation") if row.label})[:3])
    given = {"landmark": landmark, "cuisines": (nearest.label,), "features": features}
    return {key: kind.of(**given, **kind.look_up(given, TRIP, demo_zh)) for key, kind in KINDS.items()}


def wrong_answers(constraint, sandbox):
    record = {"uid": "q", **TRIP.as_fields(), "hard_logic_py": [constraint.program], "nature_language": "去上海。"}
    return [found for found in audit_query(Query.from_record(record), sandbox=sandbox) if found.code == "wrong_answer"]


def spoilt(constraint, sandbox):
    """With another answer of the right type."""
    kind, city = constraint.kind, sandbox.city(TRIP.target_city)
    if "names" in kind.params:
        rows = city.rows(kind.params["names"].item.kind)
        change = {"names": [next(row.name for row in reversed(rows) if row.name not in constraint.params["names"][:1])]}
    else:
        change = {"departs": "12:34"} if "departs" in kind.params else {"fare": constraint.params["fare"] + 50}
    return kind.of(**constraint.params | change)


@pytest.mark.parametrize("key", KINDS)
def test_a_changed_answer_is_an_error_and_the_right_program_is_suggested(key, wishes, demo_zh):
    assert wrong_answers(wishes[key], demo_zh) == []
    [found] = wrong_answers(spoilt(wishes[key], demo_zh), demo_zh)
    assert (found.severity, found.field, found.suggestion) == ("error", "hard_logic_py[0]", wishes[key].program)


def test_a_branch_of_an_or_is_looked_up_too(wishes, demo_zh):
    hotel, train = wishes["wish_nearest_hotel"], wishes["wish_first_train"]
    [found] = wrong_answers(either(hotel, spoilt(train, demo_zh)), demo_zh)
    assert found.suggestion == either(hotel, train).program


def test_a_description_that_nothing_fits_has_no_suggestion(wishes, demo_zh):
    hotel = wishes["wish_cheapest_hotel"]
    [found] = wrong_answers(hotel.kind.of(**hotel.params | {"features": ["停机坪"]}), demo_zh)
    assert "the sandbox gives nothing" in found.message
    assert found.suggestion is None


@pytest.mark.parametrize("undercut", [0, 1], ids=["tie", "cheaper"])
def test_a_changed_price_in_the_sandbox_changes_the_answer(undercut, wishes, demo_zh, tmp_path):
    hotel, rows = wishes["wish_cheapest_hotel"], demo_zh.city(TRIP.target_city).rows("accommodation")
    names, features = hotel.params["names"], hotel.params["features"]
    least = next(row.price for row in rows if row.name in names)
    rival = next(row.name for row in rows if row.label in features and row.name not in names)
    database = shutil.copytree(locate_databases("demo")["zh"], tmp_path / "database")
    table = database / "accommodations/shanghai/accommodations.csv"
    cells = list(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))
    next(row for row in cells if row["name"] == rival)["price"] = least - undercut
    with table.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(cells[0]))
        writer.writeheader()
        writer.writerows(cells)

    [found] = wrong_answers(hotel, open_sandbox(database, "zh"))
    accepted = set(load_catalog().recognise(found.suggestion).params["names"])
    assert accepted == ({rival} if undercut else {rival, *names})


def test_the_dataset_audit_looks_descriptions_up(wishes, demo_zh, tmp_path):
    dataset, hotel = write_dataset(tmp_path, demo_zh, size=2), wishes["wish_nearest_hotel"]
    with edited(dataset / "data/r0.json") as record:
        record["hard_logic_py"][-1] = spoilt(hotel, demo_zh).program
    findings = inspect_dataset(dataset, demo_zh, workers=1).findings
    assert [(f.uid, f.suggestion) for f in findings if f.code == "wrong_answer"] == [("r0", hotel.program)]


class Agent:
    """Answers each description with nothing but calls of the tools."""

    def __init__(self, sandbox):
        self._tools = SandboxTools(sandbox)

    def rows(self, tool, **arguments):
        page = self._tools.call(tool, arguments)["data"]
        rows = page["rows"]
        while page["has_more"]:
            page = self._tools.call("next_page")["data"]
            rows += page["rows"]
        return rows

    def select(self, table, key, op, value):
        return self.rows(f"{table}_select", city=TRIP.target_city, key=key, op=op, value=value)

    def services(self, mode, *, back):
        start, end = (TRIP.target_city, TRIP.start_city) if back else (TRIP.start_city, TRIP.target_city)
        return self.rows("intercity_transport_select", start_city=start, end_city=end, intercity_type=mode)

    def departures(self, *, back):
        trains = self.services("train", back=back)
        return [row["BeginTime"] for row in trains if row["TrainID"].startswith(HIGH_SPEED_LETTERS)]

    def wish_cheapest_hotel(self, features, **_):
        rows = [row for label in features for row in self.select("accommodations", "featurehoteltype", "eq", label)]
        return min(rows, key=lambda row: row["price"])["name"]

    def wish_nearest_hotel(self, landmark, **_):
        return self.rows("accommodations_nearby", city=TRIP.target_city, point=landmark)[0]["name"]

    def wish_nearest_restaurant(self, landmark, cuisines, **_):
        rows = self.rows("restaurants_nearby", city=TRIP.target_city, point=landmark, topk=500)
        return next(row["name"] for row in rows if row["cuisine"] in cuisines)

    def wish_famous_sight(self, **_):
        return self.select("attractions", "name", "contains", "")[:FAMOUS_SIGHTS][-1]["name"]

    def wish_first_train(self, **_):
        return self.departures(back=False)[0]

    def wish_last_train(self, **_):
        return self.departures(back=True)[-1]

    def wish_cheapest_flight_out(self, **_):
        return min(row["Cost"] for row in self.services("airplane", back=False))

    def wish_cheapest_flight_back(self, **_):
        return min(row["Cost"] for row in self.services("airplane", back=True))


@pytest.mark.parametrize("key", KINDS)
def test_the_agents_tools_find_what_the_program_accepts(key, wishes, demo_zh):
    params = wishes[key].params
    accepted = params.get("names") or list(params.values())
    assert getattr(Agent(demo_zh), key)(**params) in accepted
