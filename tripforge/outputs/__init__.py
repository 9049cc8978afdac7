"""The one owner of what commands write. Nothing of the user's is replaced.

A ledger beside the output says which job wrote which bytes from which inputs. Another job, other inputs, a hand edit
or a stranger's file stops the run by name. A file of ours that is missing or damaged is made again.
"""

from tripforge.outputs.earlier import Earlier, stamped_settings
from tripforge.outputs.folder import OutputFolder, finished_elsewhere, output_folder
from tripforge.outputs.single import check_output_file, output_file
from tripforge.outputs.staging import carry_ledger, staged_output

__all__ = [
    "Earlier",
    "OutputFolder",
    "carry_ledger",
    "check_output_file",
    "finished_elsewhere",
    "output_file",
    "output_folder",
    "staged_output",
    "stamped_settings",
]
