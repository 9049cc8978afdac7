import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tripforge

ROOT = Path(__file__).parents[2]


def python(*arguments, cwd=None):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, encoding="utf-8", check=False)


def test_every_exported_name_is_there_and_none_is_loaded_by_the_import():
    assert all(getattr(tripforge, name) for name in tripforge.__all__)
    loaded = python("-c", "import sys, tripforge; print(*sys.modules)").stdout.split()
    assert {"msgspec", "typer", "audit", "catalogs", "tripforge.evaluator"}.isdisjoint(loaded)


def test_the_main_jobs_take_text_for_paths_and_give_typed_results(tmp_path):
    built = tripforge.build(sandbox="demo", num_records=4, output_dir=f"{tmp_path}/out", splits="a,b", lang="zh")
    assert built.ok and built.manifest.splits == {"a": 2, "b": 2}
    assert tripforge.solve(f"{tmp_path}/out/zh", f"{tmp_path}/plans", sandbox="demo").solved == 4
    scores = tripforge.evaluate(f"{tmp_path}/out/zh", f"{tmp_path}/plans", sandbox="demo")
    assert scores["FPR"] == scores.summary()["FPR"] == 100


def test_the_package_runs_as_a_module():
    assert python("-m", "tripforge", "--version").stdout == f"tripforge {tripforge.__version__}\n"


@pytest.mark.parametrize("own", ["audit.py", "translation/__init__.py"])
def test_a_users_module_that_hides_one_of_ours_is_named_and_not_run(tmp_path, own):
    (tmp_path / own).parent.mkdir(exist_ok=True)
    (tmp_path / own).write_text("raise SystemExit('it ran')", encoding="utf-8")
    message = f"{tmp_path / Path(own).parts[0]} hides tripforge's own package"
    command = python("-m", "tripforge", "build", "--sandbox", "demo", cwd=tmp_path)
    assert command.returncode == 2 and message in command.stderr and len(command.stderr.splitlines()) == 1
    assert message in python("-c", "import tripforge; tripforge.build", cwd=tmp_path).stderr


def test_ctrl_c_at_start_up_gives_one_line(tmp_path):
    (tmp_path / "typer.py").write_text("raise KeyboardInterrupt", encoding="utf-8")
    done = python("-m", "tripforge", "--help", cwd=tmp_path)
    assert done.returncode == 130 and done.stderr.startswith("Interrupted") and len(done.stderr.splitlines()) == 1


def imported_modules(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_the_declared_dependencies_are_the_imported_ones():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    project, packages = settings["project"], settings["tool"]["importlinter"]["root_packages"]
    modules = {module for package in packages for module in imported_modules(package)}
    distributions = packages_distributions()
    imported = {
        canonicalize_name(distributions.get(module, [module])[0])
        for module in modules - sys.stdlib_module_names - {"_typeshed", *packages}
    }

    def names(requirements):
        return {canonicalize_name(Requirement(requirement).name) for requirement in requirements}

    optional = [extra for name, extra in project["optional-dependencies"].items() if name != "dev"]
    assert imported - names(project["dependencies"]) <= set().union(*map(names, optional))
    assert names(project["dependencies"]) <= imported


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "contests"}, "Choose one of traveller"),
        ({"style": "lsit"}, "Choose one of list, prose"),
        ({"lang": "fr"}, "Choose one of zh, en, both"),
        ({"num_records": "3"}, "a whole number"),
        ({"num_record": 3}, "Did you mean 'num_records'"),
        ({"disable_generators": "nothing"}, "no constraint family 'nothing'"),
    ],
)
def test_a_keyword_is_checked_as_its_flag_is(tmp_path, settings, message):
    with pytest.raises(tripforge.InputError, match=message):
        tripforge.build(sandbox="demo", output_dir=tmp_path, **settings)
