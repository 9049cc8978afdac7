import gzip
import json
import shutil

import pytest

from audit.dataset import inspect_dataset
from tests.support.model_server import ModelServer, Raw
from tests.support.translating import copy_demo, edit_csv, tree_bytes, write_queries
from translation import jobs
from translation.dataset import translate_dataset
from translation.glossary import open_glossary
from translation.names import has_chinese
from translation.polish import polish_queries
from translation.programs import translate_program
from translation.queries import translate_queries, translate_query
from tripforge.queries import Query, read_queries
from tripforge.workers import parallel_map

RELEASED = ("uid", "start_city", "target_city", "days", "people_number", "hard_logic_py", "nature_language")


@pytest.fixture(scope="module")
def glossary():
    return open_glossary("demo")


@pytest.fixture(scope="module")
def built(cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("built")
    flags = "--sandbox", "demo", "--preset", "contest", "--num-records", 10, "--workers", 1
    assert cli("build", *flags, "--output-dir", out).code == 0
    return out


def dataset_bytes(folder):
    return {name: data for name, data in tree_bytes(folder).items() if not name.startswith((".", "audit/", "findings"))}


def test_a_dataset_is_translated_whole_and_passes_the_english_audit(built, demo_en, tmp_path):
    result = translate_queries(built / "zh", tmp_path / "en", "demo", workers=1)
    assert len(result.translated) == 10 and not result.findings
    assert inspect_dataset(tmp_path / "en", demo_en, workers=1).passed
    assert dataset_bytes(tmp_path / "en") == dataset_bytes(built / "en")
    for name, data in dataset_bytes(tmp_path / "en").items():
        assert name == "manifest.json" or not has_chinese((gzip.decompress(data) if ".gz" in name else data).decode())
    manifest = json.loads((tmp_path / "en/manifest.json").read_bytes())
    assert (manifest["lang"], manifest["sandbox_fingerprint"]) == ("en", demo_en.fingerprint)
    assert not has_chinese(json.dumps(manifest["constraint_template_examples"], ensure_ascii=False))


def test_a_travellers_records_are_translated_with_no_chinese_left(cli, tmp_path):
    cli("build", "--sandbox", "demo", "--preset", "traveller", "--num-records", 10, "--output-dir", tmp_path / "built")
    result = translate_queries(tmp_path / "built/zh", tmp_path / "en", "demo", workers=1)
    assert (result.texts, result.findings) == ({"rule": 10}, [])
    assert dataset_bytes(tmp_path / "en") == dataset_bytes(tmp_path / "built/en")


def test_workers_and_a_resumed_run_change_no_byte(built, glossary, demo_en, tmp_path, monkeypatch):
    def run(name, workers):
        translate_dataset(built / "zh", tmp_path / name, glossary, demo_en, rejudge=False, workers=workers)
        return tree_bytes(tmp_path / name)

    clean = run("clean", 1)
    shutil.copytree(tmp_path / "clean", tmp_path / "killed")
    journal = tmp_path / "killed/.translation.jsonl"
    journal.write_bytes(journal.read_bytes()[:-400])
    kept, lost = (tmp_path / "killed/data" / f"{uid}.json" for uid in clean["uids.txt"].decode().split()[:2])
    lost.unlink()
    inode = kept.stat().st_ino
    assert run("killed", 1) == clean and kept.stat().st_ino == inode
    monkeypatch.setattr(jobs, "parallel_map", lambda job, tasks, **_: parallel_map(job, tasks, workers=2, chunk_size=2))
    assert run("parallel", 2) == clean


def test_a_released_record_is_rendered_again_from_its_programs_and_text(built, glossary):
    for source, twin in zip(read_queries(built / "zh"), read_queries(built / "en"), strict=True):
        bare = {name: source.record[name] for name in RELEASED}
        assert translate_query(Query.from_record(bare), glossary).record == {n: twin.record[n] for n in RELEASED}
        city = source.trip.target_city
        assert tuple(translate_program(program, glossary, city) for program in source.programs) == twin.programs
        edited = Query.from_record(source.record | {"nature_language": f"{source.text}另外不要早起。"})
        assert translate_query(edited, glossary).findings[0].code == "needs_model"


def test_a_record_whose_proof_fails_in_english_is_left_out(built, tmp_path):
    both = copy_demo(tmp_path / "both", "zh", "en")
    city = read_queries(built / "en")[0].trip.target_city
    table = both / "database_en/attractions" / city.lower() / "attractions.csv"
    edit_csv(table, lambda rows: [row.update(price="9999") for row in rows])
    result = translate_queries(built / "zh", tmp_path / "en", both, workers=1)
    assert set(result.untranslated) == {q.uid for q in read_queries(built / "en") if q.trip.target_city == city}
    assert {finding.origin for finding in result.findings} == {"translation"}
    assert (tmp_path / "en/uids.txt").read_text().split() == result.translated

    queries = write_queries(tmp_path / "queries.jsonl", *read_queries(built / "zh"))
    compared = translate_queries(queries, tmp_path / "plans", both, plans=built / "zh/seed_plans", workers=1)
    assert set(compared.untranslated) == set(result.untranslated)
    assert {finding.code for finding in compared.findings} == {"verdict_changed"}


def test_polish_keeps_only_rewrites_that_the_checker_accepts(built, glossary, demo_zh, tmp_path):
    first, *others = read_queries(built / "zh")

    def answer(request):
        text = request.messages[1]["content"]
        return f"您好！{text}" if text == first.text else "我们九个人从南京去武汉玩九天。"

    with ModelServer(answer) as server:
        run = polish_queries(built / "zh", tmp_path / "out", server.model())
    assert run.summary() == {"polished": 1, "unchanged": 9}
    polished, *unchanged = read_queries(tmp_path / "out")
    assert polished.text == f"您好！{first.text}" and [q.text for q in unchanged] == [q.text for q in others]
    assert inspect_dataset(tmp_path / "out", demo_zh, workers=1).passed
    assert translate_query(polished, glossary).record == translate_query(first, glossary).record


def test_polish_needs_a_model_and_an_outage_is_not_a_verdict(cli, built, tmp_path):
    command = "generate", "polish", "--queries", built / "en", "--output-dir", tmp_path / "out", "--json"
    assert cli(*command).code == 2
    with ModelServer([Raw(402)]) as server:
        run = cli(*command, *server.flags)
    assert (run.code, run.json["finding_counts"]) == (1, {"model_unanswered": 10})
