"""What a query says of its own making: a release's row in columns, a dataset's record in its profile."""

from tripforge.queries import Query


def difficulty_of(query: Query) -> str | None:
    match query.record:
        case {"difficulty": str(level)} if level:
            return level
        case {"generation_profile": {"difficulty": {"level": str(level)}}}:
            return level
    return None


def split_of(query: Query) -> str | None:
    match query.record:
        case {"generation_profile": {"split": str(split)}}:
            return split
    return None


def listed_keys(query: Query) -> list[str]:
    match query.record:
        case {"constraint_keys": list(keys)} | {"generation_profile": {"constraint_keys": list(keys)}}:
            return list(map(str, keys))
    return []


def may_use_everyday_words(query: Query) -> bool:
    """Whether its programs may follow our conventions. The contest's wording needs none, and others have their own."""
    match query.record:
        case {"generation_profile": dict(profile)}:
            return bool(profile.get("story"))
    return "text_verified_by" in query.record or "text_verification" in query.record
