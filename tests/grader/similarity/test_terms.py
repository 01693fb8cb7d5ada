"""An earlier term's work, which is all that may cross between courses."""

import re

import pytest
from sqlalchemy import select, update

from grader import administration
from grader.accounts import roles
from grader.accounts.models import BrowserSession, Role
from grader.errors import Refused
from grader.exercises import catalogue
from grader.lifecycle.copying import copy_course
from grader.roster.erasure import erase
from grader.similarity import checks
from grader.similarity.models import Kind, StoredReview, StoredWork
from grader.storage.columns import StoredCourse
from tests.support import builders
from tests.support.builders import BY_STAFF, words
from tests.support.html_forms import form_in
from tests.support.similarity import HONEST, ORIGINAL, SLUG, carry_out, start

PAGE = f"/courses/{{}}/staff/similarity/{SLUG}"
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def spring(course, bob):
    """Its student zed wrote what honest0 now sends, and ann took it too."""
    with course.installation.database.writing() as session:
        earlier = administration.create_course(session, BY_STAFF, "spring", "Spring term")
        session.get_one(StoredCourse, course.id).copied_from_id = earlier.id
    spring = course.installation.course("spring")
    builders.graded(spring, builders.person(spring, "zed"), builders.report(), HONEST[0].encode(), slug=SLUG)
    builders.graded(spring, builders.person(spring, "ann"), builders.report(), ORIGINAL.encode(), slug=SLUG)
    return spring


@pytest.fixture
def both(course, spring, sign_in):
    """The browser of an instructor of both, who has run the check as the form offers it."""
    builders.person(spring, "prof", Role.INSTRUCTOR)
    browser = sign_in(builders.person(course, "prof", Role.INSTRUCTOR))
    page = browser.get(PAGE.format(course.slug))
    form_in(page, re.search(r'action="([^"]+/run)"', page.text)[1]).send(browser)
    carry_out(course)
    return browser


def address_of(course, browser, title="honest0 and zed"):
    found = re.search(rf'href="([^"]+)">{title}', browser.get(PAGE.format(course.slug)).text)
    return found and found[1]


def test_an_instructor_of_both_sees_the_pair_and_nobody_is_a_pair_with_themselves(course, both):
    page = both.get(address_of(course, both))
    assert "zed Spring term Submitted" in words(page)
    assert both.get(re.findall(r'href="([^"]+)">Submitted', page.text)[1]).status_code == 200
    assert address_of(course, both, "bob and ann")
    assert not address_of(course, both, "ann and ann")


@on_sqlite
def test_a_sign_in_that_is_confined_to_this_course_sees_no_other_terms_work(course, both):
    address = address_of(course, both)
    with course.installation.database.writing() as session:
        session.execute(update(BrowserSession).values(only_courses=frozenset({course.id})))
    assert both.get(address).status_code == 404
    assert "zed" not in both.get(PAGE.format(course.slug)).text


@on_sqlite
@pytest.mark.parametrize(
    ("here", "there"), [(Role.INSTRUCTOR, None), (Role.INSTRUCTOR, Role.TA), (Role.TA, Role.INSTRUCTOR)]
)
def test_nobody_else_sees_it_or_brings_it_in_and_their_run_keeps_it(course, spring, both, sign_in, here, there):
    address, other = address_of(course, both), builders.person(course, "other", here)
    if there:
        builders.person(spring, "other", there)
    browser, home = sign_in(other), PAGE.format(course.slug)
    assert not re.search(
        "zed|Spring term \\(spring", browser.get(home).text + browser.get(f"{home}?list=Not flagged").text
    )
    assert browser.get(address).status_code == 404
    assert builders.post_form(browser, address, page=home, message="Mine").status_code == 404
    with pytest.raises(Refused, match="whose instructor you are"):
        start(course, other, terms=["spring"])
    start(course, other)
    carry_out(course)
    assert address_of(course, both) == address


@on_sqlite
def test_it_is_hidden_from_one_who_no_longer_teaches_the_earlier_term(course, spring, both):
    address = address_of(course, both)
    with spring.database.writing() as session:
        roles.remove(session, BY_STAFF, builders.account_of(spring, "prof"))
    assert both.get(address).status_code == 404


@on_sqlite
def test_the_earlier_term_shows_nothing_of_it(spring, both):
    assert "honest0" not in both.get(PAGE.format("spring")).text


def test_a_student_erased_in_the_earlier_term_leaves_the_later_one(course, spring, both):
    address = address_of(course, both)
    form_in(both.get(address), address).send(both, message="From last year.")
    erase(spring.database, BY_STAFF, builders.account_of(spring, "zed"))
    assert both.get(address).status_code == 404
    with course.database.reading() as session:
        assert len(session.scalars(select(StoredWork).filter_by(kind=Kind.EARLIER)).all()) == 1
        assert session.scalars(select(StoredReview)).all() == []


@on_sqlite
def test_the_command_takes_the_terms_that_the_course_was_copied_from(course, spring):
    with course.database.reading() as session:
        entries = checks.entries(session, catalogue.named(session, SLUG))
    earlier = [str(name) for each in entries if each.work.authors and each.work.is_source for name in each.names]
    assert earlier == ["zed (spring)", "ann (spring)"]


@on_sqlite
def test_a_copy_of_a_course_has_its_files_and_none_of_its_pairs(course, ta, bob):
    with course.database.writing() as session:
        checks.add_files(session, BY_STAFF, SLUG, [("lecture.cu", b"int x;")], is_base=True)
    start(course, ta)
    with course.installation.database.writing() as session:
        copy_course(session, BY_STAFF, session.get_one(StoredCourse, course.id), "next")
    with course.installation.course("next").database.reading() as session:
        (file,) = checks.files(session, catalogue.named(session, SLUG))
        assert (file.name, file.is_base, file.data) == ("lecture.cu", True, b"int x;")
        assert checks.progress(session) == {}
