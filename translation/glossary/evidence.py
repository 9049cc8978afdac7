"""What a user has beside the sandbox that says something about names."""

from pathlib import Path

from audit.findings import Finding
from translation.glossary.making import GlossaryMaker
from tripforge.errors import InputError
from tripforge.queries import read_queries


class Evidence:
    """Queries show which names are used. With their Chinese `source` they give names, as an `official` sandbox does."""

    def __init__(
        self, queries: Path | str | None = None, source: Path | str | None = None, official: Path | str | None = None
    ) -> None:
        if source and not queries:
            raise InputError("--source holds the Chinese originals of --queries. Give the English queries too.")
        self.paths = [Path(path) for path in (queries, source, official) if path]
        self._official = Path(official) if official else None
        self._given = read_queries(queries) if queries else []
        self._sources = read_queries(source) if source else []
        self.queries = self._given + self._sources

    def teach(self, maker: GlossaryMaker) -> list[Finding]:
        """Give the maker every name that can be learned, and report the conflicts."""
        if not (self._official or self._sources):
            return []
        from translation.glossary.learning import claims_of_queries, claims_of_sandbox, learn_names

        claims = list(claims_of_sandbox(self._official, maker)) if self._official else []
        if self._sources:
            claims += claims_of_queries(self._sources, self._given, maker)
        return learn_names(maker, claims)
