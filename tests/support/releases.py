"""Small releases, and ways to look at them."""

import csv
import io
import subprocess
import zipfile

from sandbox_export.about import About
from sandbox_export.sealing import staged_release
from tripforge.hashing import tree_files
from tripforge.writing import csv_text, json_line


def contents(folder):
    return {path: (folder / path).read_bytes() for path in tree_files(folder)}


def edit_cell(table, row, column, value):
    """Set one cell of a CSV file. Rows count from 1, without the header."""
    rows = list(csv.reader(table.read_text("utf-8").splitlines()))
    rows[row][rows[0].index(column)] = value
    table.write_bytes(csv_text(rows).encode())


def trip(uid, days=2):
    return {"uid": uid, "start_city": "北京", "target_city": "上海", "days": days, "people_number": 1}


def small_release(folder, version="1.0.0", split="train", uids=("a", "b", "c"), licence="cc-by-4.0"):
    """A sealed query release that needs no generator."""
    rows = list(map(trip, uids))
    columns = {name: "text" if isinstance(value, str) else "integer" for name, value in rows[0].items()}
    with staged_release(folder) as release:
        release.add_table(f"data/zh/{split}-00000.parquet", rows, columns, config="zh", split=split)
        release.add(f"data/zh/{split}.jsonl", b"".join(map(json_line, rows)))
        for row in rows:
            release.add(f"benchmark/{split}/{row['uid']}.json", json_line(row))
        about = About("queries", "trips", version, "Trips.", ["zh"], "Made up.", licence)
        release.seal(about, {}, {"jsonl_files": [f"data/zh/{split}.jsonl"]}, packed=["benchmark"])
    return folder


def zip_bytes(files):
    """A ZIP of `{name or ZipInfo: bytes}`, however unwise the names."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def sha256sum_accepts(folder, listing="SHA256SUMS"):
    return subprocess.run(["sha256sum", "--check", "--strict", "--quiet", listing], cwd=folder).returncode == 0
