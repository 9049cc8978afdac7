"""The demo sandbox with a city beyond the benchmark's ten: Xi'an, which is Chengdu under another name."""

import json
import shutil

from tripforge.cities import BENCHMARK_CITIES, CityName
from tripforge.sandbox import locate_databases
from tripforge.sandbox.layout import CITIES_FILE, FLIGHTS_FILE, PLACE_TABLES, SUBWAYS_FILE, poi_file, trains_file

XIAN = CityName("xian", "西安", "Xi'an")
_CHENGDU = BENCHMARK_CITIES.find("chengdu")
_OTHERS = [BENCHMARK_CITIES.find(slug) for slug in ("beijing", "shanghai", "suzhou")]


def _renamed(text):
    return text.replace(_CHENGDU.zh, XIAN.zh).replace(_CHENGDU.en, XIAN.en)


def _write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, "utf-8")


def _add_tables(root):
    copies = [(table.file("chengdu"), table.file("xian")) for table in PLACE_TABLES.values()]
    copies.append((poi_file("chengdu"), poi_file("xian")))
    for other in _OTHERS:
        copies.append((trains_file(_CHENGDU, other), trains_file(XIAN, other)))
        copies.append((trains_file(other, _CHENGDU), trains_file(other, XIAN)))
    for source, target in copies:
        _write(root / target, _renamed((root / source).read_text("utf-8")))

    trains = json.loads((root / trains_file(_CHENGDU, _OTHERS[0])).read_text("utf-8"))
    outward = [train | {"To": _renamed(train["From"])} for train in trains]
    homeward = [train | {"From": train["To"], "To": train["From"]} for train in outward]
    _write(root / trains_file(_CHENGDU, XIAN), json.dumps(outward, ensure_ascii=False))
    _write(root / trains_file(XIAN, _CHENGDU), json.dumps(homeward, ensure_ascii=False))

    flights = (root / FLIGHTS_FILE).read_text("utf-8").splitlines(keepends=True)
    added = [_renamed(line).replace('"FL', '"FL9') for line in flights if _renamed(line) != line]
    _write(root / FLIGHTS_FILE, "".join(flights + added))

    subways = json.loads((root / SUBWAYS_FILE).read_text("utf-8"))
    subways["xian"] = json.loads(_renamed(json.dumps(subways["chengdu"], ensure_ascii=False)))
    _write(root / SUBWAYS_FILE, json.dumps(subways, ensure_ascii=False))


def write_sandbox_with_xian(folder, *, english=True, declared=True):
    """Write `database/`, and `database_en/` if asked, into `folder` and return it. Only `database/` lists Xi'an."""
    for lang, demo in locate_databases("demo").items():
        if lang == "zh" or english:
            _add_tables(shutil.copytree(demo, folder / demo.name))
    if declared:
        _write(folder / "database" / CITIES_FILE, f"slug,zh,en\n{','.join(XIAN)}\n")
    return folder
