"""Export a dataset as the flat tables of ChinaTravel's Phase 2, under its script's name and flags."""

from sandbox_export.commands import phase2
from tripforge.launch import run

if __name__ == "__main__":
    run(phase2)
