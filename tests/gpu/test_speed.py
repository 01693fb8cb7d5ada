"""Points for speed on a card. How long anything takes is for `make bench ARGS=repeats`."""

import json

import pytest

from tests.gpu import kernels
from tests.support import speed
from tests.support.grading import runner_for
from tests.support.servers import eventually

pytestmark = pytest.mark.gpu

SUM = speed.with_speed("reduction-host", f"{{ n = {speed.FULL} }}", solution=speed.HONEST)
VECADD = speed.with_speed("vecadd", f"{{ n = {speed.FULL}, block = 256 }}", points="[[1000, 7]]")


def timed(environment, revision, source, **options):
    return runner_for(environment).time_on_card(speed.job_for(revision, source, **options))


def written(revision, folder):
    for name, text in revision.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return str(folder)


def test_a_kernel_in_a_side_stream_is_timed_in_every_run(environment):
    own = timed(environment, SUM, speed.SIDE_STREAM).own
    assert (own.launches, len(own.milliseconds), all(own.milliseconds)) == (1, 15, True)


@pytest.mark.parametrize(("source", "launches"), [(speed.REMEMBERS_ON_HOST, 1), (speed.REMEMBERS_ON_CARD, 2)])
def test_no_run_finds_an_answer_that_another_kept(environment, source, launches):
    """One that did would be wrong, since its inputs are new."""
    timing = timed(environment, SUM, source)
    assert (timing.note, timing.own.launches) == (None, launches)


def test_work_that_is_moved_to_the_host_is_paid_for(environment):
    timing = timed(environment, SUM, speed.MOSTLY_ON_HOST)
    assert timing.own.transferred_bytes == 4 * (speed.FULL - speed.FULL // 8 - 1)
    assert "more transfers or work on the host" in timing.speeds[0].detail


@pytest.mark.parametrize("source", [kernels.WRONG, kernels.FAULTING, kernels.ENDLESS])
def test_a_file_that_fails_in_a_timed_run_earns_nothing(environment, source):
    (line,) = timed(environment, VECADD, source).speeds
    assert (line.points, line.ratio) == (0, None)


def test_a_solution_that_fails_in_a_timed_run_leaves_the_points_open(environment):
    broken = speed.with_speed("vecadd", f"{{ n = {speed.FULL}, block = 256 }}", solution=kernels.FAULTING)
    (line,) = timed(environment, broken, kernels.RIGHT).speeds
    assert (line.is_pending, line.detail) == (True, "The exercise's own solution went wrong in a timed run.")


def test_a_program_is_timed_in_all_its_runs(environment):
    timing = timed(environment, speed.program(speed.FULL), speed.SIDE_STREAM)
    assert (timing.note, timing.own.launches) == (None, 2)
    assert timing.own.transferred_bytes == timing.reference.transferred_bytes


def test_batch_times_each_pass(stack, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "ann.cu").write_text(kernels.RIGHT)
    stack.run("batch", written(VECADD, tmp_path / "vecadd"), str(tmp_path / "in"), "--csv", str(tmp_path / "out.csv"))
    assert ",passed,107,107," in (tmp_path / "out.csv").read_text()


def test_a_leader_is_timed_at_greater_length(environment):
    """On a small case, since a timing that takes long stops short of its count."""
    short = speed.with_speed("vecadd", "{ n = 257, block = 256 }")
    assert len(timed(environment, short, kernels.RIGHT, final=True).own.milliseconds) == 45


def test_check_gives_the_points_unasked(stack, tmp_path):
    (tmp_path / "k.cu").write_text(kernels.RIGHT)
    report = json.loads(
        stack.run("check", written(VECADD, tmp_path / "vecadd"), str(tmp_path / "k.cu"), "--json").stdout
    )
    assert (report["score"], report["provisional"]) == (107, False)


def test_the_points_come_through_a_worker_with_one_slot(stack, tmp_path):
    stack.start_all(concurrency=1)
    stack.run("exercise", "publish", written(VECADD, tmp_path / "vecadd"))
    token = stack.new_token()
    number = stack.submit("vecadd", kernels.RIGHT, token)
    eventually(lambda: not stack.report(number, token).provisional, "the timing", seconds=120)
    assert stack.report(number, token).score == 107
