"""A run's models, from `models_config.json`, and its variables, from `.env`."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from tripforge.errors import InputError, did_you_mean
from tripforge.extras import from_extra
from tripforge.llm import ModelSettings, resolve_settings
from tripforge.reading import read_json, read_text, typed

Stage = Literal["inference", "conversion", "evaluation"]

CONFIG_FILE = "models_config.json"
_WITHOUT_TEMPERATURE = ("o1", "o3", "o4-mini", "reasoner")
_REPLY_SECONDS = 600  # a report is long, and reasoning comes before it


class _ConfiguredModel(msgspec.Struct):
    base_url: Annotated[str, msgspec.Meta(pattern=r"^https?://[^/\s]")]
    model_name: str | None = None
    model_type: Literal["openai"] = "openai"
    api_key_env: Annotated[str, msgspec.Meta(pattern=r"^([A-Za-z_]\w*)?$")] | None = None
    temperature: float | None = None
    extra_body: dict[str, Any] | None = None
    max_retries: Annotated[int, msgspec.Meta(ge=0)] = 30
    backoff: Annotated[float, msgspec.Meta(ge=0)] = 1.5
    tool_choice: str | None = None


def _read_dotenv(file: Path) -> dict[str, str | None]:
    with from_extra("agents", f"Reading {file}"):
        from dotenv import dotenv_values
    return dotenv_values(stream=io.StringIO(read_text(file)))


@contextmanager
def dotenv_variables(project: Path) -> Iterator[None]:
    """Within the block, `.env` of the parent folder, then of the folder itself, supplies variables that are not set."""
    supplied: dict[str, str] = {}
    for file in (project / ".env", project.resolve().parent / ".env"):
        values = _read_dotenv(file) if file.is_file() else {}
        supplied |= {name: value for name, value in values.items() if value is not None and name not in os.environ}
    os.environ.update(supplied)
    try:
        yield
    finally:
        for name in supplied:
            os.environ.pop(name, None)


def find_config(project: Path) -> Path | None:
    return next(
        (file for file in (project / CONFIG_FILE, project.resolve().parent / CONFIG_FILE) if file.is_file()), None
    )


def _configured(name: str, config: Path) -> ModelSettings:
    content = read_json(config)
    models = content.get("models") if isinstance(content, dict) else None
    if not isinstance(models, dict):
        raise InputError(f'{config} has no "models" object. Write {{"models": {{"<name>": {{"base_url": ...}}}}}}.')
    if name not in models:
        raise InputError(f"{config} has no model {name!r}. Add it, or give --base-url.{did_you_mean(name, models)}")
    entry = typed(models[name], _ConfiguredModel, f"{config}, model {name},", strict=False)
    model = entry.model_name or name
    return ModelSettings(
        model=model,
        base_url=entry.base_url.rstrip("/").removesuffix("/models"),  # as the benchmark's own example has it
        api_key_env=entry.api_key_env or None,
        api_key_required=bool(entry.api_key_env),
        temperature=None if any(mark in model.lower() for mark in _WITHOUT_TEMPERATURE) else entry.temperature,
        extra_body=({"tool_choice": entry.tool_choice} if entry.tool_choice else {}) | (entry.extra_body or {}),
        retries=max(entry.max_retries, 1),
        backoff_seconds=entry.backoff,
    )


def model_settings(name: str, config: Path | None = None, base_url: str | None = None) -> ModelSettings:
    """A model of the config file. With `base_url`, or without a file, it is found as in every other command."""
    settings = _configured(name, config) if config and not base_url else resolve_settings(name, base_url=base_url)
    if settings is None:
        raise InputError(f"{name!r} is no model. Name one of {CONFIG_FILE} with --model.")
    return settings.replace(max_tokens=None, timeout_seconds=_REPLY_SECONDS)
