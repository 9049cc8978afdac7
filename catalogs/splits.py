"""What a split may be called."""

import re
from collections.abc import Collection

from tripforge.errors import InputError

# `datasets` reserves `all`, and the benchmark keeps its English queries in a folder `en`.
_SPLIT_NAME = re.compile(r"(?!(all|en)$)\w{1,64}", re.ASCII | re.IGNORECASE)
_OFFICIAL_SPLIT = re.compile(r"easy|medium|human|human1000|preference\w*", re.IGNORECASE)


def check_split_names(names: Collection[str], where: object) -> None:
    for name in names:
        if not _SPLIT_NAME.fullmatch(name):
            raise InputError(
                f"{where}: {name!r} cannot name a split. Use up to 64 letters, digits and _; not all or en."
            )
    if len(set(map(str.lower, names))) < len(names):
        raise InputError(f"{where}: two splits differ in letter case alone, so some disks would mix them. Rename one.")


def check_new_split_names(names: Collection[str], where: object) -> None:
    """Also refuse the names under which the benchmark's loader would fetch its own split in place of this one."""
    check_split_names(names, where)
    if official := next(filter(_OFFICIAL_SPLIT.fullmatch, names), None):
        raise InputError(
            f"{where}: {official!r} is one of the benchmark's own splits, which its loader would fetch in place of "
            f"yours. Choose another name, such as my_{official}."
        )
