import io
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from tripforge.sandbox import open_sandbox
from tripforge_cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The shared test data; a test that asks for it is skipped without it."""
    if not os.environ.get("TRIPFORGE_TEST_DATA"):
        pytest.skip("TRIPFORGE_TEST_DATA is not set")
    return Path(os.environ["TRIPFORGE_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def full_sandbox(shared_data):
    return open_sandbox(shared_data / "sandbox", "zh")


@pytest.fixture(scope="session")
def demo_zh():
    return open_sandbox("demo", "zh")


@pytest.fixture(scope="session")
def demo_en():
    return open_sandbox("demo", "en")


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's sandbox, caches, model or keys."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "CHINATRAVEL_", "BENCHMARK_", "TRIPFORGE_SANDBOX")) or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TRIPFORGE_HOME", str(tmp_path_factory.mktemp("home")))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def cli():
    """Run `tripforge` in this process: `cli("evaluate", "--json", ...)` gives its exit code and output."""

    def invoke(*arguments):
        streams = [io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2)]
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
            patch.setattr(sys, "stdout", streams[0])
            patch.setattr(sys, "stderr", streams[1])
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *(stream.buffer.getvalue().decode() for stream in streams))

    return invoke
