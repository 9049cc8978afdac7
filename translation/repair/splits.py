"""The copy of a split is a split: its plans, proofs, sandbox, manifest and audit come along with its records."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from audit.drafting.annotation import INCOMPLETE_FOLDER, is_annotated
from audit.findings import errors_in
from translation.outputs import index_of
from translation.repair.metadata import with_fresh_metadata
from translation.repair.proofs import PlanFiles, plan_files, proved_again
from translation.repair.repairer import Repairer
from tripforge.cities import Lang
from tripforge.dataset.converting import pack_in_place
from tripforge.dataset.exporting import uids_of
from tripforge.dataset.layout import COUNTER_PLANS_FOLDER, MANIFEST_FILE, RECORDS_FOLDER, SEED_PLANS_FOLDER, Layout
from tripforge.queries import Query
from tripforge.reading import read_json
from tripforge.sandbox import Sandbox, locate_databases
from tripforge.sandbox.contents import database_fingerprint, own_files
from tripforge.sandbox.layout import DATABASE_FOLDERS, DERIVED_STAMP_FILE
from tripforge.sandbox.locate import DERIVED_FOLDER, SandboxSource, derived_sandbox, inner_sandbox
from tripforge.writing import write_bytes, write_json

if TYPE_CHECKING:
    from tripforge.solver import Solver

_ERRORS_SHOWN = 5


def split_of(queries: Path) -> Path:
    """The folder that has the queries' plans and manifest, if anything has. Its `data/` may have been named."""
    return queries.resolve().parent if queries.resolve().name == RECORDS_FOLDER else queries


def _stated_fingerprint(split: Path) -> str | None:
    manifest = read_json(split / MANIFEST_FILE) if (split / MANIFEST_FILE).is_file() else None
    return manifest.get("sandbox_fingerprint") if isinstance(manifest, dict) else None


def own_sandbox(queries: Path, given: SandboxSource) -> Path | None:
    """The sandbox that was derived for these queries, unless another Chinese one is given."""
    split = split_of(queries)
    folder = inner_sandbox(split)
    if folder is None and (stated := _stated_fingerprint(split)) and (beside := derived_sandbox(split)):
        folder = beside if database_fingerprint(locate_databases(beside)["en"]) == stated else None
    if folder is None or not given:
        return folder
    chinese = locate_databases(given).get("zh")
    is_derived_from_it = chinese and database_fingerprint(chinese) == database_fingerprint(
        locate_databases(folder)["zh"]
    )
    return folder if is_derived_from_it else None


def copy_sandbox(databases: Mapping[Lang, Path], folder: Path, english: Iterable[tuple[str, bytes]] = ()) -> None:
    """Copy both databases into a new folder as a derived sandbox, with these English tables in place of its own."""
    from translation.glossary.sheet import GLOSSARY_FILE
    from translation.sandbox import FORMAT_VERSION

    for lang, root in databases.items():
        for name, file in own_files(root).items():
            write_bytes(folder / DATABASE_FOLDERS[lang] / name, file.read_bytes())
    if (glossary := databases["en"].with_name(GLOSSARY_FILE)).is_file():
        write_bytes(folder / GLOSSARY_FILE, glossary.read_bytes())
    for name, content in english:
        write_bytes(folder / DATABASE_FOLDERS["en"] / name, content)
    write_json(folder / DERIVED_STAMP_FILE, {"format_version": FORMAT_VERSION})


class ProvedRecord(NamedTuple):
    query: Query
    plans: PlanFiles
    problem: str = ""  # why its proofs are not whole


class SplitCopy:
    """Fills a staged folder. `repairer` has the sandbox that the copy is for; `renamed` says that it has new names."""

    def __init__(self, queries: Path, stage: Path, repairer: Repairer, *, renamed: bool = False) -> None:
        self._split, self._stage, self._repairer, self._renamed = split_of(queries), stage, repairer, renamed
        self._layout = Layout.of(self._split)
        self.is_dataset = (self._split / MANIFEST_FILE).is_file()
        self._has_proofs = (self._split / SEED_PLANS_FOLDER).is_dir()
        self._made_with = _stated_fingerprint(self._split)
        # A default sandbox that the split was not made with may be anything. One that is named may be a corrected one.
        self._sandboxes = {
            lang: sandbox
            for lang, sandbox in repairer.sandboxes.by_lang.items()
            if repairer.sandboxes.named or not self._is_other_world(sandbox)
        }
        self._solvers: dict[Lang, Solver] = {}
        self._langs: set[Lang] = set()
        self._lacks_proofs = self._has_changes = False

    def _is_other_world(self, sandbox: Sandbox) -> bool:
        return not self._renamed and self._made_with not in (None, sandbox.fingerprint)

    def _solver(self, sandbox: Sandbox) -> "Solver":
        from tripforge.solver import Solver

        if sandbox.lang not in self._solvers:
            self._solvers[sandbox.lang] = Solver(sandbox)
        return self._solvers[sandbox.lang]

    def proved(self, given: Query, query: Query, new_names: Mapping[str, str] | None = None) -> ProvedRecord:
        """A version of a record with its plans, which are judged again if anything that they rest on has changed."""
        self._has_changes |= query is not given
        query = with_fresh_metadata(given, query, self._repairer.catalog)
        plans = plan_files(self._layout, given.uid, new_names or {}) if self._split.is_dir() else {}
        sandbox = self._sandboxes.get(query.lang)
        asks_otherwise = (query.trip, query.programs) != (given.trip, given.programs)
        is_drafted = sandbox is not None and is_annotated(query)
        awaits_first_plan = is_drafted and query is not given and not plans
        is_in_doubt = asks_otherwise or new_names or awaits_first_plan or (sandbox and self._is_other_world(sandbox))
        if not is_in_doubt or not (self._has_proofs or is_drafted):
            return ProvedRecord(query, plans)
        if sandbox is None:
            return ProvedRecord(query, plans, "Its plans cannot be judged again without the sandbox. Give --sandbox.")
        with_counters = is_drafted or (self._split / COUNTER_PLANS_FOLDER).is_dir()
        files, problem = proved_again(given, query, plans, self._solver(sandbox), with_counters=with_counters)
        files = files or ({} if asks_otherwise else plans)
        # Only a dataset promises that each requirement matters. A traveller's wish need not.
        return ProvedRecord(query, files, problem if self.is_dataset or not files else "")

    def add_plans(self, record: ProvedRecord) -> None:
        for name, content in record.plans.items():
            write_bytes(self._stage / name, content)
        self._langs.add(record.query.lang)
        self._lacks_proofs |= bool(record.problem)

    def finish(self) -> list[str]:
        """Once the records are written, add the rest of the split, and say what stands against its release."""
        if self._layout.is_sharded:
            pack_in_place(self._stage, uids_of(self._layout))
        self._bring_sandbox()
        self._bring_incomplete_drafts()
        if not self.is_dataset:
            return []
        for name, content in index_of(self._split).items():
            write_bytes(self._stage / name, content)
        sandbox = next((self._sandboxes[lang] for lang in self._langs if lang in self._sandboxes), None)
        self._update_manifest(sandbox)
        return self._audit(sandbox) if sandbox else []

    def _update_manifest(self, sandbox: Sandbox | None) -> None:
        manifest = read_json(self._stage / MANIFEST_FILE)
        if sandbox and self._made_with and not self._lacks_proofs:
            manifest["sandbox_fingerprint"] = sandbox.fingerprint
        if self._has_changes and (examples := manifest.get("constraint_template_examples")):
            from translation.dataset import template_examples

            records = map(read_json, Layout(self._stage).record_files())
            manifest["constraint_template_examples"] = template_examples(examples, records)
        write_json(self._stage / MANIFEST_FILE, manifest)

    def _bring_sandbox(self) -> None:
        english = self._sandboxes.get("en") if "en" in self._langs else None
        is_derived = english is not None and (english.root.parent / DERIVED_STAMP_FILE).is_file()
        if is_derived and (self._has_proofs or self._renamed or inner_sandbox(self._split)):
            copy_sandbox({lang: world.root for lang, world in self._sandboxes.items()}, self._stage / DERIVED_FOLDER)

    def _bring_incomplete_drafts(self) -> None:
        """A release counts the requests that `annotate` set aside."""
        for file in (self._split / INCOMPLETE_FOLDER).glob("*.json"):
            write_bytes(self._stage / INCOMPLETE_FOLDER / file.name, file.read_bytes())

    def _audit(self, sandbox: Sandbox) -> list[str]:
        from audit.dataset import audit_dataset

        errors = errors_in(audit_dataset(self._stage, sandbox, catalog=self._repairer.catalog).findings)
        shown = [f"{error.uid} {error.code}: {error.message}" for error in errors[:_ERRORS_SHOWN]]
        rest = len(errors) - len(shown)
        return [*shown, f"and {rest:,} more in audit/findings.jsonl."] if rest else shown
