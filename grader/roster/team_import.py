"""Which students a file of teams names."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.accounts.models import User
from grader.accounts.students import Student, students
from grader.lms.person import Person
from grader.lms.roster import RowMessage
from grader.lms.teams import Member, TeamFile, in_several, named
from grader.roster.matching import Directory, is_same_person, is_someone_else
from grader.teams import editing
from grader.user_text import listed


@dataclass(frozen=True)
class Matched:
    wanted: editing.Wanted
    problems: Sequence[RowMessage] = ()
    """While there is one, nothing is imported: a team that lacked a member would leave them without a grade."""
    skipped: Sequence[RowMessage] = ()
    warnings: Sequence[str] = ()


def match(session: Session, slug: str, file: TeamFile) -> Matched:
    directory = Directory(session.scalars(select(User)))
    enrolled = {each.id: each for each in students(session)}
    problems, skipped = list(file.problems), list(file.skipped)
    listings = defaultdict[Student, list[Member]](list)
    for member in file.members:
        users, who = _candidates(directory, member.person), named(member.person)
        if len(users) > 1:
            logins = listed(sorted(user.login for user in users))
            problems.append(RowMessage(member.row, f"The row of {who} fits several people: {logins}. Correct it."))
        elif users and users[0].id in enrolled:
            listings[enrolled[users[0].id]].append(member)
        elif users and member.team:
            cause = "is on the staff" if users[0].account.is_staff else "has been dropped"
            skipped.append(RowMessage(member.row, f"{users[0].login} {cause}."))
        elif member.team:
            problems.append(RowMessage(member.row, f"{who} is not in this course. Correct it, or import the roster."))
    wanted, unnamed = dict[Student, str | None](), defaultdict[str | None, list[Student]](list)
    for student, members in listings.items():
        if len({each.team.casefold() for each in members if each.team}) > 1:
            problems.append(RowMessage(members[-1].row, in_several(members)))
        chosen = next((each for each in members if each.team), members[0])
        if chosen.is_unnamed:
            unnamed[chosen.team].append(student)
        else:
            wanted[student] = chosen.team
    wanted |= editing.with_names(session, slug, unnamed.values(), filter(None, wanted.values()))
    by_row = attrgetter("row")
    return Matched(wanted, sorted(problems, key=by_row), sorted(skipped, key=by_row), file.warnings)


def _candidates(directory: Directory, person: Person) -> list[User]:
    if person.login and "@" in person.login and not person.email:  # Many a Canvas has emails for logins.
        person = replace(person, email=person.login)
    if found := directory.identified(person):
        return [user for user in found if not is_someone_else(person, user)]
    if person.email == person.login:
        person = replace(person, login=None)
    return [user for user in directory.resembling(person) if is_same_person(person, user)]
