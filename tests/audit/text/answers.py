"""Marks for wordings: + is right and verified, - is wrong and called so, and after ? "unverified" will also do."""

from audit.text import verify_text
from tests.support.queries import codes, query

_ALLOWED = {"+": {"verified"}, "-": {"wrong"}, "+?": {"verified", "unverified"}, "-?": {"wrong", "unverified"}}


def assert_answer(source, marked):
    mark, text = marked.split(" ", 1)
    verdict = verify_text(query(text, source), trust_catalog=False)
    assert verdict.status in _ALLOWED[mark], [finding.message for finding in verdict.findings]


def first_code(checked):
    """The first error's code, or else the answer's: `text_unverified` or None."""
    verdict = verify_text(checked)
    return next(iter(codes(verdict.findings)), "text_unverified" if verdict.status == "unverified" else None)
