"""What staff can do about the outbox: send again, pause and resume."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader import audit
from grader.accounts.models import Account
from grader.accounts.students import ENROLLED
from grader.audit import Actor, Topic
from grader.exercises import catalogue
from grader.lti.models import Link, Member
from grader.lti.outbox.models import IS_LATEST, Score, State, lock_outboxes

_NO_LMS = "This course is connected to no LMS, so no grades are sent."
_RESTORED = "The course was restored from a backup, so the LMS may hold newer grades than it does."


def send_again(
    session: Session, actor: Actor, *, with_sent: bool = False, slug: str | None = None, student: Account | None = None
) -> str:
    """Ends every wait. `with_sent` queues the grades as changes of this moment, which no edit in the LMS stops."""
    members = select(Member.id).where(Member.user_id == student.id if student else Member.user_id.in_(ENROLLED))
    chosen = [Score.member_id.in_(members)]
    if slug:
        chosen.append(Score.link_id.in_(select(Link.id).filter_by(exercise_id=catalogue.named(session, slug).id)))
    outboxes = lock_outboxes(session)
    for outbox in outboxes:
        outbox.free_at = outbox.free_at if outbox.lease else None
    at_once = update(Score).where(*chosen).values(state=State.WAITING, failures=0, next_try_at=actor.at)
    ended = IS_LATEST & Score.state.in_([State.REFUSED, State.SENT] if with_sent else [State.REFUSED])
    anew = {"changed_at": actor.at, "tries": 0} if with_sent else {}
    statements = (at_once.filter_by(state=State.WAITING), at_once.where(ended).values(reason="", **anew))
    count = sum(len(session.scalars(each.returning(Score.id)).all()) for each in statements)
    if not count:
        return "There is nothing to send again."
    audit.record(session, actor, Topic.GRADE_RETURN, "Sent grades to the LMS again", f"Grades: {count}", student, slug)
    is_paused = any(each.paused_for for each in outboxes)
    return f"Grades that will be sent again{', once sending is resumed' if is_paused else ''}: {count}."


def pause(session: Session, actor: Actor) -> str:
    if not (outboxes := lock_outboxes(session)):
        return _NO_LMS
    if running := [each for each in outboxes if not each.paused_for]:
        audit.record(session, actor, Topic.GRADE_RETURN, "Paused sending grades to the LMS")
    for outbox in running:
        outbox.paused_for = "Staff paused it."
    return "No grades go to the LMS for now. Changes wait."


def resume(session: Session, actor: Actor) -> str:
    if not (outboxes := lock_outboxes(session)):
        return _NO_LMS
    if any(each.paused_for for each in outboxes):
        audit.record(session, actor, Topic.GRADE_RETURN, "Resumed sending grades to the LMS")
    for outbox in outboxes:
        outbox.paused_for = None
    return "Grades go to the LMS again."


def pause_restored(session: Session) -> bool:
    """Or a backup that is opened for a look would put its old grades, and zeros, over the real ones.

    False for a course with no LMS.
    """
    outboxes = lock_outboxes(session)
    for outbox in outboxes:
        outbox.paused_for, outbox.lease, outbox.free_at = _RESTORED, None, None
    return bool(outboxes)
