"""Calls a ChinaTravel checkout's evaluator or its UrbanTrip planner, in the Python that has its packages.

    python -B upstream_driver.py CHECKOUT evaluate|preference|urbantrip CASES.jsonl RESULTS.jsonl [CPU_SECONDS]

A case is {"query", "plan"}. This file imports nothing of tripforge, and logs go to the working folder.
"""

import json
import signal
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

Record = dict[str, Any]

# The checkout imports these at the top of its modules, and no job calls them. Without them it can load no model
# and reach no hub.
_UNUSED = (
    "datasets fuzzywuzzy json_repair openai tiktoken transformers vllm "
    "sklearn sklearn.feature_extraction.text sklearn.metrics.pairwise chinatravel.agent.nesy_agent.nl2sl_hybrid"
)
_RUNNER_TIMEOUT = 300  # the checkout's runner gives up then; UrbanTrip itself stops at 290


def _evaluator(checkout: Path) -> Callable[[Record], Record]:
    schema, commonsense, hard = (
        import_module(f"chinatravel.evaluation.{part}_constraint") for part in ("schema", "commonsense", "hard")
    )
    plan_schema = json.loads((checkout / "chinatravel/evaluation/output_schema.json").read_bytes())

    def judge(case: Record) -> Record:
        uids, queries, plans = ["case"], {"case": case["query"]}, {"case": case["plan"]}
        return {
            "schema": schema.validate_json(case["plan"], plan_schema),
            "commonsense": bool(commonsense.evaluate_commonsense_constraints(uids, queries, plans)[-1]),
            "hard": _programs(hard, case),
        }

    return judge


def _programs(hard: Any, case: Record) -> list[bool]:
    hard._set_tool_lang(hard._infer_lang(case["query"]))
    return list(hard.evaluate_constraints_py(case["query"]["hard_logic_py"], case["plan"]))


def _preference() -> Callable[[Record], Record]:
    """The checkout's own way from `preference_py` to `evaluate_preference_py`, for a plan that passes."""
    evaluate = import_module("chinatravel.evaluation.preference").evaluate_preference_v2

    def score(case: Record) -> Record:
        table = evaluate(["case"], {"case": case["query"]}, {"case": case["plan"]}, ["case"])
        return {"score": table["concept"][0]}

    return score


def _out_of_time(*_: object) -> None:
    raise TimeoutError


def _urbantrip(cpu_seconds: float) -> Callable[[Record], Record]:
    module: Any = import_module("chinatravel.agent.UrbanTrip.tpc_agent")
    # Its clock runs fast and counts CPU time, so each phase of its search keeps its share of the shorter limit.
    module.time = SimpleNamespace(time=lambda: time.process_time() * _RUNNER_TIMEOUT / cpu_seconds)
    agent = module.UrbanTrip(
        method="UrbanTrip",
        env=import_module("chinatravel.environment.world_env").WorldEnv(lang="zh"),
        backbone_llm=import_module("chinatravel.agent.UrbanTrip.tpc_llm").TPCLLM(),
        lang="zh",
    )
    signal.signal(signal.SIGPROF, _out_of_time)

    def plan(case: Record) -> Record:
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds, 0.1)  # repeats, since it has bare `except` clauses
        try:
            with redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):  # it replaces both streams
                return {"plan": agent.run(case["query"], case["query"]["uid"])[1]}
        except Exception as error:  # noqa: BLE001 - as in its own runner, a crash is a query without a plan
            return {"plan": {}, "error": repr(error)}
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    return plan


def main(checkout: str, job: str, cases: str, results: str, cpu_seconds: str = "15") -> None:
    sys.path.insert(0, checkout)
    sys.modules.update({name: MagicMock() for name in _UNUSED.split()})
    jobs: dict[str, Callable[[], Callable[[Record], Record]]] = {
        "evaluate": lambda: _evaluator(Path(checkout)),
        "preference": _preference,
        "urbantrip": lambda: _urbantrip(float(cpu_seconds)),
    }
    answer = jobs[job]()
    with Path(results).open("w", encoding="utf-8") as output:
        for case in map(json.loads, Path(cases).read_bytes().splitlines()):
            start = time.process_time()
            result = answer(case) | {"uid": case["query"]["uid"], "cpu": time.process_time() - start}
            print(json.dumps(result, default=lambda number: number.item()), file=output, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
