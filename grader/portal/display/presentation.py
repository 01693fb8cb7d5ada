"""All that a page shows of one submission, such as its source with the findings on their lines."""

from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from grader import comments
from grader.accounts.models import Account
from grader.comments import Comment
from grader.portal.display import streams
from grader.portal.display.listings import Listings
from grader.portal.display.streams import StreamPicture
from grader.portal.display.warp_picture import WarpPicture, picture
from grader.submissions import history
from grader.submissions.history import SubmissionDetails
from worker.model.profile import Profile


@dataclass(frozen=True)
class Presentation(SubmissionDetails):
    code: Listings
    comments: list[Comment]

    @property
    def profile(self) -> Profile | None:
        profile = self.report.profile if self.report else None
        return profile if profile and profile.is_telling else None

    @property
    def streams(self) -> StreamPicture | None:
        if not self.report or not (case := self.report.telling_case()):
            return None
        return streams.picture(case.timeline, [each for each in self.report.findings if each.case == case.name])

    @property
    def warp_picture(self) -> WarpPicture | None:
        return picture(self.profile.worst) if self.profile and self.profile.worst else None


def present(session: Session, reader: Account, submission_id: int, run_id: int | None = None) -> Presentation:
    found = history.details(session, reader, submission_id, run_id)
    report = found.report
    if report and report.score is None and found.receipt.is_decided:
        # Their hints tell the student to wait for the staff.
        findings = tuple(each.model_copy(update={"hint": None}) for each in report.findings)
        report = report.model_copy(update={"findings": findings})
    return Presentation(
        **vars(replace(found, report=report)),
        code=Listings(found.handin.texts, report.findings if report else ()),
        comments=comments.on(session, found.receipt),
    )
