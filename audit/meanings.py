"""What each finding code means, in English and in Chinese, for the pages."""

import tomllib
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from audit.findings import Code
from tripforge.pages import Term

# The packages whose codes any audit may report.
_COMMON_HOMES = ("audit.text", "audit.queries", "audit.settling", "audit.dataset", "audit.model", "audit.drafting")


def codes_in(package: str) -> Iterator[Code]:
    """The codes that a package's modules define or import. A module is imported only when it is reached."""
    for module in walk_packages(import_module(package).__path__, f"{package}."):
        yield from (value for value in vars(import_module(module.name)).values() if isinstance(value, Code))


def chinese_meanings() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("meanings.zh.toml").read_text(encoding="utf-8"))


def code_terms(names: Iterable[str], home: str) -> dict[str, Term]:
    """The term of each code that is known. Two audits may use one name, so the package `home` is looked in first."""
    wanted, chinese = set(names), chinese_meanings()
    terms: dict[str, Term] = {}
    codes = (code for package in (home, *_COMMON_HOMES) for code in codes_in(package))
    while wanted and (code := next(codes, None)):
        if code.name in wanted:
            wanted.remove(code.name)
            meaning = code.meaning, chinese.get(code.name, code.meaning)
            terms[code.name] = Term(name=(code.name, code.name), meaning=meaning)
    return terms
