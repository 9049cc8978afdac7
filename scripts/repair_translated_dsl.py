"""ChinaTravel's script that mends programs in place. See also `tripforge repair`."""

from translation.upstream.repairing import repair_programs
from tripforge.launch import run

if __name__ == "__main__":
    run(repair_programs)
