"""Running a measured process, cut off from the user's keys, caches and hubs."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.model import Failed, Skipped

ROOT = Path(__file__).resolve().parents[2]
TRIPFORGE = (sys.executable, "-c", "from tripforge_cli.main import main; main()")
_LONGEST_RUN = 86_400
_USERS_SETTINGS = ("OPENAI_", "CHINATRAVEL_", "BENCHMARK_", "TRIPFORGE_", "HF_", "MODELSCOPE_")


def environment(home: Path) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_USERS_SETTINGS) and not name.endswith("_API_KEY")
    }
    loopback = {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    return kept | loopback | {"TRIPFORGE_HOME": str(home), "PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'scripts'}"}


def run_metered(
    command: Sequence[str], folder: Path, variables: Mapping[str, str], deadline: float, *, finds_faults: bool = False
) -> tuple[dict[str, float], Any]:
    """Run `command` in `folder`, until `deadline` at most. Returns its cost and the JSON that it printed, if any."""
    cost_file = folder / "cost.json"
    with subprocess.Popen(
        [sys.executable, "-IS", Path(__file__).with_name("meter.py"), cost_file, *command],
        cwd=folder,
        env=environment(folder / "home") | dict(variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        process_group=0,
    ) as meter:
        try:
            output, errors = meter.communicate(timeout=min(deadline - time.monotonic(), _LONGEST_RUN))
        except subprocess.TimeoutExpired:
            raise Skipped("stopped at the end of the time budget") from None
        finally:
            if meter.returncode is None:
                os.killpg(meter.pid, signal.SIGKILL)
    try:
        summary = json.loads(output)
    except ValueError:
        summary = None
    # A crash exits 1 too, but prints no summary.
    if meter.returncode and not (finds_faults and meter.returncode == 1 and summary):
        last_words = errors.strip().rpartition("\n")[2] or " ".join(output.split())
        raise Failed(f"exit {meter.returncode}: {last_words[:300]}")
    return json.loads(cost_file.read_bytes()), summary
