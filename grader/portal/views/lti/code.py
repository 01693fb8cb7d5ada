"""The page on which someone who is signed in makes a code, to type into a launch."""

from flask import render_template
from sqlalchemy.orm import Session

from grader import clock
from grader.lti import linking
from grader.portal.context import principal
from grader.portal.forms import FormPost, FormResult
from grader.portal.pages import InstallationPages

pages = InstallationPages("lti_code", __name__)


@pages.page("/lti/code")
def index(_: Session) -> str:
    return render_template("lti/code.html", login=principal().login, minutes=linking.CODE_LIFE.seconds // 60)


@pages.form("/lti/code", shown_by="lti_code.index")
def make(post: FormPost) -> FormResult:
    return FormResult(secret=linking.new_code(post.session, principal().login, clock.now(), principal().only_courses))
