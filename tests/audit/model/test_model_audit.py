import pytest

from audit.findings import Finding
from audit.model import ModelAudit
from tests.support.model_server import ModelServer, Raw
from tests.support.older_queries import auditor, chinese, english, opinion
from tripforge.queries import Query

QUERY, SOURCE = Query.from_record(english()[0]), Query.from_record(chinese()[0])
BETTER = QUERY.text.replace("want to", "must")


def audit(script, by_rule=(), **options):
    with ModelServer(script) as server, server.model(retries=1) as model:
        stage = ModelAudit(model, **options)
        return stage.findings(QUERY, SOURCE, by_rule), stage, server.requests


def test_a_finding_marks_the_words_that_it_quotes():
    [finding], _, _ = audit([opinion("invalid", "want  to\nvisit")], reaudit=False)
    assert (finding.code, finding.severity) == ("model_logic", "error")
    assert QUERY.text[slice(*finding.span)] == "want to visit"


def test_something_lost_may_be_quoted_from_the_source():
    [finding], _, _ = audit([opinion("invalid", "希望游览")], reaudit=False)
    assert finding.span is None and "希望游览" in finding.message


@pytest.mark.parametrize("quote", ["words that are not there", " ", "."])
def test_a_quote_that_is_not_in_the_record_is_discarded(quote):
    findings, stage, requests = audit([opinion("invalid", quote)])
    assert (findings, stage.counts["quotes_discarded"], len(requests)) == ([], 1, 1)


@pytest.mark.parametrize("answer", [opinion("review"), opinion("invalid"), opinion("pass", "want to")])
def test_an_unsure_or_self_contradicting_model_sends_the_record_to_a_person(answer):
    findings, _, _ = audit([answer])
    assert findings[0].code == "model_uncertain" and {finding.severity for finding in findings} == {"warning"}


def test_an_outage_is_not_a_verdict():
    [finding], stage, _ = audit([Raw(503)])
    assert (finding.code, stage.complete, stage.counts["pass"]) == ("model_unchecked", False, 0)


def test_the_doubtful_scope_asks_only_about_flagged_records():
    warning = Finding(QUERY.uid, "style_softened", "warning", "translation", "nature_language", "")
    assert not audit([opinion()], scope="doubtful")[2]
    assert audit([opinion()], [warning], scope="doubtful")[2]


def test_a_fault_that_both_stages_confirm_is_an_error_with_a_rewrite():
    (error, rewrite), _, (_, blind, ruling) = audit(auditor("want to", BETTER))
    assert (error.severity, rewrite.suggestion) == ("error", BETTER)
    assert "I say invalid." not in blind.text and "I say invalid." in ruling.text


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        ({"ruling": "acceptable"}, None),
        ({"blind": "acceptable"}, "model_uncertain"),
        ({"confidence": 0.8}, "model_uncertain"),
        ({"new_text": QUERY.text}, "model_uncertain"),
        ({"new_text": QUERY.text.replace("3 days", "4 days")}, "model_uncertain"),
        ({"blind": "data_conflict"}, "model_data_conflict"),
        ({"ruling": "source_ambiguous"}, "model_source_ambiguous"),
    ],
)
def test_anything_less_than_a_confirmed_and_checked_change_is_no_error(answers, code):
    findings, _, _ = audit(auditor("want to", **{"new_text": BETTER} | answers))
    assert (findings[0].code if findings else None) == code
    assert all(finding.severity == "warning" for finding in findings)


@pytest.mark.parametrize("private_side", ["query", "source"])
def test_the_programs_of_a_private_record_reach_the_model_in_neither_language(private_side):
    sides = {"query": QUERY, "source": SOURCE}
    sides[private_side] = Query.from_record(sides[private_side].record | {"private": True})
    with ModelServer([opinion("invalid", "want to")]) as server, server.model(retries=1) as model:
        ModelAudit(model).findings(**sides)
    assert len(server.requests) > 1 and not any("result" in request.prompt for request in server.requests)


def test_personal_data_reaches_the_model_in_neither_language():
    query, source = (
        Query.from_record(side.record | {"nature_language": f"{side.text} 13812345678"}) for side in (QUERY, SOURCE)
    )
    with ModelServer([opinion("invalid", "want to")]) as server, server.model(retries=1) as model:
        ModelAudit(model).findings(query, source)
    assert len(server.requests) > 1 and not any("12345678" in request.text for request in server.requests)
