"""Running a program on made-up plans, to learn whether it can both hold and fail."""

from audit.probing.behaviour import Behaviour, behaviour_of, behaviours_of
from audit.probing.setting import CityWords, city_words

__all__ = ["Behaviour", "CityWords", "behaviour_of", "behaviours_of", "city_words"]
