"""Which model to call, where and with which key: from flags, a config file and the environment."""

import os
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from tripforge.errors import InputError, did_you_mean
from tripforge.llm.config import ApiConfig, Role

WireApi = Literal["chat", "responses"]
JsonMode = Literal["json_schema", "json_object", "none"]
_Count = Annotated[int, Meta(ge=1)]

OPENAI_HOST = "api.openai.com"
_OPENAI_URL = f"https://{OPENAI_HOST}/v1"
_OWN_KEY = "CHINATRAVEL_OPENAI_API_KEY"
_NO_MODEL = ("rule", "tpcllm")


class ModelSettings(msgspec.Struct, frozen=True, kw_only=True):
    """Named as in the config file. It holds the name of the key's variable, never the key."""

    model: str
    base_url: str
    provider: Literal["openai_compatible"] = "openai_compatible"
    wire_api: WireApi = "chat"
    chat_completions_path: str = "/chat/completions"
    api_key_env: str | None = None
    api_key_required: bool = False
    auth_header: str = "Authorization"
    auth_scheme: str | None = "Bearer"
    extra_headers: dict[str, str] = {}
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: _Count | None = 4096
    max_tokens_field: str | None = None  # None: the wire API's usual field; empty: send no limit
    extra_body: dict[str, Any] = {}
    accepted_finish_reasons: tuple[str, ...] = ("stop",)
    json_mode: JsonMode = "json_schema"
    strict_tools: bool = False
    timeout_seconds: Annotated[float, Meta(gt=0)] = 120
    retries: _Count = 3  # tries in all
    backoff_seconds: Annotated[float, Meta(ge=0)] = 1
    workers: _Count = 32

    def __post_init__(self) -> None:
        _origin(self.base_url)

    def __repr__(self) -> str:
        """Without the base URL and the headers, which may hold a password."""
        return f"ModelSettings(model={self.model!r}, host={self.host!r}, ...)"

    @property
    def url(self) -> str:
        """The address that requests go to, without a user or password."""
        return self._address("/responses" if self.wire_api == "responses" else self._chat_path)

    @property
    def models_url(self) -> str:
        return self._address("/models")

    @property
    def _chat_path(self) -> str:
        return f"/{self.chat_completions_path.strip('/')}".rstrip("/")

    def _address(self, ending: str) -> str:
        parts = urlsplit(self.base_url)
        root = parts.path.rstrip("/").removesuffix(self._chat_path)
        if self.wire_api == "responses":
            root = root.removesuffix("/responses")
        return parts._replace(netloc=self.host, path=root + ending).geturl()

    @property
    def limit_field(self) -> str:
        """The field of a request that carries `max_tokens`. Empty if none does."""
        usual = "max_tokens" if self.wire_api == "chat" else "max_output_tokens"
        return usual if self.max_tokens_field is None else self.max_tokens_field

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    def replace(self, **changes: Any) -> "ModelSettings":
        return msgspec.structs.replace(self, **changes)


class _Provider(NamedTuple):
    url: str
    key_variable: str
    request: Mapping[str, Any]


_DEEPSEEK = _Provider(
    "https://api.deepseek.com", "DEEPSEEK_API_KEY", {"temperature": 0, "top_p": 1e-8, "json_mode": "json_object"}
)
_ZHIPU = _Provider(
    "https://open.bigmodel.cn/api/paas/v4",
    "ZHIPUAI_API_KEY",
    {"temperature": 0, "top_p": 0.01, "json_mode": "json_object"},
)
_OPENAI = _Provider(_OPENAI_URL, "OPENAI_API_KEY", {})
_PREFIXES = {"deepseek": _DEEPSEEK, "zhipu": _ZHIPU, "glm": _ZHIPU, "openai": _OPENAI}
_NO_THINKING = {"thinking": {"type": "disabled"}}  # as the model that the benchmark calls `deepseek` answered
_ALIASES = {
    "deepseek": ("deepseek-flash", _DEEPSEEK._replace(request={**_DEEPSEEK.request, "extra_body": _NO_THINKING})),
    "gpt-4o": ("gpt-4o", _OPENAI._replace(request={"temperature": 0, "top_p": 0.01})),
    "glm4-plus": ("glm-4-plus", _ZHIPU),
}


def resolve_settings(
    model: str | None = None,
    *,
    config: ApiConfig | Path | str | None = None,
    base_url: str | None = None,
    role: Role = "api",
    needed: bool = False,
) -> ModelSettings | None:
    """The settings for one job, or None if no model is named. Arguments win over the file, the file over variables.

    Variables are often set for other work, so they name the model only for a job that has `needed` one.
    """
    config = ApiConfig.read(Path(config)) if isinstance(config, Path | str) else config
    block = config.request_block(role) if config else {}
    name = model or block.get("model")
    if needed and not name:
        name = _variable("CHINATRAVEL_OPENAI_MODEL", "OPENAI_MODEL")
    if not name and (config or base_url):
        raise InputError(f"No model is named. Give --model{f', or api.model in {config.file}' if config else ''}.")
    if not name or str(name).lower() in _NO_MODEL:
        return None
    home = block.pop("url", None) or block.get("base_url")
    if config and (home or block.get("api_key_env")):
        fields = _from_config(block, home, base_url, config.file) | {"model": name}
    else:
        fields = _from_environment(str(name), base_url)
        if not block.get("extra_body"):  # an empty one leaves the alias's in place
            block.pop("extra_body", None)
        fields |= {key: value for key, value in block.items() if key not in ("model", "base_url")}
    return _checked(fields, config.file if config else "The model's settings")


def _variable(*names: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), None)


def _origin(url: str) -> tuple[str, str | None, int | None]:
    try:
        parts = urlsplit(url)
        # In http://user:12/34@host, half of the password would be taken for a port and shown.
        has_split_password = parts.port is not None and "@" in parts.path + parts.query + parts.fragment
        if parts.scheme in ("http", "https") and parts.hostname and not has_split_password:
            return parts.scheme, parts.hostname, parts.port
    except (ValueError, AttributeError):
        pass
    raise InputError(
        "The model's base URL is not an address. Write one such as http://127.0.0.1:8000/v1, "
        "with any password percent-encoded."
    )


def _from_config(block: dict[str, Any], home: str | None, base_url: str | None, file: Path) -> dict[str, Any]:
    url = base_url or home
    if not url:
        raise InputError(f"{file} names a key but no endpoint. Set api.base_url, or give --base-url.")
    fields = {"api_key_env": "TRANSLATION_API_KEY", "api_key_required": True} | block | {"base_url": url}
    if home and _origin(home) != _origin(url):  # the file's key and headers belong to the file's provider
        fields |= {"api_key_env": _key_variable(url, None), "api_key_required": False, "extra_headers": {}}
    return fields


def _from_environment(name: str, base_url: str | None) -> dict[str, Any]:
    prefix, _, rest = name.partition("/")
    provider = _PREFIXES.get(prefix.lower()) if rest else None
    name, provider = _ALIASES.get(name.lower(), (rest if provider else name, provider))
    url = base_url or _variable("CHINATRAVEL_OPENAI_BASE_URL", "OPENAI_BASE_URL") or (provider or _OPENAI).url
    hosted = next((known for known in _PREFIXES.values() if _origin(known.url) == _origin(url)), None)
    key_variable = _key_variable(url, hosted)
    wire_api = (_variable("CHINATRAVEL_OPENAI_WIRE_API", "OPENAI_WIRE_API") or "chat").lower()
    if wire_api not in ("chat", "responses"):
        raise InputError(f"CHINATRAVEL_OPENAI_WIRE_API or OPENAI_WIRE_API is {wire_api!r}. Use chat or responses.")
    account = {"OpenAI-Organization": _variable("OPENAI_ORG_ID"), "OpenAI-Project": _variable("OPENAI_PROJECT")}
    return {
        **(provider.request if provider else {}),
        "model": name,
        "base_url": url,
        "wire_api": wire_api,
        "api_key_env": key_variable,
        "api_key_required": hosted is not None,
        "extra_headers": {header: value for header, value in account.items() if value and hosted in (None, _OPENAI)},
        "max_tokens_field": os.environ.get("CHINATRAVEL_OPENAI_TOKEN_LIMIT_ARG"),
        "strict_tools": (_variable("CHINATRAVEL_OPENAI_STRICT_TOOLS") or "").lower() in ("1", "true", "yes", "on"),
    }


def _key_variable(url: str, hosted: _Provider | None) -> str | None:
    """The variable whose key belongs to `url`. A key never follows a model name to another endpoint."""
    homes = {_OWN_KEY: _variable("CHINATRAVEL_OPENAI_BASE_URL") or url}
    if hosted:
        homes[hosted.key_variable] = hosted.url
    homes["OPENAI_API_KEY"] = _variable("OPENAI_BASE_URL") or _OPENAI_URL
    allowed = [name for name, home in homes.items() if _origin(home) == _origin(url)]
    if are_set := list(filter(_variable, allowed)):
        return are_set[0]
    return allowed[-1] if allowed else None  # the one to name when the key is found missing


def _checked(fields: dict[str, Any], where: object) -> ModelSettings:
    known = ModelSettings.__struct_fields__
    for name in sorted(fields.keys() - set(known)):
        if name == "api_key":
            raise InputError(f"{where} holds a key. Put it in a variable, and name the variable in api_key_env.")
        if get_close_matches(name, known, cutoff=0.85):  # a slip of the pen; other tools' keys are let through
            raise InputError(f"{where} has the unknown request setting {name!r}.{did_you_mean(name, known)}")
    for name in ("extra_headers", "extra_body"):
        fields[name] = fields.get(name) or {}
    try:
        settings = msgspec.convert(fields, ModelSettings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{where} has a wrong request setting: {error}.") from None
    if not re.fullmatch(r"[A-Za-z_]\w*|", settings.api_key_env or ""):
        raise InputError(f"{where}: api_key_env must be the name of a variable that holds the key, not the key.")
    for header in (settings.auth_header, *settings.extra_headers):
        if not re.fullmatch(r"[A-Za-z0-9_-]+", header):
            raise InputError(f"{where}: {header!r} in auth_header or extra_headers is not a header's name.")
    return settings
