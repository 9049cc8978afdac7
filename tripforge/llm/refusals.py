"""What a provider means when it does not answer. Providers use one status for several things, so the words count."""

import re
from enum import Enum, auto
from typing import Any

from tripforge.llm.settings import JsonMode, ModelSettings


class Cause(Enum):
    MODERATED = auto()  # this one input was flagged
    THROTTLED = auto()
    NO_CREDIT = auto()
    UNKNOWN_MODEL = auto()
    WRONG_KEY = auto()
    WRONG_ADDRESS = auto()
    WRONG_SETTING = auto()
    CONVERSATION = auto()  # it is too long, or the model wrote a bad tool call
    UNEXPLAINED = auto()  # a refusal of this request, for a reason that is not known here
    PASSING = auto()  # trouble at the provider's end


def _words(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_MODERATED = _words(
    r"moderat|flagged|guardrail|request blocked",  # OpenRouter, with 403
    r"content.(filter|policy|management)|data_?inspection|content exists risk|敏感内容",
)
# DashScope calls its tokens-a-minute limit `insufficient_quota`. Only the link tells it from an empty account.
_THROTTLED = _words(r"#(token|rate)-limit|throttling|per min")
_NO_CREDIT = _words(r"insufficient.(quota|balance|credit)|arrearage|credit balance|余额不足|欠费")
_UNKNOWN_MODEL = _words(
    r"model.?not.?(found|exist)|(unknown|invalid|no such|not a valid).model|supported (api )?model names|模型不存在",
    r"\bmodels?\b[^,;]{0,120}(does not exist|not found|(has been|was) (deprecated|decommissioned|retired|shut down))",
    r"(do|does) not have access to model",
)
_CONVERSATION = _words(
    r"context.(length|window|size)|(prompt|input|messages?) (is |are )?(too long|超长)|range of input length",
    r"input token count|model token limit|maximum prompt length|tool_use_failed|function\.arguments",
)
_WRONG_SETTING = _words(
    r"unsupported.(parameter|value)|un(known|recognized).(parameter|request argument)",
    r"(invalid|range of) max_\w*tokens|max_\w*tokens is too large",
)
_UNSUPPORTED = _words(r"unsupported|not support|unrecognized|unknown|not permitted|not allowed|instead")
_ABOUT_JSON_MODE = _words(r"response_format|text\.format|json.(schema|object|mode)")
_PLAINER_JSON_MODE: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "none"}


def cause_of(status: int, said: str) -> Cause:
    if status in (400, 403, 451) and _MODERATED.search(said):
        return Cause.MODERATED
    if status == 429 and (_THROTTLED.search(said) or not _NO_CREDIT.search(said)):
        return Cause.THROTTLED
    if status == 402 or _NO_CREDIT.search(said):
        return Cause.NO_CREDIT
    if status in (400, 413, 422) and _CONVERSATION.search(said):
        return Cause.CONVERSATION
    if status in (400, 403, 404, 410, 422) and _UNKNOWN_MODEL.search(said):
        return Cause.UNKNOWN_MODEL
    if status in (401, 403):
        return Cause.WRONG_KEY
    if status in (404, 405) or 300 <= status < 400:
        return Cause.WRONG_ADDRESS
    if status >= 500 or status in (408, 409):
        return Cause.PASSING
    return Cause.WRONG_SETTING if _WRONG_SETTING.search(said) else Cause.UNEXPLAINED


def changes_asked_for(status: int, said: str, sent: ModelSettings, *, wants_json: bool) -> dict[str, Any]:
    """The settings to change if the provider takes the same request in another form. Each can change only once."""
    if status not in (400, 422):
        return {}
    if _UNSUPPORTED.search(said):
        if sent.limit_field == "max_tokens" and "max_tokens" in said and "max_completion_tokens" in said:
            return {"max_tokens_field": "max_completion_tokens"}
        for name in ("temperature", "top_p"):  # reasoning models have fixed sampling
            if name in said and getattr(sent, name) is not None:
                return {name: None}
    if "enable_thinking" in said and "enable_thinking" not in sent.extra_body:  # Qwen3 thinks only when streaming
        return {"extra_body": sent.extra_body | {"enable_thinking": False}}
    if wants_json and sent.json_mode in _PLAINER_JSON_MODE and _ABOUT_JSON_MODE.search(said):
        return {"json_mode": _PLAINER_JSON_MODE[sent.json_mode]}  # replies are validated either way
    return {}
