"""Request bodies and replies of the two wire APIs. Conversations are kept in Chat Completions' shape for both."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from tripforge.llm.errors import BadReply, Outage
from tripforge.llm.settings import ModelSettings, WireApi

Message = dict[str, Any]
Schema = Mapping[str, Any]

_FENCED = re.compile(r"```[\w-]*\n(.*?)\n?```", re.DOTALL)
# The finish reasons that are the model's own doing. Any other, known or not, means that the provider broke off.
_MODELS_OWN_ENDINGS = ("stop", "tool_calls", "length", "refusal", "malformed_function_call")


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    parameters: Schema


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which may not parse

    def answer(self, content: str) -> Message:
        """The message that gives this call's result back to the model."""
        return {"role": "tool", "tool_call_id": self.id, "content": content}


@dataclass(frozen=True, slots=True)
class Reply:
    text: str  # without reasoning
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    finish_reason: str = "stop"

    @property
    def message(self) -> Message:
        """The reply as the next message of its conversation."""
        message: Message = {"role": "assistant", "content": self.text}
        if self.tool_calls:
            message["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in self.tool_calls
            ]
            if self.reasoning:  # thinking models want it back until they stop calling tools
                message["reasoning_content"] = self.reasoning
        return message


@dataclass(frozen=True, slots=True)
class Request:
    messages: Sequence[Message]
    schema: Schema | None = None
    tools: Sequence[Tool] = ()
    tool_choice: str | None = None


def tool_definition(tool: Tool, wire_api: WireApi = "chat", *, strict: bool = False) -> dict[str, Any]:
    """A tool as one wire API wants it. `strict` takes effect only for parameters that are all required."""
    function: dict[str, Any] = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    strict = strict and _is_strict(tool.parameters)
    if wire_api == "responses":
        return {"type": "function", **function, "strict": strict}
    return {"type": "function", "function": function | ({"strict": True} if strict else {})}


def _is_strict(schema: Schema) -> bool:
    if schema.get("type") == "array":
        return _is_strict(schema.get("items", {}))
    if schema.get("type") != "object":
        return "type" in schema
    properties = schema.get("properties", {})
    closed = schema.get("additionalProperties") is False and set(schema.get("required", ())) == set(properties)
    return closed and all(map(_is_strict, properties.values()))


def request_body(request: Request, settings: ModelSettings) -> dict[str, Any]:
    chat = settings.wire_api == "chat"
    body: dict[str, Any] = {"model": settings.model, "temperature": settings.temperature, "top_p": settings.top_p}
    body |= {"messages": request.messages} if chat else {"input": list(_input_items(request.messages))}
    usual_field = "max_tokens" if chat else "max_output_tokens"
    if limit_field := (usual_field if settings.max_tokens_field is None else settings.max_tokens_field):
        body[limit_field] = settings.max_tokens
    if request.tools:
        body["tools"] = [tool_definition(t, settings.wire_api, strict=settings.strict_tools) for t in request.tools]
        body["tool_choice"] = request.tool_choice
    if request.schema and settings.json_mode != "none":
        form: dict[str, Any] = {"type": settings.json_mode}
        if settings.json_mode == "json_schema":
            details = {"name": "reply", "schema": request.schema, "strict": _is_strict(request.schema)}
            form |= {"json_schema": details} if chat else details
        body |= {"response_format": form} if chat else {"text": {"format": form}}
    return {name: value for name, value in body.items() if value is not None} | settings.extra_body


def _input_items(messages: Sequence[Message]) -> Iterator[Message]:
    for message in messages:
        if message["role"] == "tool":
            yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        elif message.get("content"):
            yield {"role": message["role"], "content": message["content"]}
        for call in message.get("tool_calls") or ():
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def parse_reply(content: bytes, settings: ModelSettings) -> Reply:
    """Read a response body. The SDK validates nothing, so an error object or a web page can arrive with HTTP 200."""
    try:
        body = msgspec.json.decode(content)
        reply = _chat_reply(body) if settings.wire_api == "chat" else _responses_reply(body, settings.max_tokens)
        return msgspec.convert(reply, Reply, strict=False)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Outage(f"the answer is not a model's reply: {content.decode(errors='replace')}") from None


def _chat_reply(body: Any) -> dict[str, Any]:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message = choice["message"]
    calls = enumerate(message.get("tool_calls") or ())
    return {
        "text": _without_reasoning(message.get("content") or ""),
        "tool_calls": [_tool_call(call.get("id") or f"call_{number}", call["function"]) for number, call in calls],
        "reasoning": message.get("reasoning_content") or message.get("reasoning") or "",
        "input_tokens": usage.get("prompt_tokens") or 0,
        "output_tokens": usage.get("completion_tokens") or 0,
        "finish_reason": str(choice.get("finish_reason")),
    }


def _responses_reply(body: Any, limit: int | None) -> dict[str, Any]:
    if body.get("error"):
        raise ValueError(body["error"])
    items, usage = body["output"], body.get("usage") or {}
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    written = usage.get("output_tokens") or 0
    status = str((body.get("incomplete_details") or {}).get("reason") or body.get("status"))
    # llama.cpp calls a reply complete even when the limit stopped it.
    if status in ("incomplete", "max_output_tokens", "max_tokens") or (status, written) == ("completed", limit):
        status = "length"
    return {
        "text": _without_reasoning("".join(part["text"] for part in parts if part["type"] == "output_text")),
        "tool_calls": [_tool_call(item["call_id"], item) for item in items if item["type"] == "function_call"],
        "input_tokens": usage.get("input_tokens") or 0,
        "output_tokens": written,
        "finish_reason": "stop" if status == "completed" else status,
    }


def _tool_call(call_id: str, function: Any) -> dict[str, Any]:
    arguments = function.get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
    return {"id": call_id, "name": function["name"], "arguments": text}


def _without_reasoning(text: str) -> str:
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def check_delivered(reply: Reply, settings: ModelSettings) -> None:
    reason = reply.finish_reason
    if reason not in settings.accepted_finish_reasons and reason.lower() not in _MODELS_OWN_ENDINGS:
        raise Outage(f"the provider ended the reply with {reason!r}, which is not in accepted_finish_reasons")


def check_complete(reply: Reply, settings: ModelSettings) -> None:
    if reply.finish_reason == "length":
        raise BadReply("the reply was cut off at the token limit; raise max_tokens")
    if reply.finish_reason not in (*settings.accepted_finish_reasons, *(["tool_calls"] if reply.tool_calls else [])):
        raise BadReply(f"the reply ended with {reply.finish_reason!r}")
    if not reply.text and not reply.tool_calls:
        raise BadReply("the reply was empty")


def plain_text(reply: Reply) -> str:
    """The text, without a code fence around the whole of it."""
    fenced = _FENCED.fullmatch(reply.text)
    if text := (fenced[1].strip() if fenced and "```" not in fenced[1] else reply.text):
        return text
    raise BadReply("the reply was empty")


def json_value(reply: Reply, schema: Schema) -> Any:
    """The JSON in a reply, checked against the schema whatever the provider promised."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    opening, closing = "[]" if schema.get("type") == "array" else "{}"
    try:
        value = msgspec.json.decode(reply.text[reply.text.index(opening) : reply.text.rindex(closing) + 1])
    except (ValueError, RecursionError):
        raise BadReply("the reply was not valid JSON") from None
    if fault := best_match(Draft202012Validator(schema).iter_errors(value)):
        raise BadReply(f"the reply did not fit the schema at {fault.json_path}: {fault.message[:200]}")
    return value
