"""What a release says of itself. The card, the Croissant file and the manifest are all made from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from sandbox_export.licenses import DEFAULT_LICENSE, LICENSE_URLS, license_id
from tripforge.errors import InputError

CHINATRAVEL_URL = "https://github.com/LAMDA-NeSy/ChinaTravel"
SANDBOX_CREDIT = (
    f"The sandbox's format and, unless it is a made-up one, its data are from [ChinaTravel]({CHINATRAVEL_URL}), by the "
    "ChinaTravel authors."
)
CHINATRAVEL_CITATION = """\
@inproceedings{shao2026chinatravel,
  title     = {{ChinaTravel}: An Open-Ended Travel Planning Benchmark with Compositional Constraint Validation for \
Language Agents},
  author    = {Jie-Jing Shao and Bo-Wen Zhang and Xiao-Wen Yang and Baizhi Chen and Siyu Han and Pang Jinghao and \
Wen-Da Wei and Guohao Cai and Zhenhua Dong and Lan-Zhe Guo and Yu-Feng Li},
  booktitle = {The Fourteenth International Conference on Learning Representations},
  year      = {2026},
  url       = {https://openreview.net/forum?id=0YRVlxY9BH}
}"""

_WEB_ADDRESS = re.compile(r"https?://[^\s/@<>]+(/[^\s<>]*)?")  # no user name or password


def is_word(text: str) -> bool:
    """Whether a name or version is fit for a card, a commit message and a git tag."""
    return bool(re.fullmatch(r"[A-Za-z0-9]+([._+-][A-Za-z0-9]+)*", text))


@dataclass(frozen=True, kw_only=True)
class Imprint:
    """Who publishes a release, where and when. Only the publisher knows, and a clock would make two builds differ."""

    creator: str | None = None
    url: str | None = None  # the dataset's own page
    date_published: date | str | None = None
    license_url: str | None = None  # needed for the licence `other`

    def __post_init__(self) -> None:
        for option, address in (("--url", self.url), ("--license-url", self.license_url)):
            if address is not None and not _WEB_ADDRESS.fullmatch(address):
                raise InputError(f"{option} must be a web address with no password, such as https://example.org/trips.")
        if isinstance(self.date_published, str):
            try:
                object.__setattr__(self, "date_published", date.fromisoformat(self.date_published))
            except ValueError:
                raise InputError(f"--date-published is {self.date_published!r}. Write it as 2027-01-31.") from None


@dataclass(frozen=True)
class About:
    """`summary` and `credit` are Markdown."""

    kind: str
    name: str
    version: str
    summary: str
    languages: Sequence[str]
    credit: str
    license: str = DEFAULT_LICENSE
    citation: str = CHINATRAVEL_CITATION
    imprint: Imprint = field(default=Imprint(), kw_only=True)

    def __post_init__(self) -> None:
        for option, value in (("--name", self.name), ("--release-version", self.version)):
            if not is_word(value):
                raise InputError(f"{option} is {value!r}. Use letters and digits, joined by . _ + or -.")
        object.__setattr__(self, "license", license_id(self.license))
        if not self.license_url:
            raise InputError(f"The licence `{self.license}` names no terms. Give their address as --license-url.")

    @property
    def license_url(self) -> str | None:
        return self.imprint.license_url or LICENSE_URLS.get(self.license)

    @property
    def creator(self) -> str:
        return self.imprint.creator or f"The authors of {self.name}"

    @property
    def date_published(self) -> str | None:
        return str(self.imprint.date_published) if self.imprint.date_published else None
