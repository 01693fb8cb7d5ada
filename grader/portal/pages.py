"""The blueprints that views are declared on.

    pages = StaffPages("settings", __name__)

    @pages.page("/settings")
    def show(session: Session) -> str:
        return render_template("staff/settings.html", rules=rulebook.course_rules(session))

    @pages.form("/settings", shown_by="settings.show")
    def save(post: FormPost) -> FormResult:
        post.check(versions.course(rulebook.lock_course(post.session).rules))
        ...
        return redirect_to("settings.show", "Saved.")

The template draws the form with the `form` macro of parts.html.
"""

from collections.abc import Callable
from functools import partial, wraps

from flask import Blueprint
from flask.typing import ResponseReturnValue

from grader.errors import Forbidden
from grader.portal.context import account, database, principal, require_sign_in
from grader.portal.forms.handling import handle
from grader.portal.forms.replay import FormResult

_View = Callable[..., ResponseReturnValue]


class Pages(Blueprint):
    """`page` and `form` are for people who are signed in. The views are a course's, and are given its prefix."""

    is_in_course = True

    def page(self, rule: str) -> Callable[[_View], _View]:
        """A GET view. It is given a session for reading."""

        def decorate(view: _View) -> _View:
            @wraps(view)
            def show(**arguments: object) -> ResponseReturnValue:
                with database().reading() as session:
                    return require_sign_in() or view(session, **arguments)

            return self.get(rule)(show)

        return decorate

    def form(self, rule: str, shown_by: str) -> Callable[[Callable[..., FormResult]], _View]:
        """A POST view. It is given a `FormPost`. A refusal is shown on the page of the endpoint `shown_by`."""

        def decorate(view: Callable[..., FormResult]) -> _View:
            @wraps(view)
            def receive(**arguments: object) -> ResponseReturnValue:
                return require_sign_in() or handle(partial(view, **arguments), shown_by)

            receive.__dict__["form_page"] = shown_by
            return self.post(rule)(receive)

        return decorate


class InstallationPages(Pages):
    """Its views are outside every course, and their sessions see all."""

    is_in_course = False


class AdministratorPages(InstallationPages):
    """All its views are for administrators alone."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name, url_prefix="/admin")
        self.before_request(require_sign_in)
        self.before_request(_require_administrator)


class StaffPages(Pages):
    """All its views are for TAs and instructors alone."""

    def __init__(self, name: str, import_name: str) -> None:
        super().__init__(name, import_name, url_prefix="/staff")
        self.before_request(require_sign_in)
        self.before_request(_turn_students_away)


def _turn_students_away() -> None:
    if not account().is_staff:
        raise Forbidden("This is for the course staff.")


def _require_administrator() -> None:
    if not principal().is_administrator:
        raise Forbidden("This is for the installation's administrators.")
