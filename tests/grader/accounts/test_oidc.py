"""Sign-in through a real provider process. The portal runs in this one."""

from contextlib import ExitStack
from functools import partial
from urllib.parse import parse_qs, urljoin, urlsplit

import pytest
import requests
from pydantic import ValidationError
from sqlalchemy import update

from grader import demo
from grader.accounts import directory
from grader.accounts.models import Identity
from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support.builders import NOON, person, words

PORTAL = "http://localhost"
ANN = {"sub": "1001", "preferred_username": "Ann"}


@pytest.fixture
def portal(shared_provider, restored_course):
    """Opens the course, which has ann in it, with some settings changed."""
    named = shared_provider | {"home": restored_course("sqlite").home}
    with ExitStack() as stack:

        def opened(**changes):
            course = stack.enter_context(open_course(CourseSettings(**named | changes)))
            return create_app(course.installation)

        person(opened().extensions["installation"].course(), "ann")
        yield opened


def at_provider(address, claims):
    """Does what a person does there, and returns the address that they are sent back to."""
    with requests.Session() as http:
        http.trust_env = False
        while not address.startswith(PORTAL):
            method = "POST" if "/interaction/" in address else "GET"
            answer = http.request(method, address, data=claims if method == "POST" else None, allow_redirects=False)
            address = urljoin(address, answer.headers["Location"])
    return address


def attempt(app, claims, start="/login/oidc"):
    browser = app.test_client()
    return browser, browser.get(at_provider(browser.get(start).location, claims))


def who(browser):
    page = browser.get("/account")
    return words(page).partition("Login")[2].split()[0] if page.status_code == 200 else None


def test_someone_on_the_roster_gets_in_and_goes_on_to_their_page(portal):
    app = portal()
    assert "/login/oidc?next=/grades" in app.test_client().get("/login?next=/grades").text
    browser, answer = attempt(app, ANN, "/login/oidc?next=/grades")
    assert (answer.location, who(browser)) == ("/grades", "ann")
    assert attempt(app, ANN, "/login/oidc?next=//elsewhere.invalid")[1].location == "/"


def test_nobody_else_does_and_no_account_is_made(portal):
    app = portal()
    course = app.extensions["installation"].course()
    demo.prepare(course.database, NOON)
    for name in ("<b>eve", "instructor", "ann@elsewhere.invalid"):
        browser, answer = attempt(app, {"sub": "2", "preferred_username": name})
        assert (answer.status_code, who(browser)) == (403, None)
        assert f"{name}, who is not in this course" in words(answer)
    person(course, "kim")
    for claims in ({"sub": "2"}, {"sub": "2", "preferred_username": "\N{KELVIN SIGN}im"}):
        assert "no usable `preferred_username`" in words(attempt(app, claims)[1])


def test_a_login_that_passes_to_someone_else_does_not_take_the_account_along(portal):
    app, heir = portal(), ANN | {"sub": "2002"}
    assert who(attempt(app, ANN)[0]) == "ann"
    browser, answer = attempt(app, heir)
    assert (answer.status_code, who(browser)) == (403, None)
    with app.extensions["installation"].course().database.writing() as session:
        directory.revoke(session, "ann")
    assert who(attempt(app, heir)[0]) == "ann"


def test_a_verified_address_in_the_universitys_domain_names_the_login(portal):
    app = portal(oidc_claim="email", oidc_domain="Uni.example")
    for email, verified, login in (
        ("ann@uni.example", "false", None),
        ("ann@not-uni.example", "true", None),
        ("ANN@uni.example", "true", "ann"),
    ):
        assert who(attempt(app, {"sub": "1", "email": email, "email_verified": verified})[0]) == login


def test_a_new_registration_ties_each_account_again(portal):
    assert who(attempt(portal(), ANN)[0]) == "ann"
    app = portal(oidc_client_id="warpgrade-again")
    assert who(attempt(app, ANN | {"sub": "pairwise"})[0]) == "ann"
    assert who(attempt(app, ANN | {"sub": "heir"})[0]) is None


def test_ties_that_name_no_client_hold_and_learn_it_from_one_sign_in(portal):
    app, bo = portal(), {"sub": "1002", "preferred_username": "bo"}
    course = app.extensions["installation"].course()
    person(course, "bo")
    assert [who(attempt(app, claims)[0]) for claims in (ANN, bo)] == ["ann", "bo"]
    with course.database.writing() as session:
        session.execute(update(Identity).values(client_id=None))
    assert who(attempt(app, bo | {"sub": "heir"})[0]) is None
    assert who(attempt(app, ANN)[0]) == "ann"
    assert who(attempt(portal(oidc_client_id="warpgrade-again"), bo | {"sub": "pairwise"})[0]) == "bo"


def test_a_provider_without_usernames_signs_in_by_verified_email(portal):
    app, google = portal(oidc_domain="uni.example"), {"sub": "1", "email": "ann@uni.example"}
    assert who(attempt(app, google | {"email_verified": "false"})[0]) is None
    assert who(attempt(app, google | {"email_verified": "true"})[0]) == "ann"
    named = portal(oidc_domain="uni.example", oidc_claim="preferred_username")
    assert who(attempt(named, google | {"email_verified": "true"})[0]) is None


def test_an_email_needs_the_providers_word_or_the_operators(portal):
    settings, entra = {"oidc_claim": "email", "oidc_domain": "uni.example"}, {"sub": "1", "email": "ann@uni.example"}
    app = portal(**settings)
    assert "has not verified your email" in words(attempt(app, entra)[1])
    assert who(attempt(app, entra | {"xms_edov": "false"})[0]) is None
    assert who(attempt(app, entra | {"xms_edov": "true"})[0]) == "ann"
    assert who(attempt(portal(**settings, oidc_trust_email=True), entra | {"email_verified": "false"})[0]) == "ann"


def test_an_entra_guest_cannot_take_a_members_username(portal):
    app, member = portal(), ANN | {"tid": "b942"}
    assert "guest account" in words(attempt(app, member | {"sub": "9", "idp": "live.com"})[1])
    assert who(attempt(app, member)[0]) == "ann"
    assert who(attempt(app, member | {"idp": "https://sts.windows.net/b942/"})[0]) == "ann"


def test_an_answer_works_once_and_only_in_the_browser_that_asked(portal):
    app = portal()
    asker, other = app.test_client(), app.test_client()
    request = asker.get("/login/oidc").location
    assert {"nonce", "state", "code_challenge"} <= set(parse_qs(urlsplit(request).query))
    other.get("/login/oidc")
    cookie, back = asker.get_cookie("warpgrade_session").value, at_provider(request, ANN)
    assert (other.get(back).status_code, who(other)) == (400, None)
    assert asker.get(back).status_code == 303
    other.set_cookie("warpgrade_session", cookie)
    assert (other.get(back).status_code, who(other)) == (400, None)


def test_failures_say_so_and_leave_the_password_form(portal, provider, stack):
    portal = partial(portal, **provider(PORTAL))  # One of its own, to stop.
    app = portal()
    cancelled, wrong_secret = attempt(app, {})[1], attempt(portal(oidc_client_secret="wrong"), ANN)[1]
    browser = app.test_client()
    back = at_provider(browser.get("/login/oidc").location, ANN)
    stack.provider.stop()
    answers = [cancelled, wrong_secret, browser.get(back), portal().test_client().get("/login/oidc")]
    assert [answer.status_code for answer in answers] == [400, 400, 502, 502]
    assert all('action="/login"' in answer.text and "Try again" in answer.text for answer in answers)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"oidc_issuer": "http://id.example"}, "https://"),
        ({"oidc_issuer": "https://id.example"}, "oidc_client_id"),
        ({"oidc_issuer": "https://login.microsoftonline.com/common/v2.0"}, "your own tenant"),
        ({"oidc_issuer": "https://login.microsoftonline.com/organizations/v2.0"}, "your own tenant"),
    ],
)
def test_half_made_settings_are_refused(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        CourseSettings(**settings)


def test_without_a_provider_there_is_no_such_way_in(stranger):
    assert "oidc" not in stranger.get("/login").text
    assert stranger.get("/login/oidc").status_code == 404
