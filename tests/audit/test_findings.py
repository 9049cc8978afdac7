import json

import pytest

from audit.findings import PROGRAMS, TEXT, Code, FieldRef, Finding

CODE = Code("some_code", "error", "")


@pytest.mark.parametrize(
    ("ref", "written"),
    [
        (TEXT, "nature_language"),
        (PROGRAMS.item(0), "hard_logic_py[0]"),
        (FieldRef("meta_info", keys=("hard_constraints", "budget")), "meta_info.hard_constraints.budget"),
        (FieldRef("hotels/hotels.csv", line=12), "hotels/hotels.csv:12"),
    ],
)
def test_a_reference_survives_a_findings_line(ref, written):
    finding = CODE.at("q1", ref, "A message.", span=(1, 2))
    line = json.loads(json.dumps(finding.as_record()))
    assert list(line) == ["uid", "code", "severity", "origin", "field", "message", "span"]
    assert line["field"] == finding.field == written
    assert Finding.from_record(line) == finding


def test_only_a_program_has_a_program_index():
    assert [ref.program for ref in (PROGRAMS.item(0), PROGRAMS, FieldRef("hard_logic_nl", 1))] == [0, None, None]
