"""A scripted model on loopback that speaks Chat Completions and Responses, well or badly.

with ModelServer(lambda request: "Hello") as server:      # or ModelServer([first, second, and_ever_after])
    server.model().text("Hi")
    cli("repair", ..., *server.flags)

Like the providers, it refuses a conversation that lacks anything which it put in an earlier turn. `providers.py` adds
the ways of single providers.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tripforge.llm import Model, ModelSettings, Usage


@dataclass
class Say:
    """A well-formed answer. A plain string stands for `Say(text)`, a dict or list for `Say` of its JSON."""

    text: str | None = ""
    finish_reason: str = "stop"
    tool_calls: list = field(default_factory=list)  # (name, arguments) pairs
    reasoning: str | None = None
    output_tokens: int = 5
    signature: str | None = None  # Gemini's, on each tool call


@dataclass
class Raw:
    """Any HTTP answer. `drip` sends blank lines for that many seconds first; status 0 drops the connection."""

    status: int = 500
    body: str = '{"error": {"message": "scripted failure"}}'
    headers: dict = field(default_factory=dict)
    drip: float = 0


def refusal(status, message, **more):
    return Raw(status, json.dumps({"error": {"message": message, **more}}))


def call_tool(name, /, **arguments):
    return Say(None, "tool_calls", [(name, arguments)])


@dataclass
class Request:
    path: str
    headers: dict  # lower-case names
    body: dict
    time: float

    @property
    def messages(self):
        """The conversation as Chat Completions messages, whichever API carried it."""
        if "messages" in self.body:
            return self.body["messages"]
        return [_as_message(item) for item in self.body["input"] if item.get("type") != "reasoning"]

    @property
    def prompt(self):
        """The last user message."""
        return next(message["content"] for message in reversed(self.messages) if message["role"] == "user")

    @property
    def text(self):
        return "\n".join(message.get("content") or "" for message in self.messages)

    @property
    def tool_results(self):
        return [message["content"] for message in self.messages if message["role"] == "tool"]


def _as_message(item):
    if item.get("type") == "function_call_output":
        return {"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]}
    if item.get("type") == "function_call":
        function = {"name": item["name"], "arguments": item["arguments"]}
        return {"role": "assistant", "content": "", "tool_calls": [{"id": item["call_id"], "function": function}]}
    if item.get("type") == "message":
        return {"role": item["role"], "content": "".join(part["text"] for part in item["content"])}
    return item


def _calls(say, number):
    for index, (name, arguments) in enumerate(say.tool_calls):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield f"call_{number}_{index}", {"name": name, "arguments": text}


def _response(say, number):
    output = [{"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": "c2VhbGVk"}]
    if say.text:
        phase = "commentary" if say.tool_calls else "final_answer"
        content = [{"type": "output_text", "text": say.text}]
        output.append({"type": "message", "role": "assistant", "phase": phase, "content": content})
    output += [{"type": "function_call", "call_id": call_id, **function} for call_id, function in _calls(say, number)]
    status = {"stop": "completed", "tool_calls": "completed", "length": "incomplete"}.get(say.finish_reason)
    usage = {"input_tokens": 10, "output_tokens": say.output_tokens}
    return {"status": status or say.finish_reason, "output": output, "usage": usage}


def _completion(say, number):
    message = {"role": "assistant", "content": say.text}
    if say.reasoning is not None:
        message["reasoning_content"] = say.reasoning
    signed = {"extra_content": {"google": {"thought_signature": say.signature}}} if say.signature else {}
    if calls := [{"id": name, "type": "function", "function": call, **signed} for name, call in _calls(say, number)]:
        message["tool_calls"] = calls
    usage = {"prompt_tokens": 10, "completion_tokens": say.output_tokens}
    return {"choices": [{"index": 0, "message": message, "finish_reason": say.finish_reason}], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        listing = {"object": "list", "data": [{"id": name, "object": "model"} for name in self.server.models or ()]}
        self._send(Raw(200, json.dumps(listing)) if self.path == "/v1/models" else Raw(404, "Not Found"))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self._send(self.server.answer(Request(self.path, headers, body, time.monotonic())))

    def _send(self, answer):
        if not answer.status:
            self.close_connection = True
            return
        drops, content = int(answer.drip * 20), answer.body.encode()
        self.send_response(answer.status)
        usual = {"Content-Type": "application/json", "Content-Length": drops + len(content)}
        for name, value in (usual | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(drops):
            self.wfile.write(b"\n")
            time.sleep(0.05)
        self.wfile.write(content)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    """`script` is a function of the `Request`, or a list of answers whose last one repeats.

    `models` are the names that it lists.
    """

    request_queue_size = 256

    def __init__(self, script, delay=0.0, models=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.delay, self.models = script, delay, models
        self._turns = []  # the items of each answer that it has sent
        self.requests = []
        self.most_in_flight = self._in_flight = 0
        self._lock = threading.Lock()
        self._script_errors = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["--model", "scripted", "--base-url", self.url]

    def model(self, *, cache=True, max_calls=None, dry_run=False, **settings):
        """A client of this server that does not wait between tries."""
        settings = ModelSettings(**{"model": "scripted", "base_url": self.url, "backoff_seconds": 0} | settings)
        return Model(settings, usage=Usage(max_calls, dry_run), cache=cache)

    def answer(self, request):
        with self._lock:
            number = len(self.requests)
            self.requests.append(request)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            time.sleep(self.delay)
            answer = self._refusal(request) or self._scripted(request, number)
        except Exception as error:  # noqa: BLE001 - raised again in the test's own thread
            self._script_errors.append(error)
            answer = Raw(400)
        with self._lock:
            self._in_flight -= 1
        if isinstance(answer, dict | list):
            answer = json.dumps(answer, ensure_ascii=False)
        if isinstance(answer, str):
            answer = Say(answer)
        if isinstance(answer, Raw):
            return answer
        is_chat = "messages" in request.body
        body = _completion(answer, number) if is_chat else _response(answer, number)
        self._turns.append([body["choices"][0]["message"]] if is_chat else body["output"])
        return Raw(200, json.dumps(body))

    def _scripted(self, request, number):
        return self.script(request) if callable(self.script) else self.script[min(number, len(self.script) - 1)]

    def _refusal(self, request):
        sent = request.body.get("messages") or request.body["input"]
        if request.body.get("tools") and not self._came_back_whole(sent):
            return refusal(400, "An assistant turn must be passed back as it was given.")
        return None

    def _came_back_whole(self, sent):
        """Whether each of the model's items stands in the conversation with all the others of its turn."""
        own = [item for item in sent if item.get("role") == "assistant" or item.get("type") == "function_call"]
        whole = [item for turn in self._turns if all(item in sent for item in turn) for item in turn]
        return all(item in whole for item in own)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
        if self._script_errors:
            raise self._script_errors[0]
