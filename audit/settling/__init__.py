"""Settling by execution the texts that the rules could neither verify nor fault, and recording who verified a text."""

from typing import TYPE_CHECKING

from tripforge.lazy import lazy_exports

if TYPE_CHECKING:
    from audit.settling.stamps import TextStatus as TextStatus
    from audit.settling.stamps import Verification as Verification
    from audit.settling.stamps import stamp as stamp
    from audit.settling.stamps import stamp_of as stamp_of
    from audit.settling.stamps import text_status as text_status
    from audit.settling.stamps import with_stamp as with_stamp

__getattr__ = lazy_exports(
    __name__,
    {
        "stamps": ("TextStatus", "Verification", "stamp", "stamp_of", "text_status", "with_stamp"),
    },
)
