"""Annotating requests that people wrote: drafting their programs, and proving the drafts."""
