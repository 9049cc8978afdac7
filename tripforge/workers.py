"""The one way to run work in parallel: `concurrent.futures`, on processes, threads or a Dask cluster."""

import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tripforge.batching import batched
from tripforge.errors import InputError, TripforgeError
from tripforge.extras import from_extra
from tripforge.garbage import collect_seldom

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNKS_AHEAD = 4  # for each worker


def default_workers() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    workers: int | None = None,
    chunk_size: int = 16,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Yield `job(item)` for each item, in order, from worker processes or the Dask cluster at `scheduler`.

    `job` must pickle. Each worker unpickles it once, so whatever it caches (a sandbox, compiled programs) is reused.
    Items are read only a few chunks ahead, and work that fits one chunk runs in this process.
    """
    workers = workers or default_workers()
    remaining = iter(items)
    head = list(islice(remaining, chunk_size + 1))
    remaining = chain(head, remaining)
    if scheduler is None and (workers == 1 or len(head) <= chunk_size):
        yield from map(job, remaining)
        return
    import cloudpickle  # unlike pickle, it carries a user's own functions to the workers

    chunks = batched(remaining, chunk_size)
    pickled_job = cloudpickle.dumps(job)
    if scheduler:
        yield from _on_cluster(scheduler, pickled_job, map(cloudpickle.dumps, chunks))
        return
    with _processes(workers) as executor:
        for results in _in_order(executor.submit, partial(_run_chunk, pickled_job), chunks, _CHUNKS_AHEAD * workers):
            yield from results


def threaded_map(job: Callable[[Item], Result], items: Iterable[Item], *, workers: int) -> Iterator[Result]:
    """Yield `job(item)` for each item, in order, from threads: for work that waits on a model or a program."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(workers) as executor:
        yield from _in_order(executor.submit, job, items, 16 * workers)


def _in_order(
    submit: Callable[..., Future[Result]], job: Callable[..., Result], items: Iterable[object], window: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(submit(job, item))
            if len(pending) >= window:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())
    except BrokenExecutor as error:
        raise TripforgeError("A worker process died, perhaps for lack of memory. Run the command again.") from error
    finally:
        for future in pending:
            future.cancel()


def _result(future: Future[Result]) -> Result:
    """Wait in short steps: a signal that reaches another thread does not wake this one, which alone can handle it."""
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


_revive = lru_cache(maxsize=2)(pickle.loads)


def _run_chunk(pickled_job: bytes, chunk: list[Any]) -> list[Any]:
    return list(map(_revive(pickled_job), chunk))


def _processes(workers: int) -> Executor:
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, initializer=_follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it: an orphan would hold the output folder's lock for ever."""
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def require_shared(scheduler: str, *paths: Path) -> None:
    """Refuse, before any long work, a cluster of which some worker cannot see these files or folders."""
    with _cluster(scheduler) as client:
        for path in map(Path.absolute, paths):
            if blind := [worker for worker, sees in client.run(os.path.exists, str(path)).items() if not sees]:
                raise InputError(
                    f"The worker {min(blind)} cannot see {path}. Share it with every worker, at that path."
                )


def _on_cluster(address: str, pickled_job: bytes, chunks: Iterable[bytes]) -> Iterator[Any]:
    """Everything travels as bytes, which Dask need not search, and the job goes to each worker once."""
    with _cluster(address) as client:
        job, executor = client.submit(bytes, pickled_job, pure=False), client.get_executor(pure=False)
        window = 2 * _CHUNKS_AHEAD * max(sum(client.nthreads().values()), 2)
        for results in _in_order(lambda run, chunk: executor.submit(run, job, chunk), _run_on_worker, chunks, window):
            yield from pickle.loads(results)


_ONE_AT_A_TIME = threading.Lock()  # a job's caches are not made for the threads that a Dask worker may have


def _run_on_worker(pickled_job: bytes, chunk: bytes) -> bytes:
    import cloudpickle

    with _ONE_AT_A_TIME:
        collect_seldom()
        return bytes(cloudpickle.dumps(_run_chunk(pickled_job, pickle.loads(chunk))))


@contextmanager
def _cluster(address: str) -> Iterator["Client"]:
    with from_extra("cluster", "--scheduler"):
        from distributed import Client
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}.") from error
    with client:
        yield client
