"""ChinaTravel's re-audit script. See also `tripforge audit queries --model`."""

from translation.upstream.reauditing import reaudit_translations
from tripforge.launch import run

if __name__ == "__main__":
    run(reaudit_translations)
