import shutil

import pytest

from tests.support.eleventh_city import XIAN, write_sandbox_with_xian
from tripforge.cities import BENCHMARK_CITIES
from tripforge.dsl import compile_program
from tripforge.errors import InputError
from tripforge.hashing import tree_fingerprint
from tripforge.queries import Trip
from tripforge.sandbox import locate_databases, open_sandbox
from tripforge.sandbox.contents import copy_database, database_fingerprint, own_files, read_cities


def test_a_declared_city_follows_the_ten_in_both_languages(tmp_path):
    folder = write_sandbox_with_xian(tmp_path)
    for lang in ("zh", "en"):
        sandbox = open_sandbox(folder, lang)
        name, beijing = XIAN.in_lang(lang), sandbox.known_cities.translate("beijing", lang)
        assert list(sandbox.known_cities) == [*BENCHMARK_CITIES, XIAN]
        assert list(sandbox.cities)[-1] == name
        [train, *_] = sandbox.services(name, beijing, "train")
        program = compile_program(f"result = intercity_transport_origin(plan) == {name!r}")
        assert program.holds({"start": train.origin}, sandbox)
    assert open_sandbox("demo").known_cities.find("xian") is None


def test_a_trip_between_added_cities_knows_its_language():
    assert (Trip("西安", "兰州", 2, 1).lang, Trip("Xi'an", "Lanzhou", 2, 1).lang) == ("zh", "en")


@pytest.mark.parametrize(
    "row",
    ["../up,西安,Xi'an", "xian,,Xi'an", "xian,西/安,Xi'an", "xian,西安,", "xian,西安,西安", "suzhou2,宿州,Suzhou"],
)
def test_a_city_that_cannot_be_told_apart_or_named_is_refused(tmp_path, row):
    (tmp_path / "cities.csv").write_text(f"slug,zh,en\nbeijing,北京,Beijing\n{row}\n", "utf-8")
    with pytest.raises(InputError, match=r"cities\.csv, line 3"):
        read_cities(tmp_path)


def test_tables_of_an_undeclared_city_are_reported(tmp_path, caplog):
    locate_databases(write_sandbox_with_xian(tmp_path, english=False, declared=False))
    assert "xian" in caplog.text
    assert "cities.csv" in caplog.text


def test_stray_files_are_no_part_of_a_database(tmp_path, demo_zh):
    root = shutil.copytree(demo_zh.root, tmp_path / "database")
    for name in (".env", "notes.txt", "poi/beijing/poi.json.bak"):
        (root / name).write_text("secret")
    assert list(own_files(root)) == list(own_files(demo_zh.root))
    assert database_fingerprint(root) == tree_fingerprint(demo_zh.root)


def test_a_lone_copy_of_the_english_keeps_its_cities_and_fingerprint(tmp_path):
    english = open_sandbox(write_sandbox_with_xian(tmp_path / "both"), "en")
    copy_database(english.root, tmp_path / "copy")
    copy = open_sandbox(tmp_path / "copy")
    assert (list(copy.cities), copy.fingerprint) == (list(english.cities), english.fingerprint)
