"""Repositories in the layout of ChinaTravel's own, for the stand-in hubs to serve. The queries are made up."""

import json

from sandbox_export.hubs.repo import repository_class
from tests.support.hubs import sha256
from tests.support.releases import contents, trip, zip_bytes
from tripforge.sandbox import locate_databases
from tripforge.writing import csv_text

CARD = b"---\nlicense: cc-by-nc-sa-4.0\n---\n# Card\n"
ROWS = {"easy": 300, "medium": 150, "human": 154, "preference_base50": 50, "human1000": 1000}
ROWS |= {"phase2/part-00000": 1000, "phase2/part-00001": 1000, "phase2/competition_test": 100}


def official(hub, part):
    return repository_class(hub.name).official[part]


def official_sandbox(more_entries=None, sandbox="demo"):
    """A sandbox as ChinaTravel publishes its own, with a card that was edited after the manifest."""
    files = {}
    for lang, root in locate_databases(sandbox).items():
        tree = contents(root)
        entries = {f"{root.name}/{path}": data for path, data in tree.items()}
        files[f"raw/ChinaTravel_sandbox_{lang}.zip"] = zip_bytes(entries | (more_entries or {}))
        files[f"manifests/SHA256SUMS.{lang}"] = "".join(f"{sha256(d)}  {p}\n" for p, d in tree.items()).encode()
    manifest = {
        "schema_version": 1,
        "release_version": "2026.08.2",
        "unknown_key": True,
        "raw_archives": {lang: f"raw/ChinaTravel_sandbox_{lang}.zip" for lang in locate_databases(sandbox)},
        "files": {p: {"size": len(d), "sha256": sha256(d)} for p, d in (files | {"README.md": b"old"}).items()},
    }
    return files | {"release_manifest.json": json.dumps(manifest).encode(), "README.md": CARD, "notes.md": b"unlisted"}


def table(name, count):
    uids = [f"{name[-5:]}{number}" for number in range(count)]
    if name == "human1000":
        return csv_text([["uid", "nature_language"], *([uid, "想去上海玩两天，\n预算不多"] for uid in uids)]).encode()
    encode = json.dumps if name.startswith("phase2") else repr
    rows = ([*trip(uid).values(), encode(["result=True"])] for uid in uids)
    return csv_text([[*trip("a"), "hard_logic_py"], *rows]).encode()


def official_queries():
    return {f"{name}.csv": table(name, count) for name, count in ROWS.items()} | {"README.md": CARD}
