"""Trying DeepPlanning's tasks on a model: the nine tools, the prompt and the three stages of a run."""
