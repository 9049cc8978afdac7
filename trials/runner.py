"""The one run loop: tasks on threads, where an outage leaves a task for the next run."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from tripforge.console import progress
from tripforge.llm import NotCalled, Outage
from tripforge.workers import threaded_map

Id = TypeVar("Id")

STOPPED = "The run was stopped."


def run_tasks(
    ids: Sequence[Id], job: Callable[[Id], object], *, workers: int, stop: threading.Event | None = None
) -> dict[Id, str]:
    """Run `job`, which saves its own results, on each id. Return the unfinished ids, each with its reason.

    An `Outage` or `NotCalled` leaves one task unfinished. Any other error, Ctrl-C or SIGTERM sets `stop`, which
    jobs under way can watch, and ends the run.
    """
    stopped = stop or threading.Event()

    def attempt(task: Id) -> str | None:
        if stopped.is_set():
            return STOPPED
        try:
            job(task)
        except (Outage, NotCalled) as error:
            return str(error)
        except BaseException:
            stopped.set()
            raise
        return None

    with _set_on_signal(stopped):
        reasons = list(progress(threaded_map(attempt, ids, workers=workers), "Running", len(ids)))
    return {task: reason for task, reason in zip(ids, reasons, strict=True) if reason is not None}


@contextmanager
def _set_on_signal(stop: threading.Event) -> Iterator[None]:
    """The pool waits for its threads before an interrupt gets out of it, so they must be told first."""

    def interrupt(*_: object) -> None:
        stop.set()
        raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():  # only that one can take signals
        yield
        return
    earlier = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
