"""What importing the LMS's members would do: who is added, linked, asked about or dropped. It changes no role."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import Enrolment, Role, StoredAccount, User
from grader.errors import Refused
from grader.lms.roster import RowMessage
from grader.lti import contexts, linking, members
from grader.lti.members import Known
from grader.lti.messages import LmsUser
from grader.lti.models import Context, Member, Proof
from grader.roster import matching
from grader.roster.enrolling import ImportPlan, RosterChange
from worker.model.value import Value


class LmsRoster(Value):
    users: dict[int, tuple[LmsUser, ...]]
    """By context."""


@dataclass(frozen=True)
class Options:
    drop_missing: bool
    link: bool
    """The staff vouch for each user who clearly is a student that the course has already."""


@dataclass(frozen=True)
class Placement:
    """A student of a context, and their account, which may have to be made or enrolled."""

    context: Context
    lms_user: LmsUser
    account: Known
    is_linked: bool = False


class RosterPlan:
    """It makes the same few queries for a class of any size."""

    def __init__(self, session: Session, roster: LmsRoster, options: Options) -> None:
        if not any(each.role is Role.STUDENT for listed in roster.users.values() for each in listed):
            raise Refused("The LMS lists no student. Is its course published?")
        self.preview = ImportPlan("Names and Roles", [], [])
        self.users = {user.login: user for user in session.scalars(select(User).order_by(User.login))}
        self.placed: list[Placement] = []
        self.asked: list[tuple[Context, LmsUser, User]] = []
        self.new_logins: set[str] = set()
        self.vouched: set[str] = set()
        self._by_id = {user.id: user for user in self.users.values()}
        self._held = members.holders(self.users.values())
        self._stored = session.scalars(select(Member)).all()
        self._logins = set(session.scalars(select(StoredAccount.login)))
        self._unvouched = set(linking.obstacles(session, self.users.values()) if options.link else self._by_id.values())
        self._known: dict[tuple[int, str], Known] = {}
        for context_id, listed in roster.users.items():
            context = contexts.with_id(session, context_id)
            known = members.known_among(session, context.platform_id, [each.subject for each in listed])
            self._known = {(context.platform_id, subject): each for subject, each in known.items()} | self._known
            self._match(context, listed)
        self.dropped = self._absent(roster, options)
        self.preview.dropped = [RosterChange(user.login, user.name) for user in self.dropped]

    def _match(self, context: Context, listed: Sequence[LmsUser]) -> None:
        linked = {
            each.subject: Known(self._by_id[each.user_id].login, each.proof, each.is_confined)
            for each in self._stored
            if each.context_id == context.id
        }
        taken = {each.login for each in linked.values()}
        directory = matching.Directory(user for user in self.users.values() if user.login not in taken)
        alike = {each.subject: members.resembling(directory, each) for each in listed if each.subject not in linked}
        claims = Counter(user for found in alike.values() for user in found)
        arriving = {each.account.login for each in self.placed}
        for row, lms_user in enumerate(listed, 1):
            is_linked, found = lms_user.subject in linked, alike.get(lms_user.subject)
            account = linked.get(lms_user.subject) or self._known.get((context.platform_id, lms_user.subject))
            user = self.users.get(account.login) if account else None
            reason = _reason_to_skip(lms_user, user)
            if not reason and found and not (user or (account and account.login in arriving)):
                if len(found) == claims[found[0]] == 1 and self._may_vouch(lms_user, found[0]):
                    account = members.vouched_for(found[0])
                    self.vouched.add(account.login)
                else:
                    self.asked.append((context, lms_user, found[0]))
                    reason = f"may be {found[0].login}, and will wait on the LMS page to be confirmed"
            if not reason and account and not is_linked and account.login in taken:
                reason = f"has the account {account.login}, which another user of the LMS is linked to here"
            if reason:
                self.preview.skipped.append(RowMessage(row, f"{lms_user.label} {reason}."))
                continue
            placement = Placement(context, lms_user, account or self._new_account(context, lms_user), is_linked)
            taken.add(placement.account.login)
            self._known[context.platform_id, lms_user.subject] = placement.account
            self.placed.append(placement)
            self._note(placement, is_repeated=placement.account.login in arriving)

    def _may_vouch(self, lms_user: LmsUser, user: User) -> bool:
        """A whole class is confirmed with one click, so two things must agree. An email alone is asked about singly."""
        agreeing = (
            bool(lms_user.student_id) and lms_user.student_id == user.student_id,
            bool(lms_user.username) and lms_user.username in (user.login, user.canvas_login.lower()),
            bool(lms_user.email) and lms_user.email in (user.email, user.login),
            matching.has_much_the_same_name(lms_user.person, user),
        )
        return sum(agreeing) > 1 and user.enrolment is not Enrolment.REMOVED and user not in self._unvouched

    def _new_account(self, context: Context, lms_user: LmsUser) -> Known:
        login = next(each for each in members.possible_logins(context, lms_user) if each not in self._logins)
        self._logins.add(login)
        self.new_logins.add(login)
        return Known(login, Proof.CREATED)

    def _note(self, placement: Placement, *, is_repeated: bool) -> None:
        """A student in two contexts is counted once."""
        (login, proof, _), lms_user = placement.account, placement.lms_user
        if (user := self.users.get(login)) is None:
            self.preview.added += [] if is_repeated else [RosterChange(login, lms_user.name, lms_user.email)]
            return
        details = [] if placement.is_linked else [f"linked to {lms_user.label} in {placement.context.title}"]
        for name, value in members.new_details(user, proof, lms_user, self._held).items():
            details.append(f"{name.replace('_', ' ')}: {getattr(user, name) or '(none)'} → {value}")
        details += ["enrolled again"] * user.account.is_dropped
        if details:
            self.preview.changed.append(RosterChange(login, user.name, "; ".join(details)))
        elif not is_repeated:
            self.preview.unchanged += 1

    def _absent(self, roster: LmsRoster, options: Options) -> list[User]:
        """Only someone who was linked can be known to have left. A context that was not read may still have them."""
        listed = {(context_id, each.subject) for context_id, users in roster.users.items() for each in users}
        staying = {each.account.login for each in self.placed} | {user.login for _, _, user in self.asked}
        for each in self._stored:
            if each.context_id not in roster.users or (each.context_id, each.subject) in listed:
                staying.add(self._by_id[each.user_id].login)
        students = (user for user in self.users.values() if user.role is Role.STUDENT)
        absent = [user for user in students if user.enrolment is Enrolment.LISTED and user.login not in staying]
        linked = {each.user_id for each in self._stored}
        if others := [user.login for user in absent if user.id not in linked]:
            names = ", ".join(others[:20]) + ", …" * (len(others) > 20)
            self.preview.warnings.append(
                f"These students fit nobody in the LMS, and stay, but get no grades there: {names}."
            )
        return [user for user in absent if user.id in linked and options.drop_missing]


def _reason_to_skip(lms_user: LmsUser, user: User | None) -> str | None:
    if lms_user.role is None:
        return "is neither a student nor on the staff"
    if lms_user.role is not Role.STUDENT:
        return "is on the staff there, and joins by launching"
    if user and user.enrolment is Enrolment.REMOVED:
        return "was removed from this course"
    return "is on the staff here" if user and user.account.is_staff else None
