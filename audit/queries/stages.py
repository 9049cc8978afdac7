"""The stream of audited records, and the further checks that it may pass through."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from audit.findings import Finding
from audit.settling.stamps import TextStatus, Verification
from tripforge.queries import Query
from tripforge.workers import threaded_map


class Audited(NamedTuple):
    query: Query
    source: Query | None
    findings: list[Finding]
    text_status: TextStatus = "unverified"
    verification: Verification | None = None  # one that this run has made


# A further check of the stream of audited records, which passes each on with any findings of its own.
Stage = Callable[[Iterator[Audited]], Iterator[Audited]]


def threaded_stage(check: Callable[[Audited], Audited], workers: int) -> Stage:
    """A stage that waits on something, such as a model."""
    return partial(threaded_map, check, workers=workers)
