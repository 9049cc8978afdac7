"""A release's Croissant 1.1 metadata, written directly as JSON-LD."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from sandbox_export.about import About
from sandbox_export.card import Table
from sandbox_export.checksums import Sums
from sandbox_export.manifest import CARD_FILE
from sandbox_export.parquet import ColumnType

CROISSANT_FILE = "croissant.json"

_TERMS = (
    "arrayShape citeAs column containedIn equivalentProperty extract field fileObject fileProperty fileSet format "
    "includes isArray isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace "
    "samplingRate separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "dct": "http://purl.org/dc/terms/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "sc": "https://schema.org/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}
_DATA_TYPES = {"integer": "sc:Integer", "number": "sc:Float", "flag": "sc:Boolean"}
_ENCODINGS = {".parquet": "application/x-parquet", ".jsonl": "application/jsonlines"}


def _field(record_set: str, path: str, column: str, kind: ColumnType) -> dict[str, object]:
    return {
        "@type": "cr:Field",
        "@id": f"{record_set}/{column}",
        "name": column,
        "dataType": _DATA_TYPES.get(kind, "sc:Text"),
        **({"isArray": True, "arrayShape": "-1"} if kind in ("texts", "objects") else {}),
        "source": {"fileObject": {"@id": path}, "extract": {"column": column}},
    }


def _record_set(table: Table, path: str) -> dict[str, object]:
    """One for each file, since only a single file can carry a digest: `data/zh/a.parquet` is `zh_a`."""
    name = "_".join(PurePosixPath(path).with_suffix("").parts[1:])
    return {
        "@type": "cr:RecordSet",
        "@id": name,
        "name": name,
        "description": f"Rows of the config {table.config}, split {table.split}.",
        "field": [_field(name, path, column, kind) for column, kind in table.columns.items()],
    }


def _file_object(path: str, sha256: str) -> dict[str, object]:
    kind = {"@type": "cr:FileObject", "encodingFormat": _ENCODINGS[PurePosixPath(path).suffix]}
    return {**kind, "@id": path, "name": path, "contentUrl": path, "sha256": sha256}


def croissant(about: About, tables: Sequence[Table], sums: Sums) -> dict[str, object]:
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.1",
        "name": about.name,
        "description": about.summary,
        "url": about.imprint.url or CARD_FILE,  # relative, like the address of each file
        "license": about.license_url,
        "creator": {"@type": "sc:Organization", "name": about.creator},
        **({"datePublished": about.date_published} if about.date_published else {}),
        "version": about.version,
        "inLanguage": list(about.languages),
        "citeAs": about.citation,
        "distribution": [_file_object(path, sums[path]) for table in tables for path in table.files],
        "recordSet": [_record_set(table, path) for table in tables for path in table.files],
    }
