"""Handling a form: it acts once, overwrites nothing that its sender has not seen, and loses nothing that was typed."""

import hashlib
import json
import secrets
import textwrap
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from flask import Response, current_app, flash, g, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy.orm import Session
from werkzeug.datastructures import FileStorage

from grader import clock
from grader.errors import Conflict, Refused
from grader.portal.context import database, wants_json
from grader.portal.forms import refill, replay
from grader.portal.forms.refill import RefusedForm
from grader.portal.forms.replay import FormResult
from grader.portal.forms.versions import FormVersion
from grader.portal.staff import attachment

# Messages travel in a cookie, which holds 4 KB.
_MAX_MESSAGE = 1000


class FormPost:
    """One POST of a form."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack

    @cached_property
    def session(self) -> Session:
        """The writing transaction. It begins at first use, so do slow work before that."""
        session = self._stack.enter_context(database().writing())
        replay.claim(session, _contents(), clock.now())
        return session

    def check(self, current: FormVersion) -> None:
        """Refuse unless the form showed this version. Read it after taking the lock that the edit takes."""
        if refill.changed_names(current):
            raise Conflict(refill.STALE)


def handle(action: Callable[[FormPost], FormResult], page: str) -> ResponseReturnValue:
    """Run a form's action and answer it. `page` is the endpoint that shows the form."""
    try:
        result = once(action)
    except Refused as error:
        return _show_again(page, error)
    return _answer(page, result)


def redirect_to(endpoint: str, *messages: str, **arguments: Any) -> FormResult:
    return FormResult(location=url_for(endpoint, **arguments), messages=messages)


def once(action: Callable[[FormPost], FormResult]) -> FormResult:
    """Run the action and store its outcome in one transaction, or give the outcome of an identical, earlier send."""
    try:
        with ExitStack() as stack:
            outcome = action(post := FormPost(stack))
            replay.store(post.session, _contents(), outcome)
            return outcome
    except Refused:
        if earlier := earlier_outcome():
            return earlier
        raise


def earlier_outcome() -> FormResult | None:
    with database().reading() as session:
        return replay.outcome_of(session, _contents(), clock.now())


def _contents() -> bytes:
    """What makes two sends the same one: the id of the page's rendering, the address, every field and every file."""
    form_id = request.form.get("form_id") or g.setdefault("unique_send", secrets.token_hex(16))
    files = [_digest(file) for _, file in request.files.items(multi=True)]
    return json.dumps([form_id, request.full_path, list(request.form.items(multi=True)), files]).encode()


def _digest(file: FileStorage) -> str:
    position = file.stream.tell()
    file.stream.seek(0)
    digest = hashlib.sha256(file.stream.read()).hexdigest()
    file.stream.seek(position)
    return digest


def _answer(page: str, outcome: FormResult) -> ResponseReturnValue:
    for message in outcome.messages:
        flash(textwrap.shorten(message, _MAX_MESSAGE, placeholder=" …"))
    if outcome.location:
        return redirect(outcome.location, 303)
    if outcome.filename:
        return attachment(outcome.file, outcome.filename)
    # Not after a redirect, so that no cookie or address ever holds it.
    g.secret = outcome.secret
    return _render(page)


def _show_again(page: str, error: Refused) -> Response:
    """The form's page again, with the error and what was typed. If that page is refused too, an error page."""
    if wants_json():
        raise error
    g.returned = RefusedForm(str(error))
    try:
        return make_response(_render(page), error.status, error.headers)
    except Refused:
        del g.returned
        raise error from None


def _render(page: str) -> Response:
    names = next(current_app.url_map.iter_rules(page)).arguments
    arguments = {name: value for name, value in (request.view_args or {}).items() if name in names}
    query = request.query_string.decode(errors="replace")
    g.page_address = url_for(page, **arguments) + (query and f"?{query}")
    return make_response(current_app.view_functions[page](**arguments))
