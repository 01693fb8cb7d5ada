"""From the teams that there are, and where staff want some students, to what must change. Nothing here is stored."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.accounts.students import Student
from grader.exercises.teams import Team, is_enrolled
from grader.user_text import counted


@dataclass(frozen=True)
class PlannedTeam:
    old: Team | None
    """The one that it continues, and whose submissions it has."""
    name: str
    members: tuple[Student, ...]

    @property
    def is_changed(self) -> bool:
        return self.old is None or (self.old.name, self.old.members) != (self.name, self.members)

    @property
    def size(self) -> int:
        return sum(map(is_enrolled, self.members))


@dataclass(frozen=True)
class Move:
    student: Student
    old: Team | None
    new: PlannedTeam | None


@dataclass(frozen=True)
class Plan:
    teams: list[PlannedTeam]
    """Those that staff named."""
    moves: list[Move]
    """By login."""

    @property
    def summary(self) -> str:
        counts = {
            "put in a team": sum(move.old is None for move in self.moves),
            "moved": sum(bool(move.old and move.new) for move in self.moves),
            "taken out": sum(move.new is None for move in self.moves),
        }
        parts = [f"{counted(number, 'student')} {what}" for what, number in counts.items() if number]
        renamed = sum(bool(each.old and each.old.name != each.name) for each in self.teams)
        return ", ".join(parts + [f"{counted(renamed, 'team')} renamed"] * bool(renamed)) or "no change"


def plan(existing: Sequence[Team], wanted: Mapping[Student, str | None]) -> Plan:
    """`wanted` has a team's name, or None for no team. Other students stay where they are.

    A name continues a team only if one of its members stays, or a new Team 1 would read the old Team 1's work.
    """
    now = {member.id: team for team in existing for member in team.members}
    keys = {student.id: name and name.casefold() for student, name in wanted.items()}
    listed, names = defaultdict[str, list[Student]](list), dict[str, str]()
    for student, name in wanted.items():
        if name:
            listed[name.casefold()].append(student)
            names.setdefault(name.casefold(), name)

    def stays(member: Student, key: str) -> bool:
        return keys.get(member.id, key) == key

    kept = {team.id for team in existing if any(stays(each, team.name.casefold()) for each in team.enrolled)}
    by_name = {team.name.casefold(): team for team in existing if team.id in kept}
    planned = {}
    for key, students in listed.items():
        old, first = by_name.get(key), now.get(students[0].id)
        name = old.name if old else names[key]
        if old is None and first and {*first.enrolled} == {*students}:
            old = first  # The same people under a new name.
        members = {*students, *(each for each in (old.members if old else ()) if each.id not in keys)}
        planned[key] = PlannedTeam(old, name, tuple(sorted(members, key=lambda each: each.login)))
    moves = [Move(student, now.get(student.id), planned.get(keys[student.id] or "")) for student in wanted]
    changed = [move for move in moves if (move.new.old is None or move.new.old != move.old if move.new else move.old)]
    return Plan(list(planned.values()), sorted(changed, key=lambda move: move.student.login))
