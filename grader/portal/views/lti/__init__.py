"""The pages of LTI: those that an LMS opens, and those on which administrators and staff manage it."""

from flask import Flask

from grader.portal.views.lti import arrival, code, course, login, platforms, register, roster


def install(app: Flask) -> None:
    for views in (login, arrival, register, code, course, roster, platforms):
        app.register_blueprint(views.pages)
