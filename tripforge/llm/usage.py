"""What a run has asked of a model, and the cap on it."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field

from tripforge.llm.errors import NotCalled
from tripforge.llm.wire import Reply, Request

_COUNTS = ("calls", "cached", "failed", "not_called", "input_tokens", "output_tokens", "largest_input_tokens")


@dataclass
class Usage:
    """In a dry run, the calls and tokens are estimates of what a real run would need."""

    max_calls: int | None = None
    dry_run: bool = False
    calls: int = 0  # requests sent, retries included
    cached: int = 0
    failed: int = 0
    not_called: int = 0  # held back by `max_calls`
    input_tokens: int = 0
    output_tokens: int = 0
    largest_input_tokens: int = 0
    last_failure: str = ""
    refused_settings: set[str] = field(default_factory=set)  # left out, because the model takes no such setting
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False, compare=False)

    def start_call(self) -> None:
        with self._lock:
            if self.max_calls is not None and self.calls >= self.max_calls:
                self.not_called += 1
                raise NotCalled(f"The limit of {self.max_calls} model calls was reached. Run again to go on.")
            self.calls += 1

    def add_tokens(self, reply: Reply) -> None:
        with self._lock:
            self.input_tokens += reply.input_tokens
            self.output_tokens += reply.output_tokens
            self.largest_input_tokens = max(self.largest_input_tokens, reply.input_tokens)

    def add_cached(self) -> None:
        with self._lock:
            self.cached += 1

    def add_failure(self, why: str) -> None:
        with self._lock:
            self.failed += 1
            self.last_failure = why

    def add_refused_settings(self, names: Iterable[str]) -> None:
        with self._lock:
            self.refused_settings.update(names)

    def add_estimate(self, request: Request) -> None:
        """Guess one token for a Chinese character or four others, and a reply half as long as the last message."""
        self.start_call()
        sizes = [_tokens_in(str(message.get("content") or "")) for message in request.messages]
        prompt = sum(sizes) + sum(_tokens_in(str(tool)) for tool in request.tools)
        self.add_tokens(Reply("", input_tokens=prompt, output_tokens=sizes[-1] // 2))

    def as_record(self) -> dict[str, object]:
        return {"dry_run": self.dry_run} | {name: getattr(self, name) for name in _COUNTS}

    def describe(self) -> str:
        tokens = f"{self.input_tokens:,} input and {self.output_tokens:,} output tokens"
        if self.dry_run:
            text = (
                f"Dry run: {self.calls:,} model calls would be made, with about {tokens}; {self.cached:,} are cached."
            )
        else:
            text = f"Model: {self.calls:,} calls, {tokens}; {self.cached:,} replies came from the cache."
        if self.refused_settings:
            text += f" The model takes no {' or '.join(sorted(self.refused_settings))}, so none was sent."
        if self.not_called:
            text += f" --max-calls held back {self.not_called:,} more."
        return text + (f" {self.failed:,} failed. The last: {self.last_failure}" if self.failed else "")


def _tokens_in(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return len(text) - plain + (plain + 3) // 4
