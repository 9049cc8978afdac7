"""A search's budget. It is counted in steps, so that results do not depend on the machine or its load."""

from time import thread_time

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
        self._deadline = thread_time() + _CLOCK_MARGIN * time_limit + _LOADING_SECONDS

    def spend(self, steps: int) -> bool:
        """Count some steps, and say whether the clock lets the search go on."""
        self.spent += steps
        self.timed_out = self.timed_out or thread_time() > self._deadline
        return not self.timed_out
