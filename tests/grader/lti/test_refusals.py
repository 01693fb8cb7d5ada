"""Launches that must sign nobody in."""

import base64
import hmac
import json
import time

import pytest
from joserfc import jwt

from grader.lti import launches, platforms
from tests.support.lms_course import LmsCourse, signed_in_as, words
from tests.support.lms_platform import Moodle
from tests.support.lms_platform.records import CLAIM, MEMBER_SERVICE

ABSENT = object()
WRONG_CLAIMS = {
    "issuer": ({"iss": "https://elsewhere.example"}, "issuer is not"),
    "no issuer": ({"iss": ABSENT}, "iss: Field required"),
    "audience": ({"aud": "another-tool"}, "audience is another tool"),
    "no audience": ({"aud": []}, "audience is another tool"),
    "authorised party": ({"azp": "another-tool"}, "audience is another tool"),
    "deployment": ({CLAIM + "deployment_id": "99"}, "deployment 99 of Our LMS has not been accepted"),
    "no deployment": ({CLAIM + "deployment_id": ABSENT}, "deployment_id: Field required"),
    "nonce": ({"nonce": "0" * 64}, "nonce belongs to another login"),
    "no expiry": ({"exp": ABSENT}, "exp: Field required"),
    "expiry as text": ({"exp": "never"}, "exp: Input should be a valid number"),
    "version": ({CLAIM + "version": "1.1"}, "version: Input should be '1.3.0'"),
    "kind of message": ({CLAIM + "message_type": "LtiStartProctoring"}, "message_type: Input should be"),
    "no user": ({"sub": ""}, "sub: Field required"),
    "NUL in the user": ({"sub": "a\0"}, "sub: String should match"),
    "no course": ({CLAIM + "context": ABSENT}, "context: Field required"),
    "no link": ({CLAIM + "resource_link": ABSENT}, "resource_link is missing"),
    "no role": ({CLAIM + "roles": []}, "neither a student, a TA nor a teacher"),
}


def encoded(part):
    return (
        base64.urlsafe_b64encode(part if isinstance(part, bytes) else json.dumps(part).encode()).rstrip(b"=").decode()
    )


class Attempt:
    def __init__(self, site):
        self.site, self.browser = site, site.app.test_client()
        self.launch = site.lms.launch(site.link, site.enrol("Ann Lee"))

    def form(self):
        return self.site.authorised(self.browser, self.launch)

    def claims(self, form):
        return json.loads(base64.urlsafe_b64decode(form["id_token"].split(".")[1] + "=="))

    def refusal(self, form=None, status=403):
        answer = self.browser.post("/lti/launch", data=form or self.form(), follow_redirects=True)
        assert answer.status_code == status
        assert signed_in_as(self.browser) is None
        assert list(self.site.people()) == ["prof"]
        return words(answer)


@pytest.fixture
def attempt(site):
    return Attempt(site)


def test_the_launch_that_the_others_spoil_is_good(attempt):
    assert attempt.site.send(attempt.launch, attempt.browser).request.path == "/exercises/add"


def test_wrong_claims(site):
    for name, (changes, message) in WRONG_CLAIMS.items():
        attempt = Attempt(site)
        attempt.launch.claims = {
            key: value for key, value in (attempt.launch.claims | changes).items() if value is not ABSENT
        }
        assert message in attempt.refusal(), name


@pytest.mark.exhaustive
def test_several_audiences_need_us_as_the_authorised_party(attempt):
    attempt.launch.claims["aud"] = [attempt.site.tool.client_id, "another-tool"]
    assert "audience is another tool" in attempt.refusal()
    attempt.launch.claims["azp"] = attempt.site.tool.client_id
    assert attempt.site.send(attempt.launch).request.path == "/exercises/add"


def test_wrong_times(site):
    for offsets, message in [
        ({"iat": -200, "exp": -90}, "has passed"),
        ({"iat": -3000, "exp": 600}, "has passed"),
        ({"iat": 300, "exp": 600}, "is in the future"),
        ({"nbf": 300}, "is in the future"),
    ]:
        attempt = Attempt(site)
        attempt.launch.claims |= {name: time.time() + offset for name, offset in offsets.items()}
        assert f"time {message}" in attempt.refusal(), offsets


@pytest.mark.exhaustive
def test_a_clock_that_is_a_little_off_is_borne(attempt):
    attempt.launch.claims["iat"] += 45
    assert attempt.site.send(attempt.launch).request.path == "/exercises/add"


def test_wrong_signatures(attempt, other_key):
    form, key = attempt.form(), attempt.site.lms.key
    claims, (header, _, signature) = attempt.claims(form), form["id_token"].split(".")
    named = {"alg": "RS256", "jwk": other_key.as_dict(private=False), "jku": attempt.site.lms.url + "/other-keys"}
    tokens = {
        "another key under its name": jwt.encode({"alg": "RS256", "kid": key.kid}, claims, other_key),
        "another key": attempt.site.lms.sign(claims, other_key),
        "a key that the token brings": jwt.encode(named, claims, other_key),
        "edited claims": f"{header}.{encoded(claims | {'sub': attempt.site.teacher.id})}.{signature}",
        "no signature": f"{header}.{encoded(claims)}.",
    }
    for name, token in tokens.items():
        assert "signature fits none" in attempt.refusal(form | {"id_token": token}), name
    assert (None, 404) not in attempt.site.lms.answers


def test_wrong_algorithms(attempt):
    form, key = attempt.form(), attempt.site.lms.key
    claims = attempt.claims(form)
    keyed = f"{encoded({'alg': 'HS256', 'kid': key.kid})}.{encoded(claims)}"
    bare = type(key).import_key(key.as_pem(private=True))
    tokens = [
        f"{encoded({'alg': 'none'})}.{encoded(claims)}.",
        f"{keyed}.{encoded(hmac.digest(key.as_pem(private=False), keyed.encode(), 'sha256'))}",
        jwt.encode({"alg": "RS512", "kid": key.kid}, claims, bare, algorithms=["RS512"]),
    ]
    for token in tokens:
        assert "not signed with the algorithm RS256" in attempt.refusal(form | {"id_token": token})


@pytest.mark.exhaustive
def test_what_is_no_token(attempt):
    form = attempt.form()
    odd_headers = ([], 5, "alg", {"alg": ["RS256"]}, {"alg": "RS256", "kid": {}}, {"alg": "RS256", "crit": 5})
    for token in ("", "a.b", "a.b.c", "é.é.é", "a" * 70_000, *(f"{encoded(each)}.e30.AA" for each in odd_headers)):
        assert "launch" in attempt.refusal(form | {"id_token": token})


@pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
def test_a_used_nonce(attempt):
    form = attempt.form()
    assert attempt.browser.post("/lti/launch", data=form).status_code == 303
    assert "used already" in attempt.refusal(form)


@pytest.mark.exhaustive
def test_a_nonce_is_remembered_for_longer_than_its_login_lasts(attempt, wait):
    form = attempt.form()
    attempt.browser.post("/lti/launch", data=form)
    wait(seconds=launches.LOGIN_LIFE.total_seconds() + 1)
    assert "took too long" in attempt.refusal(form, 400)
    assert launches.TICKET_LIFE > launches.LOGIN_LIFE


@pytest.mark.exhaustive
def test_a_state_that_is_not_ours(attempt):
    form = attempt.form()
    for state in ("", "x", form["state"][:-4]):
        assert "state is missing, or is not ours" in attempt.refusal(form | {"state": state})


def test_a_launch_that_began_in_another_browser(attempt):
    stolen = attempt.site.authorised(attempt.site.app.test_client(), attempt.launch)
    own = attempt.form()
    assert "began in another browser" in attempt.refusal(stolen)
    assert "nonce belongs to another login" in attempt.refusal(stolen | {"state": own["state"]})


def test_a_ticket_is_good_only_in_its_browser_and_only_once(attempt):
    browser, other = attempt.browser, attempt.site.app.test_client()
    form = attempt.form()
    cookies = list(browser._cookies.values())
    ticket = browser.post("/lti/launch", data=form).location
    assert other.get(ticket).status_code == 403
    assert browser.get(ticket).location == "/exercises/add"
    for cookie in cookies:
        other.set_cookie(cookie.key, cookie.value)
    assert "launch is over" in words(other.get(ticket))
    assert signed_in_as(other) is None


@pytest.mark.exhaustive
def test_one_platform_cannot_answer_the_login_of_another(attempt, app, course):
    with Moodle() as rival:
        LmsCourse(app, course, rival)
        form = attempt.form()
        assert "signature fits none" in attempt.refusal(form | {"id_token": rival.sign(attempt.claims(form))})


@pytest.mark.exhaustive
def test_the_error_of_an_lms_is_not_shown(attempt):
    form = {"state": attempt.form()["state"], "error": "login_required", "error_description": "Call this number"}
    shown = attempt.refusal(form)
    assert "did not sign you in" in shown
    assert "Call this number" not in shown


@pytest.mark.exhaustive
def test_a_service_address_that_is_not_https(attempt):
    attempt.launch.claims[MEMBER_SERVICE] = {"context_memberships_url": "ftp://localhost/members"}
    assert "is not an address that starts with https://" in attempt.refusal(status=422)


@pytest.mark.exhaustive
def test_a_login_from_an_unknown_lms_leads_nowhere(attempt):
    for changes in ({"iss": "https://elsewhere.example"}, {"client_id": "another-tool"}, {"iss": "\0"}):
        answer = attempt.browser.get("/lti/login", query_string=attempt.launch.login | changes)
        assert (answer.status_code, answer.location) == (403, None)


@pytest.mark.exhaustive
def test_a_refused_deployment_waits_for_the_administrator(attempt, course):
    attempt.launch.claims[CLAIM + "deployment_id"] = "99"
    attempt.refusal()
    attempt.refusal()
    with course.installation.database.writing() as session:
        waiting = [each for each in platforms.deployments(session)[attempt.site.platform_id] if not each.is_accepted]
        assert [each.deployment_id for each in waiting] == ["99"]
        platforms.accept(session, attempt.site.platform_id, "99")
    assert attempt.site.send(attempt.launch).request.path == "/exercises/add"
