"""The one model of a generated dataset: its records, its manifest and where its files lie."""

from tripforge.dataset.layout import MANIFEST_FILE, UIDS_FILE, Layout, dataset_folders
from tripforge.dataset.manifest import FORMAT_VERSION, Manifest, read_manifest
from tripforge.dataset.record import WHOLE_SPLIT, DatasetRecord, Difficulty, GenerationProfile
from tripforge.dataset.shards import StoredFile

__all__ = [
    "FORMAT_VERSION",
    "MANIFEST_FILE",
    "UIDS_FILE",
    "WHOLE_SPLIT",
    "DatasetRecord",
    "Difficulty",
    "GenerationProfile",
    "Layout",
    "Manifest",
    "StoredFile",
    "dataset_folders",
    "read_manifest",
]
