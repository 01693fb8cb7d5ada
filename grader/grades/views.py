"""My grades, with how each was worked out."""

from flask import Blueprint, render_template

from grader import clock
from grader.appeals import desk
from grader.comments import margin
from grader.grades.standing import standing
from grader.portal.context import account, database, signed_in
from grader.regrades import records

pages = Blueprint("grades", __name__)


@pages.get("/grades")
@signed_in
def index() -> str:
    with database().reading() as session:
        mine, appeals = standing(session, account(), clock.now()), desk.made_by(session, account())
        regrades = {notice.regrade_id: notice for notice in records.notices(session, account())}
        commented = margin.commented(session, account())
    return render_template(
        "grades/index.html", standing=mine, appeals=appeals, regrades=regrades.values(), commented=commented
    )
