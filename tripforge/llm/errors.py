"""Why a call gave no usable reply. None of these says anything about the data that was asked about."""

from collections.abc import Sequence

from tripforge.errors import TripforgeError

CLOSED = "The model has been closed."


class ModelError(TripforgeError):
    """One call failed. A bulk job notes it and goes on."""


class Outage(ModelError):
    """The provider gave no whole reply, and neither the model nor the request is surely to blame. Try again later."""


class NotCalled(ModelError):
    """The call was not made, because of `--dry-run` or `--max-calls`, or because the run is ending."""


class BadReply(ModelError):
    """Every reply was cut off, empty or malformed, or the provider found fault with the request itself."""


class CutOff(BadReply):
    """The token limit ended every reply. That is the doing of a setting, and no failure of the model."""


class Refused(BadReply):
    """The provider blames the request itself, and will not take it however often it is sent."""


class Rejected(BadReply):
    """The replies were well formed, but the caller's acceptance test refused each of them."""

    def __init__(self, reasons: Sequence[str], reply: object) -> None:
        super().__init__(f"The model's reply was rejected: {' '.join(reasons)}")
        self.reasons = list(reasons)
        self.reply = reply


def excerpt(said: str) -> str:
    """A provider's words made fit for a message: short, and on one line."""
    return " ".join(said[:2000].split())[:300]
