"""The settings of `tripforge build`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from synthetic_query_generation.config import SplitConfig
from tripforge.settings import setting


@dataclass(frozen=True, kw_only=True)
class BuildConfig(SplitConfig):
    """Plan trips, read requirements off the plans, prove that each one matters, audit it all and release it.

    A killed run resumes when the command is repeated, and a higher --num-records keeps the records already made.
    """

    output_dir: Path = setting("The folder to write.", Path("artifacts/split"), changes_records=False)
    lang: Literal["zh", "en", "both"] = setting("The languages to release.", "both", changes_records=False)
    glossary: Path | None = setting("A translator's glossary CSV, whose names win.", None, changes_records=False)
    bundle_dir: Path | None = setting(
        "Also write the plans and counter-plans here, as a verification bundle.", None, changes_records=False
    )
    creator: str | None = setting("The group or person that made the data, for the card.", None, changes_records=False)
    url: str | None = setting("The dataset's own page, for the card.", None, changes_records=False)
    date_published: str | None = setting("The release's date, as 2027-01-31.", None, changes_records=False)
