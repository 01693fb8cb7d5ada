"""Files of teams, as each LMS writes them and as people save them."""

from io import BytesIO

import pytest
from openpyxl import Workbook

from grader.errors import Refused
from grader.lms.teams import read_teams

CANVAS = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lee, Ann",11,s1,ann,Lab 1,"Größe, Inc.",71,
"Ng, Bo",12,s2,bo,Lab 1,"Größe, Inc.",71,
"Oh, Cy",13,s3,cy,Lab 2,,,
"""
MOODLE = """"First name","Last name","Email address",Groups
Ann,Lee,ann@example.edu,"Lab A, Team 1"
Bo,Ng,bo@example.edu,"Team 1, Lab B"
Cy,Oh,cy@example.edu,"Lab A"
"""
OVERVIEW = """Grouping,Group,"First name","Last name","Email address"
Project,"Team 1",Ann,Lee,ann@example.edu
Project,"Team 1",Bo,Ng,bo@example.edu
Project,"Team 2",,,
"Not in a group","No group",Cy,Oh,cy@example.edu
"""


def teams_in(data, **options):
    file = read_teams(data.encode() if isinstance(data, str) else data, **options)
    assert file.problems == ()
    return {(each.person.login or each.person.email or each.person.canvas_id): each.team for each in file.members}


def problems_in(text):
    return [(each.row, each.message) for each in read_teams(text.encode()).problems]


def as_workbook(rows):
    book, file = Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        CANVAS.encode(),
        CANVAS.replace("\n", "\r\n").encode("utf-8-sig"),
        ("Project groups\n\n" + CANVAS + CANVAS).encode("utf-16"),
        CANVAS.replace(",", ";").replace("; ", ", ").encode(),
    ],
)
def test_canvas_groups_however_they_were_saved(saved):
    assert teams_in(saved) == {"ann": "Größe, Inc.", "bo": "Größe, Inc.", "cy": None}
    first = read_teams(saved).members[0].person
    assert (first.name, first.canvas_id, first.student_id) == ("Ann Lee", "11", "s1")


def test_a_guessed_encoding_is_told_and_can_be_named():
    data = CANVAS.encode("cp1252")
    (warning,) = read_teams(data).warnings
    assert read_teams(data).members[0].team in warning
    assert teams_in(data, encoding="cp1252")["ann"] == "Größe, Inc."
    assert read_teams(data, encoding="cp1252").warnings == []


def test_canvas_import_form_may_have_ids_alone():
    assert teams_in("canvas_user_id,user_id,login_id,group_name\n92,,,A\n,,bo,A\n") == {"92": "A", "bo": "A"}


def test_moodle_participants_in_several_groups_need_a_prefix():
    assert "'ann@example.edu' is in several groups: 'Lab A', 'Team 1'" in problems_in(MOODLE)[0][1]
    expected = {"ann@example.edu": "Team 1", "bo@example.edu": "Team 1", "cy@example.edu": None}
    assert teams_in(MOODLE, prefix="team") == expected
    assert teams_in(OVERVIEW) == expected
    with pytest.raises(Refused, match="No group's name starts with 'Pair'"):
        teams_in(MOODLE, prefix="Pair")


def test_a_canvas_gradebook_with_a_column_added():
    text = 'Student,ID,SIS Login ID,Team\n    Points Possible,,,\n"Lee, Ann",11,ann,A\n"Student, Test",9,x,\n'
    assert teams_in(text) == {"ann": "A"}
    assert read_teams(text.encode()).members[0].person.student_id is None


def test_merged_cells_are_pointed_out():
    assert "merged" in read_teams(b"team,login\nA,ann\n,bo\nB,cy\n,dan\n").warnings[0]


def test_a_workbook_with_numbers_for_names():
    assert teams_in(as_workbook([("Login", "Team"), ("Ann", 1), ("bo", 1.0)])) == {"ann": "1", "bo": "1"}


@pytest.mark.parametrize(
    "text",
    [
        "team,member 1,member 2,member 3\nA,ann,bo,\n",
        'Team name,Members\nA,"ann, bo"\n',
        "team,members\nA,ann,bo\n",
        "Timestamp,Username,Partner 1,Team\nnow,ann,bo,A\nlater,bo,ann,A\n",
    ],
)
def test_a_row_for_each_team(text):
    assert teams_in(text) == {"ann": "A", "bo": "A"}


def test_headers_in_another_language_are_named():
    columns = {"team": "Gruppe", "email": "E-Mail-Adresse"}
    assert teams_in("E-Mail-Adresse;Gruppe\na@example.edu;G\n", columns=columns) == {"a@example.edu": "G"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [("ann,bo\ncy,dan\n", "No header names a login"), ("login,name\nann,Ann\n", "No header names a team")],
)
def test_a_file_that_is_not_one_of_teams_says_what_it_lacks(text, cause):
    with pytest.raises(Refused, match=cause):
        teams_in(text)


def test_each_bad_row_is_named():
    found = problems_in('login,team\nann,A\nann,B\nbo,"A\nB"\nno body,A\n')
    assert [row for row, _ in found] == [3, 4, 5]
    assert "neither a login nor" in problems_in("member 1,member 2\nann,Bo Ng\n")[0][1]
