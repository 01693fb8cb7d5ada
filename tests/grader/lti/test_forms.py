"""Each form that manages an LMS: who may send it, and what a second send does."""

from dataclasses import asdict

import pytest
from sqlalchemy import select

from grader import administration, clock
from grader.accounts.models import Role
from grader.lti import keys, platforms
from grader.storage.columns import Base
from tests.support import builders
from tests.support.html_forms import form_in
from tests.support.lms_course import other_course, registration_of

STAFF, ADMINISTRATOR = {"ta", "prof"}, {"root"}
FORMS = {
    "lti_code.make": ("/lti/code", "/lti/code", {}, {"student", "ta", "prof", "root", "elsewhere"}),
    "lti_roster.confirm": ("/staff/lms", "/staff/lms/roster/import", {}, STAFF),
    "lti_course.find_assignments": ("/staff/lms", "/staff/lms/assignments", {}, STAFF),
    "lti_course.confirm": ("/staff/lms", "/staff/lms/requests/1/confirm", {}, STAFF),
    "lti_course.keep_apart": ("/staff/lms", "/staff/lms/requests/2/apart", {}, STAFF),
    "lti_course.unlink": ("/staff/lms", "/staff/lms/members/2/unlink", {}, STAFF),
    "lti_course.untie": ("/staff/lms", "/staff/lms/courses/1/untie", {}, {"prof"}),
    "lti_platforms.invite": ("/admin/lms", "/admin/lms/invitations", {"name": "Next"}, ADMINISTRATOR),
    "lti_platforms.withdraw": ("/admin/lms", "/admin/lms/invitations/withdraw", {}, ADMINISTRATOR),
    "lti_platforms.add": ("/admin/lms", "/admin/lms", {"client_id": "second"}, ADMINISTRATOR),
    "lti_platforms.change": ("/admin/lms", "/admin/lms/1", {"name": "Renamed"}, ADMINISTRATOR),
    "lti_platforms.accept": ("/admin/lms", "/admin/lms/1/deployments?typed=1", {"deployment": "9"}, ADMINISTRATOR),
    "lti_platforms.forget": ("/admin/lms", "/admin/lms/1/deployments/remove", {}, ADMINISTRATOR),
    "lti_platforms.rotate": ("/admin/lms", "/admin/lms/keys", {}, ADMINISTRATOR),
    "lti_platforms.remove": ("/admin/lms", "/admin/lms/1/remove", {}, ADMINISTRATOR),
}


def rows(course):
    with course.installation.database.reading() as session:
        tables = (table for table in Base.metadata.tables.values() if table.name != "form_sends")
        return {(table.name, repr(row)) for table in tables for row in session.execute(select(table))}


@pytest.fixture
def browsers(site, course, sign_in, ta):
    """In a course with something for each form to act on. `elsewhere` is an instructor of another."""
    builders.enrol(course, "login,email\nb1,bo@example.edu\nc1,cy@example.edu\n")
    for name in ("Ann Lee", "Bo Chan", "Cy Dunn"):
        site.open(site.enrol(name))
    site.enrol("Di Eng")
    site.theirs.add_link(site.tool, "Unopened", resource_id="vecadd", tag="warpgrade")
    keys.key_set(course.installation.database, clock.now())
    people = [ta, site.people()["prof"].account, builders.person(course, "student"), builders.person(course, "root")]
    people.append(builders.person(other_course(course, "spring"), "elsewhere", Role.INSTRUCTOR))
    with course.installation.database.writing() as session:
        administration.add_administrator(session, "root", clock.now())
    return {each.login: sign_in(each) for each in people}


def test_the_table_names_every_form(app):
    views = app.view_functions.items()
    assert {name for name, view in views if name.startswith("lti") and hasattr(view, "form_page")} == set(FORMS)


@pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
@pytest.mark.exhaustive
def test_each_is_closed_to_others_and_acts_once(site, course, browsers):
    tokens = {login: form_in(each.get("/lti/code"), "/lti/code")["csrf_token"] for login, each in browsers.items()}
    for name, (address, action, typed, allowed) in FORMS.items():
        sender = browsers[max(allowed)]
        page = sender.get(address)
        if name == "lti_roster.confirm":
            page = form_in(page, "/staff/lms/roster").send(sender)
        elif name == "lti_platforms.add":
            typed = asdict(registration_of(site.lms, site.tool)) | typed
        form, before = form_in(page, action), rows(course)
        for login in browsers.keys() - allowed:
            assert form.send(browsers[login], csrf_token=tokens[login], **typed).status_code in (403, 404), (
                name,
                login,
            )
        if address.startswith("/staff"):
            own = f"/courses/spring{action}"
            browsers["elsewhere"].post(own, data=form.fields | {"csrf_token": tokens["elsewhere"]})
        assert rows(course) == before, name
        first, after = form.send(sender, **typed), rows(course)
        assert first.status_code in (200, 303), name
        assert after != before, name
        assert form.send(sender, **typed).location == first.location, name
        assert rows(course) == after, name


@pytest.mark.exhaustive
def test_an_older_tab_overwrites_no_registration(site, course, browsers):
    root = browsers["root"]
    older, newer = (form_in(root.get("/admin/lms"), "/admin/lms/1") for _ in range(2))
    newer.send(root, client_id="corrected")
    assert older.send(root, name="Renamed").status_code == 409
    with course.installation.database.reading() as session:
        assert platforms.with_id(session, 1).client_id == "corrected"


@pytest.mark.exhaustive
def test_a_ta_cannot_unlink_an_instructor(site, browsers):
    form = form_in(browsers["ta"].get("/staff/lms"), "/staff/lms/members/2/unlink")
    assert browsers["ta"].post("/staff/lms/members/1/unlink", data=form.fields).status_code == 403
    assert site.person(site.teacher).login == "prof"
