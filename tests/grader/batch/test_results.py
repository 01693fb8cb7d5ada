from pathlib import PurePosixPath

import pytest

from grader.batch.download import SourceFile, StudentWork
from grader.batch.results import result_of
from grader.lms.files import Submitter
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
        sources.append(SourceFile(PurePosixPath(name), name.encode(), late))
        reports[name.encode()] = Report(exercise="add", revision="", verdict=verdict, score=score, max_score=100)
    for order in (sources, sources[::-1]):
        assert (
            result_of(StudentWork(Submitter("ann"), tuple(order), (), None), reports).counted.source.data == b"better"
        )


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
        bytes([number]): Report(exercise="add", revision="", verdict=each, score=score, max_score=100)
        for number, (each, score) in enumerate(outcomes)
    }
    sources = tuple(SourceFile(PurePosixPath("k.cu"), data, None) for data in reports)
    handin = StudentWork(Submitter("ann"), sources, (), None, tuple(map(PurePosixPath, ungraded)))
    assert result_of(handin, reports).verdict == verdict
