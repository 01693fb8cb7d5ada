import re

from sqlalchemy import text

from grader.accounts import tokens
from tests.support.builders import PASSWORD, bearer, post_form


def status(browser, headers):
    return browser.get("/api/v1/exercises", headers=headers).status_code


def test_a_token_is_shown_once_stored_hashed_and_dead_once_revoked(course, client, ann):
    kept = bearer(course, ann)
    page = post_form(client, "/account", label="<my> lap\0top").text
    secret = re.search(r'value="(wg_[^"]+)"', page)[1]
    headers = {"Authorization": f"Bearer {secret}"}
    assert "&lt;my&gt; laptop" in page
    assert secret not in client.get("/account").text
    with course.database.reading() as session:
        assert secret not in str(session.execute(text("SELECT * FROM api_tokens")).all())
    assert status(client, headers) == 200
    post_form(client, re.search(r'action="([^"]+/revoke)"', page)[1], page="/account")
    assert (status(client, headers), status(client, kept)) == (401, 200)


def test_limits_on_tokens_are_stated(course, client, ann, monkeypatch):
    monkeypatch.setattr(tokens, "MAX_TOKENS", 1)
    assert "up to 64 characters" in post_form(client, "/account", label="x" * 65).text
    bearer(course, ann)
    assert "Revoke one first" in post_form(client, "/account").text


def test_staff_can_revoke_all_access(course, client, stranger, ann, ta, stack):
    stack.env["WARPGRADE_DATABASE_URL"] = course.settings.database_url or ""
    hers, others = bearer(course, ann), bearer(course, ta)
    assert stack.run("user", "revoke", "ann").returncode == 0
    assert (status(stranger, hers), status(stranger, others), client.get("/").status_code) == (401, 200, 302)
    assert post_form(stranger, "/login", login="ann", password=PASSWORD).status_code == 422
