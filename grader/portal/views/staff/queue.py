"""The queue and the workers, for staff and for Prometheus."""

from hmac import compare_digest

from flask import Response, abort, render_template, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sqlalchemy.orm import Session

from grader import clock
from grader.delivery import status
from grader.delivery.metrics import CourseMetrics
from grader.lti.outbox.status import OutboxMetrics
from grader.portal.context import installation
from grader.portal.pages import StaffPages

pages = StaffPages("queue", __name__)


@pages.page("/queue")
def index(session: Session) -> str:
    now = clock.now()
    return render_template("staff/queue.html", queue=status.queue(session, now), now=now)


def metrics() -> Response:
    """It has a token of its own, so that a scraper holds no account's."""
    token, given = installation().settings.metrics_token, request.headers.get("Authorization", "")
    if not token or not compare_digest(given.encode(), f"Bearer {token.get_secret_value()}".encode()):
        abort(404)
    with installation().database.reading() as session:
        parts = [generate_latest(each(session, clock.now())) for each in (CourseMetrics, OutboxMetrics)]
    return Response(b"".join(parts), content_type=CONTENT_TYPE_LATEST)
