"""ChinaTravel's adjudication script. See also `tripforge review apply`."""

from translation.upstream.adjudicating import apply_adjudication
from tripforge.launch import run

if __name__ == "__main__":
    run(apply_adjudication)
