"""How a record's text was verified. A stamp holds a digest of what was verified, so any edit retires it."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

import msgspec

from audit.findings import Finding
from audit.text import UNVERIFIED, status_of
from tripforge.hashing import digest
from tripforge.queries import Query

STAMP_FIELD = "text_verification"

Verifier = Literal["rule", "model", "reviewer"]
TextStatus = Literal["rule", "model", "reviewer", "unverified", "wrong"]
TEXT_STATUSES: tuple[TextStatus, ...] = get_args(TextStatus)


class Verification(msgspec.Struct, frozen=True, kw_only=True):
    by: Verifier
    name: str = ""  # of the model or the reviewer
    digest: str  # of the trip, the text and the programs


def _digest_of(query: Query) -> str:
    return digest(query.trip.as_fields(), query.text, query.programs)


def stamp(query: Query, by: Verifier, name: str = "") -> Verification:
    return Verification(by=by, name=name, digest=_digest_of(query))


def with_stamp(record: Mapping[str, Any], verification: Verification | None) -> dict[str, Any]:
    """A copy of a record that carries this stamp, or none."""
    if verification is None:
        return {name: value for name, value in record.items() if name != STAMP_FIELD}
    return {**record, STAMP_FIELD: msgspec.to_builtins(verification)}


def stamp_of(query: Query) -> Verification | None:
    """The record's stamp; None if it has none, or one that is malformed or was made for other content."""
    if not (stored := query.record.get(STAMP_FIELD)):
        return None
    try:
        verification = msgspec.convert(stored, Verification)
    except msgspec.ValidationError:
        return None
    return verification if verification.digest == _digest_of(query) else None


def text_status(query: Query, findings: Iterable[Finding]) -> TextStatus:
    """Who vouches for a text, given the text checker's findings on it.

    A model's or a reviewer's stamp settles what the rules did not understand, and never overrules an error.
    """
    status = status_of(list(findings))
    if status == "verified":
        return "rule"
    if status == "wrong":
        return "wrong"
    verification = stamp_of(query)
    return verification.by if verification and verification.by != "rule" else "unverified"


def without_doubts(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.code != UNVERIFIED.name]


def standing(findings: list[Finding], status: TextStatus) -> list[Finding]:
    """The findings, without the checker's doubts if someone has settled them."""
    return without_doubts(findings) if status in ("model", "reviewer") else findings
