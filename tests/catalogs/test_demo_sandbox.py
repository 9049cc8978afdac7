import runpy
from pathlib import Path

from tripforge.hashing import tree_fingerprint

SCRIPT = Path(__file__).parents[2] / "scripts" / "make_demo_sandbox.py"


def test_the_shipped_files_are_what_the_script_writes(tmp_path, demo_zh, demo_en):
    runpy.run_path(str(SCRIPT))["write_demo_sandbox"](tmp_path)
    for shipped in (demo_zh, demo_en):
        assert tree_fingerprint(tmp_path / shipped.root.name) == shipped.fingerprint
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < 400_000


def test_each_city_has_enough_for_a_week_without_repeats(demo_en):
    assert len(demo_en.cities) == 4
    for city in demo_en.cities.values():
        assert len(city.attractions) >= 7 * 4
        assert len(city.restaurants) >= 7 * 3
        assert {sight.price == 0 for sight in city.attractions.values()} == {True, False}
        assert {hotel.beds for hotel in city.hotels.values()} == {1, 2}
        for other in demo_en.cities.keys() - {city.name}:
            assert demo_en.services(city.name, other, "train")
            assert bool(demo_en.services(city.name, other, "airplane")) == ("Suzhou" not in (city.name, other))
