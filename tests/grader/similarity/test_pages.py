"""The staff's pages, on checks that are carried out in this process."""

import re
from io import BytesIO

import pytest
from sqlalchemy import func, select

from grader.exercises import catalogue
from grader.exercises.teams import Membership, StoredTeam
from grader.roster.erasure import erase
from grader.similarity.models import AddedFile, StoredReview, StoredWork
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON, words
from tests.support.html_forms import form_in
from tests.support.similarity import COPY, HONEST, ORIGINAL, SLUG, carry_out

PAGE = f"/staff/similarity/{SLUG}"
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


def run(course, browser):
    assert form_in(browser.get(PAGE), f"{PAGE}/run").send(browser).status_code == 303
    return carry_out(course)


def listed(browser, name="Flagged"):
    """The address of each pair, by its words."""
    links = re.findall(rf'<a href="({PAGE}/\d+/\d+)">(.*?)</a>', browser.get(PAGE, query_string={"list": name}).text)
    return {title: address for address, title in links}


def review(browser, address, **typed):
    assert form_in(browser.get(address), address).send(browser, **typed).status_code == 303


def add(browser, *files, **fields):
    sent = [(BytesIO(data), name) for name, data in files]
    return form_in(browser.get(PAGE), f"{PAGE}/files").send(browser, file=sent, **fields)


def count(course, column):
    with course.database.reading() as session:
        return session.scalar(select(func.count(column)))


def test_a_check_shows_its_progress_then_the_pair_side_by_side_and_changes_no_grade(course, staff, bob):
    before = builders.grade(course, bob, SLUG)
    form_in(staff.get(PAGE), f"{PAGE}/run").send(staff)
    assert "0 of 8 read" in words(staff.get(PAGE))
    carry_out(course)
    pairs = listed(staff)
    assert list(pairs) == ["ann and bob"]
    page = staff.get(pairs["ann and bob"])
    assert re.search(r"ann Submitted .*12:00.* bob Submitted .*13:00[^,]*, the later of the two", words(page))
    assert page.text.count('class="line match-') > 20
    assert set(re.findall(r'href="#(\w\d+)"', page.text)) == set(re.findall(r'id="([ab]\d+)"', page.text))
    assert builders.grade(course, bob, SLUG) == before


@on_sqlite
def test_an_exercise_without_submissions_is_refused(staff):
    answer = form_in(staff.get(PAGE), f"{PAGE}/run").send(staff)
    assert "No student has submitted" in form_in(answer, f"{PAGE}/run").alert


def test_a_dismissal_outlives_a_rerun_but_not_new_work_and_a_note_outlives_both(course, staff, bob):
    run(course, staff)
    review(staff, address := listed(staff)["ann and bob"], message="<b>Allowed</b>", dismissed="on")
    assert run(course, staff) == 0
    assert listed(staff) == {}
    assert listed(staff, "Dismissed") == {"ann and bob": address}
    builders.graded(course, bob, builders.report(), ORIGINAL.encode(), slug=SLUG, now=NOON.replace(hour=14))
    assert run(course, staff) == 1
    page = staff.get(listed(staff)["ann and bob"])
    assert "has submitted since" in page.text
    assert "&lt;b&gt;Allowed" in page.text


@on_sqlite
def test_the_submission_that_counts_is_compared_though_a_later_one_differs(course, staff, bob):
    builders.graded(course, bob, builders.scoring(0), HONEST[5].encode(), slug=SLUG, now=NOON.replace(hour=14))
    run(course, staff)
    assert list(listed(staff)) == ["ann and bob"]


@on_sqlite
def test_a_third_copy_makes_a_group(course, staff, bob):
    cy = builders.person(course, "cy")
    builders.graded(course, cy, builders.report(), COPY.encode(), slug=SLUG, now=NOON.replace(hour=9))
    run(course, staff)
    assert "Group of 3 cy; ann; bob" in " ".join(words(staff.get(PAGE)).replace("3cy", "3 cy").split())
    group = re.search(r'href="([^"]+group=\d+)"', staff.get(PAGE).text)[1]
    assert len(re.findall(rf"{PAGE}/\d+/\d+", staff.get(group).text)) == 3


@on_sqlite
def test_teammates_are_no_pair_even_if_they_join_after_the_check(course, staff, ann, bob):
    run(course, staff)
    with course.database.writing() as session:
        exercise = {"exercise_id": catalogue.named(session, SLUG).id}
        session.add(team := StoredTeam(**exercise, name="Both", is_set_by_staff=True))
        session.flush()
        session.add_all(Membership(**exercise, user_id=each.id, team_id=team.id) for each in (ann, bob))
    assert listed(staff) == {}
    run(course, staff)
    assert "ann and bob" not in listed(staff) | listed(staff, "Not flagged")


@on_sqlite
def test_the_solution_and_added_files_are_compared_with(course, staff, bob):
    solution = builders.exercise_file(SLUG, "solution.cu").encode()
    builders.graded(course, builders.person(course, "cy"), builders.report(), solution, slug=SLUG)
    add(staff, ("<found>.cu", HONEST[0].encode("utf-16")))
    run(course, staff)
    pairs = listed(staff)
    assert set(pairs) == {"ann and bob", "cy and the exercise&#39;s solution", "honest0 and &lt;found&gt;.cu"}
    assert "Added by staff" in staff.get(pairs["honest0 and &lt;found&gt;.cu"]).text
    form_in(staff.get(PAGE), f"{PAGE}/files/1/remove").send(staff)
    assert len(listed(staff)) == 2


@on_sqlite
def test_code_that_students_may_use_is_discounted(course, staff, bob):
    add(staff, ("lecture.cu", ORIGINAL.encode()), is_base="on")
    run(course, staff)
    assert listed(staff) == {}


@on_sqlite
def test_files_are_added_once_and_all_or_none(course, staff):
    answer = add(staff, ("a.cu", b"int a;"), ("b.zip", b"PK\x03\x04"))
    assert form_in(answer, f"{PAGE}/files").alert.startswith("b.zip: The file is a zip")
    assert count(course, AddedFile.id) == 0
    add(staff, ("a.cu", b"int a;"), ("again.cu", b"int a;"))
    add(staff, ("a.cu", b"int a;"))
    assert count(course, AddedFile.id) == 1


@on_sqlite
def test_one_form_sent_with_another_file_adds_that_too(course, staff):
    form = form_in(staff.get(PAGE), f"{PAGE}/files")
    for data in (b"int a;", b"int b;"):
        form.send(staff, file=(BytesIO(data), "a.cu"))
    assert count(course, AddedFile.id) == 2


@on_sqlite
def test_a_short_exercise_says_so(course, staff, ann):
    for student in (ann, builders.person(course, "bob")):
        builders.graded(course, student, builders.report())
    builders.post_form(staff, "/staff/similarity/add/run", page="/staff/similarity/add")
    carry_out(course, "add")
    assert "so short that honest ones look alike" in words(page := staff.get("/staff/similarity/add"))
    assert "Flagged (0)" in page.text


def test_an_erased_student_leaves_the_pairs_the_fingerprints_and_the_notes(course, staff, bob):
    run(course, staff)
    review(staff, address := listed(staff)["ann and bob"], message="Ask both.")
    other = next(each for title, each in listed(staff, "Not flagged").items() if "bob" not in title)
    review(staff, other, message="Not as clear as bob's.")
    erase(course.database, BY_STAFF, bob)
    assert staff.get(address).status_code == 404
    assert [
        name for name in ("Flagged", "Not flagged", "With a note") if "bob" in staff.get(f"{PAGE}?list={name}").text
    ] == []
    assert count(course, StoredWork.id) == 7
    assert count(course, StoredReview.id) == 1
