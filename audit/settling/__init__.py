"""Settling by execution the texts that the rules could neither verify nor fault, and recording who verified a text."""

from typing import TYPE_CHECKING

from tripforge.lazy import lazy_exports

if TYPE_CHECKING:
    from audit.settling.comparison import Comparison as Comparison
    from audit.settling.comparison import Disagreement as Disagreement
    from audit.settling.comparison import compare_programs as compare_programs
    from audit.settling.settler import Settlement as Settlement
    from audit.settling.settler import Settler as Settler
    from audit.settling.stamps import TextStatus as TextStatus
    from audit.settling.stamps import Verification as Verification
    from audit.settling.stamps import stamp as stamp
    from audit.settling.stamps import stamp_of as stamp_of
    from audit.settling.stamps import text_status as text_status
    from audit.settling.stamps import with_stamp as with_stamp
    from audit.settling.writing import ProgramBrief as ProgramBrief
    from audit.settling.writing import WrittenRequirements as WrittenRequirements
    from audit.settling.writing import write_requirements as write_requirements

__getattr__ = lazy_exports(
    __name__,
    {
        "comparison": ("Comparison", "Disagreement", "compare_programs"),
        "settler": ("Settlement", "Settler"),
        "stamps": ("TextStatus", "Verification", "stamp", "stamp_of", "text_status", "with_stamp"),
        "writing": ("ProgramBrief", "WrittenRequirements", "write_requirements"),
    },
)
