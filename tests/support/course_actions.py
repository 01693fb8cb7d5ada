"""Everything that can change a grade, done through the services, with its choices left to the caller.

`pick` chooses one of a list: Hypothesis does so in one test, and a seeded generator in each thread of another.
"""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import func, select, true

from grader.accounts import roles, students
from grader.accounts.models import Role, User
from grader.audit import Actor
from grader.delivery import leases
from grader.errors import Refused
from grader.exercises import catalogue, removal, rulebook, teams
from grader.exercises.teams import StoredInvitation
from grader.grades import manual
from grader.marking import deductions, sheets
from grader.marking.models import StoredDeduction
from grader.regrades import service
from grader.regrades.models import StoredRegrade
from grader.roster.erasure import erase
from grader.submissions.models import Submission
from grader.teams import editing, invitations
from tests.support import builders, lab
from tests.support.builders import BY_STAFF, NOON
from worker.judge.speed import write_timing
from worker.model.timing import Compared, Measured
from worker.queue.messages import Done, Timed

DAY = timedelta(days=1)
LOGINS = ("ann", "bob", "cy", "di")
SLUGS = ("add", "lab", "vecadd")


class NothingToDo(Exception):
    """There is nothing to choose from."""


def prepare(course):
    """Three exercises, of which one has marks and a speed line, with deadlines that compete for two grace days."""
    lab.publish(course, lab.SPEED + lab.MANUAL)
    with course.database.writing() as session:
        removal.remove(session, BY_STAFF, [slug for slug in catalogue.slugs(session) if slug not in SLUGS])
    builders.enrol(course, "\n".join(["login", *LOGINS]))
    builders.person(course, "ta", Role.TA)
    builders.course_rules(course, grace_days=2)
    for days, slug in enumerate(SLUGS):
        due = NOON + (days - 2) * DAY
        builders.exercise_rules(course, slug, due=due, closes=due + 4 * DAY, late_penalty=20, team_size=3)


class Actions:
    def __init__(self, course, pick):
        self.course, self.database, self._pick, self.now = course, course.database, pick, NOON

    def attempt(self, name):
        """False if the product refused it."""
        with suppress(Refused, NothingToDo):
            getattr(self, name)()
            return True
        return False

    def pick(self, choices):
        if not (choices := list(choices)):
            raise NothingToDo
        return self._pick(choices)

    @property
    def actor(self):
        return Actor("ta", self.now)

    def _any(self, column, *conditions):
        with self.database.reading() as session:
            return self.pick(session.scalars(select(column).where(*conditions).order_by(column.desc())).all())

    def _person(self):
        with self.database.reading() as session:
            return self.pick(students.students(session, User.login != "ta"))

    def _member(self):
        with self.database.reading() as session:
            return self.pick((each, team.slug) for team in teams.find(session, true()) for each in team.members)

    def _time(self):
        return NOON + self.pick(range(-3, 7)) * DAY

    def move_clock(self):
        self.now += self.pick((DAY, 3 * DAY, timedelta(minutes=1), -2 * DAY))

    def submit(self):
        slug, practice = self.pick(SLUGS), self.pick((False, False, False, True))
        documents = {"report.pdf": lab.pdf()} if slug == "lab" else {}
        builders.submission(
            self.course, self._person(), slug=slug, now=self.now, practice=practice, documents=documents
        )

    def finish_runs(self):
        for delivery in leases.claim(self.database, self.pick((50, 1)), self.now):
            report = self.pick(
                (
                    lab.report(self.course, 2, delivery.job.revision.slug),
                    builders.failing_report(),
                    lab.report(self.course, 1, delivery.job.revision.slug),
                    builders.report(verdict="needs-review", score=None),
                    builders.report(verdict="compile-error", score=0),
                )
            )
            leases.record(self.database, [Done(lease=delivery.lease, report=report)], self.now)

    def submit_and_finish(self):
        self.submit()
        self.finish_runs()

    def submit_to_be_marked(self):
        self._submit_for("lab", lab.report(self.course), documents={"report.pdf": lab.pdf()})

    def submit_to_be_decided(self):
        self._submit_for(self.pick(SLUGS), builders.report(verdict="needs-review", score=None))

    def _submit_for(self, slug, report, **options):
        builders.submission(self.course, self._person(), slug=slug, now=self.now, **options)
        for delivery in leases.claim(self.database, 1, self.now):
            leases.record(self.database, [Done(lease=delivery.lease, report=report)], self.now)

    def finish_timing(self):
        delivery = self.pick(leases.claim_timing(self.database, 1, self.now))
        own, reference = (
            Measured(milliseconds=(each,), bytes_moved=12, copy_gb_per_second=2000, kernels=())
            for each in (self.pick((1, 1.5, 9)), 1)
        )
        timing = write_timing(delivery.job.revision.settings, "Test Card", {0: Compared(own=own, reference=reference)})
        leases.record(self.database, [Timed(lease=delivery.lease, timing=timing)], self.now)

    def regrade(self):
        with self.database.reading() as session:
            slug = self.pick(sorted(removal.in_use(session)))
        builders.regraded(self.course, slug=slug)
        self.finish_runs()

    def apply_regrade(self):
        number = self._any(StoredRegrade.id)
        with self.database.writing() as session:
            service.apply(session, self.actor, number, never_lower=self.pick((False, True)))

    def undo_regrade(self):
        number = self._any(StoredRegrade.id)
        with self.database.writing() as session:
            service.undo(session, self.actor, number)

    def discard_regrade(self):
        number = self._any(StoredRegrade.id)
        with self.database.writing() as session:
            service.discard(session, number)

    def override(self):
        person = self._person()
        with self.database.writing() as session:
            manual.override(session, self.actor, person, self.pick(SLUGS), self.pick((5, 100, 0)), "Why.")

    def remove_override(self):
        with self.database.reading() as session:
            terms = rulebook.terms_of(session, session.scalars(select(User.id).order_by(User.id)).all())
            user_id, slug = self.pick((n, s) for n, own in terms.items() for s, each in own.items() if each.override)
            person = students.with_id(session, user_id)
        with self.database.writing() as session:
            manual.remove_override(session, self.actor, person, slug)

    def decide(self):
        number = self._any(Submission.id)
        with self.database.writing() as session:
            manual.decide(session, self.actor, number, self.pick((100, 40, None)), "Why.")

    def extend(self):
        person, due = self._person(), self.pick((self._time().isoformat(), "none"))
        with self.database.writing() as session:
            rulebook.extend(session, self.actor, self.pick(SLUGS), [person], due)

    def change_exercise(self):
        name, values = self.pick(
            {
                "due": (self._time(), None),
                "closes": (self._time(), None),
                "late_penalty": (0, 50),
                "attempts": (1, None),
                "counts": ("last", "best"),
                "graded": (False, True),
                "draft": (True, False),
            }.items()
        )
        builders.exercise_rules(self.course, self.pick(SLUGS), **{name: self.pick(values)})

    def change_course(self):
        changes = ({"grace_days": 0}, {"grace_days": 3}, {"time_zone": "Pacific/Kiritimati"}, {"time_zone": "UTC"})
        builders.course_rules(self.course, **self.pick(changes))

    def publish(self):
        lab.publish(self.course, self.pick((lab.MANUAL, "", lab.SPEED + lab.MANUAL)), self.pick(SLUGS))

    def remove_exercise(self):
        with self.database.writing() as session:
            removal.remove(session, self.actor, [self.pick(SLUGS)])

    def mark(self):
        number, ta = self._any(Submission.id), builders.account_of(self.course, "ta")
        with self.database.writing() as session:
            sheet = sheets.lock(session, ta, "lab", number)
            keys = [deductions.key(each) for each in sheet.lines[0].offered[: self.pick((1, 2))]]
            sheets.save(session, self.actor, sheet, {"Report": sheets.Choices(keys), "Style": sheets.Choices()})

    def release_marks(self):
        lab.release(self.course)

    def change_deduction(self):
        number = self._any(StoredDeduction.id, StoredDeduction.points > 0)
        with self.database.writing() as session:
            deductions.change(session, self.actor, "lab", number, f"Reason {number}", self.pick((9, 2)))

    def set_team(self):
        slug, members = self.pick(SLUGS), [self._person(), self._person()]
        with self.database.writing() as session:
            wanted = editing.in_one_team(session, slug, members, self.pick(("Red", "Blue")))
            editing.change(session, self.actor, slug, wanted, separate_work=self.pick((False, True)))

    def take_out_of_team(self):
        person, slug = self._member()
        with self.database.writing() as session:
            wanted = editing.in_no_team(session, slug, [person])
            editing.change(session, self.actor, slug, wanted, separate_work=self.pick((True, False)))

    def form_team(self):
        slug, sender, invitee = self.pick(SLUGS), self._person(), self._person()
        with self.database.writing() as session:
            invitations.invite(session, sender, slug, invitee.login, self.now)
            number = session.scalar(select(func.max(StoredInvitation.id)).filter_by(sender_id=sender.id))
        with self.database.writing() as session:
            offer = invitations.lock_offer(session, invitee, slug, number, self.now)
            invitations.accept(session, slug, offer, self.now)

    def leave_team(self):
        person, slug = self._member()
        with self.database.writing() as session:
            invitations.leave(session, person, slug, self.now)

    def import_roster(self):
        absent = self.pick(LOGINS)
        builders.enrol(self.course, "\n".join(["login", *(each for each in (*LOGINS, "eve") if each != absent)]))

    def change_role(self):
        person = self._person()
        with self.database.writing() as session:
            roles.change(session, self.actor, person, Role.STUDENT if person.is_staff else Role.TA)

    def remove_person(self):
        person = self._person()
        with self.database.writing() as session:
            roles.remove(session, self.actor, person)

    def erase(self):
        erase(self.database, self.actor, self._person())


NAMES = [name for name in vars(Actions) if name[0] != "_" and name not in ("attempt", "pick", "actor")]
