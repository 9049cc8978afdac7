"""The formats that translators work in: XLIFF for the review, TBX for the glossary and TMX for what is confirmed."""
