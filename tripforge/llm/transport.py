"""One request through the `openai` SDK, with a deadline. Imported only when a call is really made."""

import asyncio
import os
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any, NamedTuple

import msgspec
import openai

from tripforge.errors import InputError
from tripforge.llm.errors import CLOSED, NotCalled, Outage, excerpt
from tripforge.llm.settings import ModelSettings
from tripforge.masking import Secrets, basic_credentials, names_a_credential, secrets_in_url


class Response(NamedTuple):
    status: int
    text: str  # with every key and password masked
    retry_after: float | None = None


def _secrets_of(settings: ModelSettings, key: str) -> Secrets:
    values = [key, *secrets_in_url(settings.base_url)]
    for name, value in settings.extra_headers.items():
        looks_like_a_key = len(value) >= 6 and not value.isalpha()
        if names_a_credential(name) or looks_like_a_key:
            values += [value, value.rpartition(" ")[2]]  # with and without a scheme such as Bearer
    return Secrets(values)


class Transport:
    """Runs the async SDK on a thread of its own: only there can a server that drips bytes be cut off."""

    def __init__(self, settings: ModelSettings) -> None:
        key = os.environ.get(settings.api_key_env or "", "").strip()
        if settings.api_key_required and not key:
            variable = settings.api_key_env or "CHINATRAVEL_OPENAI_API_KEY"
            raise InputError(f"{settings.host} needs a key. Set the variable {variable}.")
        headers = {settings.auth_header: f"{settings.auth_scheme or ''} {key or 'EMPTY'}".strip()}
        headers |= settings.extra_headers
        if credentials := basic_credentials(settings.base_url):  # the SDK logs URLs, so it is given none with these
            headers["Authorization"] = f"Basic {credentials}"
        for name, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                raise InputError(f"The value for the header {name!r} must be one line of ASCII. Check how it was set.")
        self._settings = settings
        self._secrets = _secrets_of(settings, key)
        self._client = openai.AsyncOpenAI(api_key="EMPTY", base_url=settings.url, max_retries=0, timeout=None)
        # The SDK adds headers from OpenAI's variables, which are not meant for every endpoint.
        ambient = (line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
        unwanted = ("Authorization", "OpenAI-Organization", "OpenAI-Project", *filter(None, ambient))
        self._options: Any = {"headers": dict.fromkeys(unwanted, openai.omit) | headers, "follow_redirects": False}
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def post(self, body: Mapping[str, Any], timeout: float) -> Response:
        response = self._exchange(partial(self._client.post, self._settings.url, body=body), timeout)
        try:
            content = msgspec.json.decode(response.text)
        except (ValueError, RecursionError):
            return response._replace(text=self._secrets.mask(response.text))
        text = msgspec.json.encode(content).decode()  # in one spelling, however the server escaped it
        status = _status_within(content) if response.status == 200 else response.status
        if self._secrets.occur_in(text):
            prompt = msgspec.json.encode(body).decode() if status == 200 else ""
            text = self._secrets.absent_from(prompt).mask_json(text)
        return Response(status, text, response.retry_after)

    def list_models(self, timeout: float) -> Response:
        response = self._exchange(partial(self._client.get, self._settings.models_url), timeout)
        return response._replace(text=self._secrets.mask(response.text))

    def _exchange(self, send: Callable[..., Awaitable[bytes]], timeout: float) -> Response:
        with self._closing:
            if self._loop.is_closed():
                raise NotCalled(CLOSED)
            answer = asyncio.run_coroutine_threadsafe(self._within(timeout, send), self._loop)
        try:
            return answer.result()
        except CancelledError:
            raise NotCalled(CLOSED) from None

    async def _within(self, timeout: float, send: Callable[..., Awaitable[bytes]]) -> Response:
        try:
            async with asyncio.timeout(timeout):
                content = await send(cast_to=bytes, options=self._options)
        except TimeoutError:
            raise Outage(f"no whole answer came within {timeout:.3g} s") from None
        except openai.APIStatusError as error:
            return Response(error.status_code, error.response.text, _retry_after(error.response.headers))
        except openai.APIError as error:
            cause = self._secrets.mask(str(error.__cause__ or error))
            raise Outage(f"the connection failed: {excerpt(cause)}") from None
        return Response(200, content.decode(errors="replace"))

    def close(self) -> None:
        """Calls in flight end at once, so that no thread keeps an interrupted command alive."""
        with self._closing:
            if not self._loop.is_closed():
                asyncio.run_coroutine_threadsafe(self._cancel_calls(), self._loop).result()
                self._loop.call_soon_threadsafe(self._loop.stop)
                self._thread.join()
                self._loop.close()

    async def _cancel_calls(self) -> None:
        calls = asyncio.all_tasks() - {asyncio.current_task()}
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        await self._client.close()


def _status_within(content: object) -> int:
    """OpenRouter sends HTTP 200 before it has an answer, and then puts the real status in the body."""
    match content:
        case {"error": {"code": int(status)}} if 400 <= status < 600:
            return status
    return 200


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
