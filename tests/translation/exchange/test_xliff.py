import pytest

from tests.support import older_queries as older
from tests.support.older_queries import ADDED, CLEAN, CUT, VACUOUS, read_lines

GOOD = older.english()[0]["nature_language"]
LOG = "artifacts/review/decisions.jsonl"


def protected(element):
    return [mark.text for mark in element.iter("{*}mrk") if mark.get("mtype") == "protected"]


def test_the_toolkit_reads_texts_findings_and_protected_parts(faulty):
    units = faulty.units()
    unit = units[ADDED]
    assert CLEAN not in units and unit.isreview()
    assert (unit.source, unit.target) == tuple(side()[-1]["nature_language"] for side in (older.chinese, older.english))
    assert "error" in unit.getnotes() and "5000" in unit.getnotes()
    assert protected(unit.xmlelement.find("{*}source")) == ["2", "上海", "北京", "3", "远帆古塔"]
    assert protected(unit.xmlelement.find("{*}target")) == ["2", "Shanghai", "Beijing", "3", "Far Sail Pagoda"]


def test_an_untouched_file_decides_nothing(faulty, tmp_path):
    faulty.units("--status", "all")
    assert faulty.apply().json["problems"] == [] and not (tmp_path / LOG).exists()


def test_states_become_decisions_once(faulty, tmp_path):
    units = faulty.units()
    units[ADDED].target = GOOD
    units[ADDED].markfuzzy(False)
    units[ADDED].addnote("Not in the source.", origin="translator")
    units[VACUOUS].markapproved()
    for _ in range(2):
        assert faulty.apply().code == 0
        decided = [(line["uid"], line["action"], line["note"]) for line in read_lines(tmp_path / LOG)]
        assert sorted(decided) == [(VACUOUS, "keep", ""), (ADDED, "edit", ""), (ADDED, "note", "Not in the source.")]
    assert faulty.written(ADDED)["nature_language"] == GOOD
    assert not {ADDED, VACUOUS} & faulty.units().keys()


@pytest.mark.parametrize(
    ("text", "state", "why"),
    [
        (GOOD, "needs-review-translation", "still marked as needing work"),
        (GOOD.replace("Far Sail Pagoda", "the pagoda"), "final", "protected name 'Far Sail Pagoda'"),
        (GOOD.replace("3 days", "4 days"), "final", "new error"),
        ("", "translated", "empty target"),
        (None, "translated", "sign it off"),
    ],
)
def test_work_that_cannot_stand_is_named_and_not_applied(faulty, text, state, why):
    unit = faulty.units()[ADDED]
    if text is not None:
        unit.target = text
    unit.xmlelement.attrib.pop("approved", None)
    unit.xmlelement.find("{*}target").set("state", state)
    run = faulty.apply()
    assert run.code == 1 and why in run.json["problems"][0]
    assert faulty.written(ADDED) == older.english()[-1]


def test_a_file_that_is_behind_the_log_conflicts(faulty):
    faulty.units()[CUT].markapproved()
    behind = faulty.store
    unit = faulty.units()[CUT]
    unit.target = mended = GOOD + " The accommodation budget is at most 900."
    unit.markapproved()
    faulty.apply()
    faulty.store = behind
    run = faulty.apply()
    assert run.code == 1 and CUT in run.json["problems"][0]
    assert faulty.written(CUT)["nature_language"] == mended


def test_an_edit_between_the_protected_parts_keeps_them(faulty):
    unit = faulty.units()[ADDED]
    target = unit.xmlelement.find("{*}target")
    target.text, target[-1].tail = "There are ", "."
    unit.markfuzzy(False)
    assert faulty.apply().code == 0
    assert faulty.written(ADDED)["nature_language"] == GOOD.replace("We are", "There are")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_in_another_encoding_gives_the_same(faulty, encoding):
    faulty.units()[VACUOUS].markapproved()
    text = bytes(faulty.store).decode().replace("UTF-8", encoding.removesuffix("-sig"), 1).replace("\n", "\r\n")
    (faulty.folder / "saved.xliff").write_bytes(text.encode(encoding))
    run = faulty.apply(faulty.folder / "saved.xliff")
    assert (run.json["kept"], run.json["changed"], run.json["problems"]) == (1, 0, [])


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ('<!DOCTYPE xliff [<!ENTITY a "aa">]><xliff>&a;</xliff>', "declares XML entities"),
        ('<!DOCTYPE xliff [<!ENTITY a SYSTEM "beside.txt">]><xliff>&a;</xliff>', "declares XML entities"),
        ("<xliff><file>", "not well-formed"),
        ("<tmx/>", "is not XLIFF"),
        ('<xliff version="2.0"/>', "XLIFF 1.2"),
    ],
)
def test_a_file_that_is_no_plain_xliff_is_refused(faulty, content, why):
    (faulty.folder / "bad.xlf").write_text(content, encoding="utf-8")
    run = faulty.apply(faulty.folder / "bad.xlf")
    assert run.code == 2 and why in run.err and not (faulty.folder / "out/data").exists()


def test_markup_and_control_characters_stay_text(release):
    text = "we want <b>& ]]> \x0b everything\r\n."
    odd = release("odd", older.chinese()[:1], [older.record(CLEAN, text, *older.english()[0]["hard_logic_py"][:1])])
    unit = odd.units()[CLEAN]
    assert "<b>& ]]>" in unit.target
    unit.markapproved()
    assert odd.apply().json["kept"] == 1 and odd.written(CLEAN)["nature_language"].endswith(text)
