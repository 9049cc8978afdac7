"""ChinaTravel's audit script. See also `tripforge audit queries`."""

from translation.upstream.auditing import audit_translations
from tripforge.launch import run

if __name__ == "__main__":
    run(audit_translations)
