"""Auditing DeepPlanning's tasks: each against itself, its tables and its Chinese original."""
