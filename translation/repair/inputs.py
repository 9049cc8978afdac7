"""What repair and review work on: queries, their sources, and their findings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import tee
from pathlib import Path
from typing import Annotated

import typer

from audit.findings import FieldRef, Finding
from audit.model import MODEL_UNCHECKED
from audit.queries import Audited, pair_with_source
from catalogs.plugins import Plugins
from translation.provenance import Provenance
from translation.repair.output import write_record
from translation.repair.repairer import Repairer
from translation.repair.splits import own_sandbox
from tripforge.cities import Lang
from tripforge.errors import InputError
from tripforge.queries import Query, iter_queries, read_uids
from tripforge.reading import iter_jsonl
from tripforge.sandbox.locate import SandboxSource
from tripforge.workers import parallel_map

EarlierFindingsOption = Annotated[
    Path | None, typer.Option("--findings", help="The findings of an audit with a model, to act on as well.")
]

_CHUNK = 1000  # starting processes costs more than auditing fewer records


class Inputs:
    """`findings` are those of an earlier audit. Only a model's are taken, since the rules run again."""

    codes_home = "translation.review"  # where to look first for the meaning of a finding's code

    def __init__(
        self,
        queries: Path | str,
        source: Path | str | None = None,
        sandbox: SandboxSource = None,
        findings: Path | str | None = None,
        glossary: Path | str | None = None,
        uid_file: Path | str | None = None,
        workers: int | None = None,
        plugin: Plugins = None,
    ) -> None:
        self.queries = Path(queries)
        self.source, self.findings, self.glossary, self.uid_file = (
            Path(path) if path else None for path in (source, findings, glossary, uid_file)
        )
        self.sandbox = own_sandbox(self.queries, sandbox) or sandbox
        self.workers, self.plugin = workers, plugin

    @cached_property
    def repairer(self) -> Repairer:
        return Repairer(self.sandbox, self.glossary, self.plugin)

    def provenance(self) -> Provenance:
        return Provenance.of(self.queries, iter_queries(self.queries))

    @cached_property
    def uids(self) -> list[str] | None:
        if self.uid_file and not (uids := read_uids(self.uid_file)):
            raise InputError(f"{self.uid_file} lists no uid. Write one on each line.")
        return uids if self.uid_file else None

    @property
    def paths(self) -> list[Path | None]:
        """Everything that an output must keep clear of."""
        databases = (sandbox.root for sandbox in self.repairer.sandboxes.by_lang.values())
        return [self.queries, self.source, self.findings, self.glossary, self.uid_file, *databases]

    def audited(self) -> Iterator[Audited]:
        earlier, unseen = self.earlier_findings(), set(self.uids or ())
        pairs, jobs = tee(pair_with_source(self.queries, self.source))
        results = parallel_map(partial(_audit, self.repairer), jobs, workers=self.workers, chunk_size=_CHUNK)
        has_source = False
        for findings, (query, source) in zip(results, pairs, strict=True):
            findings += [finding for finding in earlier.get(query.uid, ()) if _is_current_opinion(finding, query)]
            unseen.discard(query.uid)
            has_source |= source is not None
            yield Audited(query, source, findings)
        if unseen:
            raise InputError(f"{self.uid_file} lists {min(unseen)}, which is not in {self.queries}. Remove it.")
        if self.source and not has_source:
            raise InputError(f"{self.source} has none of the uids of {self.queries}. Check --source.")

    def earlier_findings(self) -> dict[str, list[Finding]]:
        if self.findings is None:
            return {}
        by_uid = defaultdict(list)
        for where, line in iter_jsonl(self.findings):
            finding = Finding.from_record(line, f"{where}, as a finding of an audit,")
            by_uid[finding.uid].append(finding)
        return by_uid

    def write(self, queries: Iterable[Query], folder: Path) -> None:
        for query in queries:
            write_record(folder, query)

    def fault_in(self, query: Query) -> str | None:
        """Why a version of a record could not be written, or read again."""
        try:
            Query.from_record(query.record, "The record")
        except InputError as error:
            return str(error)
        return None

    def in_plain_words(self, program: str, lang: Lang) -> str:
        from audit.drafting import plain_words

        return plain_words(program, lang, self.repairer.catalog)

    def field_name(self, ref: FieldRef) -> str:
        """What the input's own files call a field."""
        return str(ref)


def _audit(repairer: Repairer, pair: tuple[Query, Query | None]) -> list[Finding]:
    return repairer.audit(*pair)


def _is_current_opinion(finding: Finding, query: Query) -> bool:
    """A model's finding opens with its quote, so one about words that have since changed is known."""
    if not finding.code.startswith("model_") or finding.code == MODEL_UNCHECKED.name:
        return False
    return not finding.span or finding.message.startswith(f"“{query.text[slice(*finding.span)]}”")
