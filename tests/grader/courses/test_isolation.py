"""Every route in the URL map, as the people of another course. A new route is covered without a line here."""

import re

import pytest
from sqlalchemy import select

from grader import appeals, comments, leaderboards
from grader.accounts.models import Role
from grader.playground import programs
from grader.playground.models import Program
from grader.storage.columns import Base, InCourse
from tests.support import builders, lab, large_class, used_course
from tests.support.builders import NOON
from tests.support.courses import new_course
from tests.support.visits import Visitor, visits

on_both = pytest.mark.parametrize(
    "settings", ["sqlite", pytest.param("postgresql", marks=pytest.mark.exhaustive)], indirect=True
)
on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)

OF_THE_INSTALLATION = {
    *("courses", "workers", "form_sends", "guesses"),
    *("accounts", "api_tokens", "browser_sessions", "identities", "password_links"),
    *("lti_keys", "lti_platforms", "lti_deployments", "lti_invitations", "lti_launches", "lti_link_codes"),
}
OUTSIDE_COURSES = ("/static/", "/healthz", "/metrics", "/login", "/logout", "/set-password/", "/admin", "/lti/")
OF_THE_USED_COURSE = re.compile(rb"\bann\b|Look here|Why\?|better harness|\bWarp\b|Tidy\.|index is right|project\.zip")
FOREIGN_QUERY = "?from=1&result=1&old=1&new=1&run=1"


def course_tables():
    return [mapper.local_table for mapper in Base.registry.mappers if issubclass(mapper.class_, InCourse)]


def rows_of(course):
    """With the accounts of the people of `used_course`."""
    tables = Base.metadata.tables
    with course.installation.database.reading() as session:
        queries = [select(table).filter_by(course_id=course.id) for table in course_tables()]
        theirs = select(tables["accounts"].c.id).where(tables["accounts"].c.login.in_(["ann", "ta"]))
        queries.append(select(tables["accounts"]).where(tables["accounts"].c.id.in_(theirs)))
        for name in ("api_tokens", "browser_sessions", "identities", "password_links"):
            queries.append(select(tables[name]).where(tables[name].c.account_id.in_(theirs)))
        return [sorted(map(repr, session.execute(query))) for query in queries]


def references_across_courses(course):
    found, tables = [], course_tables()
    with course.installation.database.reading() as session:
        for table in tables:
            for key in table.foreign_key_constraints:
                if key.referred_table in tables:
                    parent = key.referred_table.alias()
                    joined = [each.parent == parent.c[each.column.name] for each in key.elements]
                    if session.execute(select(table).where(*joined, table.c.course_id != parent.c.course_id)).first():
                        found.append(key.name)
    return found


def fill(course, name):
    """Work of most kinds, by a student of that name."""
    student, ta = builders.person(course, name), builders.person(course, f"{name}-ta", Role.TA)
    builders.exercise_rules(course, due=NOON.replace(year=2199))
    builders.extension(course, student, NOON.replace(year=2199, month=6))
    first = builders.graded(course, student, builders.failing_report())
    builders.graded(course, student, builders.report(verdict="needs-review", score=None))
    builders.regraded(course, [builders.report()] * 2)
    lab.publish(course, lab.SPEED + lab.MANUAL)
    lab.mark(course, ta, lab.send(course, student), "No plot")
    lab.time_next(course, 1.5)
    builders.submission(course, student, slug="vecadd")
    with course.database.writing() as session:
        comments.write(session, ta, first, 1, "A comment.", NOON)
        appeals.ask(session, student, first, "A request.", NOON)
        leaderboards.choose_name(session, student, "The fastest")
        programs.run(session, programs.create(session, student, "A program", Program(source="//"), NOON), NOON)
    return student


@pytest.fixture
def outsiders(app, course):
    """A student, a TA and an instructor of the course `other`. Every id 1 is the first course's."""
    used_course.fill(course)
    other = new_course(course)
    lab.publish(other, lab.SPEED + lab.MANUAL)
    return [Visitor(app, other, builders.person(other, f"outside-{role}", role)) for role in Role]


@on_sqlite
def test_every_table_and_every_route_is_a_courses_unless_it_is_listed(app):
    assert set(Base.metadata.tables) - {table.name for table in course_tables()} == OF_THE_INSTALLATION
    rules = app.url_map.iter_rules()
    outside = [rule.rule for rule in rules if not app.url_map.is_endpoint_expecting(rule.endpoint, "course")]
    assert [path for path in outside if not path.startswith(OUTSIDE_COURSES)] == ["/courses"]


@on_both
def test_to_an_outsider_a_course_is_like_one_that_does_not_exist(app, course, outsiders):
    before, answered = rows_of(course), {}
    for visitor in outsiders:
        for method, path, _ in [*visits(app, course.slug), *visits(app, None)]:
            answer = visitor.open(method, path)
            if answer.status_code != 404:
                answered[method, path] = answer.location or answer.status_code
    assert answered == {
        ("GET", "/"): "/courses/other/",
        ("GET", "/account"): "/courses/other/account",
        ("GET", "/api/v1/openapi.json"): 200,
    }
    assert rows_of(course) == before
    for path in ("/courses/{}/staff", "/api/v1/courses/{}/exercises"):
        assert (
            len({builders.words(outsiders[-1].open("GET", path.format(slug))) for slug in ("main", "no", "%00")}) == 1
        )


@on_both
def test_another_courses_ids_lead_nowhere_under_ones_own(app, course, outsiders):
    before, found = rows_of(course), set()
    for visitor in outsiders:
        for method, path, has_id in visits(app, "other"):
            for address in [path] + [path + FOREIGN_QUERY] * (method == "GET"):
                answer = visitor.open(method, address)
                assert answer.status_code < 500, address
                assert method == "POST" or not OF_THE_USED_COURSE.search(answer.data), address
                if has_id and answer.status_code < 400:
                    found.add(path)
    # Erasing someone who is not there is taken for a second click.
    assert found == {"/courses/other/staff/students/1/erase"}
    assert rows_of(course) == before
    assert references_across_courses(course) == []


@pytest.mark.exhaustive
@on_sqlite
def test_the_same_visits_do_show_a_course_to_its_own_staff(app, course):
    used_course.fill(course)
    visitor = Visitor(app, course, builders.person(course, "prof", Role.INSTRUCTOR))
    answers = [visitor.open(method, path) for method, path, _ in visits(app, course.slug) if method == "GET"]
    assert sum(bool(OF_THE_USED_COURSE.search(answer.data)) for answer in answers) >= 10
    links = {link for answer in answers for link in re.findall(rb'(?:href|action|data-poll)="(/[^"]*)', answer.data)}
    assert [link for link in links if not re.match(rb"/(api/v1/)?courses/main/|/static/|/logout", link)] == []


@pytest.mark.exhaustive
@on_sqlite
def test_every_table_that_a_route_reads_has_a_condition_on_its_course(app, course):
    """Or on the id of a row, as when a relationship is followed. A search among courses is another matter."""
    used_course.fill(course)
    visitors = [
        Visitor(app, course, each)
        for each in (builders.account_of(course, "ann"), builders.person(course, "prof", Role.INSTRUCTOR))
    ]
    with large_class.counting_queries() as statements:
        for visitor in visitors:
            for method, path, _ in sorted(visits(app, course.slug), key=lambda visit: visit[0]):
                visitor.open(method, path)
    tables = "|".join(table.name for table in course_tables())
    read = [
        (each, *found)
        for each in set(statements)
        if not each.startswith("SELECT courses.")
        for found in re.findall(rf"FROM ({tables})\b(?: AS (\w+))?", each)
    ]
    assert len(read) > 100
    tied = r"\b{0}\.(\w*id|login) (=|!=|IN|NOT IN)|= {0}\.\w*id\b"
    assert [
        sql for sql, table, alias in read if not re.search(tied.format(alias or table), sql.partition("WHERE")[2])
    ] == []


@pytest.mark.exhaustive
def test_no_page_changes_when_another_course_fills(app, course, monkeypatch):
    monkeypatch.setattr("grader.clock.now", lambda: NOON)
    student = fill(course, "ann")
    visitors = [Visitor(app, course, each) for each in (student, builders.person(course, "prof", Role.INSTRUCTOR))]

    def pages():
        paths = [path for method, path, _ in visits(app, None) if method == "GET" and not path.endswith(".zip")]
        return {(n, path): builders.words(each.open("GET", path)) for n, each in enumerate(visitors) for path in paths}

    before = pages()
    fill(other := new_course(course), "bob")
    lab.publish(other, slug="theirs")
    assert pages() == before
    assert references_across_courses(course) == []


@pytest.mark.exhaustive
@on_sqlite
def test_another_courses_rows_cost_nothing(app, course):
    """In steps of SQLite's virtual machine, of which each row that is looked at takes several."""
    student = fill(course, "ann")
    visitors = [Visitor(app, course, each) for each in (student, builders.person(course, "prof", Role.INSTRUCTOR))]

    builders.person(course, "never-signed-in")

    def cost(path):
        visitors["/staff" in path].open("GET", path)  # The first visit may store figures.
        with large_class.counting_steps() as steps:
            visitors["/staff" in path].open("GET", path)
        return len(steps)

    alone = {path: cost(path) for method, path, _ in visits(app, None) if method == "GET"}
    large_class.fill(new_course(course), 400, 5)
    assert {path: (before, after) for path, before in alone.items() if (after := cost(path)) > 1.2 * before + 10} == {}
