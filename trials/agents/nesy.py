"""The first half of LLM-NeSy: a model turns a request into programs for the solver."""

from audit.settling import ProgramBrief
from trials.agents.task import NoPlan, Task
from trials.conversation import Conversation
from tripforge.plans import Plan
from tripforge.replies import object_in
from tripforge.sandbox import Sandbox

_REPAIRS = 5


def write_programs(task: Task, chat: Conversation, sandbox: Sandbox, sample_plan: Plan | None) -> list[str]:
    """The model's programs, repaired up to five times against run errors and unknown names. Faulty ones are dropped."""
    brief = ProgramBrief(task.query.trip, sandbox, sample_plan)
    chat.say(task.briefing(brief.instructions), "system")
    chat.say(task.request)
    programs = None
    for repairs_left in range(_REPAIRS, -1, -1):
        written = (object_in(chat.reply().text, "programs") or {}).get("programs")
        faults = [task.words("no_programs")]
        if isinstance(written, list):
            programs = list(map(str, written))
            faults = brief.faults(programs)
        if not faults or not repairs_left:
            break
        chat.say(task.words("faults", faults="\n".join(f"- {fault}" for fault in faults)))
    if programs is None:
        raise NoPlan("The model's answer holds no programs.")
    return brief.sound(programs)
