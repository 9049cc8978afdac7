"""The inputs that cases name. Each is made when first asked for, outside the timing, and then kept."""

import math
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from benchmarks import stand_ins
from benchmarks.model import Skipped
from benchmarks.processes import TRIPFORGE, run_metered
from benchmarks.scaling import drawn, renumbered, repeat_dataset, repeat_places
from tripforge.queries import Record, iter_queries
from tripforge.reading import iter_jsonl, read_json, read_text
from tripforge.sandbox import locate_databases
from tripforge.writing import write_json, write_jsonl

_HUBS = ("huggingface:tester/benchmark", "modelscope:tester/benchmark")
_VALID_PLANS = 300
_DEEPPLANNING_RUN = "deepplanning/sample/results/minimax-m2.5_zh"
_DEEPPLANNING_TASK = "17"  # the Chinese task that comes with its full distance matrix


@dataclass(frozen=True)
class Sources:
    cache: Path
    data: Path | None = None
    checkout: Path | None = None
    checkout_python: str = ""
    deadline: float = math.inf  # on the monotonic clock


@dataclass
class Inputs:
    """The inputs of one run, of `n` items each."""

    sources: Sources
    n: int
    scratch: Path
    servers: ExitStack
    variables: dict[str, str] = field(default_factory=dict)  # for the environment of the run

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)

    @property
    def out(self) -> Path:
        return self.scratch / "out"

    def keep_output_as(self, name: str) -> None:
        path = self.sources.cache / f"{name}-{self.n}"
        shutil.rmtree(path, ignore_errors=True)
        self.out.rename(path)

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.sources.cache / name
        if not path.exists():
            make(self.scratch / name)
            (self.scratch / name).rename(path)
        return path

    def _tripforge(self, *arguments: object) -> None:
        run_metered([*TRIPFORGE, *map(str, arguments)], self.scratch, self.variables, self.sources.deadline)

    def _output_of(self, name: str, *arguments: object) -> Path:
        return self._made(name, lambda path: self._tripforge(*arguments, "--output-dir", path))

    def _repeated(self, name: str, records: Callable[[], Iterable[Record]]) -> Path:
        return self._made(f"{name}-{self.n}.jsonl", lambda path: write_jsonl(path, renumbered([*records()], self.n)))

    def _queries(self, name: str, *files: Path) -> Path:
        def records() -> list[Record]:
            return sorted((query.record for file in files for query in iter_queries(file)), key=lambda r: r["uid"])

        return self._repeated(name, records)

    @property
    def data(self) -> Path:
        if not self.sources.data:
            raise Skipped("needs --data")
        return self.sources.data

    # Sandboxes

    @property
    def sandbox(self) -> Path | str:
        return self.data / "sandbox" if self.sources.data else "demo"

    @property
    def grown_sandbox(self) -> Path:
        """The Chinese database with `n` copies of every place; that of the demo for 0."""
        database = locate_databases(self.sandbox if self.n else "demo")["zh"]
        if self.n <= 1:
            return database
        return self._made(f"places-{self.n}", lambda path: repeat_places(database, self.n, path / "database"))

    @property
    def bilingual_sandbox(self) -> Path:
        return self._output_of(f"bilingual-{self.n}", "translate", "sandbox", "--sandbox", self.grown_sandbox)

    @property
    def sandbox_release(self) -> Path:
        return self._output_of(f"sandbox-release-{self.n}", "release", "sandbox", "--sandbox", self.bilingual_sandbox)

    @property
    def edited_sandbox(self) -> Path:
        """`bilingual_sandbox` without the last hotel of each city."""

        def make(folder: Path) -> None:
            shutil.copytree(self.bilingual_sandbox, folder)
            for file in folder.glob("*/accommodations/*/*.csv"):
                file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-1]))

        return self._made(f"edited-{self.n}", make)

    # Generated splits

    def _build(self, name: str, count: int, *flags: object) -> Path:
        return self._output_of(f"{name}-{count}", "build", "--sandbox", self.sandbox, "--num-records", count, *flags)

    @property
    def split(self) -> Path:
        return self._build("split", self.n, "--lang", "zh")

    @property
    def sample(self) -> Path:
        """One bilingual split, whatever `n` is. A hundred records hold every constraint key."""
        return self._build("sample", 100 if self.sources.data else 10, "--lang", "both", "--seed", 1)

    @property
    def own_queries(self) -> Path:
        split = self.sample if self.n <= 100 else self._build("split", 2_000, "--lang", "zh")
        return self._queries("own", split / "zh/data")

    @property
    def repeated_dataset(self) -> Path:
        return self._made(f"dataset-{self.n}", partial(repeat_dataset, self.sample / "zh", self.n))

    @property
    def query_release(self) -> Path:
        return self._output_of(f"query-release-{self.n}", "release", "queries", self.repeated_dataset)

    # Other people's queries and plans; without --data, the sample's

    def _real_queries(self, lang: str, *names: str) -> Path:
        if not self.sources.data:
            return self._queries(f"own-{lang}", self.sample / lang / "data")
        return self._queries("+".join(names), *(self.data / f"queries/{name}.jsonl" for name in names))

    @property
    def chinese(self) -> Path:
        return self._real_queries("zh", "aic_zh")

    @property
    def english(self) -> Path:
        return self._real_queries("en", "phase1_en")

    def _twins(self, lang: str) -> Path:
        """One language of the real queries that exist in both."""
        files = {side: self.data / f"queries/phase1_{side}.jsonl" for side in ("zh", "en")}
        records = {side: {query.uid: query.record for query in iter_queries(file)} for side, file in files.items()}
        uids = sorted(records["zh"].keys() & records["en"].keys())
        return self._repeated(f"twins-{lang}", lambda: (records[lang][uid] for uid in uids))

    @property
    def chinese_twins(self) -> Path:
        return self._twins("zh")

    @property
    def english_twins(self) -> Path:
        return self._twins("en")

    @property
    def contest(self) -> Path:
        return self._real_queries("zh", "aic_zh", "phase1_zh")

    @property
    def requests(self) -> Path:
        """Texts that people wrote, with no trip or program."""
        file = self.data / "queries/human1000_zh.jsonl"
        return self._repeated("requests", lambda: (record for _, record in iter_jsonl(file)))

    @property
    def free_form(self) -> Path:
        return self._queries("easy_human_zh", self.data / "queries/easy_human_zh.jsonl")

    @cached_property
    def _cases(self) -> list[Record]:
        if self.sources.data:
            return [case for _, case in iter_jsonl(self.data / "conformance/cases.jsonl.gz")]
        folder = self.sample / "zh"
        return [
            {"query": query.record, "plan": read_json(folder / f"seed_plans/{query.uid}.json")}
            for query in iter_queries(folder / "data")
        ]

    @property
    def case_queries(self) -> Path:
        return self._repeated("case-queries", lambda: (case["query"] for case in self._cases))

    @property
    def case_plans(self) -> Path:
        return self._repeated("case-plans", lambda: ({"plan": case["plan"]} for case in self._cases))

    @property
    def valid_plans(self) -> Path:
        """Plans for `n` records, if each is used `variants` times."""
        if not self.sources.data:
            return self._output_of(f"plans-{self.n}", "generate", "plans", "--sandbox=demo", "--num-records", self.n)
        plans = [plan for _, plan in iter_jsonl(self.data / "plans/valid_zh.jsonl.gz")]
        count = min(self.n, _VALID_PLANS)
        return self._made(f"valid-{count}.jsonl", lambda path: write_jsonl(path, drawn(plans, count)))

    @property
    def variants(self) -> int:
        """With some to spare where plans are used again, since a plan may give no new record."""
        return 1 if self.n <= _VALID_PLANS else 2 + self.n // _VALID_PLANS

    @property
    def sheet(self) -> Path:
        export = partial(self._tripforge, "review", "export", "--queries", self.english, "--status=all", "--output")
        return self._made(f"sheet-{self.n}.xlsx", export)

    # DeepPlanning

    @property
    def deepplanning(self) -> Path:
        """One real task with its tables and plan, `n` times over, and `n` real reports."""
        source, task_id = self.data / "deepplanning", _DEEPPLANNING_TASK
        results = self.data / _DEEPPLANNING_RUN

        def make(folder: Path) -> None:
            task = next(task for task in read_json(source / "travelplanning_query_zh.json") if task["id"] == task_id)
            write_json(folder / "tasks.json", [task | {"id": str(number)} for number in range(self.n)])
            for name in ("reports", "plans"):
                (folder / name).mkdir()
            for number, report in enumerate(drawn(sorted(results.glob("reports/*.txt")), self.n)):
                tables = source / f"sample/database/database_zh/id_{task_id}"
                for file in tables.glob("*/*.csv"):
                    copy = folder / f"database/database_zh/id_{number}" / file.relative_to(tables)
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)
                shutil.copyfile(report, folder / f"reports/id_{number}.txt")
                plan = results / f"converted_plans/id_{task_id}_converted.json"
                shutil.copyfile(plan, folder / f"plans/id_{number}_converted.json")

        return self._made(f"deepplanning-{self.n}", make)

    # Stand-ins

    @cached_property
    def hubs(self) -> list[str]:
        """The addresses of a repository on each of two empty hubs."""
        self.variables |= stand_ins.start_hubs(self.servers, self.scratch / "hubs")
        return list(_HUBS)

    @cached_property
    def published(self) -> str:
        """The repository on the Hugging Face stand-in that holds `query_release`."""
        self._tripforge("release", "publish", self.query_release, "--to", self.hubs[0])
        self.variables["HF_HOME"] += "-fetch"
        return self.hubs[0].partition(":")[2]

    @cached_property
    def echo_model(self) -> str:
        return stand_ins.start_model(self.servers, stand_ins.echo)

    @cached_property
    def slow_model(self) -> str:
        return stand_ins.start_model(self.servers, stand_ins.echo, delay=0.5)

    @cached_property
    def travel_agent(self) -> str:
        plan = read_json(min(self.sample.glob("zh/seed_plans/*.json")))
        return stand_ins.start_model(self.servers, stand_ins.agent(plan, "attractions_types", city="北京"))

    @cached_property
    def deepplanning_agent(self) -> str:
        report = read_text(self.data / _DEEPPLANNING_RUN / f"reports/id_{_DEEPPLANNING_TASK}.txt")
        city = read_json(self.deepplanning / "tasks.json")[0]["meta_info"]["dest"][0]
        script = stand_ins.agent(f"<plan>{report}</plan>", "recommend_attractions", city=city)
        return stand_ins.start_model(self.servers, script)

    @property
    def upstream(self) -> tuple[str, Path]:
        if not self.sources.checkout or not self.sources.data:
            raise Skipped("needs --upstream and --data")
        return self.sources.checkout_python, self.sources.checkout
