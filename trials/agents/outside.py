"""The `command` agent: any program that reads the prompt and prints a plan."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from trials.agents.task import NoPlan, Task
from trials.conversation import LimitReached
from trials.runner import STOPPED
from trials.settings import TrialSettings
from tripforge.errors import InputError
from tripforge.llm import NotCalled, Outage
from tripforge.masking import Secrets, secrets_in_url
from tripforge.queries import Trip
from tripforge.replies import plan_in
from tripforge.sandbox import Sandbox
from tripforge.sandbox.contents import copy_database
from tripforge.sandbox.layout import DATABASE_FOLDERS

_MAX_OUTPUT_BYTES = 64 * 2**20
_KEPT_CHARACTERS = 2 * 2**20  # in the trajectory, from the end of each stream
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_CLOCK = re.compile(r"\d\d:\d\d")
_ORDINARY_VARIABLES = ("HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LC_ALL", "LC_CTYPE")


def command_words(command: str) -> list[str]:
    """A command split as a shell would, with its files made absolute, since it runs in a folder of its own."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--command cannot be split into words: {error}. Check its quotes.") from None
    program = shutil.which(words[0]) if words else None
    if program is None:
        raise InputError("--agent command needs --command, beginning with a program that exists and can be run.")
    if any("{prompt}" in word and word != "{prompt}" for word in words):
        raise InputError("In --command, {prompt} must be a word of its own, so that no shell reads a query as code.")
    # Unlike Path.is_file, os.path.isfile takes a word that is too long to be a name.
    files = {word for word in words[1:] if {".", "/"} & set(word) and os.path.isfile(word)}  # noqa: PTH113
    return [
        str(Path(program).absolute()),
        *(str(Path(word).absolute()) if word in files else word for word in words[1:]),
    ]


@contextmanager
def sandbox_copy(sandbox: Sandbox) -> Iterator[Path]:
    """The sandbox in a temporary folder: the original often lies beside the queries, and the judge reads it."""
    with tempfile.TemporaryDirectory(prefix="tripforge-sandbox-") as folder:
        copy_database(sandbox.root, Path(folder, DATABASE_FOLDERS[sandbox.lang]))
        yield Path(folder)


@contextmanager
def _process_group() -> Iterator[int]:
    """A group that is killed when the block ends. Its leader kills it too if this process dies first."""
    watch = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
    with subprocess.Popen(watch, stdin=subprocess.PIPE, env={}, cwd="/", process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)


def _text_of(log: Path) -> str:
    with log.open("rb") as stream:
        return _COLOUR_CODE.sub("", stream.read(_MAX_OUTPUT_BYTES).decode(errors="replace"))


class OutsideAgent:
    def __init__(self, settings: TrialSettings, sandbox: Sandbox, copy: Path, stop: threading.Event) -> None:
        pass_env = settings.pass_env
        passed = [os.environ[name] for name in pass_env]
        self._sandbox = sandbox
        self._words = command_words(settings.command)
        self._time_limit = settings.seconds
        self._stop = stop
        self._secrets = Secrets([*passed, *(secret for value in passed for secret in secrets_in_url(value))])
        self._environment = {name: os.environ[name] for name in (*_ORDINARY_VARIABLES, *pass_env) if name in os.environ}
        self._environment["PATH"] = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{Path(sys.executable).parent}"
        self._environment["TRIPFORGE_SANDBOX"] = str(copy)

    def __call__(self, task: Task) -> Any:
        prompt = task.notes["prompt"] = "\n\n".join(
            [task.briefing(task.words("rules"), task.words("shell")), task.request]
        )
        with tempfile.TemporaryDirectory(prefix="tripforge-agent-", ignore_cleanup_errors=True) as name:
            logs = Path(name, "stdout"), Path(name, "stderr")
            try:
                code = self._run(prompt, Path(name, "work"), logs)
            finally:
                self._take_output(task, prompt, {log.name: _text_of(log) for log in logs if log.exists()})
        if task.latest_plan:
            return task.latest_plan
        if code:  # it may have lost its own provider, which cannot be told from any other crash
            raise Outage(f"The command ended with status {code}: {' '.join(task.notes['stderr'].split())[-300:]}")
        raise NoPlan("The command's output holds no JSON plan.")

    def _take_output(self, task: Task, prompt: str, streams: dict[str, str]) -> None:
        """The plan is read before anything is masked or cut, so that neither can change it."""
        secrets = self._secrets.absent_from(prompt)
        task.notes |= {name: secrets.mask(text)[-_KEPT_CHARACTERS:] for name, text in streams.items()}
        if plan := plan_in(streams.get("stdout", "").replace(prompt, "")):  # some programs repeat their prompt
            is_public = partial(self._is_time_or_place, task.query.trip)
            task.latest_plan = msgspec.json.decode(secrets.mask_json(msgspec.json.encode(plan).decode(), is_public))

    def _is_time_or_place(self, trip: Trip, text: str) -> bool:
        """A variable that is set to 30 must not spoil the time 08:30."""
        cities = map(self._sandbox.city, (trip.start_city, trip.target_city))
        return bool(_CLOCK.fullmatch(text)) or any(text in city.positions for city in cities)

    def _run(self, prompt: str, folder: Path, logs: tuple[Path, Path]) -> int:
        folder.mkdir()
        prompt_file = folder / "prompt.txt"
        prompt_file.write_bytes(prompt.encode())
        words = [word.replace("{prompt_file}", str(prompt_file)) for word in self._words]
        with (
            prompt_file.open("rb") as stdin,
            logs[0].open("wb") as stdout,
            logs[1].open("wb") as stderr,
            _process_group() as group,
        ):
            process = subprocess.Popen(
                [prompt.replace("\0", "") if word == "{prompt}" else word for word in words],
                stdin=subprocess.DEVNULL if "{prompt}" in self._words else stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=self._environment | {"TRIPFORGE_HOME": str(folder / ".tripforge")},
                process_group=group,
            )
            try:
                return self._wait(process, logs)
            finally:
                with suppress(ProcessLookupError, PermissionError):  # in case it made a group of its own
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                process.wait()

    def _wait(self, process: "subprocess.Popen[bytes]", logs: Sequence[Path]) -> int:
        deadline = time.monotonic() + self._time_limit
        while True:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.1)
            if self._stop.is_set():
                raise NotCalled(STOPPED)
            if time.monotonic() >= deadline:
                raise LimitReached("time_limit")
            if sum(log.stat().st_size for log in logs) > _MAX_OUTPUT_BYTES:
                raise LimitReached("output_limit")
