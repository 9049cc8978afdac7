"""Travellers' wording: the phrasebooks, and the writing and reading of texts with them."""
