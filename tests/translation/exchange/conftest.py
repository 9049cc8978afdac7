import json

import pytest
from translate.storage.xliff import xlifffile

from tests.support import older_queries as older


class Release:
    """Queries reviewed through the commands with the Translate Toolkit as the translator's tool."""

    def __init__(self, cli, folder, chinese, english):
        self.cli, self.folder = cli, folder
        self.inputs = ["--queries", older.write_folder(folder / "en", english), "--sandbox", "demo"]
        self.inputs += ["--source", older.write_folder(folder / "zh", chinese)]

    def export(self, name="review.xlf", *options):
        run = self.cli("review", "export", *self.inputs, "--output", self.folder / name, "--overwrite", *options)
        assert run.code == 0
        return self.folder / name

    def units(self, *options):
        self.store = xlifffile.parsefile(str(self.export("review.xlf", *options)))
        return {unit.xmlelement.get("resname"): unit for unit in self.store.units}

    def apply(self, file=None):
        if file is None:
            file = self.folder / "review.xlf"
            file.write_bytes(bytes(self.store))
        return self.cli("review", "apply", *self.inputs, "--sheet", file, "--output-dir", self.folder / "out", "--json")

    def written(self, uid):
        return json.loads((self.folder / f"out/data/{uid}.json").read_bytes())


@pytest.fixture
def release(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, chinese, english: Release(cli, tmp_path / name, chinese, english)


@pytest.fixture
def faulty(release):
    return release("first", older.chinese(), older.english())
