"""Figures taken inside a process, or from a running server. Each function returns its figure, or that and a note."""

import asyncio
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, TypeVar
from urllib.request import Request, urlopen

from benchmarks.processes import TRIPFORGE
from tripforge.evaluator import Evaluator
from tripforge.queries import Query, read_queries
from tripforge.reading import iter_jsonl, read_json, read_text
from tripforge.sandbox import open_sandbox

Item = TypeVar("Item")
Figure = tuple[float, str]


def mean_cpu_ms(job: Callable[[Item], object], items: Iterable[Item]) -> float:
    listed, start = list(items), time.process_time()
    for item in listed:
        job(item)
    return (time.process_time() - start) / len(listed) * 1000


def _waits_ms(calls: Iterable[Callable[[], object]]) -> Figure:
    waits = []
    for call in calls:
        start = time.perf_counter()
        call()
        waits.append((time.perf_counter() - start) * 1000)
    return max(waits), f"slowest of {len(waits):,} requests; median {statistics.median(waits):.1f} ms"


def first_sight(split: Path, sandbox: Path | str) -> Figure:
    """Judge each record's seed plan by its last six programs. Only the sandbox has been seen before."""
    cases = []
    for query in read_queries(split / "data"):
        plan = read_json(split / f"seed_plans/{query.uid}.json")
        cases.append((Query.from_record(query.record | {"hard_logic_py": list(query.programs[-6:])}), plan))
    evaluator = Evaluator(open_sandbox(sandbox, "zh"))

    def judge(case: tuple[Query, Any]) -> None:
        if not evaluator.judge(*case).valid:
            raise ValueError(f"The seed plan of {case[0].uid} is not valid.")

    one_a_city = {query.trip.target_city: (query, plan) for query, plan in cases}
    mean_cpu_ms(judge, one_a_city.values())
    unseen = [case for case in cases if case[0] is not one_a_city[case[0].trip.target_city][0]]
    return mean_cpu_ms(judge, unseen), f"after {len(one_a_city)} others have loaded their cities"


def reward(split: Path, sandbox: Path | str) -> Figure:
    """Score each record's seed plan, given as a model's reply."""
    from tripforge import Reward

    queries = read_queries(split / "data")
    replies = [(query.record, read_text(split / f"seed_plans/{query.uid}.json")) for query in queries]
    score = Reward(sandbox=sandbox).score
    return mean_cpu_ms(lambda reply: score(*reply), replies), "loading the cities included"


def seed_plan(queries: Path, sandbox: Path | str) -> Figure:
    from tripforge.planner import Planner

    plan = partial(Planner(open_sandbox(sandbox, "zh")).plan, rng=Random(0))
    trips = [query.trip for query in read_queries(queries)]
    loading = mean_cpu_ms(plan, {trip.target_city: trip for trip in trips}.values())
    return mean_cpu_ms(plan, trips), f"the first plan in a city takes {loading:.0f} ms"


def _tool_calls(sandbox: Path | str, count: int) -> list[tuple[str, dict[str, object]]]:
    """What an agent asks most, in turn, about places in Beijing and Shanghai."""
    opened, rng = open_sandbox(sandbox, "zh"), Random(0)
    calls: list[tuple[str, dict[str, object]]] = []
    while len(calls) < count:
        city, other = rng.sample(["北京", "上海"], 2)
        start, end = rng.sample(sorted(opened.city(city).attractions), 2)
        route = {"start": start, "end": end, "start_time": "09:00", "transport_type": rng.choice(["taxi", "walk"])}
        calls += [
            ("attractions_select", {"city": city, "key": "price", "op": "le", "value": rng.randrange(100, 300)}),
            ("next_page", {}),
            ("restaurants_nearby", {"city": city, "point": start}),
            ("goto", {"city": city, **route}),
            ("intercity_transport_select", {"start_city": other, "end_city": city, "intercity_type": "train"}),
        ]
    return calls[:count]


def _succeeded(result: Mapping[str, Any]) -> None:
    if not result["success"]:
        raise ValueError(result["error"])


def tool_call(sandbox: Path | str, count: int) -> Figure:
    from trials.tools.session import SandboxTools

    tools, calls = SandboxTools(open_sandbox(sandbox, "zh")), _tool_calls(sandbox, count)
    return mean_cpu_ms(lambda call: _succeeded(tools.call(*call)), calls), "loading two cities included"


def tools_over_http(sandbox: Path | str, count: int) -> float:
    calls = _tool_calls(sandbox, count)
    with _serving("tools", "serve", "--sandbox", sandbox) as send:
        send("/health")
        start = time.perf_counter()
        for name, arguments in calls:
            _succeeded(json.loads(send("/call", {"tool": name, "arguments": arguments, "client": "benchmark"})))
        return (time.perf_counter() - start) / count * 1000


def tools_over_mcp(sandbox: Path | str, count: int) -> float:
    from mcp import Client, StdioServerParameters

    calls, arguments = _tool_calls(sandbox, count), [*TRIPFORGE[1:], "tools", "mcp", "--sandbox", str(sandbox)]

    async def session() -> float:
        async with Client(StdioServerParameters(command=TRIPFORGE[0], args=arguments, env=dict(os.environ))) as client:
            start = time.perf_counter()
            for call in calls:
                if (result := await client.call_tool(*call)).is_error:
                    raise ValueError(result.content)
            return (time.perf_counter() - start) / count * 1000

    return asyncio.run(session())


def deepplanning_task(folder: Path) -> float:
    """Score each task, reading its tables and distance matrix from the files."""
    from tripforge.deepplanning.database import Database
    from tripforge.deepplanning.scoring import score_plan
    from tripforge.deepplanning.tasks import Task, read_tasks

    def score(task: Task) -> None:
        tables = Database(folder / f"database/database_zh/id_{task.id}")
        if error := score_plan(task, read_json(folder / f"plans/id_{task.id}_converted.json"), tables).error:
            raise ValueError(error)

    return mean_cpu_ms(score, read_tasks(folder / "tasks.json"))


def deepplanning_conversion(folder: Path) -> float:
    from tripforge.deepplanning.reports.parser import convert_report

    return mean_cpu_ms(convert_report, map(read_text, folder.glob("reports/*.txt")))


def model_rate(url: str, calls: int, workers: int = 64, delay: float = 0.5) -> Figure:
    """How far the client falls short of `workers` calls every `delay` seconds, in percent."""
    from tripforge.llm import Model, ModelSettings
    from tripforge.workers import threaded_map

    with Model(ModelSettings(model="scripted", base_url=url, workers=workers)) as model:
        model.text("The first call loads the SDK.")
        start = time.perf_counter()
        list(threaded_map(model.text, (f"Call {number}" for number in range(calls)), workers=workers))
        rate = calls / (time.perf_counter() - start)
    return 100 * (1 - rate * delay / workers), f"{rate:.0f} calls a second with {workers} workers"


@contextmanager
def _serving(*arguments: object) -> Iterator[Callable[..., bytes]]:
    """Start a server command on a free port, and give a function that sends it a request."""
    command = [*TRIPFORGE, *map(str, arguments), "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            line = server.stdout.readline() if server.stdout else ""
            if not (url := re.search(r"http://127\.0\.0\.1:\d+", line)):
                raise ValueError(f"The server did not start: {line}")

            def send(path: str, body: object = None) -> bytes:
                data = None if body is None else json.dumps(body).encode()
                with urlopen(Request(url[0] + path, data, {"Content-Type": "application/json"})) as reply:
                    return bytes(reply.read())

            yield send
        finally:
            server.terminate()


def review_page(queries: Path) -> Figure:
    """Load the page; then, 20 times, list, search, open a record and decide it."""
    uids = [record["uid"] for _, record in islice(iter_jsonl(queries), 20)]
    start = time.perf_counter()
    with _serving("review", "serve", "--queries", queries, "--reviewer=benchmark") as send:
        ready = time.perf_counter() - start

        def calls() -> Iterator[Callable[[], object]]:
            yield partial(send, "/")
            for uid in uids:
                yield partial(send, "/api/cases", {})
                yield partial(send, "/api/cases", {"filter": {"status": "all", "search": uid}})
                yield partial(send, "/api/case", {"uid": uid})
                version = json.loads(send("/api/case", {"uid": uid}))["version"]
                yield partial(send, "/api/decide", {"id": uid, "uid": uid, "action": "keep", "seen": version})

        slowest, note = _waits_ms(calls())
    return slowest, f"{note}; ready in {ready:.1f} s"
