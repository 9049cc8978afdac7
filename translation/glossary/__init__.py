"""The glossary: one English name for each city, kind and place, and where that name came from."""

from translation.glossary.entries import GlossaryEntry, Term, TermKind
from translation.glossary.lookup import Glossary
from translation.glossary.making import GlossaryMaker, open_glossary
from translation.glossary.sheet import write_sheet

__all__ = ["Glossary", "GlossaryEntry", "GlossaryMaker", "Term", "TermKind", "open_glossary", "write_sheet"]
