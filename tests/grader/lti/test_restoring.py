"""A course that is connected to an LMS, backed up alone and opened in a new installation."""

import pytest

from grader import clock
from grader.course import open_installation
from grader.grades import manual
from grader.lti import keys
from grader.lti.outbox.sender import Sender
from grader.portal.app import create_app
from grader.settings import CourseSettings
from grader.storage import backups
from tests.support.builders import BY_STAFF
from tests.support.lms_course import LmsCourse, other_course, signed_in_as


@pytest.mark.exhaustive
@pytest.mark.parametrize("settings", ["sqlite", "postgresql"], indirect=True)
def test_its_people_launch_as_before_and_its_unsent_grades_arrive(site, app, tmp_path):
    elsewhere = LmsCourse(app, other_course(site.course, "spring"), site.lms, site.registered).tie("dean")
    old, students = site.course.installation, [site.enrol("Ann Lee"), site.enrol("Bo Chan")]
    for student, points in zip(students, (10, 20), strict=True):
        site.open(student)
        Sender(old.database).queue()  # Ann's score waits in the outbox, and Bo's change is still unread.
        with site.course.database.writing() as session:
            manual.override(session, BY_STAFF, site.person(student).account, "add", points, "A reason.")
    backups.back_up_course(old.database, site.course.id, site.course.slug, tmp_path / "one.zip", clock.now())

    with open_installation(CourseSettings(home=tmp_path / "new", database_url=None)) as new:
        backups.restore(new.database, new.home, tmp_path / "one.zip")
        site.app = elsewhere.app = create_app(new)
        site.tool.jwks = lambda: keys.key_set(new.database, clock.now())
        assert signed_in_as(site.open(students[0]).browser) == site.person(students[0]).login
        assert "not connected" in elsewhere.open(elsewhere.enrol("Cy Dunn")).text
        (sender := Sender(new.database)).queue()
        sender.send(site.platform_id)
    assert [site.link.line_item.cell(each).grade for each in students] == [10, 20]
