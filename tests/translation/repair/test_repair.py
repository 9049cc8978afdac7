import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.findings import errors_in
from audit.queries import Audited
from audit.text import verify_text
from catalogs.constraints import KINDS, basic_constraints, compose_text
from catalogs.constraints.builtin import BUILTIN_KINDS
from tests.support import older_queries as older
from tests.support.model_server import ModelServer, Raw
from tests.support.older_queries import ADDED, CLEAN, CUT, LABEL, QUOTE, VACUOUS, changed, read_lines, record
from translation.repair.edits import differences, edited
from translation.repair.renaming import renamed, strings_in, with_strings
from translation.repair.repairer import Repairer
from translation.repair.restating import restatements
from tripforge.queries import Query, Trip

GORGE = "Egret's Rest Gorge"
PAGODA, HOTEL_BUDGET = older.wants("attraction", "Far Sail Pagoda"), older.budget("accommodation", 900)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return older.write_folder(tmp_path / "en", older.english())


def repaired(item, source=None, sandbox=None):
    repairer, query, source = Repairer(sandbox), Query.from_record(item), source and Query.from_record(source)
    findings = repairer.audit(query, source)
    assert errors_in(findings)
    repair = repairer.repair(Audited(query, source, findings))
    return repair.query if repair.settled else None


def proposed(item):
    """What is offered to a person for a record that is not mended without one."""
    assert repaired(item) is None
    repairer, query = Repairer(), Query.from_record(item)
    findings = repairer.audit(query)
    repair = repairer.propose(Audited(query, None, findings), {error.code for error in errors_in(findings)})
    assert repair.settled
    return repair.query


def test_only_faulty_records_change_and_every_change_is_logged(cli, folder, tmp_path):
    outcome = cli("repair", "--queries", folder, "--output-dir", "out", "--json")
    assert (outcome.code, outcome.json["repaired"], outcome.json["unrepaired"]) == (1, 3, 1)
    new = changed(folder, tmp_path / "out/data")
    assert new.keys() == {LABEL, QUOTE, CUT}
    replayed = {item["uid"]: item for item in older.english()}
    for change in read_lines(tmp_path / "out/changes.jsonl"):
        item, index = replayed[change["uid"]], re.findall(r"\d+", change["field"])
        owner, key = (item["hard_logic_py"], int(index[0])) if index else (item, change["field"])
        assert owner[key] == change["before"] and change["reason"]
        owner[key] = change["after"]
    assert all(replayed[uid] == item for uid, item in new.items())
    assert [line["uid"] for line in read_lines(tmp_path / "out/unrepaired.jsonl")] == [ADDED]


def test_a_second_run_changes_nothing(cli, folder, tmp_path):
    for queries, output in ((folder, "one"), (folder, "one"), ("one", "two")):
        assert cli("repair", "--queries", queries, "--output-dir", output).code == 1
    assert not changed(tmp_path / "one/data", tmp_path / "two/data")
    assert not read_lines(tmp_path / "two/changes.jsonl")


def test_an_output_that_holds_someones_work_is_never_replaced(cli, folder, tmp_path):
    cli("repair", "--queries", folder, "--output-dir", "out")
    (tmp_path / f"out/data/{ADDED}.json").write_text("mended by hand")
    for output in ("out", folder, folder / "inside", "."):
        assert cli("repair", "--queries", folder, "--output-dir", output).code == 2
    assert (tmp_path / f"out/data/{ADDED}.json").read_text() == "mended by hand"


def test_a_uid_file_selects_the_records(cli, folder, tmp_path):
    (tmp_path / "uids.txt").write_text(f"{QUOTE}\n")
    assert cli("repair", "--queries", folder, "--output-dir", "out", "--uid-file", "uids.txt").code == 0
    assert changed(folder, tmp_path / "out/data").keys() == {QUOTE}
    (tmp_path / "uids.txt").write_text("absent\n")
    assert "absent" in cli("repair", "--queries", folder, "--output-dir", "out", "--uid-file", "uids.txt").err


def test_a_program_that_can_never_fail_is_only_proposed_a_mend(cli, folder, tmp_path):
    cli("repair", "--queries", folder, "--output-dir", "out")
    [proposal] = [line for line in read_lines(tmp_path / "out/proposals.jsonl") if line["uid"] == VACUOUS]
    assert "innercity_transport_type" in proposal["after"]
    assert VACUOUS not in changed(folder, tmp_path / "out/data")


def test_deleting_a_wish_that_no_program_checks_is_only_proposed(cli, folder, tmp_path):
    cli("repair", "--queries", folder, "--output-dir", "out")
    [proposal] = [line for line in read_lines(tmp_path / "out/proposals.jsonl") if line["uid"] == ADDED]
    assert proposal["after"] == older.english()[0]["nature_language"]


def test_wording_is_mended_only_on_request(cli, tmp_path):
    folder = older.write_folder(tmp_path / "en", [record("a", "we prefer to visit Far Sail Pagoda.", PAGODA)])
    for flags, count in (([], 0), (["--also", "style_softened"], 1)):
        assert cli("repair", "--queries", folder, "--output-dir", tmp_path / "out", *flags).code == 0
        assert len(changed(folder, tmp_path / "out/data")) == count


def test_a_name_that_breaks_the_code_around_it_is_quoted():
    assert """=="Egret's Rest Gorge":""" in repaired(older.english()[2]).programs[0]


def test_one_concept_gets_one_spelling_in_program_and_text():
    program = older.wants("lunch", "cafe", "restaurant_type(activity, target_city(plan))")
    place = older.leaves_after("Blue Cafe Tower", "15:30")
    query = repaired(
        record("a", "we want lunch at a cafe. Leave Blue Cafe Tower no earlier than 15:30.", program, place)
    )
    assert query.programs[0] == program.replace("cafe", "coffee shop")
    assert query.text.endswith("lunch at a coffee shop. Leave Blue Cafe Tower no earlier than 15:30.")


def test_one_place_under_two_names_gets_the_sandboxs_but_a_near_name_is_not_guessed():
    def visiting(name):
        return record("a", f"we want to visit {name}.", older.wants("attraction", name))

    assert repaired(visiting("Pagoda Far Sail"), sandbox="demo").record == visiting("Far Sail Pagoda")
    assert repaired(visiting("Far Sail Pavilion"), sandbox="demo") is None


@pytest.mark.parametrize(
    "wishes",
    [
        "we want to visit Far  sail Pagoda. The accommodation budget is 900.",
        "we want to visit Far Sail Pagoda. The accommodation budget is 800.",
        "we do not want to visit Far Sail Pagoda. The accommodation budget is 900.",
        "we want to visit Far Sail Pagoda. The dining budget is 900.",
        "the accommodation budget is 900.",
    ],
)
def test_a_garbled_or_lost_clause_is_proposed_from_its_program(wishes):
    query = proposed(record("a", wishes, PAGODA, HOTEL_BUDGET))
    assert query.text.startswith(older.OPENING.removesuffix("Requirements: ")) and query.programs[:2] == (
        PAGODA,
        HOTEL_BUDGET,
    )
    assert re.search('(?i)visit "?Far Sail Pagoda', query.text) and "accommodation" in query.text
    assert not re.search("800|not|dining", query.text)


@pytest.mark.parametrize(
    "whole",
    [
        record("a", "we want to visit Far Sail Pagoda, and the accommodation budget is 900", PAGODA, HOTEL_BUDGET),
        record(
            "a", "any one of:\n1. Visit Far Sail Pagoda\n2. Hotel budget of 900", older.either(PAGODA, HOTEL_BUDGET)
        ),
    ],
)
def test_text_cut_short_anywhere_is_completed(whole):
    text = whole["nature_language"]
    for cut in range(text.index(" to Beijing"), len(text) - 3, 3):
        item = whole | {"nature_language": text[:cut]}
        could_be_whole = text[:cut].rstrip().endswith((".", "days", "Pagoda", "Hot", "9", "90"))
        query = repaired(item) or (proposed(item) if could_be_whole else None)
        assert query and query.text.count("Far Sail Pagoda") == query.text.count("900") == 1, text[:cut]


@pytest.mark.parametrize(
    "wrong",
    [
        {"days": 4},
        {"people_number": 5},
        {"target_city": "Suzhou"},
        {"start_city": "Beijing", "target_city": "Shanghai"},
    ],
)
def test_a_wrong_trip_is_restored_from_the_source(wrong):
    assert repaired(older.english()[0] | wrong, older.chinese()[0]).record == older.english()[0]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Shanghai to Beijing", "Beijing to Shanghai"),
        ("Beijing", "Wuhan"),
        ("3 days", "3 天"),
        ("2 people", "4 people"),
    ],
)
def test_a_wrong_statement_of_the_trip_is_put_right_from_the_source(right, wrong):
    good = older.english()[0]
    item = good | {"nature_language": good["nature_language"].replace(right, wrong)}
    assert repaired(item, older.chinese()[0]).record == good


@pytest.mark.parametrize(
    ("wrong", "right", "programs"),
    [("all", "At least one", [older.either(PAGODA, HOTEL_BUDGET)]), ("any one", "All", [PAGODA, HOTEL_BUDGET])],
)
def test_a_list_under_the_wrong_heading_keeps_its_items(wrong, right, programs):
    items = ":\n1. Visit Far Sail Pagoda\n2. Hotel budget of 900"
    query = proposed(record("a", f"meet {wrong} of the following{items}", *programs))
    assert query.text.endswith(f"for 3 days. {right} of the following requirements must be met{items}")


def test_a_wrong_name_is_replaced_and_not_left_beside_the_right_one():
    query = proposed(record("a", "the hotel budget is 900; want to visit Amber Quay.", HOTEL_BUDGET, PAGODA))
    assert "Far Sail Pagoda" in query.text and "Amber" not in query.text


def test_a_wish_that_no_program_checks_is_not_lost_with_its_list_item():
    wishes = "any one of:\n1. Visit Far Sail Pagoda\n2. Hotel budget of 900, and visit at least 17 attractions."
    assert repaired(record("a", wishes, older.either(PAGODA, HOTEL_BUDGET))) is None


def test_an_apostrophe_inside_a_set_is_quoted():
    program = older.wants("attraction", "Egret's Rest Gorge")
    assert repaired(record("a", "visit Egret's Rest Gorge.", program.replace('"', "'"))).programs[0] == program


def test_a_persons_own_words_are_never_replaced_from_the_programs():
    free_form = record("a", "my aunt tires easily, and we want to visit the", PAGODA) | {"tag": "human"}
    assert repaired(free_form) is None


def test_a_program_is_rebuilt_from_the_source_with_no_sandbox():
    source = older.chinese()[2]
    wishes, name = "leave Far Sail Pagoda no earlier than 15:30.", "Far Sail Pagoda"
    query = repaired(record(QUOTE, wishes, older.leaves_after(name, "15:30").replace(">=", "<=")), source)
    assert query.record == record(QUOTE, wishes, older.leaves_after(name, "15:30"))


def test_a_wrong_name_is_rebuilt_from_the_source_and_the_sandbox():
    wrong = record(CLEAN, "we want to visit Distant Tower.", older.wants("attraction", "Distant Tower"))
    assert repaired(wrong, older.chinese()[0], "demo").record == older.english()[0]


@pytest.mark.parametrize("in_text", ["Far Sail Pagoda", "Egret's Rest Gorge"])
def test_another_real_place_in_a_program_is_put_back_from_the_source(in_text):
    wrong = record(CLEAN, f"we want to visit {in_text}.", older.wants("attraction", "Egret's Rest Gorge"))
    assert repaired(wrong, older.chinese()[0], "demo").record == older.english()[0]


def test_a_right_text_is_kept_when_two_programs_have_swapped_their_places():
    def asks(wanted, banned):
        ban = older.wants("attraction", banned).replace("result=(", "result=not(").replace("<=", "&")
        return older.wants("attraction", wanted), ban

    source = record("a", "希望游览远帆古塔\n不希望游览栖鹭峡谷", *asks("远帆古塔", "栖鹭峡谷"), zh=True)
    wishes = "we want to visit Far Sail Pagoda. We do not want to visit Egret's Rest Gorge."
    query = repaired(record("a", wishes, *asks("Egret's Rest Gorge", "Far Sail Pagoda")), source, "demo")
    assert query.record == record("a", wishes, *asks("Far Sail Pagoda", "Egret's Rest Gorge"))


def test_completing_a_text_keeps_what_was_not_understood():
    query = repaired(
        record("a", "we want to visit Far Sail Pagoda. We cannot eat peanuts. The hotel", PAGODA, HOTEL_BUDGET)
    )
    assert "We cannot eat peanuts." in query.text and "900" in query.text


@pytest.mark.parametrize("rest", [" and we want to eat hot pot.", " and Amber Quay."])
def test_a_wish_that_no_program_checks_is_not_traded_for_a_lost_one(rest):
    assert repaired(record("a", f"we want to visit Far Sail Pagoda{rest}", PAGODA, HOTEL_BUDGET)) is None


def test_a_party_given_in_parts_is_not_miscounted():
    good = older.english()[0]
    text = good["nature_language"].replace("2 people", "two adults and one child")
    query = proposed(good | {"nature_language": text})
    assert "2 people" in query.text and "child" not in query.text


def test_a_generated_records_sentences_follow_its_text():
    trip = Trip("Shanghai", "Beijing", 3, 2)
    constraints = [*basic_constraints(trip), KINDS["total_budget"].of(limit=4200)]
    sentences, text = compose_text(trip, constraints, [0] * len(constraints), "en")
    good = record("a", "") | {"hard_logic_py": [c.program for c in constraints], "hard_logic_nl": sentences}
    good["nature_language"] = text
    assert proposed(json.loads(json.dumps(good).replace(" 4200", " 2400"))).record == good


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_generated_text_that_is_cut_short_comes_back_exactly(lang):
    good = record("a", "", zh=lang == "zh")
    trip = Query.from_record(good).trip
    constraints = [*basic_constraints(trip), KINDS["total_budget"].of(limit=4200)]
    phrasings = list(range(len(constraints)))
    good["hard_logic_nl"], good["nature_language"] = compose_text(trip, constraints, phrasings, lang, "prose")
    good["hard_logic_py"] = [constraint.program for constraint in constraints]
    good["generation_profile"] = {"style": "prose", "phrasings": phrasings}
    assert repaired(good | {"nature_language": good["nature_language"].partition("4200")[0]}).record == good


def test_completing_a_text_does_not_spell_out_what_follows_from_the_trip():
    item = record("a", "we want to visit Far Sa", PAGODA, HOTEL_BUDGET)
    basics = [constraint.program for constraint in basic_constraints(Query.from_record(item).trip)]
    text = repaired(item | {"hard_logic_py": [*basics, PAGODA, HOTEL_BUDGET]}).text
    assert "900" in text and "room" not in text and "taxi" not in text


def test_a_catalog_sentence_that_completes_a_text_is_verified():
    [meals] = (kind.of() for kind in BUILTIN_KINDS.values() if "but the first and the last" in kind.en[0])
    query = repaired(record("a", "we want to visit Far Sa", PAGODA, HOTEL_BUDGET, meals.program))
    assert meals.text("en") in query.text and verify_text(query).status == "verified"


def test_restating_a_wish_keeps_those_between_its_words():
    text = f"we want to visit Far Sail Pagda. The accommodation budget is 900. Also visit {GORGE}."
    both = PAGODA.replace('"Far Sail Pagoda"', f'"Far Sail Pagoda", "{GORGE}"')
    repairer, query = Repairer(), Query.from_record(record("a", text, both, HOTEL_BUDGET))
    candidates = list(restatements(query, errors_in(repairer.audit(query)), repairer.catalog, freely=True))
    assert candidates and all("900" in candidate for candidate in candidates)


def test_a_model_mends_only_what_the_rules_could_not(cli, folder, tmp_path):
    good = older.english()[0]["nature_language"]
    flags = "--queries", folder, "--source", older.write_folder(tmp_path / "zh", older.chinese()), "--output-dir", "out"
    with ModelServer([good.replace("3 days", "5 days"), good, older.opinion()]) as server:
        for _ in range(2):
            outcome = cli("repair", *flags, "--json", *server.flags)
            assert (outcome.code, outcome.json["by_model"]) == (0, 1)
    assert changed(folder, tmp_path / "out/data")[ADDED]["nature_language"] == good
    assert len(server.requests) == 3 and "5" in server.requests[1].prompt


@pytest.mark.parametrize("answer", [Raw(402), "We are off to Suzhou.", "doubted"])
def test_a_failed_or_doubted_model_repair_leaves_the_record_alone(answer, cli, folder, tmp_path):
    doubting = older.auditor("want to", older.english()[0]["nature_language"])
    with ModelServer(doubting if answer == "doubted" else [answer]) as server:
        assert cli("repair", "--queries", folder, "--output-dir", "out", *server.flags).code == 1
    assert ADDED not in changed(folder, tmp_path / "out/data")
    assert read_lines(tmp_path / "out/unrepaired.jsonl")[0]["model_failure"]


def test_a_dry_run_counts_calls_and_writes_nothing(cli, folder, tmp_path):
    with ModelServer(["unused"]) as server:
        outcome = cli("repair", "--queries", folder, "--output-dir", "out", "--dry-run", "--json", *server.flags)
    assert outcome.json["usage"]["calls"] == 1 and not server.requests and not (tmp_path / "out").exists()


@given(st.text("ab '\"\\\n.(字", min_size=1))
def test_any_new_name_stays_one_string_of_its_program(name):
    program = with_strings(older.leaves_after("Old", "15:30"), {"Old": name})
    assert name in strings_in(program)


@given(st.text("ab 1.字"), st.text("ab 1.字"))
def test_a_diff_holds_both_texts(old, new):
    pieces = list(differences(old, new))
    assert "".join(piece for kind, piece in pieces if kind != "added") == old
    assert "".join(piece for kind, piece in pieces if kind != "removed") == new


def test_a_rename_spares_a_longer_name():
    query = Query.from_record(record("a", "Pine Inn, Pine Inn East", older.wants("attraction", "Pine Inn East")))
    assert renamed(query, "Pine Inn", "Elm Inn") == edited(query, f"{older.OPENING}Elm Inn, Pine Inn East")


def test_real_queries_lose_their_material_faults(cli, shared_data, tmp_path):
    labels = read_lines(shared_data / "queries/phase1_en_faults.jsonl")
    faulty = {line["uid"] for line in labels if any(not kind.startswith(("source", "style")) for kind in line["kinds"])}
    cli("repair", "--queries", shared_data / "queries/phase1_en.jsonl", "--output-dir", tmp_path / "out")
    mended = {change["uid"] for change in read_lines(tmp_path / "out/changes.jsonl")}
    assert len(mended & faulty) >= 47 and mended <= faulty
