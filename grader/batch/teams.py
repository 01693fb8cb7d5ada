"""Giving a group's work to each of its members. Canvas's and Moodle's downloads do not say who they are."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from grader.batch.download import Download
from grader.batch.work import Answer, StudentWork
from grader.errors import Refused
from grader.lms.files import Submitter
from grader.lms.teams import Member, TeamFile
from grader.user_text import listed

_Clue = tuple[str, str]


def with_teams(download: Download, file: TeamFile) -> Download:
    """Whatever a team or any of its members handed in is graded for them all."""
    if file.problems:
        rows = "".join(f"\n  Row {remark.row}: {remark.message}" for remark in file.problems)
        raise Refused(f"The file of teams cannot be used, because of these rows:{rows}")
    teams, index = defaultdict[str, list[Member]](list), defaultdict[_Clue, set[str | None]](set)
    for member in file.members:
        key = member.team and member.team.casefold()
        if key:
            teams[key].append(member)
        for clue in _clues_to(member):
            index[clue].add(key)
    kinds = {kind for kind, _ in index}
    sent, handins, unknown = defaultdict[str, list[StudentWork]](list), [], []
    for handin in download.handins:
        fitting = next(filter(None, (index.get(clue) for clue in _clues_in(handin.student, kinds))), set())
        if len(fitting) == 1 and (key := next(iter(fitting))):
            sent[key].append(handin)
            continue
        handins.append(handin)
        if len(fitting) != 1:
            unknown.append(handin.student.name)
    for key, work in sent.items():
        together = _together(work, teams[key][0].team or "")
        handins += (replace(together, student=_submitter(member, work[0].student)) for member in teams[key])
    absent = [members[0].team or "" for key, members in teams.items() if key not in sent]
    remarks = {"The file of teams has no one team or student for": unknown, "Nothing was handed in by": absent}
    warnings = [f"{remark} {listed(map(repr, names))}." for remark, names in remarks.items() if names]
    handins.sort(key=lambda each: (each.student.name.casefold(), each.student))
    return replace(download, handins=tuple(handins), warnings=(*download.warnings, *file.warnings, *warnings))


def _clues_to(member: Member) -> Iterator[_Clue]:
    person, team = member.person, member.team or ""
    name = person.name or ""
    first, _, last = name.rpartition(" ")
    # An older Moodle has a copy for each member, under the group's name and theirs.
    names = (name, last + first, team + name if name else "", person.login, person.email)
    clues = [("canvas_id", person.canvas_id), ("student_id", person.student_id), ("email", person.email)]
    clues += [("exact team", _spaced(team)), ("team", _letters(team))]
    clues += [("name", _letters(each or "")) for each in names]
    return ((kind, text) for kind, text in clues if text)


def _clues_in(student: Submitter, kinds: Collection[str]) -> Iterator[_Clue]:
    """The surest first. `kinds` are those that the file of teams has."""
    yield student.id_field, student.id
    yield "email", student.email.lower()
    yield "exact team", _spaced(student.name)
    yield "team", _letters(student.name)
    if student.id_field == "canvas_id":  # The number that ends a group's name may have been taken for the id.
        yield "exact team", _spaced(f"{student.name}_{student.id}")
    if not (student.id and student.id_field in kinds):  # With another id, it is a namesake's.
        yield "name", _letters(student.name)


def _spaced(name: str) -> str:
    """Moodle writes a space for an underscore."""
    return " ".join(name.casefold().replace("_", " ").split())


def _letters(name: str) -> str:
    """Canvas keeps little else of a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _together(work: Sequence[StudentWork], team: str) -> StudentWork:
    distinct: dict[object, Answer] = {}
    for answer in sorted((answer for each in work for answer in each.sources), key=lambda each: bool(each.late)):
        distinct.setdefault(answer.contents, answer)
    return StudentWork(
        work[0].student,
        tuple(distinct.values()),
        skipped=tuple(dict.fromkeys(file for each in work for file in each.skipped)),
        late=max((each.late for each in work if each.late is not None), default=None),
        ungraded=tuple(path for each in work for path in each.ungraded),
        refusal=next((each.refusal for each in work if each.refusal), ""),
        team=team,
    )


def _submitter(member: Member, sender: Submitter) -> Submitter:
    """With the id that the download has for a student, where the file gives it."""
    person = member.person
    own_id = person.canvas_id if sender.id_field == "canvas_id" else None
    name = person.name or person.login or person.email or person.student_id or person.canvas_id
    own_id = own_id or person.student_id or (person.login if person.name else None)
    return Submitter(name or "", own_id or "", person.email or "", f"row {member.row}")
