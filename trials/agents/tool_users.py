"""The agents in which a model looks things up and writes the plan itself."""

from collections.abc import Callable, Sequence
from typing import Any

from trials.agents.task import NoPlan, Task
from trials.conversation import Conversation
from trials.toolbox import Toolbox
from tripforge.evaluator import Verdict
from tripforge.queries import Query
from tripforge.replies import plan_in

_REMINDERS = 2
_FAULTS_SHOWN = 30


def _next_plan(task: Task, chat: Conversation, tools: Toolbox) -> Any:
    for reminders_left in range(_REMINDERS, -1, -1):
        if plan := plan_in(chat.use_tools(tools)):
            task.latest_plan = plan
            return plan
        if reminders_left:
            chat.say(task.words("no_plan"))
    raise NoPlan("The model's answer holds no JSON plan.")


def plan_with_tools(task: Task, chat: Conversation, tools: Toolbox, manner: Sequence[str]) -> Any:
    """Act and ReAct. `manner` names the prompts that say how to go about it."""
    chat.say(task.briefing(*map(task.words, ("rules", *manner))), "system")
    chat.say(task.request)
    return _next_plan(task, chat, tools)


def plan_and_refine(
    task: Task, chat: Conversation, tools: Toolbox, judge: Callable[[Query, Any], Verdict], steps: int
) -> Any:
    """LLM-modulo. The plan is judged on the query as the agent sees it, so no reason can tell of a hidden program."""
    plan = plan_with_tools(task, chat, tools, ["modulo"])
    for step in range(1, steps + 1):
        reasons = judge(task.query, plan).reasons
        if not reasons:
            break
        task.notes["refinements"] = step
        chat.say(task.words("faults", faults="\n".join(f"- {reason}" for reason in reasons[:_FAULTS_SHOWN])))
        plan = _next_plan(task, chat, tools)
    return plan
