"""What an audit reads beside the queries: their sources and a sandbox."""

import pickle
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from audit.findings import Finding
from audit.queries.record import RecordFindings, audit_record
from audit.queries.subject import QueryUnderAudit
from catalogs.catalog import Catalog
from catalogs.plugins import load_catalog
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.queries import Query, iter_queries
from tripforge.sandbox import Sandbox, locate_databases
from tripforge.sandbox.locate import SandboxSource


def pair_with_source(
    queries: Path | str, source: Path | str | None, on_error: Callable[[InputError], None] | None = None
) -> Iterator[tuple[Query, Query | None]]:
    """Stream each query with the source record of the same uid, if there is one."""
    # Packed, 100,000 sources take a fifth of the memory.
    packed = (
        {original.uid: zlib.compress(pickle.dumps(original), 1) for original in iter_queries(source)} if source else {}
    )
    for query in iter_queries(queries, on_error):
        yield query, pickle.loads(zlib.decompress(packed[query.uid])) if query.uid in packed else None


@dataclass(frozen=True)
class Sandboxes:
    """The sandbox for the queries of each language."""

    by_lang: dict[Lang, Sandbox]
    named: bool

    @classmethod
    def open(cls, source: SandboxSource = None) -> "Sandboxes":
        """The sandbox that is named; else the default one, if there is any."""
        try:
            databases = locate_databases(source)
        except InputError:
            if source:
                raise
            databases = {}
        return cls({lang: Sandbox(root, lang) for lang, root in databases.items()}, bool(source))

    @property
    def folder(self) -> Path | None:
        """The folder that holds the databases."""
        return next((sandbox.root.parent for sandbox in self.by_lang.values()), None)

    def for_query(self, query: Query) -> Sandbox | None:
        """A Chinese sandbox serves English queries only if it was named."""
        if query.lang in self.by_lang or not self.named:
            return self.by_lang.get(query.lang)
        if query.lang == "zh":
            root = self.by_lang["en"].root
            raise InputError(f"Query {query.uid} is Chinese, but {root} is English. Give a Chinese sandbox, or none.")
        return self.by_lang["zh"]

    def audit(self, query: Query, source: Query | None = None, catalog: Catalog | None = None) -> list[Finding]:
        return self.audit_record(query, source, catalog or load_catalog()).findings

    def audit_record(self, query: Query, source: Query | None, catalog: Catalog) -> RecordFindings:
        return audit_record(QueryUnderAudit(query, source, self.for_query(query), self.by_lang.get("zh"), catalog))
