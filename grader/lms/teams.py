"""Reading a file of teams: Canvas's groups, Moodle's participants or groups, or a plain one, as CSV or XLSX."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader import logins
from grader.errors import Refused
from grader.lms.formats import USUAL_HEADERS, Lms, NotAStudent, RosterFormat, key
from grader.lms.person import Person
from grader.lms.roster import RowMessage
from grader.lms.roster.header import Header
from grader.lms.roster.limits import MAX_LENGTH
from grader.lms.roster.rows import IDENTIFIERS, BadRow, cell_text, quoted, read_row
from grader.lms.roster.table import read_table
from grader.lms.systems import canvas

FIELDS = ("team", "members", "login", "email", "student_id")
_MEMBERS = {
    f"member {number}": tuple(
        f"{word} {number}{rest}"
        for word in ("login", "email", "member", "student", "partner")
        for rest in (" login", " email", "")
    )
    for number in range(1, 13)
} | {"members": ("members", "team members", "group members", "logins", "partner", "partners")}
_HEADERS = (
    {field: headers for field, headers in USUAL_HEADERS.items() if field != "section"}
    | {
        "team": (
            *("team", "team name", "group name", "group", "groups", "team number", "group number"),
            *("team ID", "canvas_group_id", "group ID"),
        ),
        "student_id": (
            *(each for each in USUAL_HEADERS["student_id"] if each != "ID"),
            "user_id",
        ),  # That may be Canvas's.
        "canvas_id": ("canvas_user_id",),
    }
    | _MEMBERS
)
_FORMAT = Lms(
    "teams",
    RosterFormat((), _HEADERS, canvas.LMS.roster.read_name, identifiers=(*IDENTIFIERS, *_MEMBERS)),
)
_NO_TEAM = ("no group", "no groups", "not in a group", "no team", "none", "n/a", "-")


@dataclass(frozen=True)
class Member:
    row: int
    person: Person
    team: str | None
    is_unnamed: bool = False
    """The file gives the team no name, so `team` lists its members."""


@dataclass(frozen=True)
class TeamFile:
    members: tuple[Member, ...]
    """Each person once."""
    problems: tuple[RowMessage, ...]
    skipped: tuple[RowMessage, ...]
    guessed_encoding: str | None = None

    @property
    def warnings(self) -> list[str]:
        found, sizes = [], Counter(each.team for each in self.members)
        if self.guessed_encoding:
            texts = dict.fromkeys(text for each in self.members for text in (each.team, each.person.name))
            accented = "; ".join([text for text in texts if text and not text.isascii()][:5])
            found.append(
                f"The file of teams does not state its encoding, and was read as {self.guessed_encoding}"
                f"{': ' * bool(accented)}{accented}. If any name looks wrong, save the file as CSV UTF-8."
            )
        if sizes.pop(None, 0) and set(sizes.values()) == {1}:
            found.append(
                "Every team in the file has one member, and other rows name no team. "
                "If its cells are merged, write the team's name in each row."
            )
        return found


def read_teams(
    data: bytes, columns: Mapping[str, str] | None = None, encoding: str | None = None, prefix: str = ""
) -> TeamFile:
    """With a `prefix`, only groups whose names start with it are teams. Raises `Refused` for the file as a whole."""
    table = read_table(data, columns or {}, encoding, _FORMAT)
    if table.header.positions.keys().isdisjoint({"team", *_MEMBERS}):
        raise Refused(
            f"No header names a team. The headers are {', '.join(map(quoted, table.header.cells[:12]))}. "
            "Add a column 'team', or name the column that holds it."
        )
    found: dict[Person, list[Member]] = {}
    problems, skipped = [], []
    for row, cells in table.rows:
        try:
            for member in list(_members(table.header, row, cells, prefix)):
                found.setdefault(member.person, []).append(member)
        except BadRow as fault:
            problems.append(RowMessage(row, str(fault)))
        except NotAStudent as reason:
            skipped.append(RowMessage(row, str(reason)))
    members = []
    for listings in found.values():
        in_teams = {each.team.casefold(): each for each in reversed(listings) if each.team}
        if len(in_teams) > 1:
            problems.append(RowMessage(max(each.row for each in in_teams.values()), in_several(listings)))
        else:
            members.append(next(iter(in_teams.values()), listings[0]))
    if prefix and not (problems or any(each.team for each in members)):
        raise Refused(f"No group's name starts with {quoted(prefix)}.")
    problems.sort(key=lambda each: each.row)
    return TeamFile(tuple(members), tuple(problems), tuple(skipped), table.guessed_encoding)


def named(person: Person) -> str:
    return quoted(next(filter(None, (person.login, person.email, person.name, person.student_id, person.canvas_id))))


def in_several(listings: Sequence[Member]) -> str:
    names = list(dict.fromkeys(each.team for each in listings if each.team))
    return (
        f"{named(listings[0].person)} is in several groups: {', '.join(map(quoted, names[:5]))}. "
        "Leave one, or give the prefix that the teams' names start with."
    )


def _members(header: Header, row: int, cells: Sequence[str], prefix: str) -> Iterator[Member]:
    values = {field: cell_text(cells[index]) for field, index in header.positions.items() if index < len(cells)}
    if all(values.get(field) == header.cells[index] for field, index in header.positions.items()):
        return  # the header again, where two lists were pasted together
    own = {field: index for field, index in header.positions.items() if field != "team" and field not in _MEMBERS}
    names = _team_names(header, values.get("team", ""))
    if header.positions.keys().isdisjoint(_MEMBERS):
        # Moodle lists an empty group too.
        is_filled = any(values.get(field) for field in own) or any(cells[len(header.cells) :])
        people = [read_row(replace(header, positions=own), cells)] if is_filled else []
    else:
        # A form's answers have the sender's own login beside their partners'.
        texts = [values.get(field, "") for field in ("login" if "login" in own else "email", *_MEMBERS)]
        words = [word for text in (*texts, *cells[len(header.cells) :]) for word in _words(text)]
        people = [*map(_person, words)]
        if not names:
            label = " and ".join(sorted({*map(str.lower, words)}))
            yield from (Member(row, person, label, is_unnamed=True) for person in filter(None, people))
            return
    chosen: list[str | None] = [name for name in names if name.casefold().startswith(prefix.casefold())]
    for person in filter(None, people):
        for name in chosen or [None]:
            yield Member(row, person, name)


def _team_names(header: Header, text: str) -> list[str]:
    if not text.isprintable() or len(text) > MAX_LENGTH:
        raise BadRow(f"A team's name has at most {MAX_LENGTH} characters, all of them visible, unlike {quoted(text)}.")
    # Moodle's participants have all their groups in one cell.
    is_list = "team" in header.positions and key(header.cells[header.positions["team"]]) == "groups"
    return [name for name in (text.split(", ") if is_list else [text]) if name and name.casefold() not in _NO_TEAM]


def _words(text: str) -> list[str]:
    return [] if text.casefold() in _NO_TEAM else [word for word in re.split(r"\s*[,;\n]\s*", text) if word]


def _person(word: str) -> Person:
    if (login := logins.canonical(word)) is None:
        raise BadRow(f"{quoted(word)} is neither a login nor an email address.")
    return Person(email=login) if "@" in login else Person(login=login)
