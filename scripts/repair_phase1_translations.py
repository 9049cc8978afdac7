"""ChinaTravel's repair script. See also `tripforge repair`."""

from translation.upstream.repairing import repair_translations
from tripforge.launch import run

if __name__ == "__main__":
    run(repair_translations)
