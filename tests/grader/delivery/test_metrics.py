import pytest
from prometheus_client.parser import text_string_to_metric_families

from grader import clock
from grader.delivery.status import WorkerRegistry
from tests.support import builders
from tests.support.courses import new_course
from worker.queue.messages import Hello


@pytest.fixture
def settings(settings):
    return type(settings)(home=settings.home, database_url=settings.database_url, metrics_token="scraper")


def test_the_queue_the_verdicts_and_the_workers_are_told(course, ann, stranger):
    builders.graded(course, ann, builders.report(verdict="error", score=None))
    other = new_course(course)
    builders.submission(other, builders.person(other, "bob"), now=clock.now())
    WorkerRegistry(course.database).heard(Hello(worker="w", slots=3, card=None), clock.now())

    text = stranger.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    told = {" ".join([each.name, *each.labels.values()]): each.value for each in samples if each.value}
    assert told.pop("warpgrade_oldest_wait_seconds") > 0
    assert told.pop("warpgrade_lms_changes_unread") > 0
    assert told == {
        "warpgrade_submissions": 2,
        "warpgrade_slots": 3,
        "warpgrade_runs_waiting live": 1,
        "warpgrade_runs_finished error": 1,
        "warpgrade_workers ready": 1,
    }


@pytest.mark.parametrize("given", ["", "Bearer ", "Bearer scrape", "Bearer é"])
def test_no_other_token_is_let_in(stranger, given):
    assert stranger.get("/metrics", headers={"Authorization": given}).status_code == 404
