"""Anyone's queries as a release sees them. They bring no proofs, so they are audited and solved on the spot."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from audit.drafting import annotation_of, plain_words
from audit.drafting.annotation import INCOMPLETE_FOLDER
from audit.drafting.near_duplicates import near_duplicates
from audit.drafting.vocabulary import vocabulary_of
from audit.drafting.weighing import weighed
from audit.findings import TEXT, Code, Finding, errors_in
from audit.queries.run import audit_queries
from audit.queries.solving import UNSOLVED
from audit.queries.stages import Audited
from audit.reporting import AuditReport
from audit.text import language_of
from catalogs.plugins import Plugins, load_catalog
from sandbox_export.authorship import Author, author_of, authorship
from sandbox_export.dataset import QUERY_COLUMNS
from sandbox_export.goal_card import GOAL_COLUMNS, goal_fields
from sandbox_export.parquet import Columns
from tripforge.cities import LANGS, Lang
from tripforge.dataset.exporting import PublicRow
from tripforge.dataset.layout import MANIFEST_FILE, RECORDS_FOLDER
from tripforge.dataset.record import WHOLE_SPLIT
from tripforge.errors import InputError, TripforgeError
from tripforge.outputs import output_file
from tripforge.public import for_release, is_private
from tripforge.queries import Query, iter_queries
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox
from tripforge.sandbox.layout import DERIVED_STAMP_FILE
from tripforge.sandbox.locate import SandboxSource, open_sandbox
from tripforge.writing import refuse_overlap

UNVERIFIED_MACHINE_TEXT = Code(
    "machine_text_unverified",
    "error",
    "No rule, model or reviewer has verified a text that a program or a model wrote.",
)
_VERIFIERS = {"unverified": "none", "wrong": "reviewer"}  # a wrong text passes only if a reviewer overruled the reader
_COLUMNS: Columns = {**QUERY_COLUMNS, "text_written_by": "text", "program_origins": "texts", "confirmed": "flag"}


class Vetting(NamedTuple):
    """How to audit queries that are no dataset."""

    sandbox: SandboxSource = None
    split: str | None = None
    written_by: Author | None = None
    leave_out_faulty: bool = False
    findings: Path | None = None
    workers: int | None = None
    plugin: Plugins = None


@dataclass(frozen=True)
class VettedQueries:
    """The queries of one language that passed."""

    folder: Path  # where they were read; it may be a file
    sandbox: Sandbox
    passed: Sequence[Audited]
    left_out: int
    vetting: Vetting

    @cached_property
    def columns(self) -> Columns:
        has_goals = any(goal_fields(audited.query) for audited in self.passed)
        return {**_COLUMNS, **GOAL_COLUMNS} if has_goals else _COLUMNS

    @property
    def lang(self) -> Lang:
        return self.sandbox.lang

    @property
    def size(self) -> int:
        return len(self.passed)

    @property
    def sandbox_fingerprint(self) -> str:
        return self.sandbox.fingerprint

    @property
    def derived_sandbox(self) -> Path | None:
        """Nobody could judge plans without it, if the English names are not the official ones."""
        folder = self.sandbox.root.parent
        return folder if self.lang == "en" and (folder / DERIVED_STAMP_FILE).is_file() else None

    @property
    def private_splits(self) -> set[str]:
        return {self._split(audited.query) for audited in self.passed if is_private(audited.query.record)}

    def audit_summary(self) -> dict[str, object]:
        warnings = sum(found.severity == "warning" for audited in self.passed for found in audited.findings)
        counts = {"records_checked": self.size, "errors": 0, "warnings": warnings, "left_out": self.left_out}
        return {"status": "passed", **counts}

    def public_settings(self, *, private: bool) -> dict[str, Any]:
        return {}

    def authorship(self) -> dict[str, dict[str, int]]:
        return authorship([audited.query for audited in self.passed], self.vetting.written_by)

    def rows(self, private_splits: Collection[str]) -> Iterator[PublicRow]:
        for audited in self.passed:
            split = self._split(audited.query)
            yield PublicRow(split, for_release(self._fields(audited), private=split in private_splits))

    def _split(self, query: Query) -> str:
        return _split_of(query, self.vetting)

    def _fields(self, audited: Audited) -> dict[str, Any]:
        query, catalog = audited.query, load_catalog(self.vetting.plugin)
        annotation, sentences = annotation_of(query), query.record.get("hard_logic_nl") or ()
        if len(sentences) != len(query.programs):
            sentences = [plain_words(program, query.lang, catalog) for program in query.programs]
        constraints = map(vocabulary_of(catalog).recognise, query.programs)
        return {
            "uid": query.uid,
            "tag": str(tag) if (tag := query.record.get("tag")) else None,
            **query.trip.as_fields(),
            "hard_logic_py": list(query.programs),
            "hard_logic_nl": sentences,
            "nature_language": query.text,
            **goal_fields(query),
            "constraint_keys": [constraint.key if constraint else "" for constraint in constraints],
            "difficulty": None,
            "text_verified_by": _VERIFIERS.get(audited.text_status, audited.text_status),
            "text_written_by": author_of(query, self.vetting.written_by),
            "program_origins": [note.origin for note in annotation.programs],
            "confirmed": annotation.is_confirmed,
        }


def _profile_of(query: Query) -> dict[str, Any]:
    profile = query.record.get("generation_profile")
    return profile if isinstance(profile, dict) else {}


def _split_of(query: Query, vetting: Vetting) -> str:
    return vetting.split or str(_profile_of(query).get("split") or WHOLE_SPLIT)


def _lacks_privacy_mark(query: Query) -> bool:
    """Whether version 0.1.0 generated it, which said only in the manifest what is private, and had no `rated_by`."""
    difficulty = _profile_of(query).get("difficulty")
    return isinstance(difficulty, dict) and "rated_by" not in difficulty and not is_private(query.record)


def splits_of_unknown_privacy(paths: Sequence[Path], vetting: Vetting) -> set[str]:
    """The splits with a record that may have been built as private, and is no longer under its manifest."""
    datasets = (path.resolve().parent if path.resolve().name == RECORDS_FOLDER else path for path in paths)
    loose = [path for path, dataset in zip(paths, datasets, strict=True) if not (dataset / MANIFEST_FILE).is_file()]
    return {_split_of(query, vetting) for path in loose for query in iter_queries(path) if _lacks_privacy_mark(query)}


def vet_queries(paths: Sequence[Path], vetting: Vetting) -> list[VettedQueries]:
    """One set for each language. Raises TripforgeError if a query has an error, unless such ones are to be left out."""
    sandboxes = _sandboxes(paths, vetting.sandbox)
    if vetting.findings:
        refuse_overlap(vetting.findings, *paths)
    audited = [one for path in paths for one in _audited(path, sandboxes, vetting)]
    findings = [found for one in audited for found in one.findings]
    findings += near_duplicates(one.query for one in audited)
    report = AuditReport("The audit", len(audited), findings)
    if vetting.findings:
        with output_file(vetting.findings, "audit") as stream:
            stream.writelines(report.findings_lines())
    passed = [one for one in audited if not errors_in(one.findings)]
    if not passed or not (report.passed or vetting.leave_out_faulty):
        raise TripforgeError(
            f"Nothing was released. {report.text()}\n--findings FILE lists them all. Mend these queries, "
            "or give --leave-out-faulty to release the others."
        )
    vetted, incomplete = [], _incomplete(paths)
    for lang, sandbox in sandboxes.items():
        if kept := [one for one in passed if one.query.lang == lang]:
            left_out = sum(one.query.lang == lang for one in audited) - len(kept) + incomplete[lang]
            vetted.append(VettedQueries(paths[0], sandbox, kept, left_out, vetting))
    return vetted


def _incomplete(paths: Sequence[Path]) -> Counter[Lang]:
    """The requests that `annotate` set aside beside these queries, for want of a whole trip."""
    files = (file for path in paths for file in (path / INCOMPLETE_FOLDER).glob("*.json"))
    return Counter(language_of(read_json(file)["nature_language"]) for file in files)


def _sandboxes(paths: Sequence[Path], source: SandboxSource) -> dict[Lang, Sandbox]:
    """Read every query before any work, and open the sandbox of each language that they have."""
    homes: dict[tuple[Lang, str], Path] = {}
    for path in paths:
        for query in iter_queries(path):
            if query.lacks_programs:
                raise InputError(f"Query {query.uid} in {path} has no programs. `tripforge annotate` drafts them.")
            if earlier := homes.get((query.lang, query.uid.lower())):
                raise InputError(f"The uid {query.uid!r} is in {earlier} and again in {path}. Give each query its own.")
            homes[query.lang, query.uid.lower()] = path
    places = {lang: path for (lang, _), path in homes.items()}
    return {lang: open_sandbox(source, lang, data=places[lang] / RECORDS_FOLDER) for lang in LANGS if lang in places}


def _audited(path: Path, sandboxes: dict[Lang, Sandbox], vetting: Vetting) -> list[Audited]:
    collected: list[Audited] = []

    def collect(stream: Iterator[Audited]) -> Iterator[Audited]:
        for audited in stream:
            collected.append(audited._replace(findings=list(_for_release(audited, vetting))))
            yield audited

    english = sandboxes["en"].root.parent if "en" in sandboxes else None
    source = english if english and (english / DERIVED_STAMP_FILE).is_file() else vetting.sandbox
    audit_queries(path, sandbox=source, plugin=vetting.plugin, solve=True, workers=vetting.workers, stages=[collect])
    return collected


def _for_release(audited: Audited, vetting: Vetting) -> Iterator[Finding]:
    """An audit's findings as a release weighs them: it holds only queries for which a plan was found."""
    query = audited.query
    for finding in weighed(query, audited.findings, load_catalog(vetting.plugin)):
        yield replace(finding, severity="error") if finding.code == UNSOLVED.name else finding
    if audited.text_status == "unverified" and author_of(query, vetting.written_by) in ("generator", "model"):
        message = "Nobody has verified this text. Settle it with `audit queries --model` or `tripforge review`."
        yield UNVERIFIED_MACHINE_TEXT.at(query.uid, TEXT, message)
