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
        spellings = {spelling.lower(): agent for agent, theirs in AGENTS.items() for spelling in (agent, theirs)}
        if self.agent.lower() not in spellings:
            hint = did_you_mean(self.agent, AGENTS)
            raise InputError(f"There is no agent {self.agent!r}.{hint} The agents are {', '.join(AGENTS)}.")
        self.agent = spellings[self.agent.lower()]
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
        return self.agent not in ("rule-nesy", "command")

    def method_name(self, model: str, lang: Lang) -> str:
        """The benchmark's name for a run's folder."""
        parts = [AGENTS[self.agent], re.sub(r"[^A-Za-z0-9_.-]+", "_", model)[:150]]
        parts += ["en"] * (lang == "en") + [f"{self.refine_steps}steps"] * (self.agent == "llm-modulo")
        return self.method or "_".join(parts + ["oracletranslation"] * self.oracle_translation)
