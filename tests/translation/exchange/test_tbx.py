import pytest
from translate.storage.tbx import tbxfile

from tests.support.older_queries import CLEAN
from tests.support.translating import copy_demo
from translation.glossary import open_glossary
from translation.sandbox import write_glossary
from tripforge.errors import InputError


def edit(file, chinese, english):
    store = tbxfile.parsefile(str(file))
    unit = next(unit for unit in store.units if unit.source == chinese)
    unit.settarget(english, "en")
    file.write_bytes(bytes(store))


def termbase(file, **terms):
    store = tbxfile(sourcelanguage="zh-Hans", targetlanguage="en-GB")
    for chinese, english in terms.items():
        unit = store.UnitClass(None)
        unit.setsource(chinese, "zh-Hans")
        unit.settarget(english, "en-GB")
        store.addunit(unit)
    file.write_bytes(bytes(store))
    return file


def test_the_glossary_goes_out_and_an_edit_comes_back(tmp_path):
    chinese, file = copy_demo(tmp_path / "zh", "zh"), tmp_path / "names.tbx"
    entries = write_glossary(chinese, file).glossary.entries
    read = [(unit.source, unit.target) for unit in tbxfile.parsefile(str(file)).units]
    assert sorted(read) == sorted((entry.term.zh, entry.en) for entry in entries)
    edit(file, "拾光公园", "Gleam & Glow Park")
    for glossary in (open_glossary(chinese, file), write_glossary(chinese, file).glossary):
        assert [entry.en for entry in glossary.entries if entry.origin == "person"] == ["Gleam & Glow Park"]


def test_a_termbase_from_elsewhere_names_what_the_sandbox_has(tmp_path):
    file = termbase(tmp_path / "theirs.tbx", 拾光公园="Gleam Park", 变压器="transformer")
    assert open_glossary("demo", file).meanings("北京", "拾光公园") == {}  # the English sandbox has no such name yet
    chinese = copy_demo(tmp_path / "zh", "zh")
    assert open_glossary(chinese, file).meanings("北京", "拾光公园") == {"attraction": "Gleam Park"}
    before = file.read_bytes()
    with pytest.raises(InputError, match="would be lost"):
        write_glossary(chinese, file)
    assert file.read_bytes() == before
    with pytest.raises(InputError, match="names anything"):
        open_glossary(chinese, termbase(tmp_path / "other.tbx", 变压器="transformer"))


def test_of_several_terms_the_preferred_one_counts(tmp_path):
    terms = [("Old Park", "deprecatedTerm-admn-sts"), ("Any Park", ""), ("Best Park", "preferredTerm-admn-sts")]
    english = "".join(f"<termSec><term>{term}</term><termNote>{status}</termNote></termSec>" for term, status in terms)
    (tmp_path / "v3.tbx").write_text(
        '<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry id="1">'
        '<langSec xml:lang="zh"><termSec><term>拾光公园</term></termSec></langSec>'
        f'<langSec xml:lang="en">{english}</langSec></conceptEntry></body></text></tbx>',
        encoding="utf-8",
    )
    glossary = open_glossary(copy_demo(tmp_path / "zh", "zh"), tmp_path / "v3.tbx")
    assert glossary.meanings("北京", "拾光公园") == {"attraction": "Best Park"}


def test_an_edited_term_renames_the_place_in_a_review_and_a_stale_one_conflicts(faulty):
    file, stale = faulty.export("names.tbx"), faulty.export("stale.tbx")
    assert tbxfile.parsefile(str(file)).units[0].source == "远帆古塔"  # which most queries name
    edit(file, "远帆古塔", "Yuanfan Pagoda")
    edit(stale, "远帆古塔", "Distant Sail Tower")
    for _ in range(2):
        run = faulty.apply(file)
        assert (run.json["renamed"], run.json["problems"]) == (1, [])
    assert "Distant Sail Tower" in faulty.apply(stale).json["problems"][0]
    record = faulty.written(CLEAN)
    assert "Yuanfan Pagoda" in record["nature_language"] and "Yuanfan Pagoda" in record["hard_logic_py"][0]
