"""A search's budget. It is counted in steps, so that results do not depend on the machine or its load."""

from time import monotonic, thread_time

DEFAULT_TIME_LIMIT = 5.0
STEPS_PER_SECOND = 2000
_CLOCK_MARGIN = 2
_LOADING_SECONDS = 2


class Work:
    """The clock is only a safety net, for a very slow machine or programs that are very slow to run."""

    def __init__(self, time_limit: float) -> None:
        self.steps = max(int(time_limit * STEPS_PER_SECOND), 100)
        self.spent = 0
        self.timed_out = False
        allowed = _CLOCK_MARGIN * time_limit + _LOADING_SECONDS
        self._deadline = thread_time() + allowed
        # The thread's clock takes a system call to read, and it cannot run out before the wall clock has.
        self._safe_until = monotonic() + allowed

    def spend(self, steps: int) -> bool:
        """Count some steps, and say whether the clock lets the search go on."""
        self.spent += steps
        if not self.timed_out and monotonic() > self._safe_until:
            self.timed_out = thread_time() > self._deadline
        return not self.timed_out
