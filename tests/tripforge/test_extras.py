import sys

import pytest

from tripforge.errors import InputError
from tripforge.workers import parallel_map


@pytest.fixture
def default_install(monkeypatch):
    """The extras' packages cannot be imported, and neither can our modules that have imported them already."""
    optional = {"distributed", "dotenv", "mcp", "starlette", "uvicorn", "xlsxwriter"}
    for name in optional | {name for name in sys.modules if name.partition(".")[0] in optional}:
        monkeypatch.setitem(sys.modules, name, None)
    for name in ("tripforge.loopback", "translation.review.server", "trials.tools.http", "trials.tools.mcp"):
        monkeypatch.delitem(sys.modules, name, raising=False)


@pytest.fixture
def queries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "queries.jsonl"
    file.write_text(
        '{"uid": "a", "start_city": "Beijing", "target_city": "Shanghai", "days": 2, "people_number": 1,'
        ' "nature_language": "", "hard_logic_py": []}\n'
    )
    return file


@pytest.mark.usefixtures("default_install")
class TestADefaultInstall:
    @pytest.mark.parametrize("command", ["serve", "mcp"])
    def test_a_tool_server_names_its_extra(self, cli, command):
        outcome = cli("tools", command, "--sandbox", "demo")
        assert outcome.code == 2
        assert "pip install '.[agents]'" in outcome.err

    @pytest.mark.parametrize("command", [["serve"], ["export", "--output", "review.xlsx"]])
    def test_the_review_names_its_extra(self, cli, queries, command):
        outcome = cli("review", *command, "--queries", queries)
        assert outcome.code == 2
        assert "pip install '.[review]'" in outcome.err
        assert not queries.with_name("review.xlsx").exists()

    @pytest.mark.parametrize("name", ["review.csv", "review.xlf"])
    def test_the_other_review_formats_need_no_extra(self, cli, queries, name):
        assert cli("review", "export", "--queries", queries, "--output", name).code == 0
        assert queries.with_name(name).exists()

    def test_a_cluster_names_its_extra(self):
        with pytest.raises(InputError, match=r"\.\[cluster\]"):
            list(parallel_map(abs, [1], scheduler="tcp://127.0.0.1:1"))
