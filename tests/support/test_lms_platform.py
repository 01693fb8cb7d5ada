"""The stand-in has the quirks that tests rely on it for. The tool here is a few lines, and not Warpgrade's."""

import secrets
import time
from datetime import timedelta
from functools import cache
from urllib.parse import urlencode, urlsplit

import pytest
import requests
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from tests.support.lms_platform import Canvas, Moodle
from tests.support.lms_platform.canvas import SUBMISSION
from tests.support.lms_platform.records import CLAIM, DEEP_LINKING, MEMBER_SERVICE, SCOPES, TOOL_CONFIGURATION

TOOL = "https://tool.example"
on_canvas, on_moodle = (pytest.mark.parametrize("site", [kind], indirect=True) for kind in (Canvas, Moodle))


@cache
def key():
    return RSAKey.generate_key(2048, auto_kid=True)


class Site:
    def __init__(self, lms):
        self.lms, self.http = lms, lms.http
        self.tool = lms.register(f"{TOOL}/login", f"{TOOL}/launch", lambda: {"keys": [key().as_dict(private=False)]})
        self.course = lms.add_course()
        self.ann = self.course.enrol(lms.add_user("Ann Lee", "ann@example.edu"))
        self.link = self.course.add_link(self.tool, "Add", maximum=10)
        self.cell = self.link.line_item.cell(self.ann)
        self.bearer = {"Authorization": f"Bearer {self.token().json()['access_token']}"}

    def signed(self, claims):
        times = {"iat": int(time.time()), "exp": int(time.time()) + 60}
        return jwt.encode({"alg": "RS256", "kid": key().kid}, {"iss": self.tool.client_id} | times | claims, key())

    def token(self, **changes):
        claims = {"sub": self.tool.client_id, "aud": self.lms.token_url, "jti": secrets.token_hex()} | changes
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self.signed(claims),
            "scope": " ".join(SCOPES),
        }
        return self.http.post(self.lms.token_url, form)

    def score(self, seconds=0, **changes):
        score = {
            "userId": self.ann.id,
            "timestamp": (self.lms.now() + timedelta(seconds=seconds)).isoformat(),
            "scoreGiven": 50,
            "scoreMaximum": 100,
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
        }
        url = urlsplit(self.lms.line_item_url(self.link.line_item))
        headers = self.bearer | {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        url = url._replace(path=f"{url.path}/scores").geturl()
        return self.http.post(url, json=score | changes, headers=headers).status_code


@pytest.fixture(params=[Canvas, Moodle])
def site(request):
    with request.param() as lms:
        yield Site(lms)


@pytest.mark.parametrize("wrong", [{"aud": "https://other.example"}, {"sub": "other"}, {"exp": 1}, {"jti": ""}])
def test_a_wrong_assertion_gets_no_token(site, wrong):
    assert site.token(**wrong).status_code == 400


def test_a_launch_is_signed_by_a_key_of_the_set(site):
    launch = site.lms.launch(site.link, site.ann)
    asked = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
    asked |= launch.login | {"redirect_uri": f"{TOOL}/launch", "nonce": "n", "state": "s"}
    form = site.lms.authorize(f"{site.lms.auth_url}?{urlencode(asked)}")
    keys = KeySet.import_key_set(site.http.get(site.lms.jwks_url).json())
    assert jwt.decode(form["id_token"], keys).claims == launch.claims | {"nonce": "n"}
    assert "error" in site.lms.authorize(f"{site.lms.auth_url}?{urlencode(asked | {'login_hint': 'other'})}")
    assert f"{TOOL}/login" in site.http.get(site.lms.page_of(launch)).text


def test_deep_linking_makes_a_link_and_its_column_once(site):
    claims = site.lms.picking(site.tool, site.course, site.ann).claims
    response = {name: claims[name] for name in (CLAIM + "version", CLAIM + "deployment_id")} | {
        "aud": site.lms.issuer,
        "nonce": "n",
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        DEEP_LINKING + "content_items": [{"type": "ltiResourceLink", "lineItem": {"scoreMaximum": 7}}],
    }
    url = claims[DEEP_LINKING + "deep_linking_settings"]["deep_link_return_url"]
    assert [site.http.post(url, {"JWT": site.signed(response)}).status_code for _ in range(2)] == [200, 400]
    assert [link.line_item.maximum for link in site.course.links] == [10, 7]


def test_a_tool_registers_once_and_learns_no_names_unless_it_asks(site):
    start = site.lms.registration_start()
    bearer = {"Authorization": f"Bearer {start['registration_token']}"}
    url = site.http.get(start["openid_configuration"], headers=bearer).json()["registration_endpoint"]
    asked = dict.fromkeys(("initiate_login_uri", "client_name", "jwks_uri", "scope"), TOOL) | {
        "application_type": "web",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "redirect_uris": [TOOL],
        "token_endpoint_auth_method": "private_key_jwt",
        TOOL_CONFIGURATION: {"domain": "tool.example", "target_link_uri": TOOL, "messages": [], "claims": []},
    }
    tool = site.lms.tools[site.http.post(url, json=asked, headers=bearer).json()["client_id"]]
    assert not tool.shares_name
    assert tool.is_active == (site.lms.NAME == "canvas")
    assert site.http.post(url, json=asked, headers=bearer).status_code == 401


def test_members_come_in_pages(site):
    for number in range(110):
        site.course.enrol(site.lms.add_user(f"Student {number}"))
    url, sizes = site.lms.launch(site.link, site.ann).claims[MEMBER_SERVICE]["context_memberships_url"], []
    while url:
        answer = site.http.get(url, headers=site.bearer)
        url, sizes = answer.links.get("next", {}).get("url"), [*sizes, len(answer.json()["members"])]
    assert sizes == {"canvas": [50, 50, 11], "moodle": [111]}[site.lms.NAME]


def test_a_score_is_scaled_and_a_pending_one_clears_it(site):
    assert site.score() == 200
    assert site.cell.grade == 5
    assert site.score(2, gradingProgress="Pending") == 200
    assert site.cell.grade is None


@on_canvas
def test_canvas_counts_attempts_and_takes_an_equal_time(site):
    site.link.line_item.allowed_attempts, time = 1, site.lms.now().isoformat()
    assert [site.score(timestamp=time), site.score(timestamp=time)] == [200, 422]
    assert site.score(timestamp=time, **{SUBMISSION: {"new_submission": False}}) == 200
    assert site.score(-5) == 400
    assert site.score(userId="other") == 422


@on_moodle
def test_moodle_dates_a_grade_by_its_arrival_and_keeps_a_teachers(site):
    assert [site.score(-60), site.score(-30, scoreGiven=60)] == [200, 409]
    site.lms.edit_grade(site.link.line_item, site.ann, 9)
    assert [site.score(-1), site.score(2)] == [409, 200]
    assert site.cell.grade == 9


def test_a_failure_comes_before_or_after_the_score_is_stored(site):
    site.lms.faults.next_before.append(503)
    assert site.score() == 503
    assert site.cell.grade is None
    site.lms.faults.next_after.append("hang-up")
    with pytest.raises(requests.ConnectionError):
        site.score()
    assert site.cell.grade == 5
