"""How alike a build's queries are to those of another seed, and how often they say what people say.

python -m scripts.benchmarks.variety OUT/zh OTHER_SEED/zh --sandbox S [--people REQUESTS.jsonl]
"""

import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Annotated

import typer

from audit.dataset.shortcuts.shapes import Masker
from catalogs.conventions import builtin_conventions
from tripforge.console import SandboxOption
from tripforge.queries import Query, common_lang, read_queries
from tripforge.sandbox import open_sandbox

_MEASURED, _FEW_OTHERS, _MANY_OTHERS = 200, 80, 1500
_GRAM = 8  # characters
_CHINESE_KEYWORDS = {
    "A budget for the whole trip": "预算|花费|费用|开销|花销",
    "High-speed rail": "高铁",
    "Family, children or elders": "一家[0-9一二两三四五六七八]|全家|家人|孩|儿子|女儿|娃|老人|父母|爸|妈|亲子",
    "Local food or sights": "(当地|本地)的?(特色|美食|菜|风味|小吃|著名|有名|景点)|特色(美食|菜|小吃|景点)",
    "A bed type": "大床|双床|标间|标准间|单床|张床",
    "Exactly, sharp": "恰好|正好|准时|不多不少",
}


def _drawn(path: Path, count: int) -> list[Query]:
    queries = read_queries(path)
    return Random(0).sample(queries, min(count, len(queries)))


def familiar_share(queries: Sequence[Query], others: Sequence[Query], masker: Masker) -> float:
    """The share of the queries that are made only of clause shapes that the others have."""

    def shapes(query: Query) -> set[str]:
        sentences = masker.masked(query.text, query.trip).sentences()
        return {clause.shape for sentence in sentences for clause in sentence.clauses()}

    seen = set().union(*map(shapes, others))
    return fmean(shapes(query) <= seen for query in queries)


def gram_overlap(queries: Sequence[Query], others: Sequence[Query]) -> float:
    """The mean share of a query's character 8-grams that occur in the others."""

    def grams(query: Query) -> set[str]:
        return {query.text[start : start + _GRAM] for start in range(max(len(query.text) - _GRAM + 1, 1))}

    seen = set().union(*map(grams, others))
    return fmean(len(own & seen) / len(own) for own in map(grams, queries))


def _profile(queries: Sequence[Query]) -> dict[str, str]:
    """What can be said of one set of queries alone."""
    figures = {"Median length, in characters": f"{median(len(query.text) for query in queries):.0f}"}
    if common_lang(queries) == "zh":
        for name, pattern in _CHINESE_KEYWORDS.items():
            figures[name] = f"{fmean(bool(re.search(pattern, query.text)) for query in queries):.0%}"
    return figures


def main(
    queries: Annotated[Path, typer.Argument(help="The queries to measure. 200 are drawn.")],
    others: Annotated[Path, typer.Argument(help="Queries of another seed. 1,500 are drawn.")],
    sandbox: SandboxOption = None,
    people: Annotated[Path | None, typer.Option(help="Requests that people wrote, to count keywords in.")] = None,
) -> None:
    measured, known = _drawn(queries, _MEASURED), _drawn(others, _MANY_OTHERS)
    masker = Masker(open_sandbox(sandbox, common_lang([*measured, *known])), builtin_conventions())
    print(f"Of {len(measured)} queries:")
    print(f"Made only of clause shapes in {len(known):,} others: {familiar_share(measured, known, masker):.1%}")
    for some in (known[:_FEW_OTHERS], known):
        print(f"8-grams that occur in {len(some):,} others: {gram_overlap(measured, some):.1%}")
    theirs = _profile(read_queries(people)) if people else {}
    for name, figure in _profile(measured).items():
        print(f"{name}: {figure}" + (f" (people: {theirs[name]})" if name in theirs else ""))


if __name__ == "__main__":
    typer.run(main)
