from pathlib import PurePosixPath

import pytest

from grader.batch.results import result_of
from grader.batch.work import Answer, StudentWork
from grader.lms.files import Submitter
from tests.support.builders import handin
from worker.model.report import Report


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (("failed", 30, True), ("failed", 0, False)),
        (("failed", 0, False), ("compile-error", 0, False)),
        (("passed", 100, False), ("passed", 100, True)),
        (("passed", 100, False), ("needs-review", None, False)),
        (("passed", 100, False), ("error", None, False)),
        (("needs-review", None, False), ("passed", 80, False)),
        (("error", None, False), ("failed", 30, False)),
    ],
)
def test_the_best_file_counts_unless_an_unscored_one_might_beat_it(better, worse):
    sources, reports = [], {}
    for name, (verdict, score, late) in {"better": better, "worse": worse}.items():
        sources.append(Answer(PurePosixPath(name), handin(name.encode()), late))
        reports[sources[-1]] = Report(exercise="add", revision="", verdict=verdict, score=score, max_score=100)
    for order in (sources, sources[::-1]):
        assert result_of(StudentWork(Submitter("ann"), tuple(order), (), None), reports).counted.source == sources[0]


@pytest.mark.parametrize(
    ("outcomes", "ungraded", "verdict"),
    [
        ([("compile-error", 0), ("compile-error", 0)], (), "needs-review"),
        ([("failed", 30), ("compile-error", 0)], (), "needs-review"),
        ([("failed", 30)], ("final.7z",), "needs-review"),
        ([("passed", 100), ("compile-error", 0)], ("final.7z",), "passed"),
        ([("failed", 30), ("failed", 0)], (), "failed"),
        ([("compile-error", 0)], (), "compile-error"),
        ([("error", None)], ("final.7z",), "error"),
    ],
)
def test_a_score_that_the_other_files_might_raise_is_left_to_staff(outcomes, ungraded, verdict):
    reports = {
        Answer(PurePosixPath("k.cu"), handin(b"%d" % number), None): Report(
            exercise="add", revision="", verdict=each, score=score, max_score=100
        )
        for number, (each, score) in enumerate(outcomes)
    }
    work = StudentWork(Submitter("ann"), tuple(reports), (), None, tuple(map(PurePosixPath, ungraded)))
    assert result_of(work, reports).verdict == verdict
