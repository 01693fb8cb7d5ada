"""Members act at the same moment, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pytest

from grader.errors import Refused
from grader.roster.erasure import erase
from grader.submissions import intake
from tests.support import builders, teams
from tests.support.builders import BY_STAFF, NOON, SOURCE

rounds = pytest.mark.parametrize("round", [0, *(pytest.param(n, marks=pytest.mark.exhaustive) for n in range(1, 6))])


def at_once(*actions):
    """What each returns, or its refusal."""
    start = Barrier(len(actions))

    def act(action):
        start.wait()
        try:
            return action()
        except Refused as error:
            return error

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(act, actions))


def send(course, account, source=SOURCE):
    with course.database.writing() as session:
        return intake.receive(session, account, "add", builders.handin(source), NOON, practice=False).id


@rounds
def test_members_use_no_more_attempts_than_the_team_has(course, people, round):
    teams.form(course, *people[:3])
    builders.exercise_rules(course, attempts=2)
    sent = at_once(*(partial(send, course, each, SOURCE + b"/" * n) for n, each in enumerate(people[:3] * 2)))
    assert sum(isinstance(each, int) for each in sent) == 2
    assert [len(teams.history(course, each)) for each in people] == [2, 2, 2, 0]


@rounds
def test_the_same_bytes_from_two_members_are_one_submission(course, people, round):
    teams.form(course, *people[:3])
    assert len(set(at_once(*(partial(send, course, each) for each in people[:3])))) == 1


@pytest.mark.exhaustive
@rounds
def test_of_two_invitations_accepted_at_once_one_holds(course, people, round):
    ann, bob, cy, _ = people
    at_once(*(partial(teams.accept, course, cy, teams.invite(course, each, cy)) for each in (ann, bob)))
    assert list(teams.listed(course).values()) in ([["ann", "cy"]], [["bob", "cy"]])


@pytest.mark.exhaustive
@rounds
def test_work_sent_while_a_member_joins_is_in_the_one_history(course, people, round):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob)
    joining = partial(teams.accept, course, cy, teams.invite(course, ann, cy))
    _, *sent = at_once(joining, partial(send, course, bob), partial(send, course, cy, SOURCE + b"//"))
    assert [teams.history(course, each) for each in (ann, bob, cy)] == [sorted(sent)] * 3


@pytest.mark.exhaustive
@rounds
def test_who_leaves_while_a_teammate_submits_is_either_out_or_held(course, people, round):
    ann, bob, cy, _ = people
    teams.form(course, ann, bob, cy)
    refusal, number = at_once(partial(teams.leave, course, bob), partial(send, course, ann))
    assert teams.history(course, bob) == ([number] if refusal else [])


@pytest.mark.exhaustive
@rounds
def test_an_erasure_meets_a_teammates_submission(course, people, round):
    ann, bob, *_ = people
    teams.form(course, ann, bob)
    first = send(course, bob)
    _, second = at_once(partial(erase, course.database, BY_STAFF, bob), partial(send, course, ann, SOURCE + b"//"))
    assert teams.history(course, ann) == [first, second]
