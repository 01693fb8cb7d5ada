"""Our keys, and the platform's."""

from datetime import timedelta

import pytest
from joserfc import jwt
from joserfc.jwk import KeySet

from grader.lti import keys
from tests.support.builders import NOON
from tests.support.lms_course import words


def kids(database, now):
    return [key["kid"] for key in keys.key_set(database, now)["keys"]]


def signer(database, now):
    token = keys.sign(database, {"sub": "us"}, now)
    return jwt.decode(token, KeySet.import_key_set(keys.key_set(database, now))).header["kid"]


def test_the_key_set_holds_nothing_private(stranger):
    (key,) = stranger.get("/lti/jwks").json["keys"]
    assert key.keys() == {"kty", "n", "e", "kid", "alg", "use"}
    assert stranger.get("/lti/jwks").json["keys"] == [key]


def test_a_key_is_published_before_it_signs_and_after(course):
    database, minute = course.installation.database, timedelta(minutes=1)
    (old,) = kids(database, NOON)
    due = NOON + keys.LIFE
    assert kids(database, due - minute) == [old]
    _, new = both = kids(database, due)
    assert signer(database, due + keys.OVERLAP - minute) == old
    assert signer(database, due + keys.OVERLAP) == new
    assert kids(database, due + 2 * keys.OVERLAP - minute) == both
    assert kids(database, due + 2 * keys.OVERLAP) == [new]


@pytest.mark.exhaustive
def test_rotating_twice_makes_one_key_and_replacing_leaves_one(course):
    database = course.installation.database
    (old,) = kids(database, NOON)
    with database.writing() as session:
        waiting = keys.rotate(session, NOON).kid
        keys.rotate(session, NOON)
    assert keys.states(keys.published(database, NOON), NOON) == {
        old: "signs",
        waiting: f"signs from {NOON + keys.OVERLAP:%Y-%m-%d}",
    }
    with database.writing() as session:
        new = keys.replace_all(session, NOON).kid
    assert kids(database, NOON) == [new]
    assert signer(database, NOON) == new


def fetches(lms):
    return sum(endpoint == "jwks" for endpoint, _ in lms.answers)


def test_the_platforms_keys_are_kept_and_its_rotation_is_followed(site):
    assert site.open(site.teacher).status_code == 200
    assert fetches(site.lms) == 1
    site.lms.rotate_key(keep_old=False)
    assert site.open(site.teacher).status_code == 200
    assert fetches(site.lms) == 2


def signed_with(site, key):
    browser, launch = site.app.test_client(), site.lms.launch(site.link, site.teacher)
    form = site.authorised(browser, launch)
    claims = jwt.decode(form["id_token"], site.lms.key).claims
    return browser.post("/lti/launch", data=form | {"id_token": site.lms.sign(claims, key)}).status_code


@pytest.mark.exhaustive
def test_a_key_that_the_platform_withdrew_stops_working(site, wait):
    old = site.lms.key
    site.lms.rotate_key(keep_old=False)
    assert signed_with(site, old) == 303
    wait(hours=1, seconds=1)
    assert signed_with(site, old) == 403


@pytest.mark.exhaustive
def test_unknown_keys_do_not_make_us_flood_the_platform(site, other_key, wait):
    assert [signed_with(site, other_key) for _ in range(4)] == [403] * 4
    assert fetches(site.lms) == 2
    assert site.open(site.teacher).status_code == 200
    site.lms.rotate_key()
    wait(seconds=11)
    assert site.open(site.teacher).status_code == 200


@pytest.mark.exhaustive
def test_stored_keys_bridge_a_day_without_the_key_set(site, wait, monkeypatch):
    monkeypatch.setattr(site.lms, "key_set", lambda: ("Down for the night", 503))
    wait(hours=23)
    assert site.open(site.teacher).status_code == 200
    wait(hours=2)
    assert "when asked for its keys, answered 503" in words(site.open(site.teacher))


@pytest.mark.exhaustive
def test_keys_that_we_cannot_use_do_not_spoil_the_rest(untied, monkeypatch):
    odd = [{"kty": "EC", "crv": "P-256"}, {"kty": "RSA", "kid": untied.lms.key.kid, "n": "!"}, {}]
    published = {"keys": odd + untied.lms.key_set()["keys"]}
    monkeypatch.setattr(untied.lms, "key_set", lambda: published)
    assert "Connect this course" in words(untied.open(untied.teacher))
