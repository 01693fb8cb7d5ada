"""Limits on the calls to a platform."""

import threading
import time

import pytest
from flask import Response, redirect, request

from grader.errors import Refused
from grader.lti import client, http, platforms
from grader.lti.client import MEMBERS_SCOPE, PlatformClient
from grader.lti.http import PlatformError


@pytest.fixture
def serving(lms):
    """Gives the address of a view on the stand-in."""
    views = []
    lms.app.add_url_rule("/odd", "odd", lambda: views[-1]())

    def serve(view):
        views.append(view)
        return f"{lms.url}/odd"

    return serve


@pytest.fixture
def caller(serving, untied):
    database = untied.course.installation.database
    with database.reading() as session:
        return PlatformClient(database, platforms.with_id(session, untied.platform_id))


def test_an_endless_answer_is_cut_off(serving):
    with pytest.raises(PlatformError, match="over the limit of 1 MiB"):
        http.call("GET", serving(lambda: Response(b"x" * 65536 for _ in range(10**6))))


@pytest.mark.exhaustive
def test_an_answer_that_drips_or_never_starts_is_given_up(serving, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.2)
    over = threading.Event()

    def drip():
        while not over.is_set():
            time.sleep(0.02)
            yield b" "

    try:
        for view in (lambda: Response(drip()), lambda: str(over.wait(60))):
            with pytest.raises(PlatformError, match="did not answer within"):
                http.call("GET", serving(view))
    finally:
        over.set()


def test_a_redirect_is_not_followed(serving, lms):
    assert http.call("GET", serving(lambda: redirect(lms.jwks_url))).status == 302
    assert lms.answers == [("odd", 302)]


@pytest.mark.exhaustive
def test_a_token_is_kept_and_one_that_was_forgotten_is_replaced(caller, untied, lms):
    url = lms.address("members", untied.tool, course=untied.theirs.number)
    assert [caller.call("GET", url, MEMBERS_SCOPE).status for _ in range(2)] == [200, 200]
    lms.access_tokens.clear()
    assert caller.call("GET", url, MEMBERS_SCOPE).status == 200
    assert lms.answers.count(("token", 200)) == 2


@pytest.mark.exhaustive
def test_pages_that_do_not_end_or_lead_away(caller, serving, lms, monkeypatch):
    monkeypatch.setattr(client, "MAX_PAGES", 5)
    for following, message in (
        (lambda: request.url, "lead in a circle"),
        (lambda: f"?page={request.args.get('page', 0, int) + 1}", "over the limit of 5 pages"),
        (lambda: lms.jwks_url.replace("localhost", "127.0.0.1"), "next page on another site"),
    ):
        url = serving(lambda following=following: ({}, {"Link": f'<{following()}>; rel="next"'}))
        with pytest.raises(PlatformError, match=message):
            list(caller.pages(url, MEMBERS_SCOPE, "application/json"))
    assert ("jwks", 200) not in lms.answers


@pytest.mark.parametrize(
    "url",
    [
        "http://lms.example/",
        "https://",
        "https://a@lms.example/",
        "https://lms.example:x/",
        "https://lms.example/\r\nHost: a",
        "file:///etc",
        "https://[/",
        "https://localhost/",
        "https://127.0.0.2/",
        "https://[::1]/",
    ],
)
def test_addresses_that_are_refused(url):
    with pytest.raises(Refused):
        http.require_address(url, allow_local=False)
