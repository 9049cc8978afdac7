"""Chinese labels, names and cities that a kind writes straight into its program, instead of taking as parameters."""

import ast
import re

from catalogs.constraints.params import Translate
from catalogs.labels import english_labels
from tripforge.cities import BENCHMARK_CITIES, han_pattern
from tripforge.sandbox.layout import PLACE_TABLES, PlaceKind

STRING_LITERAL = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""


def lift_written_terms(template: str) -> tuple[str, tuple[str, ...]]:
    """The template with `${_term0}` and so on in place of its Chinese string literals, and those literals."""
    literals: list[str] = []

    def lifted(found: re.Match[str]) -> str:
        if "$" in found[0] or not han_pattern().search(found[0]):
            return found[0]
        literals.append(found[0])
        return f"${{_term{len(literals) - 1}}}"

    return (template if template.isascii() else re.sub(STRING_LITERAL, lifted, template)), tuple(literals)


def value_of(literal: str) -> str:
    return str(ast.literal_eval(literal))


def official_english(term: str) -> set[str]:
    """What a label is in English. It is empty for a place, whose English only a sandbox knows."""
    return {english_labels(kind)[term] for kind in PLACE_TABLES if term in english_labels(kind)}


def official_label(kind: PlaceKind, role: str, text: str) -> str:
    """A `Translate` that needs no glossary, and so leaves names as they are."""
    return english_labels(kind).get(text, text) if role == "label" else text


def may_stand_for(found: str, term: str) -> bool:
    """Whether a program that has `found` where its kind wrote `term` is still of that kind."""
    if found == term:
        return True
    if labels := official_english(term):
        return found in labels
    return not han_pattern().search(found)


def translated_term(term: str, program: str, translate: Translate) -> str:
    """A term in English. How the program uses it says whether it is a name or a label, and of which table."""
    from tripforge.requirements import terms

    if city := BENCHMARK_CITIES.find(term):
        return city.en
    for mention in terms(program):
        if mention.text == term and mention.role != "city":
            return translate(mention.kind or "attraction", mention.role, term)
    table = next((kind for kind in PLACE_TABLES if term in english_labels(kind)), None)
    return translate(table, "label", term) if table else translate("attraction", "name", term)
