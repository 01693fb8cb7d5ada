import pytest

from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support import large_class


@pytest.mark.slow
def test_no_page_makes_more_queries_for_a_larger_class(tmp_path):
    def queries(students):
        with open_course(CourseSettings(home=tmp_path / str(students))) as course:
            large_class.fill(course, students, each=20)
            fetch, counts = large_class.visitor(create_app(course.installation), course), {}
            for path in large_class.PAGED + large_class.WHOLE_CLASS:
                fetch(path)
                with large_class.counting_queries() as statements:
                    fetch(path)
                counts[path] = len(statements)
            return counts

    assert queries(8) == queries(120)
