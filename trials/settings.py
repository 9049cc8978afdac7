"""What a trial is run with, and the name that its results get."""

import os
import re
from dataclasses import dataclass

from tripforge.cities import Lang
from tripforge.errors import InputError, did_you_mean

# Our name for each agent, and the benchmark's.
AGENTS = {
    "act": "Act",
    "react": "ReAct",
    "react0": "ReAct0",
    "llm-modulo": "LLM-modulo",
    "llm-nesy": "LLMNeSy",
    "rule-nesy": "RuleNeSy",
    "command": "Command",
}
_DEFAULT_SECONDS = {"rule-nesy": 5.0, "command": 900.0}
_LONGEST_SECONDS = 86_400


def _our_name(agent: str) -> str:
    spellings = {spelling.lower(): ours for ours, theirs in AGENTS.items() for spelling in (ours, theirs)}
    if agent.lower() not in spellings:
        hint = did_you_mean(agent, AGENTS)
        raise InputError(f"There is no agent {agent!r}.{hint} The agents are {', '.join(AGENTS)}.")
    return spellings[agent.lower()]


def needs_model(agent: str) -> bool:
    return _our_name(agent) not in ("rule-nesy", "command")


@dataclass
class TrialSettings:
    agent: str  # in either spelling
    oracle_translation: bool = False
    refine_steps: int = 10
    call_limit: int = 100  # model replies for one query
    time_limit: float | None = None  # seconds for one query
    seed: int = 0
    command: str = ""
    pass_env: tuple[str, ...] = ()
    method: str | None = None

    def __post_init__(self) -> None:
        self.agent = _our_name(self.agent)
        self.oracle_translation |= self.agent == "rule-nesy"
        if not 0 < self.seconds <= _LONGEST_SECONDS:
            raise InputError(f"--time-limit is {self.time_limit}. Give seconds, above 0 and up to {_LONGEST_SECONDS}.")
        if self.agent != "command" and (self.command or self.pass_env):
            raise InputError("--command and --pass-env are for --agent command. Leave them out, or choose that agent.")
        if any(name not in os.environ for name in self.pass_env):
            raise InputError("--pass-env takes the name of a variable that is set, with no value. Export it first.")
        if self.method is not None and not re.fullmatch(r"\w[\w.-]{0,199}", self.method):
            raise InputError(f"--method {self.method!r} cannot be a folder's name. Use letters, digits, _, . and -.")

    @property
    def seconds(self) -> float:
        return _DEFAULT_SECONDS.get(self.agent, 600.0) if self.time_limit is None else self.time_limit

    @property
    def uses_model(self) -> bool:
        return needs_model(self.agent)

    @property
    def shows_programs_outside(self) -> bool:
        """Whether a model or an outside program gets the true programs. The NeSy agents give them to our solver."""
        return self.oracle_translation and self.agent not in ("rule-nesy", "llm-nesy")

    def method_name(self, model: str, lang: Lang) -> str:
        """The benchmark's name for a run's folder."""
        parts = [AGENTS[self.agent], re.sub(r"[^A-Za-z0-9_.-]+", "_", model)[:150]]
        if lang == "en":
            parts.append("en")
        if self.agent == "llm-modulo":
            parts.append(f"{self.refine_steps}steps")
        if self.oracle_translation:
            parts.append("oracletranslation")
        return self.method or "_".join(parts)
