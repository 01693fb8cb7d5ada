"""A small deadline night. `make rush` is the whole one, and alone puts bounds on times."""

import pytest

from tests.support.rush import Rush


@pytest.mark.parametrize(
    "is_production",
    [pytest.param(False, marks=pytest.mark.exhaustive), True],
    ids=["embedded", "PostgreSQL, Redis and two workers"],
)
@pytest.mark.exhaustive
def test_no_receipt_is_lost_while_every_process_is_killed(request, stack, is_production):
    if is_production:
        stack.env["WARPGRADE_DATABASE_URL"] = request.getfixturevalue("new_postgres_database")()
        stack.start_redis()
    rush = Rush(stack, students=8)
    outcome = rush.send_while_killing(rush.plan(12, seconds=4, greedy=1), seconds=4)
    assert rush.broken_promises(outcome) == []
    assert (len(outcome.receipts) >= 10, bool(outcome.resumed)) == (True, True)
