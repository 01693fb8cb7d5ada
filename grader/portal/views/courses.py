"""The list of one's courses."""

from flask import render_template
from sqlalchemy.orm import Session

from grader.portal.context import OTHER_SIGN_IN
from grader.portal.pages import InstallationPages

pages = InstallationPages("courses", __name__)


@pages.page("/courses")
def index(_: Session) -> str:
    return render_template("courses/index.html", other_sign_in=OTHER_SIGN_IN)
