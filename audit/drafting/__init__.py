"""Drafting the programs of requests that people wrote, proving the drafts, and a reviewer's changes to them."""

from typing import TYPE_CHECKING

from tripforge.lazy import lazy_exports

if TYPE_CHECKING:
    from audit.drafting.annotation import Annotation as Annotation
    from audit.drafting.annotation import Gap as Gap
    from audit.drafting.annotation import ProgramNote as ProgramNote
    from audit.drafting.annotation import Quote as Quote
    from audit.drafting.annotation import annotation_of as annotation_of
    from audit.drafting.annotation import is_annotated as is_annotated
    from audit.drafting.drafter import Draft as Draft
    from audit.drafting.drafter import draft_request as draft_request
    from audit.drafting.editing import confirm_query as confirm_query
    from audit.drafting.editing import confirm_wish as confirm_wish
    from audit.drafting.editing import dismiss_gap as dismiss_gap
    from audit.drafting.editing import put_wish as put_wish
    from audit.drafting.editing import remove_wish as remove_wish
    from audit.drafting.editing import set_trip as set_trip
    from audit.drafting.forms import WishForm as WishForm
    from audit.drafting.forms import plain_words as plain_words
    from audit.drafting.proving import Feasibility as Feasibility
    from audit.drafting.proving import feasibility as feasibility

__getattr__ = lazy_exports(
    __name__,
    {
        "annotation": ("Annotation", "Gap", "ProgramNote", "Quote", "annotation_of", "is_annotated"),
        "drafter": ("Draft", "draft_request"),
        "editing": ("confirm_query", "confirm_wish", "dismiss_gap", "put_wish", "remove_wish", "set_trip"),
        "forms": ("WishForm", "plain_words"),
        "proving": ("Feasibility", "feasibility"),
    },
)
