"""Translate Chinese queries and write the dictionary, under the name and flags of ChinaTravel's script."""

from sandbox_export.hubs.fetch import fetch
from translation.assets import assets_command
from tripforge.launch import run

if __name__ == "__main__":
    run(assets_command(lambda: fetch("queries")[0]))
