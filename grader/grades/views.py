"""My grades, with how each was worked out."""

from flask import Blueprint, render_template

from grader import clock
from grader.appeals import desk
from grader.grades.standing import standing
from grader.portal.context import account, database, signed_in

pages = Blueprint("grades", __name__)


@pages.get("/grades")
@signed_in
def index() -> str:
    with database().reading() as session:
        mine, appeals = standing(session, account(), clock.now()), desk.made_by(session, account())
    return render_template("grades/index.html", standing=mine, appeals=appeals)
