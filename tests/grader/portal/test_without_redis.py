import re

import pytest

from grader.accounts.login_throttle import LIMIT
from grader.submissions.intake import RATE_LIMIT
from tests.support.builders import SOURCE


@pytest.mark.exhaustive
def test_both_limits_hold_across_web_processes_while_redis_is_down(stack):
    stack.start_redis()
    stack.start_portal()
    stack.redis.kill()
    token, files = stack.new_token(), [{"file": ("a.cu", b"// %d" % number)} for number in range(RATE_LIMIT + 1)]
    sent = [stack.api("POST", "exercises/add/submissions", token, files=file) for file in files]
    assert [answer.status_code for answer in sent] == [202] * RATE_LIMIT + [429]
    assert stack.submit("add", SOURCE, stack.new_token())

    form = {"csrf_token": re.search(r'name="csrf_token" value="([^"]+)"', stack.http.get(stack.url).text)[1]}
    logins = ["ann"] * (LIMIT + 1) + ["bob"]
    guessed = [stack.http.post(f"{stack.url}/login", form | {"login": login, "password": "no"}) for login in logins]
    assert [answer.status_code for answer in guessed] == [422] * LIMIT + [429, 422]
