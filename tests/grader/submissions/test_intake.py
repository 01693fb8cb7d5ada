from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from grader.errors import TooOften
from grader.handins.reading import uploaded
from grader.submissions import history
from grader.submissions.intake import RATE_LIMIT
from tests.support.builders import NOON, person, submission


def test_the_rate_limit_slides_and_is_for_one_account(course, ann, ta):
    for second in range(RATE_LIMIT):
        submission(course, ann, now=NOON + timedelta(seconds=second))
    with pytest.raises(TooOften) as refusal:
        submission(course, ann, slug="vecadd", now=NOON + timedelta(seconds=44.5))
    assert refusal.value.headers == {"Retry-After": "16"}
    assert submission(course, ta, now=NOON + timedelta(seconds=45))
    assert submission(course, ann, now=NOON + timedelta(seconds=60))
    with pytest.raises(TooOften):
        submission(course, ann, now=NOON + timedelta(seconds=60))


def test_a_clock_that_is_set_back_refuses_nobody(course, ann):
    for _ in range(RATE_LIMIT):
        submission(course, ann)
    assert submission(course, ann, now=NOON - timedelta(hours=3)) == RATE_LIMIT + 1


def test_the_rate_limit_is_exact_under_concurrent_writers(course):
    accounts = [person(course, f"s{number}") for number in range(3)]

    def send(account):
        try:
            return submission(course, account)
        except TooOften:
            return None

    with ThreadPoolExecutor(10) as pool:
        receipts = set(pool.map(send, [account for account in accounts for _ in range(2 * RATE_LIMIT)])) - {None}
    with course.database.reading() as session:
        stored = [history.attempts(session, account, "add") for account in accounts]
    assert [len(attempts) for attempts in stored] == [RATE_LIMIT] * 3
    assert {attempt.id for attempts in stored for attempt in attempts} == receipts


def test_a_file_name_is_cut_down_to_what_can_be_shown(course, ann):
    names = {"C:\\Users\\ann\\my add.cu": "my add.cu", "../a\0\n.cu": "a.cu", "\0": "unnamed", "é" * 300: "é" * 255}
    for sent, shown in names.items():
        submission_id = submission(course, ann, filename=uploaded([(sent, b"")]).label)
        with course.database.reading() as session:
            assert history.receipt(session, ann, submission_id).filename == shown
