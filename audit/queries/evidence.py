"""What the report of a query audit shows beside the findings."""

from audit.findings import PROGRAMS, SENTENCES, TEXT
from audit.findings_page import ShownRecord, flat_fields
from audit.queries.rules.vocabulary import NO_SUCH_NAME
from audit.queries.stages import Audited
from tripforge.plan_views import trip_view
from tripforge.queries import Query
from tripforge.sandbox import Sandbox
from tripforge.sandbox.layout import DERIVED_STAMP_FILE

_LEARN_NAMES = "`tripforge translate sandbox --sandbox SANDBOX --queries ENGLISH --source CHINESE --output-dir NEW`"


def _fields(query: Query) -> dict[str, str]:
    sentences = query.record.get(SENTENCES.name) or ()
    wording = {TEXT.name: query.text, PROGRAMS.name: query.programs, SENTENCES.name: sentences}
    return flat_fields(query.trip.as_fields() | wording)


def shown_query(audited: Audited) -> ShownRecord:
    return ShownRecord(
        trip=trip_view(audited.query.trip),
        text_status=audited.text_status if audited.text_status in ("unverified", "wrong") else "verified",
        fields=_fields(audited.query),
        source=_fields(audited.source) if audited.source else {},
    )


def lacks_derived_name(audited: Audited, english: Sandbox | None) -> bool:
    """Whether an English query names a place that is not in a sandbox whose English tripforge made."""
    if english is None or audited.query.lang != "en":
        return False
    lacks_name = any(finding.code == NO_SUCH_NAME.name for finding in audited.findings)
    return lacks_name and (english.root.parent / DERIVED_STAMP_FILE).is_file()


def naming_advice(queries: int) -> tuple[str, str]:
    return (
        f"This English sandbox lacks places that are named in {queries:,} of the queries. Its names were "
        f"made by tripforge and are not the official ones. Learn the queries' names with {_LEARN_NAMES}, and audit "
        "against NEW.",
        f"有 {queries:,} 条查询提到的地点不在这个英文沙盒中。沙盒的英文名称由 tripforge 生成，并非官方译名。"
        f"请用 {_LEARN_NAMES} 从查询中学习名称，再用 NEW 重新审核。",
    )
