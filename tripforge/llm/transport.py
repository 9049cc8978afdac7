"""One request through the `openai` SDK, with a deadline. Imported only when a call is really made."""

import asyncio
import os
import threading
import time
from collections.abc import Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import openai

from tripforge.errors import InputError
from tripforge.llm.errors import CLOSED, NotCalled, Outage
from tripforge.llm.settings import ModelSettings


class Response(NamedTuple):
    status: int
    content: bytes
    retry_after: float | None = None


class Transport:
    """Runs the async SDK on a thread of its own: only there can a server that drips bytes be cut off."""

    def __init__(self, settings: ModelSettings) -> None:
        key = os.environ.get(settings.api_key_env or "", "").strip()
        if settings.api_key_required and not key:
            variable = settings.api_key_env or "CHINATRAVEL_OPENAI_API_KEY"
            raise InputError(f"{settings.host} needs a key. Set the variable {variable}.")
        headers = {settings.auth_header: f"{settings.auth_scheme or ''} {key or 'EMPTY'}".strip()}
        headers |= settings.extra_headers
        for name, value in headers.items():
            if not (value.isascii() and value.isprintable()):
                raise InputError(f"The value for the header {name!r} must be one line of ASCII. Check how it was set.")
        self._settings = settings
        self._secrets = [value for value in (key, *settings.extra_headers.values()) if len(value) >= 6]
        self._client = openai.AsyncOpenAI(api_key="EMPTY", base_url=settings.base_url, max_retries=0, timeout=None)
        # The SDK adds headers from OpenAI's variables, which are not meant for every endpoint.
        ambient = (line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines())
        unwanted = ("Authorization", "OpenAI-Organization", "OpenAI-Project", *filter(None, ambient))
        self._options: Any = {"headers": dict.fromkeys(unwanted, openai.omit) | headers, "follow_redirects": False}
        self._closing = threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def post(self, body: Mapping[str, Any], timeout: float) -> Response:
        with self._closing:
            if self._loop.is_closed():
                raise NotCalled(CLOSED)
            answer = asyncio.run_coroutine_threadsafe(self._post(body, timeout), self._loop)
        try:
            return answer.result()
        except CancelledError:
            raise NotCalled(CLOSED) from None

    async def _post(self, body: Mapping[str, Any], timeout: float) -> Response:
        try:
            async with asyncio.timeout(timeout):
                content = await self._client.post(self._settings.url, cast_to=bytes, body=body, options=self._options)
        except TimeoutError:
            raise Outage(f"no whole answer came within {timeout:.3g} s") from None
        except openai.APIStatusError as error:
            return Response(error.status_code, error.response.content, _retry_after(error.response.headers))
        except openai.APIError as error:
            raise Outage(f"the connection failed: {error.__cause__ or error}") from None
        return Response(200, content)

    def redact(self, text: str) -> str:
        """A provider's words made fit for a message: short, on one line, and without a key that it echoed."""
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return " ".join(text[:2000].split())[:300]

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


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
