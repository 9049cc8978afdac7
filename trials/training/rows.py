"""One query with its proofs, as rows in TRL's conversational form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from audit.settling import ProgramBrief
from catalogs.catalog import Catalog
from catalogs.conventions import conventions_markdown
from trials.agents.task import Task
from trials.toolbox import json_text
from trials.tools.definitions import tool_schemas
from trials.tools.lookups import Lookups
from trials.tools.splits import public_record
from trials.training.keywords import Keywords
from trials.training.lookalikes import lookalike
from trials.training.research import TOOL_NAMES, Research
from tripforge.dataset import Layout
from tripforge.evaluator import Evaluator
from tripforge.hashing import keyed_random
from tripforge.llm import Message
from tripforge.planner import Planner
from tripforge.planner.counter import CounterSearch
from tripforge.plans import Plan
from tripforge.public import PLAN_FIELDS, only
from tripforge.queries import BENCHMARK_FIELDS, Query
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox

TrainingRow = dict[str, Any]

# A conversation's answer shows the form of a plan, so its rules need no long example.
_OUTLINE = '{"people_number", "start_city", "target_city", "itinerary": [{"day", "activities"}]}'


def _message(role: str, content: str) -> Message:
    return {"role": role, "content": content}


def _answer(plan: Plan) -> Message:
    return _message("assistant", f"<output>{json_text(only(PLAN_FIELDS, plan))}</output>")


@dataclass
class RowMaker:
    """The job that workers run: from a record's public fields to its rows, by config."""

    dataset: Layout
    sandbox: Sandbox
    catalog: Catalog
    states_conventions: bool

    def __call__(self, record: dict[str, Any]) -> dict[str, list[TrainingRow]]:
        query = Query.from_record(record)
        task = Task(Query.from_record(public_record(query)), self._conventions(query))
        request = _message("user", task.request)
        prompt = [_message("system", task.briefing(task.words("rules"))), request]
        seed_plan = read_json(self.dataset.seed_plan_file(query.uid))

        research = Research(self._lookups, self._keywords, query)
        research.look_up_wishes(filter(None, map(self.catalog.recognise, query.programs)))
        parsing = [
            _message("system", task.briefing(ProgramBrief(query.trip, self.sandbox).instructions)),
            request,
            *research.transcript.messages,
            _message("assistant", json_text(self._requirements(query))),
        ]
        plan = self._best_plan(query) or seed_plan
        research.look_up_plan(plan)
        brief_rules = _message("system", task.briefing(task.words("rules", example=_OUTLINE)))
        planning = [brief_rules, request, *research.transcript.messages, _answer(plan)]

        rows = {
            "sft": [{"messages": planning, "tools": self._tools}],
            "pairs": self._pairs(query, prompt, seed_plan),
            "prompts": [self._prompt_row(query, prompt)],
            "parsing": [{"messages": parsing, "tools": self._tools}],
        }
        return {config: [{"uid": query.uid, "lang": query.lang} | row for row in made] for config, made in rows.items()}

    def _best_plan(self, query: Query) -> Plan | None:
        """The best plan found for the query's preference, if it has one."""
        _, best = self.dataset.goal_plan_files(query.uid)
        plan: Plan | None = read_json(best) if query.record.get("preference_py") else None
        return plan

    def _pairs(self, query: Query, prompt: list[Message], seed_plan: Plan) -> list[TrainingRow]:
        file = self.dataset.counter_plans_file(query.uid)
        counter_plans = read_json(file) if file.is_file() else []
        search = CounterSearch(self._planner, self._evaluator, seed_plan, keyed_random(query.uid, "pairs"))
        return [
            {
                "prompt": prompt,
                "chosen": [_answer(seed_plan)],
                "rejected": [_answer(lookalike(search, seed_plan, counter_plan, query.programs, index))],
                "broken_index": index,
                "broken_key": query.record["constraint_keys"][index],
                "broken_requirement": query.record["hard_logic_nl"][index],
            }
            for index, counter_plan in enumerate(counter_plans)
            if counter_plan
        ]

    def _prompt_row(self, query: Query, prompt: list[Message]) -> TrainingRow:
        """TRL hands a reward the query's columns, and verl hands it the ground truth."""
        fields = {name: query.record[name] for name in BENCHMARK_FIELDS}
        reward_model = {"style": "rule", "ground_truth": json_text(fields)}
        return {"prompt": prompt, **fields, "data_source": "tripforge", "reward_model": reward_model}

    def _requirements(self, query: Query) -> dict[str, object]:
        """The answer that `ProgramBrief` asks for, in which the trip's own requirements need no program."""
        wishes = [program for program in query.programs if not self._is_basic(program)]
        return {"trip": query.trip.as_fields(), "programs": wishes, "unwritten": []}

    def _conventions(self, query: Query) -> str:
        if not self.states_conventions:
            return ""
        return conventions_markdown(self.catalog.conventions, query.lang, used_in=query.text)

    def _is_basic(self, program: str) -> bool:
        constraint = self.catalog.recognise(program)
        return constraint is not None and constraint.kind.family == "basic"

    @cached_property
    def _lookups(self) -> Lookups:
        return Lookups(self.sandbox)

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self.sandbox)

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.sandbox)

    @cached_property
    def _keywords(self) -> Keywords:
        return Keywords(self.sandbox)

    @cached_property
    def _tools(self) -> list[dict[str, Any]]:
        return [schema for schema in tool_schemas("chat") if schema["function"]["name"] in TOOL_NAMES]
