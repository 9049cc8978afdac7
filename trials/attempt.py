"""One agent's attempt at one query."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from trials.agents.nesy import write_programs
from trials.agents.task import NoPlan, Task
from trials.agents.tool_users import plan_and_refine, plan_with_tools
from trials.conversation import Conversation, LimitReached
from trials.settings import TrialSettings
from trials.tools.lookups import Lookups
from trials.tools.session import SandboxTools
from tripforge.evaluator import Verdict
from tripforge.llm import BadReply, Model
from tripforge.planner import ImpossibleTrip
from tripforge.plans import Plan
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.solver.solver import Solver
from tripforge.solver.work import DEFAULT_TIME_LIMIT

FORMAT_VERSION = 1
_MANNERS = {"act": ["act"], "react": ["react", "worked_example"], "react0": ["react"]}


class Attempt(NamedTuple):
    uid: str
    plan: Any
    trajectory: dict[str, Any]


class Trajectory(msgspec.Struct):
    """What is read back of a stored trajectory."""

    status: str
    error: str | None = None
    usage: dict[str, int] = {}

    @property
    def was_cut_off(self) -> bool:
        """Version 0.1.0 stored a reply that met the token limit as the agent's failure."""
        return self.status == "bad_reply" and "cut off at the token limit" in (self.error or "")


def attempt(agent: Callable[[Task], Any], task: Task) -> Attempt:
    """An agent's own failure is an attempt like any other. An outage is raised."""
    uid, status, error = task.query.uid, "answered", None
    try:
        plan = agent(task)
    except (LimitReached, BadReply, NoPlan) as failure:
        status = "bad_reply" if isinstance(failure, BadReply) else failure.status
        error = str(failure)
        plan = task.latest_plan or {"error": error}
    outcome = {"status": status, "error": error}
    return Attempt(uid, plan, {"format_version": FORMAT_VERSION, "uid": uid, **outcome, **task.notes})


def solve_task(solver: Solver, task: Task) -> Plan:
    solution = solver.solve(task.query)
    task.notes["solver"] = solution.explanation
    if solution.plan is None:
        raise NoPlan(solution.explanation)
    return solution.plan


class ModelAgent:
    """Any agent that calls a model. It serves many threads."""

    def __init__(self, settings: TrialSettings, sandbox: Sandbox, model: Model, stop: threading.Event) -> None:
        self._settings, self._model, self._stop = settings, model, stop
        self._lookups = Lookups(sandbox)
        self._solver = Solver(sandbox, time_limit=min(settings.seconds, DEFAULT_TIME_LIMIT), seed=settings.seed)
        self._solver_lock = threading.Lock()

    def __call__(self, task: Task) -> Any:
        settings = self._settings
        chat = Conversation(self._model, call_limit=settings.call_limit, time_limit=settings.seconds, stop=self._stop)
        task.notes |= {"usage": chat.usage, "messages": chat.messages}
        if settings.agent == "llm-nesy":
            return self._translate_and_solve(task, chat)
        tools = SandboxTools(self._lookups, planning_only=True)
        if settings.agent == "llm-modulo":
            return plan_and_refine(task, chat, tools, self._judge, settings.refine_steps)
        return plan_with_tools(task, chat, tools, _MANNERS[settings.agent])

    def _judge(self, query: Query, plan: Any) -> Verdict:
        with self._solver_lock:
            return self._solver.evaluator.judge(query, plan)

    def _translate_and_solve(self, task: Task, chat: Conversation) -> Plan:
        if not self._settings.oracle_translation:
            programs = task.notes["programs"] = write_programs(task, chat, self._solver.sandbox, self._sample(task))
            task.query = replace(task.query, programs=tuple(programs))
        with self._solver_lock:
            return solve_task(self._solver, task)

    def _sample(self, task: Task) -> Plan | None:
        with self._solver_lock:
            try:
                return self._solver.planner.default_plan(task.query.trip)
            except ImpossibleTrip:
                return None
