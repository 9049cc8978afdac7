"""The sandbox: the places, timetables and metro stations of one language."""

from tripforge.sandbox.city import City
from tripforge.sandbox.database import Sandbox
from tripforge.sandbox.locate import locate_databases, open_sandbox
from tripforge.sandbox.rows import Attraction, Hotel, Place, PlaceKind, Restaurant, Service

__all__ = [
    "Attraction",
    "City",
    "Hotel",
    "Place",
    "PlaceKind",
    "Restaurant",
    "Sandbox",
    "Service",
    "locate_databases",
    "open_sandbox",
]
