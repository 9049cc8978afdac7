"""Each page's ```sh and ```python blocks run, in order, in an empty folder."""

import os
import pkgutil
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from scripts.write_reference import pages
from tripforge.queries import read_queries

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    steps = [
        f"subprocess.run(['bash', '-euc', {code!r}], check=True)" if language == "sh" else code
        for language, code in BLOCK.findall(text_of(page))
    ]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    program = "\n".join(["import subprocess", *steps])
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment, capture_output=True, check=False
    )
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]


def prose_of(page):
    return re.sub(r"```.*?```", "", text_of(page), flags=re.DOTALL)


def anchors_of(page):
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", re.sub(r"`[^`]*`", "", prose_of(page)))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readmes_sample_query_is_one_that_the_demo_builds(cli, tmp_path):
    assert cli("build", "--sandbox", "demo", "--num-records", 3, "--output-dir", tmp_path).code == 0
    for lang, page in product(("zh", "en"), ("README.md", "README.zh.md")):
        assert [query.text in text_of(ROOT / page) for query in read_queries(tmp_path / lang)].count(True) == 1


def test_the_reference_pages_are_what_the_code_says():
    stale = [page.name for page, text in pages().items() if text_of(page) != text]
    assert stale == [], "run scripts/write_reference.py"


def test_every_name_of_the_api_page_exists():
    names = re.findall(r"`(\w+(?:\.\w+)+)`", text_of(ROOT / "docs/python-api.md"))
    assert len(names) > 30 and all(callable(pkgutil.resolve_name(name)) for name in names)


def test_every_listed_option_has_help_and_shared_ones_have_one_meaning():
    page = pages()[ROOT / "docs/commands.md"]
    assert re.findall(r"^\| (`.*`) \| +(?:\[.*\] )?\|$", page, flags=re.MULTILINE) == []
    shared = re.findall(r"^\| (`.*?`) \|", page.partition("## Shared options")[2], flags=re.MULTILINE)
    assert len(shared) == len(set(shared)) > 10
