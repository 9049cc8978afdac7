"""How hard a provider is pressed: one limit, one slow-down and one give-up for all threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tripforge.llm.errors import Outage

_OUTAGES_BEFORE_GIVING_UP = 8
_GIVE_UP_SECONDS = 60
# Calls that start together are answered together, and then each waits while the others' replies are read.
_START_GAP_SECONDS = 0.004


class Pacer:
    """A 429 pauses everybody and halves the calls in flight; each success wins a little of that back."""

    def __init__(self, workers: int) -> None:
        self._changed = threading.Condition()
        self._workers = workers
        self._allowed = float(workers)
        self._in_flight = 0
        self._paused_until = self._next_start = 0.0
        self._outages_in_a_row = 0
        self._given_up_until = 0.0
        self._why_given_up = ""

    @contextmanager
    def slot(self, deadline: float) -> Iterator[None]:
        self._stagger()
        with self._changed:
            while True:
                now = time.monotonic()
                if now < self._given_up_until:
                    raise Outage(self._why_given_up)
                if max(now, self._paused_until) >= deadline:
                    raise Outage("The time limit passed before the model answered.")
                if now >= self._paused_until and self._in_flight < int(self._allowed):
                    break
                self._changed.wait(self._paused_until - now if now < self._paused_until else min(deadline - now, 1))
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify(2)

    def _stagger(self) -> None:
        with self._changed:
            now = time.monotonic()
            start = max(now, self._next_start)
            self._next_start = start + _START_GAP_SECONDS
        time.sleep(start - now)

    def answered(self) -> None:
        with self._changed:
            self._outages_in_a_row = 0
            self._allowed = min(self._workers, self._allowed + 1 / self._allowed)

    def slow_down(self, seconds: float) -> None:
        with self._changed:
            now = time.monotonic()
            if now >= self._paused_until:  # a burst of refusals counts once
                self._allowed = max(1, self._allowed / 2)
            self._paused_until = max(self._paused_until, now + seconds)

    def failed(self, why: str, *, for_all: bool = False) -> Outage:
        """Note a call that ran out of tries. After several, the next calls fail at once rather than wait in turn."""
        with self._changed:
            self._outages_in_a_row += 1
            if for_all or self._outages_in_a_row >= _OUTAGES_BEFORE_GIVING_UP:
                self._given_up_until, self._why_given_up = time.monotonic() + _GIVE_UP_SECONDS, why
                self._changed.notify_all()
        return Outage(why)
