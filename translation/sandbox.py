"""Making an English sandbox from a Chinese one, and finding the English side of a bilingual job."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from audit.findings import Finding
from translation.glossary import Glossary, GlossaryMaker, write_sheet
from translation.glossary.entries import ORIGINS, PLACES
from translation.tables import english_files
from tripforge.cities import CITIES
from tripforge.errors import InputError
from tripforge.hashing import tree_files, tree_fingerprint
from tripforge.llm import Model
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox, locate_databases
from tripforge.sandbox.layout import DATABASE_FOLDERS, DERIVED_STAMP_FILE
from tripforge.sandbox.locate import SandboxSource
from tripforge.writing import claimed_folder, refuse_overlap, staged_folder, write_json

FORMAT_VERSION = 1
GLOSSARY_FILE = "glossary.csv"


@dataclass(frozen=True)
class Naming:
    """A finished glossary, and what was noticed while making it."""

    glossary: Glossary
    findings: list[Finding]

    def summary(self) -> dict[str, object]:
        """The counts are of places; labels, dishes and metro stations are only in `entries`."""
        places = [entry for entry in self.glossary.entries if entry.term.kind in PLACES]
        origins, reviews = Counter(entry.origin for entry in places), Counter(entry.review for entry in places)
        return {
            "entries": len(self.glossary.entries),
            "places": len(places),
            "origins": {origin: origins[origin] for origin in ORIGINS},
            "romanised": reviews["romanised"],
            "renamed": reviews["renamed"],
        }


@dataclass(frozen=True)
class EnglishSandbox:
    sandbox: Sandbox
    glossary: Glossary
    derived: bool
    avoid: Mapping[str, frozenset[str]]  # by Chinese city: places that are ambiguous, missing or different in English


def _maker(sandbox: SandboxSource, ours: Path, glossary_file: Path | None) -> GlossaryMaker:
    """An earlier glossary at `ours` is always read, so that writing it again loses no edit."""
    files = {file.resolve(): file for file in (ours if ours.exists() else None, glossary_file) if file}
    return GlossaryMaker(sandbox, list(files.values()))


def _ask_model(maker: GlossaryMaker, model: Model | None) -> list[Finding]:
    if model is None:
        return []
    from translation.model_names import name_by_model

    entries, findings = name_by_model(model, maker.unnamed())
    maker.learn(entries)
    return findings


def _fingerprints(folder: Path) -> dict[str, str]:
    return {name: tree_fingerprint(folder / name) for name in DATABASE_FOLDERS.values() if (folder / name).exists()}


def _written_with(folder: Path) -> object:
    """The fingerprint of the glossary that the folder's two databases were written with, if they are complete.

    A database that we did not write, or that was changed since, is refused: replacing it would lose someone's work.
    """
    stamp = read_json(folder / DERIVED_STAMP_FILE) if (folder / DERIVED_STAMP_FILE).is_file() else None
    if stamp is not None and (not isinstance(stamp, dict) or stamp.get("format_version") != FORMAT_VERSION):
        raise InputError(
            f"{folder / DERIVED_STAMP_FILE} is not of format {FORMAT_VERSION}. Upgrade, or use another folder."
        )
    present = _fingerprints(folder)
    for name, fingerprint in present.items():
        if stamp is None:
            raise InputError(f"{folder / name} was not written by this command. Choose another --output-dir.")
        if stamp.get(name, fingerprint) != fingerprint:
            raise InputError(
                f"{folder / name} was changed after it was written. Put new names in {GLOSSARY_FILE}, "
                "then remove that folder or choose another --output-dir."
            )
    return stamp.get("glossary") if stamp and len(present) == len(DATABASE_FOLDERS) else None


def _write_tree(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    with staged_folder(folder, replace=True) as stage:
        for path, content in files:
            (stage / path).parent.mkdir(parents=True, exist_ok=True)
            (stage / path).write_bytes(content)


def write_databases(chinese: Sandbox, glossary: Glossary, folder: Path) -> Sandbox:
    """Put both databases into `folder`, unless it already has exactly these, and open the English one."""
    if _written_with(folder) != glossary.fingerprint:
        root, stamp = chinese.root, {"format_version": FORMAT_VERSION}
        write_json(folder / DERIVED_STAMP_FILE, stamp)
        _write_tree(folder / DATABASE_FOLDERS["zh"], ((path, (root / path).read_bytes()) for path in tree_files(root)))
        _write_tree(folder / DATABASE_FOLDERS["en"], english_files(root, glossary))
        write_json(folder / DERIVED_STAMP_FILE, {**stamp, "glossary": glossary.fingerprint, **_fingerprints(folder)})
    return Sandbox(folder / DATABASE_FOLDERS["en"], "en")


def _write_all(maker: GlossaryMaker, folder: Path) -> Glossary:
    glossary = maker.for_new_sandbox()
    write_databases(maker.chinese, glossary, folder)
    write_sheet(folder / GLOSSARY_FILE, glossary.entries, maker.lines)
    return glossary


def translate_sandbox(
    sandbox: SandboxSource, output_dir: Path, *, glossary_file: Path | None = None, model: Model | None = None
) -> Naming:
    """Write `database`, `database_en` and `glossary.csv` to `output_dir`. A dry run of `model` writes nothing."""
    refuse_overlap(output_dir, *locate_databases(sandbox).values())
    if model and model.dry_run:
        maker = _maker(sandbox, output_dir / GLOSSARY_FILE, glossary_file)
        _ask_model(maker, model)
        return Naming(maker.for_new_sandbox(), [])
    with claimed_folder(output_dir):
        _written_with(output_dir)  # refuses before the model is paid
        maker = _maker(sandbox, output_dir / GLOSSARY_FILE, glossary_file)
        findings = _ask_model(maker, model)
        glossary = _write_all(maker, output_dir)
    return Naming(glossary, maker.findings(glossary) + findings)


def write_glossary(
    sandbox: SandboxSource, output: Path, *, glossary_file: Path | None = None, model: Model | None = None
) -> Naming:
    """Write the glossary to the CSV file `output`, keeping the edits that it already has."""
    refuse_overlap(output, *locate_databases(sandbox).values())
    maker = _maker(sandbox, output, glossary_file)
    findings = _ask_model(maker, model)
    glossary = maker.for_queries()
    if model and model.dry_run:
        return Naming(glossary, [])
    write_sheet(output, glossary.entries, maker.lines)
    return Naming(glossary, maker.findings(glossary) + findings)


def _to_avoid(glossary: Glossary) -> dict[str, frozenset[str]]:
    doubtful = [
        entry.term
        for entry in glossary.entries
        if entry.term.kind in PLACES and entry.review in ("ambiguous", "differs", "unpaired")
    ]
    return {city.zh: frozenset(term.zh for term in doubtful if term.city == city.slug) for city in CITIES}


def english_sandbox(sandbox: SandboxSource, folder: Path, glossary_file: Path | None = None) -> EnglishSandbox:
    """The sandbox's own English side. If it has none, or the glossary renames things, one is derived into `folder`."""
    maker = _maker(sandbox, folder / GLOSSARY_FILE, glossary_file)
    if maker.english and not maker.needs_new_sandbox:
        glossary = maker.for_queries()
        return EnglishSandbox(maker.english, glossary, False, _to_avoid(glossary))
    refuse_overlap(folder, maker.chinese.root)
    with claimed_folder(folder):
        glossary = _write_all(maker, folder)
    return EnglishSandbox(Sandbox(folder / DATABASE_FOLDERS["en"], "en"), glossary, True, {})
