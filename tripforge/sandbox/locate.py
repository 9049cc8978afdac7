"""Finding a sandbox from `--sandbox`, the environment or what `fetch` stored."""

import os
from functools import cache
from pathlib import Path

from tripforge.cities import LANGUAGE_NAMES, Lang, han_pattern
from tripforge.dataset.layout import RECORDS_FOLDER
from tripforge.errors import InputError
from tripforge.sandbox.contents import database_fingerprint, lacking_files, name_files, table_files, undeclared_files
from tripforge.sandbox.database import Sandbox
from tripforge.sandbox.layout import CITIES_FILE, DATABASE_FOLDERS, DERIVED_STAMP_FILE, SUBWAYS_FILE, TABLES
from tripforge.sandbox.rows import read_metro_stations

SandboxSource = str | os.PathLike[str] | None

DERIVED_FOLDER = "sandbox"
_DEMO = Path(__file__).parents[2] / "catalogs" / "demo_sandbox"
_CHECKOUT = Path("chinatravel/environment")
_ENGLISH_REMEDY = (
    "If it came with a sandbox/ folder, from `build` or in a release, give that as --sandbox. "
    "Else make one with `tripforge translate sandbox`, or run"
)


def data_home() -> Path:
    """Where fetched data and caches are kept: `TRIPFORGE_HOME`, else `tripforge` in the user's cache folder."""
    if home := os.environ.get("TRIPFORGE_HOME"):
        return Path(home)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tripforge"


def fetched_sandbox() -> Path:
    return data_home() / "sandbox"


def _databases_in(folder: Path) -> dict[Lang, Path]:
    if not (folder / "poi").is_dir():
        return {lang: folder / name for lang, name in DATABASE_FOLDERS.items() if (folder / name / "poi").is_dir()}
    # A lone database may have any name, so its station names tell its language.
    names = [name for stations in read_metro_stations(folder / SUBWAYS_FILE).values() for name, _ in stations]
    chinese = sum(bool(han_pattern().search(name)) for name in names)
    return {"zh" if 2 * chinese >= len(names) else "en": folder}


@cache
def _warn_once(message: str) -> None:
    import logging

    logging.getLogger("tripforge").warning("Warning: %s", message)


def _is_partial(folder: Path) -> bool:
    """Whether a database has some tables, but too few to judge a plan with."""
    return folder.is_dir() and not (folder / "poi").is_dir() and bool(table_files(folder))


def _lone_partial_english(source: SandboxSource) -> Path | None:
    """A partial `database_en/` that is given by itself, or in a folder with no Chinese database."""
    if not source or _databases_in(Path(source)):
        return None
    folder = Path(source)
    english = folder if folder.resolve().name == DATABASE_FOLDERS["en"] else folder / DATABASE_FOLDERS["en"]
    return english if _is_partial(english) else None


def _partial_english(databases: dict[Lang, Path]) -> Path | None:
    """A partial `database_en/` beside the Chinese database."""
    if "en" in databases or databases["zh"].resolve().name != DATABASE_FOLDERS["zh"]:
        return None
    english = databases["zh"].resolve().with_name(DATABASE_FOLDERS["en"])
    return english if _is_partial(english) else None


def _what_it_lacks(english: Path, chinese: Path) -> str:
    return f"{english} lacks {name_files([file.path for file in lacking_files(english, chinese)])}."


def locate_databases(source: SandboxSource = None, *, partial: bool = False) -> dict[Lang, Path]:
    """The database folder of each language that a sandbox has, Chinese first.

    `partial` is for work that goes table by table: it also finds a `database_en/` that has only some of its tables.
    What that one lacks, and any tables of a city that is not declared, are named in a warning.
    """
    if partial and (english := _lone_partial_english(source)):
        lacking = [table for table in TABLES if not table_files(english, table)]
        _warn_once(f"{english} lacks the tables {', '.join(lacking)}. It is used as far as it goes.")
        return {"en": english}
    databases = _locate(source)
    if partial and (english := _partial_english(databases)):
        databases["en"] = english
    if partial and len(databases) == 2 and lacking_files(databases["en"], databases["zh"]):
        _warn_once(f"{_what_it_lacks(databases['en'], databases['zh'])} It is used as far as it goes.")
    for root in databases.values():
        if undeclared := undeclared_files(root):
            _warn_once(
                f"{root} has tables of a city that is not declared, and they are left out: {name_files(undeclared)}. "
                f"Add the city to {DATABASE_FOLDERS['zh']}/{CITIES_FILE}, with the columns slug, zh and en."
            )
    return databases


def _locate(source: SandboxSource) -> dict[Lang, Path]:
    source = source or os.environ.get("TRIPFORGE_SANDBOX")
    if not source:
        if found := _databases_in(_CHECKOUT) or _databases_in(fetched_sandbox()):
            return found
        raise InputError(
            "No sandbox found. Pass --sandbox PATH, set TRIPFORGE_SANDBOX, or run `tripforge fetch` "
            "to get the official one. `--sandbox demo` is a small invented one."
        )
    folder = _DEMO if source == "demo" else Path(source)
    if found := _databases_in(folder):
        return found
    if english := _lone_partial_english(folder):
        raise InputError(f"{english} has only some of its tables: it lacks poi/, which every route needs.")
    problem = "holds no sandbox" if folder.exists() else "does not exist"
    raise InputError(f"{folder} {problem}. --sandbox takes database/, database_en/, their parent folder, or `demo`.")


def _if_derived(folder: Path) -> Path | None:
    return folder if (folder / DERIVED_STAMP_FILE).is_file() and len(_databases_in(folder)) == 2 else None


def inner_sandbox(data: Path) -> Path | None:
    """The sandbox that was written into a folder of queries, which `data` is or whose `data/` it is."""
    folder = data.resolve()
    return _if_derived((folder.parent if folder.name == RECORDS_FOLDER else folder) / DERIVED_FOLDER)


def derived_sandbox(dataset_dir: Path) -> Path | None:
    """The sandbox that was derived for this dataset folder: inside it, or beside it as `build` leaves it."""
    return inner_sandbox(dataset_dir) or _if_derived(dataset_dir.resolve().parent / DERIVED_FOLDER)


def _derived_for(data: Path, given: dict[Lang, Path]) -> dict[Lang, Path] | None:
    """The databases that were derived for `data` from the given Chinese one.

    Only those inside its own folder take the place of a given English one.
    """
    folder = inner_sandbox(data) if "en" in given else derived_sandbox(data) or derived_sandbox(data.resolve().parent)
    if folder is None or "zh" not in given:
        return None
    databases = _databases_in(folder)
    return databases if database_fingerprint(databases["zh"]) == database_fingerprint(given["zh"]) else None


def open_sandbox(source: SandboxSource = None, lang: Lang | None = None, *, data: Path | str | None = None) -> Sandbox:
    """Open one language of a sandbox; without `lang`, Chinese if it is there.

    For English `data` that has a derived sandbox, the Chinese one that it was derived from stands for it.
    """
    databases = locate_databases(source)
    if data and lang == "en":
        databases = _derived_for(Path(data), databases) or databases
    present = next(iter(databases))
    lang = lang or present
    if lang not in databases and (english := _partial_english(databases)):
        raise InputError(
            f"The data is English, but {_what_it_lacks(english, databases['zh'])} "
            "Complete it with `tripforge translate sandbox`, or run `tripforge fetch` for the official one."
        )
    if lang not in databases:
        remedy = _ENGLISH_REMEDY if lang == "en" else "Run"
        raise InputError(
            f"The data is {LANGUAGE_NAMES[lang]}, but {databases[present]} is {LANGUAGE_NAMES[present]} and no "
            f"{DATABASE_FOLDERS[lang]}/ was given. {remedy} `tripforge fetch` for the official one."
        )
    return Sandbox(databases[lang], lang)
