"""Upstream's `python -m synthetic_query_generation`: the `tripforge generate` commands, printing their manifests."""

import sys

from tripforge.launch import LazyGroup, Mount, run

_COMMANDS = {
    name: Mount(f"As `tripforge generate {name}`.", f"synthetic_query_generation.commands:{name.replace('-', '_')}")
    for name in ("seed-queries", "plans", "from-plans", "list-generators")
}

if __name__ == "__main__":
    if sys.argv[2:] and sys.argv[1] != "list-generators":
        sys.argv.append("--json")
    name = "python -m synthetic_query_generation"
    run(LazyGroup(name, "Make trips, plans and queries.", _COMMANDS), prog_name=name)
