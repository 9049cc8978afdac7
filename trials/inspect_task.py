"""Any release or queries as a task of Inspect AI, with the sandbox tools and the strict score."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolDef, ToolParams

from catalogs.conventions import conventions_markdown
from catalogs.plugins import load_catalog
from trials.agents.task import Task as AgentTask
from trials.settings import TrialSettings
from trials.tools.lookups import Lookups
from trials.tools.session import SandboxTools
from tripforge import llm
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.evaluator import Evaluator
from tripforge.queries import Query, common_lang, read_queries, released_files, released_split
from tripforge.reward import Breakdown, Reward
from tripforge.sandbox import open_sandbox


def planning_task(
    source: Path, *, sandbox: str | None, lang: Lang | None, split: str | None, plugin: str | None, message_limit: int
) -> Task:
    records = [query for file in _query_files(source, lang, split) for query in read_queries(file)]
    if withheld := next((query for query in records if query.lacks_programs), None):
        raise InputError(f"Query {withheld.uid} has no programs, so it cannot be scored. Choose a public `split`.")
    lang = common_lang(records, lang)
    shipped = source / "sandbox"
    opened = open_sandbox(shipped if shipped.is_dir() else sandbox, lang, data=source)
    evaluator = Evaluator(opened)
    for query in records:
        evaluator.check_trip(query)
    conventions = conventions_markdown(load_catalog(plugin).conventions, lang)
    # The scorer gets a function, since Inspect writes its arguments into the log, and the programs must stay out.
    reward, by_uid = Reward(opened), {query.uid: query for query in records}
    return Task(
        dataset=[_sample(query, conventions) for query in records],
        solver=plan_with_tools(Lookups(opened)),
        scorer=strict_score(lambda uid, reply: reward.breakdown(by_uid[uid], reply)),
        message_limit=message_limit,
    )


def _query_files(source: Path, lang: Lang | None, split: str | None) -> list[Path]:
    """A release's files of one language, by default its Chinese ones; any other source stands for itself."""
    released = released_files(source)
    languages = sorted({file.parent.name for file in released}, reverse=True)
    if not languages:
        return [source]
    folder = source / "data" / (lang or languages[0])
    files = [file for file in released if file.parent == folder and split in (None, released_split(file))]
    if not files:
        raise InputError(f"{source} has no split {split or ''} in {folder.name}.")
    return files


def _sample(query: Query, conventions: str) -> Sample:
    shown = AgentTask.of(query, TrialSettings(agent="act"), conventions)
    briefing = ChatMessageSystem(content=shown.briefing(shown.words("rules")))
    return Sample(id=query.uid, input=[briefing, ChatMessageUser(content=shown.request)])


@solver
def plan_with_tools(lookups: Lookups) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        toolbox = SandboxTools(lookups, planning_only=True)  # each sample has its own page cursor
        state.tools = [_tool(toolbox, definition) for definition in toolbox.tools()]
        return await generate(state)

    return solve


def _tool(toolbox: SandboxTools, definition: llm.Tool) -> Tool:
    async def run(**kwargs: Any) -> str:  # Inspect knows such a tool by the name `kwargs`
        return toolbox.answer(definition.name, kwargs)

    # Inspect wants each argument described.
    properties = {name: {"description": name, **schema} for name, schema in definition.parameters["properties"].items()}
    parameters = ToolParams.model_validate({**definition.parameters, "properties": properties})
    return ToolDef(run, definition.name, definition.description, parameters).as_tool()


@scorer(metrics={"strict": [mean(), stderr()], "reward": [mean(), stderr()]})
def strict_score(grade: Callable[[str, str], Breakdown]) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        result = grade(str(state.sample_id), state.output.completion)
        value = {"strict": float(result.strict), "reward": result.score}
        return Score(value=value, explanation="\n".join(result.reasons), metadata=result.summary())

    return score
