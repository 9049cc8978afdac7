"""The ranges and bounds of a run's settings. The errors name the flags."""

from tripforge.errors import InputError


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


class Yielding(int):
    """The default of a lower or upper bound. It gives way if the other bound is set beyond it."""


def check_range(config: object, name: str, least: float, most: float) -> None:
    if not least <= (value := getattr(config, name)) <= most:
        raise InputError(f"{flag_of(name)} is {value}. It must be from {least} to {most}.")


def order_bounds(config: object, least: int, most: int, *pairs: tuple[str, str]) -> None:
    """Make the first setting of each pair no more than the second, moving only one that was left at its default."""
    names = dict.fromkeys(name for pair in pairs for name in pair)
    for name in names:
        check_range(config, name, least, most)
    for lower, upper in pairs:
        low, high = getattr(config, lower), getattr(config, upper)
        if low <= high:
            continue
        if isinstance(low, Yielding):
            object.__setattr__(config, lower, int(high))
        elif isinstance(high, Yielding):
            object.__setattr__(config, upper, low)
        else:
            raise InputError(
                f"{flag_of(lower)} is {low}, which is more than {flag_of(upper)}, {high}. Change one of the two."
            )
    for name in names:
        object.__setattr__(config, name, int(getattr(config, name)))
