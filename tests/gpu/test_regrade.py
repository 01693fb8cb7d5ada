import json

import pytest

from tests.support import builders
from tests.support.builders import exercise_file
from tests.support.grading import graded

pytestmark = pytest.mark.gpu


def test_a_regrade_on_a_card_changes_no_result_of_the_simulators_and_names_the_engines(stack):
    with stack.course() as course:
        ann = builders.person(course)
        for name in ("solution.cu", "mistakes/no-barrier-between-steps.cu"):
            source = exercise_file("reduction", name)
            builders.graded(course, ann, graded("reduction", source), source.encode(), slug="reduction")
    preview = json.loads(stack.run("regrade", "start", "reduction", "--json").stdout)
    assert (preview["total"], preview["changed"]) == (2, 0)
    assert preview["warnings"] == ["1 of 2: the engines differ. They were sim, and are now sim and gpu."]


def test_practice_reaches_the_card_with_no_hidden_case(stack):
    stack.start_portal()
    token, file = stack.new_token(), ("a.cu", exercise_file("vecadd", "solution.cu"))
    report = stack.report(stack.api("POST", "exercises/vecadd/runs", token, files={"file": file}).json()["id"], token)
    assert (report.verdict, report.score, report.engines) == ("passed", None, ("sim", "gpu"))
    assert {(case.hidden, case.status) for case in report.cases} == {(False, "right")}
