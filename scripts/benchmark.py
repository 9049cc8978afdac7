"""Time every command and its Python call. The method is in docs/performance.md."""

import compileall
import math
import os
import platform
import re
import sys
import sysconfig
import time
from pathlib import Path
from typing import Annotated

import msgspec
import typer
from benchmarks.cases import CASES, UPSTREAM_CASES
from benchmarks.inputs import Sources
from benchmarks.model import SIZES, Case, Result
from benchmarks.processes import ROOT
from benchmarks.runner import measure_all
from benchmarks.tables import Tables

from tripforge.console import OutputDirOption
from tripforge.errors import InputError, did_you_mean
from tripforge.launch import run
from tripforge.outputs import output_folder
from tripforge.reading import read_json, read_text
from tripforge.workers import default_workers
from tripforge.writing import write_json, write_text

_PAGE = ROOT / "docs/performance.md"
_TABLES = re.compile(r"(?<=<!-- benchmark:start -->\n).*(?=<!-- benchmark:end -->)", re.DOTALL)


def _chosen(flag: str, text: str, known: list[str]) -> list[str]:
    """The known names that `text` lists, whole or by their first words."""
    chosen = []
    for word in map(str.strip, text.split(",")):
        names = [word] if word in known else [name for name in known if name.startswith(f"{word}-")]
        if not names:
            raise InputError(f"{flag} has no {word!r}.{did_you_mean(word, known)} It takes: {', '.join(known)}.")
        chosen += names
    return chosen


def _named_cases(only: str | None, cases: list[Case]) -> list[Case]:
    names = _chosen("--only", only, [case.name for case in cases]) if only else []
    return [case for case in cases if case.name in names]


def _outcome(result: Result) -> str:
    return f"{result.cost.figure:.3g}" if result.cost else result.status


def _compile_bytecode() -> None:
    """As pip does on installing. Files that are up to date are passed over."""
    packages = [file.parent for file in ROOT.glob("*/py.typed")]
    for folder in (Path(sysconfig.get_path("purelib")), *packages, ROOT / "scripts"):
        compileall.compile_dir(folder, quiet=2, workers=0)


def _machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", read_text(cpuinfo)) if cpuinfo.exists() else None
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    hardware = f"{model[1] if model else platform.machine()}, {default_workers()} cores, {gigabytes:.0f} GB"
    return f"{hardware}, {platform.system()}, Python {platform.python_version()}"


def _saved_results(file: Path) -> dict[tuple[str, str, str], Result]:
    saved = read_json(file)["results"] if file.exists() else []
    return {(result.case, result.size, result.way): result for result in msgspec.convert(saved, list[Result])}


def benchmark(
    data: Annotated[Path | None, typer.Option(exists=True, help="The test data. Default: the demo sandbox.")] = None,
    only: Annotated[str, typer.Option(metavar="NAME,...", help="These cases; `audit` takes every audit-*.")] = "",
    sizes: Annotated[str, typer.Option(metavar="SIZE,...", help="These sizes.")] = ",".join(SIZES),
    repeat: Annotated[int, typer.Option(min=1, help="Report the median of this many runs.")] = 1,
    minutes: Annotated[float, typer.Option(min=0, help="Skip runs that would end later; 0 for no limit.")] = 14,
    upstream: Annotated[Path | None, typer.Option(exists=True, help="A ChinaTravel checkout to time too.")] = None,
    upstream_python: Annotated[Path | None, typer.Option(exists=True, help="Its Python. Default: this one.")] = None,
    output_dir: OutputDirOption = Path("artifacts/benchmark"),
    keep: Annotated[bool, typer.Option("--keep", help="Keep the saved results of what is not run now.")] = False,
    compile_first: Annotated[bool, typer.Option("--compile/--no-compile", help="Compile bytecode first.")] = True,
    write_docs: Annotated[bool, typer.Option("--write-docs", help="Put the tables in docs/performance.md.")] = False,
) -> None:
    """Print CPU time, wall time and peak memory as Markdown, and save them as JSON. Exits 1 if a case failed."""
    runs_a_part = bool(only) or sizes != ",".join(SIZES)
    if write_docs and (not data or (runs_a_part and not keep)):
        raise InputError("--write-docs needs --data, and --keep if only some cases or sizes are run.")
    every_case = [*CASES, *UPSTREAM_CASES]
    cases = _named_cases(only, every_case) or (every_case if upstream else list(CASES))
    wanted_sizes = _chosen("--sizes", sizes, list(SIZES))
    label = "full" if data else "demo"
    results_file = output_dir / f"results-{label}.json"
    python = str((upstream_python or Path(sys.executable)).absolute())  # resolved, it would leave its venv
    deadline = time.monotonic() + (minutes * 60 or math.inf)
    sources = Sources(
        output_dir.resolve() / label, data and data.resolve(), upstream and upstream.resolve(), python, deadline
    )
    if compile_first:
        _compile_bytecode()
    with output_folder(sources.cache, "benchmark", beside_others=True):
        results = _saved_results(results_file) if keep else {}
        for result in measure_all(cases, wanted_sizes, sources, repeat):
            key = result.case, result.size, result.way
            if result.status != "skipped" or key not in results:
                results[key] = result
            print(*key, _outcome(result), result.note, file=sys.stderr, flush=True)
            write_json(results_file, {"format_version": 1, "machine": _machine(), "results": list(results.values())})
    text = f"Measured on {_machine()}.\n\n{Tables(every_case, results.values()).markdown(with_goals=bool(data))}"
    print(text, end="")
    if write_docs:
        write_text(_PAGE, _TABLES.sub(lambda _: text, read_text(_PAGE)))
    raise typer.Exit(any(result.status == "failed" for result in results.values()))


if __name__ == "__main__":
    run(benchmark)
