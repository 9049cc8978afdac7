"""Glossary, sandbox and query translation, repair and human review."""
