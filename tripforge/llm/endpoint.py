"""Getting one reply out of a provider: retries, rate limits, and telling an outage from a refusal."""

import re
import threading
import time
from typing import TYPE_CHECKING

from tripforge.errors import InputError
from tripforge.llm.errors import CLOSED, BadReply, Outage
from tripforge.llm.pacing import Pacer
from tripforge.llm.settings import JsonMode, ModelSettings
from tripforge.llm.usage import Usage
from tripforge.llm.wire import Reply, Request, check_delivered, parse_reply, request_body

if TYPE_CHECKING:
    from tripforge.llm.transport import Response, Transport

_RATE_LIMITED_TRIES = 8  # these come on top of `retries`: being told to wait is not a failure
_LONGEST_WAIT = 120
_LONGEST_BACKOFF = 30
_PLAINER_JSON_MODE: dict[JsonMode, JsonMode] = {"json_schema": "json_object", "json_object": "none"}
_NO_CREDIT = re.compile(r"insufficient.(quota|balance|credit)|arrearage|credit balance|余额不足|欠费", re.IGNORECASE)
# Providers answer 400 for troubles of their own too. These words blame the conversation: its length, or a tool call.
_REQUESTS_OWN_FAULT = re.compile(
    r"context.(length|window|size)|(prompt|input|messages?) (is |are )?(too long|超长)|range of input length"
    r"|input token count|model token limit|maximum prompt length|tool_use_failed|function\.arguments",
    re.IGNORECASE,
)


class Refused(BadReply):
    """The provider blames the request itself, and will not take it however often it is sent."""


class Endpoint:
    def __init__(self, settings: ModelSettings, usage: Usage) -> None:
        self._settings = settings
        self._usage = usage
        self._pacer = Pacer(settings.workers)
        self._lock = threading.Lock()
        self._transport: Transport | None = None

    def send(self, request: Request, deadline: float) -> Reply:
        transport = self._connected()
        failures = waits = 0
        while True:
            settings = self._settings
            with self._pacer.slot(deadline):
                self._usage.start_call()
                timeout = min(settings.timeout_seconds, deadline - time.monotonic())
                try:
                    response = transport.post(request_body(request, settings), timeout)
                    if response.status == 200:
                        reply = parse_reply(response.content, settings)
                        self._usage.add_tokens(reply)
                        check_delivered(reply, settings)
                        self._pacer.answered()
                        return reply
                except Outage as outage:
                    why, wait = transport.redact(str(outage)), None
                else:
                    why = transport.redact(f"HTTP {response.status} {response.content.decode(errors='replace')}")
                    if self._gave_up_json_mode(request, settings, response):
                        continue
                    self._raise_if_final(response, why)
                    wait = response.retry_after
                    if response.status == 429 and waits < _RATE_LIMITED_TRIES:
                        self._pacer.slow_down(self._backoff(waits) if wait is None else wait)
                        waits += 1
                        continue
            failures += 1
            if failures >= settings.retries:
                raise self._pacer.failed(f"{settings.host} gave no reply in {failures + waits} tries: {why}")
            time.sleep(max(0, min(wait or self._backoff(failures - 1), deadline - time.monotonic())))

    def _backoff(self, earlier_tries: int) -> float:
        return min(self._settings.backoff_seconds * 2.0**earlier_tries, _LONGEST_BACKOFF)

    def _gave_up_json_mode(self, request: Request, settings: ModelSettings, response: "Response") -> bool:
        """Ask more plainly from now on if the provider lacks this JSON mode. Replies are validated either way."""
        plainer = _PLAINER_JSON_MODE.get(settings.json_mode)
        about_format = re.search(rb"response_format|text\.format|json.(schema|object|mode)", response.content.lower())
        if request.schema and plainer and response.status in (400, 422) and about_format:
            self._settings = settings.replace(json_mode=plainer)
            return True
        return False

    def _raise_if_final(self, response: "Response", why: str) -> None:
        settings, status, said = self._settings, response.status, response.content.decode(errors="replace")
        if status in (401, 403):
            variable = settings.api_key_env or "CHINATRAVEL_OPENAI_API_KEY, with CHINATRAVEL_OPENAI_BASE_URL"
            raise InputError(f"{settings.host} refused the key ({why}). Set its key in {variable}.")
        if status in (404, 405) or 300 <= status < 400:
            raise InputError(f"{settings.host} does not serve {settings.model!r} there ({why}). Check the base URL.")
        if status == 402 or _NO_CREDIT.search(said):
            raise self._pacer.failed(f"The account at {settings.host} is out of credit: {why}", for_all=True)
        if status < 500 and status not in (408, 409, 429):
            refusal = f"{settings.host} refused the request: {why}"
            raise Refused(refusal) if _REQUESTS_OWN_FAULT.search(said) else self._pacer.failed(refusal)
        if (response.retry_after or 0) > _LONGEST_WAIT:
            wait = f"{settings.host} asks for a wait of {response.retry_after:.0f} s. Run again later."
            raise self._pacer.failed(wait, for_all=True)

    def _connected(self) -> "Transport":
        with self._lock:
            if self._transport is None:
                from tripforge.llm.transport import Transport

                self._transport = Transport(self._settings)
            return self._transport

    def close(self) -> None:
        self._pacer.failed(CLOSED, for_all=True)  # wakes the threads that wait for a turn
        with self._lock:
            if self._transport:
                self._transport.close()
