"""The HTTP API. It knows people by their tokens and never by cookies, so it needs no CSRF token."""

from flask import Blueprint, g, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import BadRequest, Unauthorized

from grader import clock
from grader.accounts import tokens
from grader.portal.context import account, csrf, database
from grader.submissions import history, intake

routes = Blueprint("api", __name__, url_prefix="/api/v1")
csrf.exempt(routes)


@routes.before_request
def _identify() -> None:
    given, challenge = request.authorization, WWWAuthenticate("bearer")
    if given is None or given.type != "bearer" or not given.token:
        raise Unauthorized("Send your API token as `Authorization: Bearer TOKEN`.", www_authenticate=challenge)
    with database().reading() as session:
        owner = tokens.owner(session, given.token)
    if owner is None:
        raise Unauthorized("This API token is not valid. Ask the course staff for one.", www_authenticate=challenge)
    g.account = owner


@routes.post("/exercises/<slug>/submissions")
def submit(slug: str) -> ResponseReturnValue:
    file = request.files.get("file")
    if file is None:
        raise BadRequest("Send the source as a file in the multipart field `file`, as `curl -F file=@kernel.cu` does.")
    upload = intake.Upload(file.read(), file.filename or "")
    with database().writing() as session:
        submission_id = intake.submit(session, account(), slug, upload, clock.now())
    return {"id": submission_id}, 202, {"Location": url_for("api.show", submission_id=submission_id)}


@routes.get("/submissions/<id:submission_id>")
def show(submission_id: int) -> ResponseReturnValue:
    with database().reading() as session:
        receipt, report = history.result(session, account(), submission_id)
    return {"id": receipt.id, "state": receipt.state, "report": report.model_dump(mode="json") if report else None}
