"""What a split may be called."""

import re
from collections.abc import Collection

from tripforge.errors import InputError

# `datasets` reserves `all`, and the benchmark keeps its English queries in a folder `en`.
_SPLIT_NAME = re.compile(r"(?!(all|en)$)\w{1,64}", re.ASCII | re.IGNORECASE)


def check_split_names(names: Collection[str], where: object) -> None:
    for name in names:
        if not _SPLIT_NAME.fullmatch(name):
            raise InputError(
                f"{where}: {name!r} cannot name a split. Use up to 64 letters, digits and _; not all or en."
            )
    if len(set(map(str.lower, names))) < len(names):
        raise InputError(f"{where}: two splits differ in letter case alone, so some disks would mix them. Rename one.")
