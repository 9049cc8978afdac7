import json

import pytest

from synthetic_query_generation import PlansConfig, SplitConfig, generate_plans, generate_split


@pytest.fixture
def make(demo_zh, tmp_path):
    """Generate a demo dataset and give its manifest and its records in order."""

    def generate(folder="out", **settings):
        out = tmp_path / folder
        manifest = generate_split(SplitConfig(output_dir=out, **{"workers": 1} | settings), demo_zh, out)
        uids = (out / "uids.txt").read_text(encoding="utf-8").split()
        return manifest, [json.loads((out / "data" / f"{uid}.json").read_bytes()) for uid in uids]

    return generate


@pytest.fixture(scope="session")
def demo_plans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    generate_plans(PlansConfig(output_dir=folder, sandbox="demo", num_records=12))
    return folder
