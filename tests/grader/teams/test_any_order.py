"""Whatever students and staff do, in whatever order."""

import random
from contextlib import suppress

import pytest

from grader.errors import Refused
from tests.support import builders, teams


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("seed", range(12))
def test_nobody_gains_an_attempt_loses_a_receipt_or_reads_a_strangers_work(course, people, seed):
    chance, people = random.Random(seed), [*people, builders.person(course, "eve")]
    with_staff = seed % 2
    senders = {}
    before = {each: teams.progress(course, each) for each in people}
    builders.exercise_rules(course, attempts=4)
    for _ in range(30):
        one, other = chance.sample(people, 2)
        action = chance.choice(["send", "form", "form", "leave", "leave", *["put", "take out"] * with_staff])
        with suppress(Refused):
            match action:
                case "send":
                    senders[builders.submission(course, one)] = one.login
                case "form":
                    teams.form(course, one, other)
                case "leave":
                    teams.leave(course, one)
                case "put":
                    teams.put(course, one, name=chance.choice(["Team 1", "A", "B"]))
                case "take out":
                    teams.take_out(course, one)
        now = {each: teams.progress(course, each) for each in people}
        for student, progress in now.items():
            own = {each.id for each in progress.receipts}
            assert own >= {each.id for each in before[student].receipts}
            assert progress.attempts_used >= len(own)
            if len(own) > len(before[student].receipts) and action in ("send", "form"):
                assert len(own) <= 4
            team = progress.team
            for teammate in team.members if team else ():
                theirs = teams.progress(course, teammate)
                assert theirs.attempts_left == progress.attempts_left
                shared = [{each.id for each in p.receipts if each.team_id == team.id} for p in (theirs, progress)]
                assert shared[0] == shared[1]
            if not with_staff:
                assert {senders[number] for number in own} <= (set(team.logins) if team else {student.login})
        before = now
