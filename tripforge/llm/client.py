"""`Model`: text, JSON and tool calls, checked and cached. One object serves any number of threads."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypedDict, TypeVar

import msgspec

from tripforge.errors import InputError
from tripforge.hashing import digest
from tripforge.llm.cache import ReplyCache, default_cache_file
from tripforge.llm.config import ApiConfig, Role
from tripforge.llm.endpoint import Endpoint
from tripforge.llm.errors import BadReply, NotCalled, Outage, Refused, Rejected
from tripforge.llm.settings import ModelSettings, resolve_settings
from tripforge.llm.usage import Usage
from tripforge.llm.wire import (
    Message,
    Reply,
    Request,
    Schema,
    Tool,
    check_complete,
    json_value,
    plain_text,
    request_body,
)
from tripforge.workers import threaded_map

Item = TypeVar("Item")
Value = TypeVar("Value")
Prompt = str | Sequence[Message]
Acceptance = Callable[[Value], Sequence[str]]  # the reasons against a reply; none accepts it


class Model:
    """Every method returns a whole, checked reply or raises a `ModelError`; wrong settings raise `InputError`."""

    def __init__(
        self,
        settings: ModelSettings,
        *,
        usage: Usage | None = None,
        cache: bool = True,
        settings_for: Callable[[Role], ModelSettings | None] | None = None,
    ) -> None:
        self.settings = settings
        self.usage = usage or Usage()
        self._endpoint = Endpoint(settings, self.usage)
        self._cache = ReplyCache(default_cache_file()) if cache else None
        self._settings_for = settings_for
        self._relatives: dict[Role, Model] = {}

    @property
    def workers(self) -> int:
        return self.settings.workers

    @property
    def dry_run(self) -> bool:
        return self.usage.dry_run

    @property
    def is_cached(self) -> bool:
        return self._cache is not None

    def for_role(self, role: Role) -> "Model":
        """The model that the same config file gives another job. Usage and the call limit are shared."""
        settings = self._settings_for(role) if self._settings_for else None
        if settings is None or settings == self.settings:
            return self
        relative = Model(settings, usage=self.usage, cache=self.is_cached, settings_for=self._settings_for)
        return self._relatives.setdefault(role, relative)

    def map(self, job: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
        """`job(item)` for each item, in order. Spare threads do the checking, so `workers` calls stay in flight."""
        return threaded_map(job, items, workers=2 * self.workers)

    def text(
        self, prompt: Prompt, *, system: str = "", accept: Acceptance[str] | None = None, attempts: int = 2
    ) -> str:
        """Free text. A reply that `accept` objects to is sent back with the reasons, up to `attempts` in all."""
        return self._ask(Request(_messages(prompt, system)), plain_text, accept, attempts)

    def json(
        self,
        prompt: Prompt,
        schema: Schema,
        *,
        system: str = "",
        accept: Acceptance[Any] | None = None,
        attempts: int = 2,
    ) -> Any:
        """JSON that fits `schema`, which is added to the prompt. `accept` and `attempts` are as for `text`."""
        system += f"\n\nAnswer with JSON alone, fitting this JSON Schema: {msgspec.json.encode(schema).decode()}"
        request = Request(_messages(prompt, system.strip()), schema)
        return self._ask(request, lambda reply: json_value(reply, schema), accept, attempts)

    def turn(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        *,
        tool_choice: str | None = None,
        timeout: float = math.inf,
    ) -> Reply:
        """The next message of a conversation, within `timeout` seconds, retries included. Never cached."""
        request = Request(list(messages), tools=tools, tool_choice=tool_choice)
        return self._usable(request, lambda reply: reply, time.monotonic() + timeout)[0]

    def _ask(
        self, request: Request, read: Callable[[Reply], Value], accept: Acceptance[Value] | None, attempts: int
    ) -> Value:
        key = digest(self.settings.url, request_body(request, self.settings))
        if self._cache and (stored := self._cache.get(key)):
            value = read(stored)
            if not (accept and accept(value)):
                self.usage.add_cached()
                return value
        for _ in range(max(1, attempts)):
            reply, value = self._usable(request, read, math.inf)
            reasons = accept(value) if accept else ()
            if not reasons:
                if self._cache:
                    self._cache.put(key, reply)
                return value
            feedback = "\n- ".join(["That answer was not accepted. Put these faults right and answer again:", *reasons])
            request = replace(request, messages=[*request.messages, reply.message, *_messages(feedback)])
        raise Rejected(reasons, value)

    def _usable(self, request: Request, read: Callable[[Reply], Value], deadline: float) -> tuple[Reply, Value]:
        if self.dry_run:
            self.usage.add_estimate(request)
            raise NotCalled("This is a dry run.")
        for _ in range(self.settings.retries):
            try:
                reply = self._endpoint.send(request, deadline)
                check_complete(reply, self.settings)
                return reply, read(reply)
            except (Outage, Refused) as error:
                self.usage.add_failure(str(error))
                raise
            except BadReply as error:
                failure = type(error)(f"{self.settings.model} gave no usable reply: {error}.")
        self.usage.add_failure(str(failure))
        raise failure

    def close(self) -> None:
        for part in (self._endpoint, self._cache, *self._relatives.values()):
            if part:
                part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _messages(prompt: Prompt, system: str = "") -> list[Message]:
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else list(prompt)
    return [{"role": "system", "content": system}, *messages] if system else messages


def strict_object(properties: Mapping[str, Schema]) -> dict[str, Any]:
    """The schema of an object with exactly these properties, which is the form that providers can enforce."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def open_model(
    model: str | None = None,
    *,
    config: ApiConfig | Path | str | None = None,
    base_url: str | None = None,
    role: Role = "api",
    workers: int | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    cache: bool = True,
    needed: bool = False,
) -> Model | None:
    """The model that the arguments or the config file name, or None if neither does.

    For a job that cannot work without one, set `needed`: only then may the environment name it.
    """

    def settings_for(role: Role) -> ModelSettings | None:
        settings = resolve_settings(model, config=config, base_url=base_url, role=role, needed=needed)
        return settings.replace(workers=workers) if settings and workers else settings

    if settings := settings_for(role):
        return Model(settings, usage=Usage(max_calls, dry_run), cache=cache, settings_for=settings_for)
    return None


class ModelOptions(TypedDict, total=False):
    """The commands' model options besides `--model`, for a job to take as `**options: Unpack[ModelOptions]`."""

    api_config: Path | str | None
    base_url: str | None
    dry_run: bool
    max_calls: int | None
    no_cache: bool


@contextmanager
def using_model(
    model: Model | str | None,
    *,
    api_config: Path | str | None = None,
    base_url: str | None = None,
    role: Role = "api",
    workers: int | None = None,
    dry_run: bool = False,
    max_calls: int | None = None,
    no_cache: bool = False,
    needed: bool = False,
) -> Iterator[Model | None]:
    """A job's `model` argument, with the commands' model options. A name is opened for the block; a `Model` is lent."""
    if isinstance(model, Model):
        _require_limits_kept(model, dry_run=dry_run, max_calls=max_calls, no_cache=no_cache)
        yield model
        return
    opened = open_model(
        model,
        config=api_config,
        base_url=base_url,
        role=role,
        workers=workers,
        dry_run=dry_run,
        max_calls=max_calls,
        cache=not no_cache,
        needed=needed,
    )
    if dry_run and not opened:
        raise InputError("--dry-run estimates model calls, but no model is named. Give --model or --api-config.")
    with opened or nullcontext():
        yield opened


def _require_limits_kept(model: Model, *, dry_run: bool, max_calls: int | None, no_cache: bool) -> None:
    """An open model has its own limits. To pass over those of a job would send requests that the caller forbade."""
    is_ignored = {
        "dry_run": dry_run and not model.dry_run,
        "max_calls": max_calls not in (None, model.usage.max_calls),
        "no_cache": no_cache and model.is_cached,
    }
    if ignored := [name for name in is_ignored if is_ignored[name]]:
        raise InputError(f"{ignored[0]} cannot change a model that is open. Set it in `open_model`, or give a name.")
