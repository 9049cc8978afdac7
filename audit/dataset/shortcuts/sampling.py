"""Which records the shortcuts learn from, and which they are tried on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tripforge.dataset import Manifest
from tripforge.hashing import digest

_USUAL_SAMPLE, _SMALLEST_SAMPLE = 40, 10
_RECORDS_PER_TRY = 10  # so that a small dataset is not held up by its report
_MOST_LEARNT, _LEARNT_PER_TRY = 2000, 40  # the first is raised by a sample that is larger than usual
_PARTS = 5  # of a dataset's only split, one is tried and the others are learnt from


class Sample(NamedTuple):
    first_split: str
    learnt: list[str]  # uids
    last_split: str
    tried: list[str]


def draw_sample(manifest: Manifest, uids: Mapping[str, Sequence[str]], size: int | None) -> Sample:
    """The same `uids`, by split, always give the same sample, and a larger sample holds a smaller one."""
    declared = manifest.settings.get("splits")
    names = dict.fromkeys([*(declared if isinstance(declared, dict) else ()), *sorted(uids)])
    splits = [name for name in names if name in uids]
    first, last = splits[0], splits[-1]
    learnt, tried = sorted(uids[first], key=digest), sorted(uids[last], key=digest)
    if first == last:
        part = max(len(tried) // _PARTS, 1)
        tried, learnt = tried[:part], learnt[part:]
    if size is None:
        records = sum(map(len, uids.values()))
        size = min(max(records // _RECORDS_PER_TRY, _SMALLEST_SAMPLE), _USUAL_SAMPLE)
    return Sample(first, learnt[: max(_MOST_LEARNT, _LEARNT_PER_TRY * size)], last, tried[:size])
