"""The reader: from a traveller's words to a trip and requirements, with whatever it did not understand."""
