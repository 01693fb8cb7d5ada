from sqlalchemy import text

from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support.builders import bearer, text_area


def test_pages_and_errors_carry_the_policy_and_are_not_cached(stranger):
    for path in ("/login", "/nowhere"):
        headers = stranger.get(path).headers
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert "unsafe" not in headers["Content-Security-Policy"]
        assert headers["Cache-Control"] == "no-store"


def test_the_cookie_is_secure_behind_tls(tmp_path):
    with open_course(CourseSettings(home=tmp_path, public_url="https://course.invalid/")) as course:
        cookie = create_app(course.installation).test_client().get("/login").headers["Set-Cookie"]
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))


def rename_table(course, old, new):
    with course.database.writing() as session:
        session.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))


def test_a_broken_database_gives_a_message_and_hands_the_code_back(request, course, client, ann):
    headers = bearer(course, ann)
    rename_table(course, "users", "gone")
    request.addfinalizer(lambda: rename_table(course, "gone", "users"))
    page = client.post("/exercises/add", data={"source": "int mine;"})
    assert page.status_code >= 500
    assert text_area(page) == "int mine;"
    assert "Try again" in client.get("/api/v1/submissions/1", headers=headers).json["message"]
