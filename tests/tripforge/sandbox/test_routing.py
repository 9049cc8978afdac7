import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from tripforge.reading import iter_jsonl
from tripforge.sandbox.routing import Router, RoutingError

_POSITIONS = st.tuples(st.floats(30, 31), st.floats(120, 121))


def test_every_route_is_the_benchmarks(shared_data, full_sandbox):
    routes = [route for _, route in iter_jsonl(shared_data / "conformance/routes.jsonl.gz")]
    assert len(routes) == 3000
    for route in routes:
        request = [route[key] for key in ("city", "start", "end", "start_time", "mode")]
        if route["failure"] == "error":
            with pytest.raises(RoutingError):
                full_sandbox.route(*request)
            continue
        if route["mode"] == "walk":
            route["legs"][0]["distance"] = pytest.approx(route["legs"][0]["distance"], abs=1e-6)
        assert full_sandbox.route(*request) == route["legs"]


@given(_POSITIONS, st.lists(_POSITIONS, min_size=1, max_size=60))
def test_the_nearest_station_is_the_first_that_a_full_scan_finds(place, stations):
    router = Router({"here": place}, [(str(number), position) for number, position in enumerate(stations)])
    distances = [Geod(ellps="WGS84").inv(place[1], place[0], lon, lat)[2] / 1000 for lat, lon in stations]
    assert router.nearest_station("here") == (min(distances), distances.index(min(distances)))


def test_hours_do_not_wrap_and_ends_that_share_a_station_have_no_metro():
    router = Router({"a": (31.0, 120.0), "b": (31.016, 120.0)}, [("s", (31.0, 120.0))])
    assert router.route("a", "b", "23:50", "walk")[0]["end_time"] == "24:11"
    assert router.route("a", "b", "23:50", "metro") is None
