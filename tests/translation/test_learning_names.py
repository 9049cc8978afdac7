"""Names that are learned from a user's data, kept from an earlier glossary, and put in order for review."""

import shutil
from zlib import crc32

import pytest

from tests.support import older_queries as older
from tests.support.translating import assert_faithful, copy_demo, edit_csv, hand_glossary, read_csv, write_csv
from translation.glossary import open_glossary
from translation.sandbox import english_sandbox, translate_sandbox, write_glossary
from tripforge.errors import InputError

PARK, PAGODA = "拾光公园", "远帆古塔"
SIGHTS = "attractions/beijing/attractions.csv"


@pytest.fixture
def chinese(tmp_path):
    return copy_demo(tmp_path / "zh", "zh")


@pytest.fixture
def bilingual(tmp_path):
    """Queries in both languages, each given as its Chinese names and its English ones."""

    def write(*pairs):
        def side(number, folder):
            programs = [older.wants("attraction", '", "'.join(pair[number])) for pair in pairs]
            records = [older.record(f"q{n}", "", program, zh=not number) for n, program in enumerate(programs)]
            return older.write_folder(tmp_path / folder, records)

        return {"source": side(0, "queries_zh"), "queries": side(1, "queries_en")}

    return write


def entry(naming, name):
    return naming.glossary.candidates("北京", name)[0]


def messages(naming, code):
    return [finding.message for finding in naming.findings if finding.code == code]


def test_names_are_learned_from_queries_even_if_a_set_is_in_another_order(chinese, bilingual, tmp_path):
    given = bilingual(([PARK, PAGODA], ["Yuanfan Old Pagoda", "Shiguang Memory Park"]))
    naming = translate_sandbox(chinese, tmp_path / "out", **given)
    assert [entry(naming, name)[1:3] for name in (PARK, PAGODA)] == [
        ("Shiguang Memory Park", "learned"),
        ("Yuanfan Old Pagoda", "learned"),
    ]
    assert_faithful(tmp_path / "out")
    assert entry(translate_sandbox(chinese, tmp_path / "out"), PARK).en == "Shiguang Memory Park"


def test_conflicts_are_reported_and_the_better_source_wins(chinese, bilingual, tmp_path):
    rivals = [([PARK], [name]) for name in ("Odd Park", "Usual Park", "Usual Park")]
    given = bilingual(*rivals, ([PAGODA], ["Their Pagoda"]), ([PARK], [PARK]))
    edits = hand_glossary(tmp_path / "mine.csv", ("beijing", "attraction", PAGODA, "My Pagoda"))
    naming = write_glossary(chinese, tmp_path / "g.csv", glossary=edits, **given)
    assert (entry(naming, PARK).en, entry(naming, PARK).review) == ("Usual Park", "disputed")
    assert entry(naming, PAGODA).en == "My Pagoda"
    park, pagoda = messages(naming, "name_conflict")
    assert "'Odd Park' in query q0" in park and "'Their Pagoda'" in pagoda
    assert "holds Chinese" in messages(naming, "name_not_learned")[0]


def test_a_learned_name_replaces_a_derived_one_but_not_an_official_one(chinese, bilingual, tmp_path):
    given = bilingual(([PARK], ["Memory Park"]))
    translate_sandbox(chinese, tmp_path / "derived")
    naming = translate_sandbox(tmp_path / "derived", tmp_path / "next", **given)
    assert (entry(naming, PARK).en, entry(naming, PAGODA).origin) == ("Memory Park", "rule")
    assert not messages(naming, "name_conflict")
    official = translate_sandbox("demo", tmp_path / "official", **given)
    assert entry(official, PARK).origin == "paired" and "Memory Park" in messages(official, "name_conflict")[0]


@pytest.mark.parametrize("file", [SIGHTS, "poi/beijing/poi.json"])
def test_any_part_of_an_official_sandbox_gives_its_names(chinese, tmp_path, file):
    whole, part = copy_demo(tmp_path / "whole", "en"), tmp_path / "part" / file
    part.parent.mkdir(parents=True)
    shutil.copy(whole / "database_en" / file, part)
    if file == SIGHTS:
        write_csv(part, read_csv(part)[2:5])
    naming = translate_sandbox(chinese, tmp_path / "out", official=tmp_path / "part")
    assert entry(naming, PAGODA)[1:3] == ("Far Sail Pagoda", "learned")
    assert not messages(naming, "unpaired_row")


def test_evidence_that_can_teach_nothing_is_refused(chinese, bilingual, tmp_path):
    given = bilingual(([PARK], ["Memory Park"]))
    others = older.write_folder(tmp_path / "others", older.chinese())
    for options, why in [
        ({"source": given["source"]}, "English queries too"),
        (given | {"source": others}, "no uid in common"),
        ({"official": others}, "holds no table"),
    ]:
        with pytest.raises(InputError, match=why):
            translate_sandbox(chinese, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_glossary_lists_doubtful_and_much_used_names_first(chinese, bilingual, tmp_path):
    write_glossary(chinese, tmp_path / "plain.csv")
    places = [row for row in read_csv(tmp_path / "plain.csv") if row["kind"] in ("attraction", "restaurant")]
    assert [row["confidence"] for row in places] == sorted((row["confidence"] for row in places), key=int)
    queries = bilingual(*[([PARK], ["Any"])] * 99)["source"]
    write_glossary(chinese, tmp_path / "used.csv", queries=queries)
    first = read_csv(tmp_path / "used.csv")[0]
    assert (first["zh"], first["uses"]) == (PARK, "99") and places[0]["zh"] != PARK


def test_a_glossary_of_format_1_keeps_its_names_until_they_are_remade(chinese, tmp_path):
    row = {"city": "beijing", "kind": "attraction", "zh": PARK, "en": "Shi Guang Park", "origin": "rule"}
    check = f"v1-{crc32(chr(10).join(row.values()).encode()):08x}"
    (folder := tmp_path / "out").mkdir()
    write_csv(folder / "glossary.csv", [row | {"review": "", "check": check, "confidence": "high"}])
    kept = english_sandbox(chinese, folder)
    assert entry(kept, PARK)[1:4] == ("Shi Guang Park", "rule", "outdated")
    assert kept.glossary.fingerprint != open_glossary(chinese).fingerprint
    assert "Shi Guang Park" in (folder / "database_en" / SIGHTS).read_text(encoding="utf-8")
    assert [row["my_confidence"] for row in read_csv(folder / "glossary.csv") if row["zh"] == PARK] == ["high"]
    assert entry(translate_sandbox(chinese, folder, remake=True), PARK).en == "Shiguang Park"
    assert "Shi Guang Park" not in (folder / "database_en" / SIGHTS).read_text(encoding="utf-8")


def test_a_new_place_does_not_take_a_stored_name(chinese, tmp_path):
    translate_sandbox(chinese, tmp_path / "out")
    edit_csv(chinese / "database" / SIGHTS, lambda rows: rows.insert(0, rows[0] | {"id": "999", "name": "石光公园"}))
    naming = write_glossary(chinese, tmp_path / "g.csv", glossary=tmp_path / "out/glossary.csv")
    assert entry(naming, PARK).en == "Shiguang Park" != entry(naming, "石光公园").en
