"""A query's text in English: by rule if a known generator wrote it, else by a model whose work is checked."""
