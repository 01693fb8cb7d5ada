"""The PDFs and texts that are handed in with the code. None is served as anything that could run in our origin."""

from io import BytesIO

from flask import Response, g, request, send_file
from sqlalchemy.orm import Session

from grader.portal.context import account
from grader.portal.pages import Pages
from grader.submissions import history
from worker.model.source import UnreadableSource, decode

pages = Pages("documents", __name__)

# A browser's own viewer shows a PDF, whatever its bytes are. Anything that took it for a page would have no origin.
_POLICY = "sandbox; default-src 'none'; frame-ancestors 'self'"


@pages.page("/submissions/<id:submission_id>/documents/<name>")
def show(session: Session, submission_id: int, name: str) -> Response:
    """The name is the rubric's, and so is the type. The student chose neither."""
    data = history.document(session, account(), submission_id, name)
    is_shown = is_pdf(name) and "view" in request.args
    kind = "application/pdf" if is_pdf(name) else "application/octet-stream"
    g.policy = _POLICY
    return send_file(BytesIO(data), kind, as_attachment=not is_shown, download_name=f"{submission_id}-{name}")


def is_pdf(name: str) -> bool:
    return name.lower().endswith(".pdf")


def text_of(data: bytes) -> str | None:
    """None for one that is too long for a page."""
    try:
        return decode(data)
    except UnreadableSource:
        return None
