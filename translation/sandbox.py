"""Making an English sandbox from a Chinese one, and finding the English side of a bilingual job."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from audit.findings import Finding, errors_in
from audit.reporting import FINDINGS_FILE
from translation.findings_copy import FindingsCopy
from translation.glossary import Glossary, GlossaryMaker, write_sheet
from translation.glossary.entries import ORIGINS, PLACES
from translation.glossary.evidence import Evidence
from translation.glossary.ordering import count_uses, review_order
from translation.glossary.sheet import GLOSSARY_FILE, is_glossary, is_termbase, read_sheet
from translation.tables import english_files
from tripforge.errors import InputError
from tripforge.hashing import digest, file_sha256, tree_files, tree_fingerprint
from tripforge.llm import Model, ModelOptions, using_model
from tripforge.outputs import Earlier, OutputFolder, output_folder
from tripforge.reading import read_json, refuse_newer
from tripforge.sandbox import Sandbox
from tripforge.sandbox.contents import own_files
from tripforge.sandbox.layout import DATABASE_FOLDERS, DERIVED_STAMP_FILE
from tripforge.sandbox.locate import SandboxSource
from tripforge.version import VERSION
from tripforge.writing import refuse_overlap

FORMAT_VERSION = 1
DEFAULT_OUTPUT = Path("artifacts/sandbox")
_JOB = "translate sandbox"


@dataclass(frozen=True)
class Naming:
    """A finished glossary, and what was noticed while making it."""

    glossary: Glossary
    findings: list[Finding]

    @property
    def ok(self) -> bool:
        return not errors_in(self.findings)

    def summary(self) -> dict[str, object]:
        """The counts are of places; labels, dishes and metro stations are only in `entries`."""
        places = [entry for entry in self.glossary.entries if entry.term.kind in PLACES]
        origins, reviews = Counter(entry.origin for entry in places), Counter(entry.review for entry in places)
        return {
            "entries": len(self.glossary.entries),
            "places": len(places),
            "origins": {origin: origins[origin] for origin in ORIGINS},
            "flagged": len(places) - reviews[""],
            "outdated": reviews["outdated"],
            "romanised": reviews["romanised"],
            "renamed": reviews["renamed"],
        }


@dataclass(frozen=True)
class EnglishSandbox:
    sandbox: Sandbox
    glossary: Glossary
    derived: bool
    avoid: Mapping[str, frozenset[str]]  # by Chinese city: places that are ambiguous, missing or different in English


def _maker(sandbox: SandboxSource, ours: Path, glossary_file: Path | str | None) -> GlossaryMaker:
    """A glossary is the translator's document. An earlier one at `ours` is always read, so no edit is lost."""
    files = {Path(file).resolve(): file for file in (ours if is_glossary(ours) else None, glossary_file) if file}
    maker = GlossaryMaker(sandbox, list(files.values()))
    if is_termbase(ours) and is_glossary(ours):
        list(read_sheet(ours, maker.cities))  # refuses a termbase from elsewhere, which writing would cut down
    written = (line.entry for line in maker.sheets.get(ours.resolve(), ()) if line.entry.origin != "person")
    places = [entry.term for entry in written if entry.term.kind in PLACES]
    if 2 * sum(map(maker.has_term, places)) < len(places):
        raise InputError(f"{ours} is the glossary of another sandbox. Choose another place for the output.")
    return maker


def _ask_model(maker: GlossaryMaker, model: Model | None) -> list[Finding]:
    if model is None:
        return []
    from translation.model_names import name_by_model

    entries, findings = name_by_model(model, maker.unnamed(), maker.cities)
    maker.learn(entries)
    return findings


def _read_stamp(folder: Path) -> dict[str, object]:
    file = folder / DERIVED_STAMP_FILE
    stamp = read_json(file) if file.is_file() else None
    if not isinstance(stamp, dict):
        return {}
    refuse_newer(stamp.get("format_version"), FORMAT_VERSION, file)
    return stamp


def _sealed_by_stamp(folder: Path) -> Earlier | None:
    """Version 0.1.0 kept a fingerprint of each database in the stamp, once both were complete."""
    if "format_version" not in (stamp := _read_stamp(folder)):
        return None
    names = [DERIVED_STAMP_FILE]
    for database in DATABASE_FOLDERS.values():
        if (
            database in stamp
            and (folder / database).exists()
            and stamp[database] != tree_fingerprint(folder / database)
        ):
            raise InputError(
                f"{folder / database} was changed after it was written. Put new names in {GLOSSARY_FILE}, "
                "then remove that folder or choose another --output-dir."
            )
        names += [f"{database}/{name}" for name in tree_files(folder / database)]
    return Earlier({FINDINGS_FILE: ""} | {name: file_sha256(folder / name) for name in names})


def _require_same_source(chinese: Sandbox, folder: OutputFolder) -> None:
    """A sandbox that was corrected or given more cities still has some of the tables that were copied from it."""
    copy = folder.path / DATABASE_FOLDERS["zh"]
    copied = {name: file for name, file in own_files(copy).items() if folder.has(f"{copy.name}/{name}")}
    given = own_files(chinese.root)
    if copied and not any(name in given and given[name].read_bytes() == copied[name].read_bytes() for name in copied):
        raise InputError(f"{folder.path} was made from another sandbox than {chinese.root}. Choose another folder.")


@contextmanager
def _sandbox_folder(chinese: Sandbox, path: Path, *sources: Path) -> Iterator[OutputFolder]:
    """Claim a folder that has no database, or whose databases were made from this one."""
    claim = output_folder(path, _JOB, sources=[chinese.root, *sources], beside_others=True, earlier=_sealed_by_stamp)
    with claim as folder:
        databases = DATABASE_FOLDERS.values()
        if not folder.resumed:
            folder.require_free(*(f"{name}/{file}" for name in databases for file in tree_files(path / name)))
        folder.require_free(DERIVED_STAMP_FILE, FINDINGS_FILE)
        _require_same_source(chinese, folder)
        yield folder


def _write_databases(chinese: Sandbox, glossary: Glossary, folder: OutputFolder) -> Sandbox:
    """Put both databases into `folder`, unless it already has exactly these, and open the English one."""
    tables = [name for name in folder.names if name.partition("/")[0] in DATABASE_FOLDERS.values()]
    is_whole = all(map(folder.has, [DERIVED_STAMP_FILE, *tables]))
    made_from = digest(VERSION, chinese.fingerprint, [(entry.term, entry.en) for entry in glossary.entries])
    if not is_whole or _read_stamp(folder.path).get("glossary") != made_from:
        files = {
            f"{DATABASE_FOLDERS['zh']}/{name}": file.read_bytes() for name, file in own_files(chinese.root).items()
        }
        files |= {
            f"{DATABASE_FOLDERS['en']}/{name}": content for name, content in english_files(chinese.root, glossary)
        }
        folder.remove(DERIVED_STAMP_FILE, *(name for name in tables if name not in files))
        for name, content in files.items():
            folder.write(name, content)
        folder.write_json(DERIVED_STAMP_FILE, {"format_version": FORMAT_VERSION, "glossary": made_from})
    return Sandbox(folder.path / DATABASE_FOLDERS["en"], "en")


def derive_sandbox(chinese: Sandbox, glossary: Glossary, path: Path) -> Sandbox:
    """Write both databases into a folder, and open the English one."""
    with _sandbox_folder(chinese, path) as folder:
        return _write_databases(chinese, glossary, folder)


def _write_for_review(file: Path, glossary: Glossary, maker: GlossaryMaker, evidence: Evidence) -> None:
    uses = count_uses(glossary.entries, evidence.queries, maker.cities) if evidence.queries else {}
    write_sheet(file, review_order(glossary.entries, uses), maker.lines, uses)


def _prepare(maker: GlossaryMaker, evidence: Evidence, remake: bool) -> list[Finding]:
    maker.trace_origins()
    if remake:
        maker.forget_rule_names()
    return evidence.teach(maker)


def _write_all(maker: GlossaryMaker, folder: OutputFolder, evidence: Evidence) -> Glossary:
    glossary = maker.for_new_sandbox()
    _write_databases(maker.chinese, glossary, folder)
    _write_for_review(folder.path / GLOSSARY_FILE, glossary, maker, evidence)
    return glossary


def translate_sandbox(
    sandbox: SandboxSource = None,
    output_dir: Path | str = DEFAULT_OUTPUT,
    *,
    glossary: Path | str | None = None,
    queries: Path | str | None = None,
    source: Path | str | None = None,
    official: Path | str | None = None,
    remake: bool = False,
    model: Model | str | None = None,
    findings: Path | str | None = None,
    workers: int | None = None,
    glossary_file: Path | str | None = None,
    **model_options: Unpack[ModelOptions],
) -> Naming:
    """Write both databases, the glossary and the findings to `output_dir`. A dry run of `model` writes nothing.

    Names are learned from English `queries` with their Chinese `source`, and from any part of an `official` English
    sandbox. `remake` gives up the names by rule that an earlier glossary has. `glossary_file` is `glossary`.
    """
    output_dir, glossary = Path(output_dir), glossary or glossary_file
    evidence = Evidence(queries, source, official)
    findings_copy = FindingsCopy(findings, _JOB, output_dir, [glossary, output_dir / GLOSSARY_FILE, *evidence.paths])
    maker = _maker(sandbox, output_dir / GLOSSARY_FILE, glossary)
    conflicts = _prepare(maker, evidence, remake)
    with using_model(model, role="translation", workers=workers, **model_options) as client:
        if client and client.dry_run:
            _ask_model(maker, client)
            return Naming(maker.for_new_sandbox(), [])
        with _sandbox_folder(maker.chinese, output_dir, *maker.databases.values(), *evidence.paths) as folder:
            by_model = _ask_model(maker, client)
            names = _write_all(maker, folder, evidence)
            naming = Naming(names, conflicts + maker.findings(names) + by_model)
            folder.write_jsonl(FINDINGS_FILE, (finding.as_record() for finding in naming.findings))
    findings_copy.write(naming.findings)
    return naming


def write_glossary(
    sandbox: SandboxSource,
    output: Path | str,
    *,
    glossary: Path | str | None = None,
    queries: Path | str | None = None,
    source: Path | str | None = None,
    official: Path | str | None = None,
    remake: bool = False,
    model: Model | str | None = None,
    findings: Path | str | None = None,
    workers: int | None = None,
    **model_options: Unpack[ModelOptions],
) -> Naming:
    """Write the glossary to the CSV or TBX file `output`, keeping its edits. The rest is as for `translate_sandbox`."""
    output = Path(output)
    if not is_termbase(output) and output.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {output}. A glossary's name must end in .csv or .tbx.")
    evidence = Evidence(queries, source, official)
    findings_copy = FindingsCopy(findings, "translate glossary", None, [glossary, output, *evidence.paths])
    maker = _maker(sandbox, output, glossary)
    refuse_overlap(output, *maker.databases.values(), *evidence.paths)
    conflicts = _prepare(maker, evidence, remake)
    with using_model(model, role="translation", workers=workers, **model_options) as client:
        by_model = _ask_model(maker, client)
        names = maker.for_queries()
        if client and client.dry_run:
            return Naming(names, [])
    _write_for_review(output, names, maker, evidence)
    naming = Naming(names, conflicts + maker.findings(names) + by_model)
    findings_copy.write(naming.findings)
    return naming


def _to_avoid(glossary: Glossary) -> dict[str, frozenset[str]]:
    doubtful = [
        entry.term
        for entry in glossary.entries
        if entry.term.kind in PLACES and entry.review in ("ambiguous", "differs", "unpaired")
    ]
    return {city.zh: frozenset(term.zh for term in doubtful if term.city == city.slug) for city in glossary.cities}


def english_sandbox(sandbox: SandboxSource, folder: Path, glossary_file: Path | None = None) -> EnglishSandbox:
    """The sandbox's own English side. If it has none, or the glossary renames things, one is derived into `folder`."""
    maker = _maker(sandbox, folder / GLOSSARY_FILE, glossary_file)
    if maker.english and not maker.needs_new_sandbox:
        glossary = maker.for_queries()
        return EnglishSandbox(maker.english, glossary, False, _to_avoid(glossary))
    with _sandbox_folder(maker.chinese, folder) as files:
        glossary = _write_all(maker, files, Evidence())
    return EnglishSandbox(Sandbox(folder / DATABASE_FOLDERS["en"], "en"), glossary, True, {})
