"""No phone number, ID number or e-mail address is in a query's words."""

from collections.abc import Iterator

from audit.drafting.personal_data import personal_data_in
from audit.findings import Finding
from audit.queries.subject import QueryUnderAudit


def check(subject: QueryUnderAudit) -> Iterator[Finding]:
    return personal_data_in(subject.query.record)
