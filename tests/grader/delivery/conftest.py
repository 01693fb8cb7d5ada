import pytest

from grader import clock
from grader.exercises import catalogue
from grader.submissions.models import Run
from tests.support.builders import SOURCE, slow_add
from tests.support.servers import eventually


@pytest.fixture
def start_stuck_job(stack):
    """Starts a job that is sure to be running when its process is stopped. Its next try passes."""

    def start(token):
        with stack.course() as course:
            with course.database.writing() as session:
                usual = catalogue.named(session, "add").revision_hash
                catalogue.publish(session, slow_add(600), clock.now())
            submission = stack.submit("add", SOURCE, token)
            eventually(lambda: stack.state(submission, token) == "running", "the job to start")
            with course.database.writing() as session:
                session.get_one(Run, submission).revision_hash = usual
        return submission

    return start
