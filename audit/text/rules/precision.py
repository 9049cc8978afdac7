"""A limit is stated as precisely as its program has it, and no more."""

import re
from collections.abc import Iterator

from audit.findings import Code, Finding
from audit.text.reading import Reading

ROUNDED = Code("source_rounded_limit", "warning", "The text rounds a limit that its program keeps in full.", "source")
FLOAT_NOISE = Code("source_float_noise", "warning", "A number has stray digits, as 4.8100000000000005.", "source")

NOISY_NUMBER = re.compile(r"(?<![\d.])\d+\.\d{0,6}?(?:0{8}|9{8})\d*[1-9]")


def check(reading: Reading) -> Iterator[Finding]:
    for statement in reading.agreeing:
        for fact, token in statement.stated if statement.claim.cue == "near" or statement.claim.facts[0].unit else ():
            if (
                isinstance(fact.value, float)
                and isinstance(token.value, float)
                and abs(fact.value - token.value) > 1e-9
            ):
                message = f"The text has {reading.quote(token.span)}, but {statement.field} has {fact.value!r}."
                yield reading.finding(ROUNDED, message, token.span)
    for noisy in NOISY_NUMBER.finditer(reading.query.text):
        yield reading.finding(FLOAT_NOISE, f"The text has {noisy[0]}.", noisy.span(), f"{float(noisy[0]):.10g}")
