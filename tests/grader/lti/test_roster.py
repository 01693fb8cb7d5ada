"""The roster through Names and Roles."""

import pytest

from grader.accounts.models import Enrolment
from grader.lti import class_list
from tests.support import builders
from tests.support.courses import make_administrator
from tests.support.html_forms import form_in
from tests.support.lms_course import LmsCourse, other_course, signed_in_as, words


def preview(browser, **typed):
    return form_in(browser.get("/staff/lms"), "/staff/lms/roster").send(browser, **typed)


def import_(browser, **typed):
    page = preview(browser, **typed)
    assert form_in(page, "/staff/lms/roster/import").send(browser).status_code == 303
    return words(page)


def asked(lms):
    return sum(endpoint == "members" for endpoint, _ in lms.answers)


@pytest.mark.parametrize(
    ("settings", "lms"),
    [("sqlite", "canvas"), pytest.param("postgresql", "moodle", marks=pytest.mark.exhaustive)],
    indirect=True,
)
def test_every_page_is_read_and_a_second_import_changes_nothing(site, staff, monkeypatch):
    monkeypatch.setattr(class_list, "PAGE_SIZE", 5)
    students = [site.enrol(f"First{n} Last{n}", sourced_id=f"S{n}") for n in range(12)]
    before = asked(site.lms)
    assert "12 added, 0 changed, 0 dropped" in words(preview(staff))
    assert asked(site.lms) == before + 3
    assert set(site.people()) == {"prof", "ta"}
    assert "Grace Hopper (grace@example.edu) is on the staff there" in import_(staff)
    last = site.person(students[-1])
    assert (last.name, last.email, last.student_id, last.role) == (
        "First11 Last11",
        students[-1].email,
        "S11",
        "student",
    )
    assert signed_in_as(site.open(students[-1]).browser) == last.login
    assert "0 added, 0 changed, 0 dropped, 12 unchanged" in import_(staff)


@pytest.mark.exhaustive
def test_leaving_and_coming_back(site, staff):
    ann, bo, _ = (site.enrol(name) for name in ("Ann Lee", "Bo Chan", "Cy Dunn"))
    import_(staff)
    site.theirs.remove(ann)
    site.theirs.remove(bo)
    assert "0 dropped" in import_(staff, keep_missing="on")
    assert "2 dropped" in import_(staff)
    assert site.person(ann).enrolment is Enrolment.DROPPED
    site.open(site.theirs.enrol(ann))
    assert site.person(ann).enrolment is Enrolment.LISTED
    site.theirs.enrol(bo)
    assert "enrolled again" in import_(staff)
    assert site.person(bo).enrolment is Enrolment.LISTED


@pytest.mark.exhaustive
def test_an_inactive_member_counts_as_gone(site, staff, monkeypatch):
    ann, _ = site.enrol("Ann Lee"), site.enrol("Bo Chan")
    import_(staff)
    row = site.lms.member
    monkeypatch.setattr(
        site.lms,
        "member",
        lambda tool, each: row(tool, each) | {"status": "Inactive" if each.user is ann else "Active"},
    )
    assert "1 dropped" in words(preview(staff))


@pytest.mark.exhaustive
def test_a_roster_that_was_imported_from_a_file_first(site, staff):
    rows = [
        "a1,Ann Lee,ann@example.edu",
        "b1,Bo Chan,bo@example.edu",
        "c1,Cy Dunn,cy@example.edu",
        "d1,Di Eng,di@x.edu",
    ]
    builders.enrol(site.course, "\n".join(["login,name,email", *rows]))
    ann = site.enrol("Ann Lee")
    doubtful = [
        site.enrol("Mal Lory", email="bo@example.edu"),
        site.enrol("Cy Dunn"),
        site.enrol("Cy Dunn", login="cy2"),
    ]
    shown = import_(staff)
    assert "a1 Ann Lee linked to Ann Lee (ann@example.edu)" in shown
    assert "0 added, 1 changed, 0 dropped" in shown
    assert "fit nobody in the LMS, and stay, but get no grades there: d1." in shown
    assert signed_in_as(site.open(ann).browser) == "a1"
    assert [site.person(each) for each in doubtful] == [None] * 3
    assert words(staff.get("/staff/lms")).count("Same person") == 3
    site.theirs.remove(doubtful[0])
    site.theirs.remove(doubtful[2])
    import_(staff)
    assert site.person(doubtful[1]).login == "c1"
    assert "Same person" not in words(staff.get("/staff/lms"))


@pytest.mark.exhaustive
def test_an_account_from_last_term_is_enrolled_and_no_email_is_shared(site, app, staff):
    spring = LmsCourse(app, other_course(site.course, "spring"), site.lms, site.registered).tie("dean")
    spring.open(ann := spring.enrol("Ann Lee"))
    site.theirs.enrol(ann)
    twin = site.enrol("Ann Other")
    assert "2 added" in import_(staff)
    assert site.person(ann).login == spring.person(ann).login
    assert (site.person(ann).email, site.person(twin).email) == ("ann@example.edu", "")


@pytest.mark.exhaustive
def test_it_links_no_administrator(site, staff):
    builders.enrol(site.course, "login,name,email\nann,Ann Lee,ann@example.edu\n")
    make_administrator(site.course, "ann")
    ann = site.enrol("Ann Lee")
    import_(staff)
    assert site.person(ann) is None


@pytest.mark.exhaustive
def test_sections_that_are_courses_of_their_own_in_the_lms(site, app, staff):
    evening = LmsCourse(app, site.course, site.lms, site.registered, "Evening").tie()
    ann, bo = site.enrol("Ann Lee"), site.enrol("Bo Chan")
    evening.theirs.enrol(bo)
    assert "2 added" in import_(staff)
    site.theirs.remove(ann)
    evening.theirs.enrol(ann)
    assert "0 added, 1 changed, 0 dropped" in import_(staff)
    assert signed_in_as(evening.open(ann).browser) == site.person(ann).login
    assert len(site.people()) == 4


@pytest.mark.exhaustive
def test_a_list_that_breaks_off_or_is_empty_drops_nobody(site, staff, monkeypatch):
    monkeypatch.setattr(class_list, "PAGE_SIZE", 2)
    students = [site.enrol(name) for name in ("Ann Lee", "Bo Chan", "Cy Dunn")]
    import_(staff)
    paged = site.lms.page

    def once(rows):
        site.lms.faults.is_down = True
        return paged(rows)

    monkeypatch.setattr(site.lms, "page", once)
    assert "answered 503" in words(answer := preview(staff))
    assert "Import" not in words(answer)
    monkeypatch.setattr(site.lms, "page", paged)
    site.lms.faults.is_down = False
    for each in students:
        site.theirs.remove(each)
    assert "lists no student" in words(preview(staff))


@pytest.mark.exhaustive
def test_a_preview_that_is_out_of_date_or_edited_imports_nothing(site, staff):
    ann, _ = site.enrol("Ann Lee"), site.enrol("Bo Chan")
    form = form_in(preview(staff), "/staff/lms/roster/import")
    assert form.send(staff, held=form["held"][:-5]).status_code == 400
    site.open(ann)
    again = form.send(staff)
    assert "has changed since" in words(again)
    assert len(site.people()) == 3
    retry = form_in(again, "/staff/lms/roster/import")
    assert [retry.send(staff).status_code for _ in range(2)] == [303, 303]
    assert len(site.people()) == 4
