"""Counts and times, as the portal and the command show them."""

import pytest

from grader.cli import feedback
from grader.portal.display.warp_picture import picture
from tests.support import builders
from tests.support.builders import exercise_file
from tests.support.grading import graded
from worker.model.profile import WarpAccess


def access(space, offsets, width=4):
    facts = {"line": 1, "kind": "read", "variable": "v", "cost": 2, "ideal": 1, "advice": ""}
    return WarpAccess(space=space, width=width, offsets=offsets, **facts)


@pytest.mark.parametrize(("stride", "sectors"), [(4, 4), (8, 8), (1024, 32)])
def test_each_lane_points_at_its_bytes_in_a_sector(stride, sectors):
    drawn = picture(access("global", [lane * stride for lane in range(31)] + [None if stride < 32 else 99 * stride]))
    assert len(drawn.frames) == sectors
    assert all(box.x < end < box.x + box.width for box, end in zip(drawn.used, drawn.ends, strict=False))


def test_words_of_one_bank_are_stacked_and_a_shared_word_is_drawn_once():
    drawn = picture(access("shared", [lane // 2 * 128 for lane in range(32)]))
    assert (len(drawn.used), len({box.x for box in drawn.used}), len(set(drawn.ends))) == (16, 1, 1)


def test_the_terminal_shows_the_waste_the_advice_and_the_time():
    source = exercise_file("transpose", "mistakes/straight-across.cu")
    report = graded("transpose", source).model_copy(update={"timing": builders.timing()})
    told = " ".join(feedback.render(report, feedback.Sources("t.cu", {"kernel.cu": source})).split())
    assert "8 | ##### | out[x * height + y] = in[y * width + x]; 4.5 times the ideal sectors" in told
    assert "One warp's write of `out` takes 32 sectors, where 4 would do. Neighbouring lanes are 256 bytes" in told
    assert "Median time 50.0 µs 25.0 µs Range of 3 runs 40.0 to 90.0 µs" in told
    assert "Data rate 800.0 GB/s 1,600.0 GB/s Share of a plain copy's rate 40% of 2,000 GB/s 80% of" in told
