import os
import shutil
import sys
import tempfile
import time

import pytest

from audit.dataset import audit_dataset
from tests.support.datasets import edited, write_dataset
from tests.support.hubs import HuggingFace, ModelScope, sdk_environment

# The SDKs read their settings when they are imported, so this happens at collection, before any test can import them.
HUBS = HuggingFace(), ModelScope()
_HOME = tempfile.TemporaryDirectory(prefix="hub-homes-")
os.environ.update(sdk_environment(*HUBS, _HOME.name))
_guarding = []


def _refuse_other_hosts(event, arguments):
    if _guarding and event in ("socket.connect", "socket.getaddrinfo"):
        address = arguments[1] if event == "socket.connect" else arguments
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            pytest.fail(f"A test reached for {address[0]}")


sys.addaudithook(_refuse_other_hosts)


@pytest.fixture(autouse=True)
def loopback_only():
    _guarding.append(True)
    yield
    _guarding.clear()


@pytest.fixture(scope="session")
def running_hubs():
    from huggingface_hub import constants

    assert HUBS[0].url == constants.ENDPOINT, "huggingface_hub was imported before its endpoint was set"
    yield [hub.start() for hub in HUBS]
    for hub in HUBS:
        hub.shutdown()
        hub.server_close()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are noted and not taken."""
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    return pauses


@pytest.fixture
def hubs(running_hubs, waits):
    for hub in running_hubs:
        hub.reset()
    return running_hubs


@pytest.fixture(params=[0, 1], ids=[hub.name for hub in HUBS])
def hub(request, hubs):
    return hubs[request.param]


@pytest.fixture(scope="session")
def built(tmp_path_factory, demo_zh, demo_en):
    """Audited datasets in zh/ and en/: r0 to r2 are the split train, and r3 is test."""
    root = tmp_path_factory.mktemp("built")
    for sandbox in (demo_zh, demo_en):
        with edited(write_dataset(root / sandbox.lang, sandbox) / "manifest.json") as manifest:
            seed = 987654321987654321
            manifest |= {"seed": seed, "settings": {"seed": seed, "min_days": 2, "key_quota": {"total_budget": 1}}}
        assert audit_dataset(root / sandbox.lang, sandbox).passed
    return root


@pytest.fixture
def built_copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "built")


@pytest.fixture
def sandbox_copy(demo_zh, tmp_path):
    return shutil.copytree(demo_zh.root.parent, tmp_path / "sandbox")


@pytest.fixture(scope="session")
def load_dataset():
    import datasets

    datasets.config.USE_PARQUET_EXPORT = False
    assert HUBS[0].url == datasets.config.HF_ENDPOINT and not datasets.config.HF_UPDATE_DOWNLOAD_COUNTS
    return datasets.load_dataset
