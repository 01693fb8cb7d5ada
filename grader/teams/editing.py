"""How staff change teams: some students at a time, from a file, or as they are in another exercise."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader import audit
from grader.accounts import students
from grader.accounts.models import Account, User
from grader.accounts.students import Student
from grader.audit import Actor, Topic
from grader.errors import Refused
from grader.exercises import catalogue, teams
from grader.exercises.models import Exercise
from grader.exercises.teams import MAX_NAME, StoredTeam
from grader.lms.spreadsheet import write_csv
from grader.teams import membership, plans
from grader.teams.plans import Plan
from grader.teams.work import Work
from grader.user_text import counted, listed

Wanted = Mapping[Student, str | None]
"""A team's name for each student, or None for no team."""


@dataclass(frozen=True)
class Preview:
    plan: Plan
    problems: list[str]
    warnings: list[str]
    """What becomes of work that has been sent."""


def in_one_team(session: Session, slug: str, accounts: Iterable[Account], name: str = "") -> Wanted:
    """In the team with that name, which may be new. With no name, in a new one."""
    chosen, name = _students(session, accounts), " ".join(name.split())
    if len(name) > MAX_NAME or not name.isprintable():
        raise Refused(f"A team's name has at most {MAX_NAME} characters, all of them visible.")
    if outsiders := [each.login for each in chosen if not teams.is_enrolled(each)]:
        raise Refused(f"Only enrolled students can be put in a team, and not {listed(outsiders)}.")
    return dict.fromkeys(chosen, name) if name else with_names(session, slug, [chosen])


def with_names(
    session: Session, slug: str, groups: Iterable[Collection[Student]], taken: Iterable[str] = ()
) -> dict[Student, str | None]:
    """Each group as a team: under the name that it has if it is one already, or else under one not `taken`."""
    existing = {frozenset(team.enrolled): team.name for team in teams.of_exercise(session, slug)}
    unused = membership.unused_names([*existing.values(), *taken])
    named = [(group, existing.get(frozenset(group)) or next(unused)) for group in groups]
    return {student: name for group, name in named for student in group}


def in_no_team(session: Session, slug: str, accounts: Iterable[Account]) -> Wanted:
    chosen = _students(session, accounts)
    members = {member.id for team in teams.of_exercise(session, slug) for member in team.members}
    if alone := [each.login for each in chosen if each.id not in members]:
        raise Refused(f"Nothing was changed: {listed(alone)} {'are' if alone[1:] else 'is'} in no team for {slug}.")
    return dict.fromkeys(chosen)


def all_alone(session: Session, slug: str) -> dict[Student, str | None]:
    return dict.fromkeys(member for team in teams.of_exercise(session, slug) for member in team.members)


def as_in(session: Session, slug: str, source: str) -> Wanted:
    """Just the teams of another exercise. Whoever is in none there is in none here."""
    if catalogue.named(session, source).slug == slug:
        raise Refused("Choose another exercise to take the teams from.")
    copied = {member: team.name for team in teams.of_exercise(session, source) for member in team.enrolled}
    if not copied:
        raise Refused(f"{source} has no teams.")
    return all_alone(session, slug) | copied


def preview(session: Session, slug: str, wanted: Wanted, *, separate_work: bool = False) -> Preview:
    exercise = catalogue.named(session, slug)
    plan, size = plans.plan(teams.of_exercise(session, slug), wanted), exercise.rules.team_size
    if size == 1 and plan.teams:
        raise Refused(f"{slug} is done alone. First give it a team size, in its rules.")
    problems = [
        f"{team.name} would have {team.size} members, and {slug} allows {size}: {_logins(team.members)}."
        for team in plan.teams
        if team.size > size and team.is_changed
    ]
    return Preview(plan, problems, _warnings(session, exercise, plan, separate_work))


def lock(session: Session, slug: str, wanted: Wanted, *, separate_work: bool = False) -> Preview:
    exercise = catalogue.lock(session, slug)
    plan = plans.plan(teams.of_exercise(session, slug), wanted)
    membership.lock(session, exercise, wanted, [team.old.id for team in plan.teams if team.old])
    return preview(session, slug, wanted, separate_work=separate_work)


def change(session: Session, actor: Actor, slug: str, wanted: Wanted, *, separate_work: bool = False) -> Preview:
    """With `separate_work`, whoever leaves a team gives up its submissions, and takes back those sent alone."""
    seen, exercise = lock(session, slug, wanted, separate_work=separate_work), catalogue.named(session, slug)
    if seen.problems:
        raise Refused(f"Nothing was changed. {' '.join(seen.problems[:20])}")
    for user_id, team_id in _leavers(seen.plan).items() if separate_work else ():
        membership.separate_work(session, user_id, team_id)
    ids = {}
    for team in seen.plan.teams:
        if team.old:
            stored = session.get_one(StoredTeam, team.old.id)
            stored.name, stored.is_set_by_staff = team.name, True
            if team.old.name != team.name:
                detail = f"{team.old.name} → {team.name}"
                audit.record(session, actor, Topic.TEAM, f"Renamed a team in {slug}", detail, exercise=slug)
        ids[team] = team.old.id if team.old else membership.create(session, exercise, team.name, is_set_by_staff=True)
    membership.place(
        session, exercise, {move.student.id: ids[move.new] if move.new else None for move in seen.plan.moves}
    )
    for move in seen.plan.moves:
        detail = f"{move.old.name if move.old else 'No team'} → {move.new.name if move.new else 'no team'}"
        detail += ", without its submissions" * bool(separate_work and move.old)
        audit.record(session, actor, Topic.TEAM, f"Changed a student's team in {slug}", detail, move.student, slug)
    members = [each.id for team in seen.plan.teams for each in team.members]
    membership.cancel_invitations(session, exercise, {*members, *(each.id for each in wanted)})
    membership.share_work(session, exercise, {ids[move.new] for move in seen.plan.moves if move.new})
    membership.delete_empty(session, exercise.id)
    return seen


def as_csv(session: Session, slug: str) -> bytes:
    """A row for each enrolled student, which an import reads back."""
    catalogue.named(session, slug)
    names = {member.id: team.name for team in teams.of_exercise(session, slug) for member in team.members}
    rows = (
        (names.get(each.id), each.login, each.name, each.email, each.student_id, each.canvas_id)
        for each in students.students(session)
    )
    return write_csv([("team", "login", "name", "email", "student_id", "canvas_user_id"), *rows], with_bom=True)


def _students(session: Session, accounts: Iterable[Account]) -> list[Student]:
    if found := students.students(session, User.id.in_([each.id for each in accounts])):
        return found
    raise Refused("Name some students.")


def _leavers(plan: Plan) -> dict[int, int]:
    """The id of the team that each leaves, by user id."""
    return {move.student.id: move.old.id for move in plan.moves if move.old}


def _warnings(session: Session, exercise: Exercise, plan: Plan, separate_work: bool) -> list[str]:
    grown = list(dict.fromkeys(move.new for move in plan.moves if move.new))
    concerned = {*(move.student.id for move in plan.moves), *(each.id for team in grown for each in team.members)}
    work, limit, found = Work(session, exercise, concerned), exercise.rules.attempts, []
    before = {each.id: work.of(each.id) for each in (move.student for move in plan.moves)}
    for user_id, team_id in _leavers(plan).items() if separate_work else ():
        work.separate(user_id, team_id)
    for move in plan.moves:
        if move.old and (had := {each.id for each in before[move.student.id] if each.team_id == move.old.id}):
            kept = had.intersection(each.id for each in work.of(move.student.id))
            whose = f"{counted(len(had), 'submission')} of {move.old.name}"
            what = f"keeps the {whose}" if kept == had else f"gives up {len(had - kept)} of the {whose}"
            found.append(f"{move.student.login} {what}{', with the grade and the attempts used' * (kept == had)}.")
    for team in grown:
        member_ids = {each.id for each in team.members}
        history = work.together(team.old.id if team.old else None, member_ids)
        if new := [each for each in history.shared if not each.author_ids >= member_ids]:
            found.append(f"{_logins(team.members)} come to share {counted(len(new), 'earlier submission')}.")
        if limit and history.attempts_used:
            found.append(f"{team.name} starts with {counted(history.attempts_used, 'attempt')} used, of {limit}.")
    return found


def _logins(members: Iterable[Student]) -> str:
    return listed(each.login for each in members)
