"""The settings of `tripforge build`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from synthetic_query_generation.config import SplitConfig
from tripforge.errors import InputError
from tripforge.settings import setting


@dataclass(frozen=True, kw_only=True)
class BuildConfig(SplitConfig):
    """Plan trips, read requirements off the plans, prove that each one matters, audit it all and release it.

    A killed run resumes when the command is repeated, and a higher --num-records keeps the records already made.
    """

    output_dir: Path = setting("The folder to write.", Path("artifacts/split"), changes_records=False)
    lang: Literal["zh", "en", "both"] = setting("The languages to release.", "both", changes_records=False)
    glossary: Path | None = setting("A CSV or TBX glossary, whose names win.", None, changes_records=False)
    reword: str | None = setting(
        "A model that rewords each text. Only rewordings that are verified are kept.", None, changes_records=False
    )
    base_url: str | None = setting("The OpenAI-compatible endpoint of --reword.", None, changes_records=False)
    api_config: Path | None = setting("A translation_api_config.json for --reword.", None, changes_records=False)
    bundle_dir: Path | None = setting(
        "Also write the plans and counter-plans here, as a verification bundle.", None, changes_records=False
    )
    creator: str | None = setting("The group or person that made the data, for the card.", None, changes_records=False)
    url: str | None = setting("The dataset's own page, for the card.", None, changes_records=False)
    date_published: str | None = setting("The release's date, as 2027-01-31.", None, changes_records=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.reword and self.shard:
            raise InputError("A shard is not reworded. Give --reword to the run that has --merge.")
        if (self.base_url or self.api_config) and not self.reword:
            raise InputError("--base-url and --api-config are for --reword, which names the model. Give that too.")

    @property
    def composed_dir(self) -> Path:
        """Where the generated datasets go. With `reword`, the output folder's own are their reworded copies."""
        return self.output_dir / "composed" if self.reword else self.output_dir
