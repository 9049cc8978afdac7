"""`tripforge release sandbox` under the name and arguments of ChinaTravel's script."""

from sandbox_export.commands import hf_sandbox
from tripforge.launch import run

if __name__ == "__main__":
    run(hf_sandbox)
