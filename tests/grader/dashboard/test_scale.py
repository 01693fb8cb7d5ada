"""What a page costs, in counts that no clock and no other test can change. `make bench-dashboard` has the times."""

from contextlib import ExitStack

import pytest

from grader import clock
from grader.course import open_course
from grader.dashboard import refresh
from grader.exercises import catalogue, removal
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support import builders, large_class
from tests.support.builders import BY_STAFF, NOON

pytestmark = pytest.mark.slow
FIGURES = large_class.PAGED[:3]


def fill(course, students):
    with course.database.writing() as session:
        removal.remove(session, BY_STAFF, [slug for slug in catalogue.slugs(session) if slug not in ("add", "vecadd")])
    large_class.fill(course, students, each=6)
    return course


@pytest.fixture(scope="module")
def courses(tmp_path_factory, compiled_templates):
    """A course alone, one that is five times as large, and beside that a twin of the first. Each has its visitor."""
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setattr(clock, "now", lambda: NOON)
        small, large = (
            fill(stack.enter_context(open_course(CourseSettings(home=tmp_path_factory.mktemp("scale")))), students)
            for students in (20, 100)
        )
        found = small, large, fill(large_class.another_course(large.installation, "twin"), 20)
        apps = {each.installation: create_app(each.installation) for each in (small, large)}
        for app in apps.values():
            app.jinja_env.bytecode_cache = compiled_templates
        visited = [(each, large_class.visitor(apps[each.installation], each)) for each in found]
        for course in found:
            refresh.refresh(course.database)
        yield visited


def cost(fetch, path):
    """The statements, and the steps that SQLite took for them."""
    with large_class.counting_queries() as statements, large_class.counting_steps() as steps:
        fetch(path)
    return len(statements), len(steps)


def test_no_page_makes_more_queries_for_a_larger_class(courses):
    paths = large_class.PAGED + large_class.WHOLE_CLASS
    small, large = ({path: cost(fetch, path)[0] for path in paths} for _, fetch in courses[:2])
    assert large == small


@pytest.mark.parametrize("path", [*FIGURES, "/staff/gradebook?sort=Total", "/grades"])
def test_another_courses_rows_are_not_read(courses, path):
    (_, alone), (_, beside) = (cost(courses[each][1], path) for each in (0, 2))
    assert beside < 1.1 * alone


def test_a_result_has_one_student_worked_out_again_and_a_second_view_none(courses, monkeypatch):
    (course, fetch), worked_out, summaries = courses[1], [], refresh.summaries
    monkeypatch.setattr(refresh, "summaries", lambda session, ids: worked_out.append(ids) or summaries(session, ids))
    student = builders.account_of(course, "s00007")
    builders.graded(course, student, builders.report())
    for path in FIGURES:
        fetch(path)
    assert worked_out == [[student.id]]
