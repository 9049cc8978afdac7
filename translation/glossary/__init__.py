"""The glossary: one English name for each city, kind and place, and where that name came from."""

from translation.glossary.entries import Entry, Kind, Term
from translation.glossary.lookup import Glossary
from translation.glossary.making import GlossaryMaker, open_glossary
from translation.glossary.sheet import write_sheet

__all__ = ["Entry", "Glossary", "GlossaryMaker", "Kind", "Term", "open_glossary", "write_sheet"]
