"""Request bodies and replies of the two wire APIs. Conversations are kept in Chat Completions' shape for both."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from tripforge.llm.errors import BadReply, CutOff, Outage, excerpt
from tripforge.llm.settings import ModelSettings, WireApi
from tripforge.replies import answer_in

Message = dict[str, Any]
Schema = Mapping[str, Any]

_FENCED = re.compile(r"```[\w-]*\n(.*?)\n?```", re.DOTALL)
# The finish reasons that are the model's own doing. Any other, known or not, means that the provider broke off.
_MODELS_OWN_ENDINGS = ("stop", "tool_calls", "length", "refusal", "malformed_function_call")
_TOKEN_LIMIT_ENDINGS = ("length", "max_tokens", "max_output_tokens", "model_length", "incomplete")
_OUTPUT_ITEMS = "output_items"  # the key under which a message keeps the items of a Responses reply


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
    # The reply as the next message of its conversation. It is the provider's own, whole, since providers refuse a
    # conversation that lacks the reasoning, signatures and other fields that they put in it.
    message: Message = field(default_factory=dict)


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
    if settings.limit_field:
        body[settings.limit_field] = settings.max_tokens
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
        if _OUTPUT_ITEMS in message:
            yield from message[_OUTPUT_ITEMS]
            continue
        if message["role"] == "tool":
            yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        elif message.get("content"):
            yield {"role": message["role"], "content": message["content"]}
        for call in message.get("tool_calls") or ():
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def parse_reply(text: str, settings: ModelSettings) -> Reply:
    """Read a response body. The SDK validates nothing, so an error object or a web page can arrive with HTTP 200."""
    try:
        body = msgspec.json.decode(text)
        fields = _chat_reply(body) if settings.wire_api == "chat" else _responses_reply(body)
        reply = msgspec.convert(fields, Reply, strict=False)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Outage(f"the answer is not a model's reply: {excerpt(text)}") from None
    return replace(reply, finish_reason="length") if _met_the_token_limit(reply, settings) else reply


def _met_the_token_limit(reply: Reply, settings: ModelSettings) -> bool:
    """llama.cpp calls a reply complete even when the limit stopped it, so the count of tokens is heeded too."""
    used_every_token = reply.finish_reason == "stop" and reply.output_tokens == settings.max_tokens
    is_blank = not (reply.text or reply.tool_calls)
    if used_every_token and (is_blank or settings.wire_api == "responses"):
        return True
    return reply.finish_reason.lower() in _TOKEN_LIMIT_ENDINGS


def _chat_reply(body: Any) -> dict[str, Any]:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message = {"role": "assistant"} | choice["message"]
    calls = [_chat_call(call, number) for number, call in enumerate(message.pop("tool_calls", None) or ())]
    content = message.get("content") or ""
    if isinstance(content, list):  # Mistral sends its thinking as a part of its own
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return {
        "text": answer_in(content),
        "tool_calls": [_tool_call(call["id"], call["function"]) for call in calls],
        "reasoning": message.get("reasoning_content") or message.get("reasoning") or "",
        "input_tokens": usage.get("prompt_tokens") or 0,
        "output_tokens": usage.get("completion_tokens") or 0,
        "finish_reason": str(choice.get("finish_reason")),
        "message": message | {"tool_calls": calls} if calls else message,
    }


def _chat_call(call: Any, number: int) -> Message:
    """A call as it came, with the id, type and arguments that some servers leave out and then insist on."""
    function = call["function"] | {"arguments": _arguments_of(call["function"])}
    return {**call, "id": call.get("id") or f"call_{number}", "type": "function", "function": function}


def _responses_reply(body: Any) -> dict[str, Any]:
    if body.get("error"):
        raise ValueError(body["error"])
    items, usage = body["output"], body.get("usage") or {}
    said = [item for item in items if item["type"] == "message"]
    final = [item for item in said if item.get("phase") != "commentary"]
    parts = [part for item in final for part in item["content"]]
    text = answer_in("".join(part["text"] for part in parts if part["type"] == "output_text"))
    status = str((body.get("incomplete_details") or {}).get("reason") or body.get("status"))
    return {
        "text": text,
        "tool_calls": [_tool_call(item["call_id"], item) for item in items if item["type"] == "function_call"],
        "input_tokens": usage.get("input_tokens") or 0,
        "output_tokens": usage.get("output_tokens") or 0,
        "finish_reason": "stop" if status == "completed" else status,
        "message": {"role": "assistant", "content": text, _OUTPUT_ITEMS: items},
    }


def _tool_call(call_id: str, function: Any) -> dict[str, Any]:
    return {"id": call_id, "name": function["name"], "arguments": _arguments_of(function)}


def _arguments_of(function: Any) -> str:
    arguments = function.get("arguments") or "{}"
    return arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()


def check_delivered(reply: Reply, settings: ModelSettings) -> None:
    reason = reply.finish_reason
    if reason not in settings.accepted_finish_reasons and reason.lower() not in _MODELS_OWN_ENDINGS:
        raise Outage(f"the provider ended the reply with {reason!r}, which is not in accepted_finish_reasons")


def check_complete(reply: Reply, settings: ModelSettings) -> None:
    if reply.finish_reason == "length":
        raise CutOff("the reply was cut off at the token limit; raise max_tokens")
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
