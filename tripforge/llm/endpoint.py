"""Getting one reply out of a provider: retries, rate limits, and what follows from each kind of refusal."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, assert_never

import msgspec

from tripforge.errors import InputError, did_you_mean
from tripforge.llm.errors import CLOSED, Outage, Refused, excerpt
from tripforge.llm.pacing import Pacer
from tripforge.llm.refusals import Cause, cause_of, changes_asked_for
from tripforge.llm.settings import OPENAI_HOST, ModelSettings
from tripforge.llm.usage import Usage
from tripforge.llm.wire import Reply, Request, check_delivered, parse_reply, request_body

if TYPE_CHECKING:
    from tripforge.llm.transport import Response, Transport

_RATE_LIMITED_TRIES = 8  # these come on top of `retries`: being told to wait is not a failure
_LONGEST_WAIT = 120
_LONGEST_BACKOFF = 30
_LISTING_SECONDS = 10
_MODELS_SHOWN = 40


class Endpoint:
    def __init__(self, settings: ModelSettings, usage: Usage) -> None:
        if settings.host == OPENAI_HOST and settings.limit_field == "max_tokens":  # its reasoning models refuse that
            settings = settings.replace(max_tokens_field="max_completion_tokens")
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
                        return self._delivered(response, settings)
                except Outage as outage:
                    why, wait = str(outage), None
                else:
                    status, said = response.status, response.text
                    if changes := changes_asked_for(status, said, settings, wants_json=bool(request.schema)):
                        self._adjust(changes)
                        continue
                    why, wait, cause = excerpt(f"HTTP {status} {said}"), response.retry_after, cause_of(status, said)
                    self._raise_if_final(cause, why, wait)
                    if cause is Cause.THROTTLED and waits < _RATE_LIMITED_TRIES:
                        self._pacer.slow_down(self._backoff(waits) if wait is None else wait)
                        waits += 1
                        continue
            failures += 1
            if failures >= settings.retries:
                raise self._pacer.failed(f"{settings.host} gave no reply in {failures + waits} tries: {why}")
            time.sleep(max(0, min(wait or self._backoff(failures - 1), deadline - time.monotonic())))

    def _delivered(self, response: "Response", settings: ModelSettings) -> Reply:
        reply = parse_reply(response.text, settings)
        self._usage.add_tokens(reply)
        check_delivered(reply, settings)
        self._pacer.answered()
        return reply

    def _backoff(self, earlier_tries: int) -> float:
        return min(self._settings.backoff_seconds * 2.0**earlier_tries, _LONGEST_BACKOFF)

    def _adjust(self, changes: dict[str, Any]) -> None:
        """Ask in the provider's way from now on."""
        with self._lock:
            self._settings = self._settings.replace(**changes)
        self._usage.add_refused_settings(name for name, value in changes.items() if value is None)

    def _raise_if_final(self, cause: Cause, why: str, wait: float | None) -> None:
        host = self._settings.host
        match cause:
            case Cause.WRONG_KEY:
                variable = self._settings.api_key_env or "CHINATRAVEL_OPENAI_API_KEY, with CHINATRAVEL_OPENAI_BASE_URL"
                raise InputError(f"{host} refused the key ({why}). Set its key in {variable}.")
            case Cause.UNKNOWN_MODEL | Cause.WRONG_ADDRESS:
                raise self._not_served(cause, why)
            case Cause.WRONG_SETTING:
                raise InputError(f"{host} refused a setting of the request ({why}). Change that setting.")
            case Cause.NO_CREDIT:
                raise self._pacer.failed(f"The account at {host} is out of credit: {why}", for_all=True)
            case Cause.MODERATED:  # the provider is up, so however many are flagged, the others go on
                raise Outage(f"{host} flagged this one input: {why}")
            case Cause.CONVERSATION:
                raise Refused(f"{host} refused the request: {why}")
            case Cause.UNEXPLAINED:
                raise self._pacer.failed(f"{host} refused the request: {why}")
            case Cause.THROTTLED | Cause.PASSING:
                if wait and wait > _LONGEST_WAIT:
                    raise self._pacer.failed(f"{host} asks for a wait of {wait:.0f} s. Run again later.", for_all=True)
            case _:
                assert_never(cause)

    def _not_served(self, cause: Cause, why: str) -> InputError:
        host, model, listed = self._settings.host, self._settings.model, self._listed_models()
        if listed and model not in listed:
            more = f" and {len(listed) - _MODELS_SHOWN} more" if len(listed) > _MODELS_SHOWN else ""
            offer = f"It lists {', '.join(listed[:_MODELS_SHOWN])}{more}.{did_you_mean(model, listed)}"
            return InputError(f"{host} has no model {model!r} ({why}). {offer}")
        if cause is Cause.UNKNOWN_MODEL:
            return InputError(f"{host} will not serve the model {model!r} ({why}). Name another.")
        return InputError(f"{host} does not serve {model!r} there ({why}). Check the base URL.")

    def _listed_models(self) -> list[str]:
        with suppress(Outage, ValueError, LookupError, TypeError, RecursionError):
            listing = msgspec.json.decode(self._connected().list_models(_LISTING_SECONDS).text)
            return sorted(excerpt(str(model["id"])) for model in listing["data"])
        return []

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
