"""The garbage collector's setting, for processes that are ours: a command and its workers."""

import gc


def collect_seldom() -> None:
    """Plans are many small containers without cycles, which the collector would otherwise scan again and again."""
    gc.set_threshold(200_000)
