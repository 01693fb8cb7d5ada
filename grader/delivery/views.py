"""The page of the queue and the workers."""

from flask import render_template

from grader import clock
from grader.delivery import presence
from grader.portal.context import database
from grader.portal.staff import staff_pages

pages = staff_pages("queue", __name__)


@pages.get("/queue")
def index() -> str:
    now = clock.now()
    with database().reading() as session:
        return render_template("staff/queue.html", queue=presence.queue(session, now), now=now)
