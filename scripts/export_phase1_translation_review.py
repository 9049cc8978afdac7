"""ChinaTravel's review export script. See also `tripforge review export`."""

from translation.upstream.reauditing import export_translation_review
from tripforge.launch import run

if __name__ == "__main__":
    run(export_translation_review)
