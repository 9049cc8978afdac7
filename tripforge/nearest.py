"""The known names that someone who gave an unknown one may have meant."""

from collections.abc import Iterable


def nearest_names(name: str, known: Iterable[str]) -> str:
    """The three nearest, quoted. Those that contain the name come first."""
    from rapidfuzz import fuzz, process

    names, wanted = list(known), name[:100].lower()
    alike = [match[0] for match in process.extract(wanted, names, scorer=fuzz.ratio, processor=str.lower, limit=3)]
    containing = sorted((one for one in names if wanted in one.lower()), key=len)
    return ", ".join(map(repr, list(dict.fromkeys(containing[:2] + alike))[:3]))
