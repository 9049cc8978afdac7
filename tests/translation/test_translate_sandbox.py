import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.model_server import ModelServer, Raw
from tests.support.translating import assert_faithful, copy_demo, edit_csv, hand_glossary, read_csv, tree_bytes
from translation.glossary import GlossaryEntry, Term, open_glossary, write_sheet
from translation.glossary.sheet import read_sheet
from translation.sandbox import english_sandbox, translate_sandbox, write_glossary
from tripforge.cities import BENCHMARK_CITIES
from tripforge.errors import InputError
from tripforge.sandbox import open_sandbox

ATTRACTIONS = "attractions/beijing/attractions.csv"
HOTELS = "accommodations/beijing/accommodations.csv"


@pytest.fixture
def chinese(tmp_path):
    return copy_demo(tmp_path / "zh", "zh")


@pytest.fixture(scope="module")
def sights(demo_zh):
    return list(demo_zh.city("北京").attractions)


def english_sights(folder):
    return list(open_sandbox(folder, "en").city("Beijing").attractions)


def test_the_command_writes_a_faithful_sandbox_and_the_same_bytes_again(cli, chinese, tmp_path):
    before = tree_bytes(chinese)
    run = cli("translate", "sandbox", "--sandbox", chinese, "--output-dir", tmp_path / "out", "--json")
    assert run.code == 0 and run.json["origins"]["rule"] > 300 and run.json["origins"]["catalog"] == 64
    assert_faithful(tmp_path / "out")
    first = tree_bytes(tmp_path / "out")
    shutil.rmtree(tmp_path / "out/database_en")
    cli("translate", "sandbox", "--sandbox", chinese, "--output-dir", tmp_path / "out")
    assert tree_bytes(tmp_path / "out") == first and tree_bytes(chinese) == before


def test_faulty_hotel_names_and_blank_cells(chinese, tmp_path):
    def spoil(rows):
        for row, name in zip(rows, ("Elm Inn", "Elm  Inn", "Pine Lo停车场dge", ""), strict=False):
            row["hotelname_en"] = name
        rows[4]["featurehoteltype"] = " "

    edit_csv(chinese / "database" / HOTELS, spoil)
    edit_csv(chinese / "database" / ATTRACTIONS, lambda rows: rows[0].update(opentime="不营业"))
    naming = translate_sandbox(chinese, tmp_path / "out")
    assert_faithful(tmp_path / "out")
    names = [row["name"] for row in read_csv(tmp_path / "out/database_en" / HOTELS)]
    assert (names[0], names[2]) == ("Elm Inn", "Pine Lodge") and names[1].startswith("Elm Inn (")
    assert [finding.uid for finding in naming.findings if finding.severity == "warning"] == [f"{HOTELS}:2"]


def test_other_peoples_databases_are_never_replaced(chinese, tmp_path):
    theirs = copy_demo(tmp_path / "theirs", "en")
    translate_sandbox(chinese, tmp_path / "edited")
    edit_csv(tmp_path / "edited/database_en" / HOTELS, lambda rows: rows[0].update(name="Elm Inn"))
    for output, message in (
        (theirs, "not written by"),
        (chinese, "overlaps"),
        (tmp_path / "edited", "has been edited"),
    ):
        with pytest.raises(InputError, match=message):
            translate_sandbox(chinese, output)


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_editing_only_the_english_cell_wins_and_survives_reruns(chinese, sights, tmp_path, delimiter):
    out = tmp_path / "out"
    translate_sandbox(chinese, out)
    taken = english_sights(out)[1]

    def edit(rows):
        for row in rows:
            row["Checked by"] = ""
            if (row["city"], row["zh"]) == ("beijing", sights[0]):
                row |= {"en": taken, "comment": "as on its sign", "Checked by": "me"}

    edit_csv(out / "glossary.csv", edit, delimiter)
    for _ in range(2):
        translate_sandbox(chinese, out)
        assert english_sights(out)[0] == taken != english_sights(out)[1]
        (row,) = (row for row in read_csv(out / "glossary.csv") if row["origin"] == "person")
        assert (row["zh"], row["comment"], row["Checked by"]) == (sights[0], "as on its sign", "me")
    assert_faithful(out)


@given(st.lists(st.text("=+-@'1.e/ TRUEa,\";", min_size=1, max_size=6).map(str.strip).filter(bool), unique=True))
def test_formulas_and_numbers_stay_text_in_the_sheet(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    entries = [GlossaryEntry(Term("beijing", "poi", name), name, "model") for name in names]
    write_sheet(path, entries)
    assert [line.entry for line in read_sheet(path, BENCHMARK_CITIES)] == entries
    assert not any(row["en"][0] in "=+-@" or row["en"].isdigit() for row in read_csv(path))


def test_a_persons_label_may_be_new_but_not_another_labels(tmp_path):
    glossary = open_glossary("demo", hand_glossary(tmp_path / "g.csv", ("", "cuisine", "火锅", "Steamboat")))
    assert [entry.en for entry in glossary.candidates("北京", "火锅")] == ["Steamboat"]
    with pytest.raises(InputError, match="line 2: 'Sichuan cuisine' would name both"):
        open_glossary("demo", hand_glossary(tmp_path / "g.csv", ("", "cuisine", "火锅", "Sichuan cuisine")))


def test_fault_3_renames_give_one_name_everywhere(sights, demo_en, tmp_path):
    official = next(iter(demo_en.city("Beijing").attractions))
    renames = ("Beijing", "Attraction", official, "Teahouse Heron"), ("北京", "poi", "Teahouse Heron", "Heron Teahouse")
    for _ in range(2):
        translate_sandbox("demo", tmp_path / "out", glossary_file=hand_glossary(tmp_path / "g.csv", *renames))
        assert english_sights(tmp_path / "out")[0] == "Heron Teahouse"
    assert "Heron Teahouse" in open_sandbox(tmp_path / "out", "en").city("Beijing").positions


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(0, "Heron Teahouse"), ("Heron Teahouse", "Teahouse Heron"), ("Teahouse Heron", "Heron Teahouse")], "loop"),
        ([("Heron Teahouse", "Teahouse Heron")], "line 2 leads nowhere"),
        ([("没有这个地方", "Nowhere")], "leads nowhere"),
        ([(0, "")], "is blank"),
        ([(0, "鹭 Park")], "Chinese"),
        ([(0, "Two\nlines"), (1, "x")], "line break"),
        ([(0, "Heron Park"), (1, "heron park")], "would name both"),
        ([(0, "Heron Park"), (0, "Egret Park")], "Keep one"),
        ([("北京南站", "South Station")], "must contain 'Beijing'"),
    ],
)
def test_fault_3_entries_that_loop_or_lead_nowhere_are_refused(sights, tmp_path, rows, message):
    rows = [("beijing", "attraction", sights[zh] if isinstance(zh, int) else zh, en) for zh, en in rows]
    with pytest.raises(InputError, match=message):
        open_glossary("demo", hand_glossary(tmp_path / "g.csv", *rows))


def test_a_newer_glossary_format_is_refused(tmp_path):
    (tmp_path / "g.csv").write_text("city,kind,zh,en,check\n,cuisine,火锅,Hot pot,v3-0\n", encoding="utf-8")
    with pytest.raises(InputError, match="Upgrade"):
        open_glossary("demo", tmp_path / "g.csv")


def test_pairing_goes_by_identity_and_reports_what_it_cannot_trust(sights, tmp_path):
    both = copy_demo(tmp_path / "both", "zh", "en")
    official = english_sights(both)

    def spoil(rows):
        rows[1]["name"] = rows[2]["name"]
        rows[3]["price"] = "9999"
        del rows[0]
        rows.reverse()

    edit_csv(both / "database_en" / ATTRACTIONS, spoil)
    english = english_sandbox(both, tmp_path / "unused")
    assert not english.derived and not (tmp_path / "unused").exists()
    assert english.avoid["北京"] == set(sights[:4]) and not english.avoid["上海"]
    assert english.glossary.meanings("北京", sights[0]) == {}
    assert [english.glossary.meanings("北京", name)["attraction"] for name in sights[2:]] == official[2:]
    codes = {finding.code for finding in write_glossary(both, tmp_path / "g.csv").findings}
    assert codes == {"unpaired_row", "shared_english_name", "paired_rows_differ"}


def test_fault_9_one_label_has_one_spelling(tmp_path):
    both = copy_demo(tmp_path / "both", "zh", "en")
    edit_csv(
        both / "database_en" / ATTRACTIONS,
        lambda rows: [row.update(type="Park") for row in rows if row["type"] == "park"],
    )
    naming = write_glossary(both, tmp_path / "g.csv")
    assert any(finding.code == "rival_english_names" and "'Park'" in finding.message for finding in naming.findings)
    assert naming.glossary.meanings("上海", "公园") == {"attraction_type": "park"}
    assert naming.glossary.meanings("北京", "公园") == {}  # Beijing's table would never match it
    translate_sandbox(both, tmp_path / "out")
    assert "Park" not in {row["type"] for row in read_csv(tmp_path / "out/database_en" / ATTRACTIONS)}


def test_a_derived_sandbox_is_reused(chinese, tmp_path):
    english = english_sandbox(chinese, tmp_path / "out")
    written = (english.sandbox.root / HOTELS).stat().st_ino
    again = english_sandbox(chinese, tmp_path / "out")
    assert again.derived and (again.sandbox.root / HOTELS).stat().st_ino == written


def test_a_model_names_what_rules_would_and_its_bad_names_are_dropped(chinese, sights, tmp_path):
    def answer(request):
        asked = json.loads(request.messages[1]["content"])
        names = {zh: f"{asked['city']} {asked['kind']} {zh.encode().hex()}" for zh in asked["names"]}
        return {"names": [{"zh": zh, "en": "还是中文" if zh == sights[1] else en} for zh, en in names.items()]}

    with ModelServer(answer) as server:
        naming = translate_sandbox(chinese, tmp_path / "out", model=server.model())
    assert not any('"accommodation"' in request.text for request in server.requests)
    assert naming.summary()["origins"]["rule"] == 1
    assert [(finding.code, finding.severity) for finding in naming.findings] == [("named_by_rule", "warning")]
    assert english_sights(tmp_path / "out")[0] == f"Beijing attraction {sights[0].encode().hex()}"
    assert_faithful(tmp_path / "out")
    assert translate_sandbox(chinese, tmp_path / "out").summary() == naming.summary()  # kept without the model


def test_an_outage_while_naming_exits_1_and_a_dry_run_writes_nothing(cli, chinese, tmp_path):
    command = "translate", "sandbox", "--sandbox", chinese, "--output-dir", tmp_path / "out", "--json"
    with ModelServer([Raw(402)]) as server:
        assert cli(*command, *server.flags, "--dry-run").json["usage"]["calls"] > 10
        assert not server.requests and not (tmp_path / "out").exists()
        assert cli(*command, *server.flags).code == 1
