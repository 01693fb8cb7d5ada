"""Whom a file of teams names, and the commands."""

import json

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.lms.teams import read_teams
from grader.roster import team_import
from tests.support import builders, teams

pytestmark = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def run(course, monkeypatch):
    monkeypatch.setenv("WARPGRADE_HOME", str(course.settings.home))
    return lambda line: CliRunner().invoke(main, line.split())


def matched(course, text):
    with course.database.reading() as session:
        found = team_import.match(session, "add", read_teams(text.encode()))
    return {student.login: name for student, name in found.wanted.items()}, [each.message for each in found.problems]


def test_a_row_is_matched_by_whatever_the_roster_knows(course):
    roster = "login,name,email,student id\nann,Ann Lee,al@example.edu,\nbo,Bo Ng,,s2\ncy,Cy Oh,,\n"
    builders.enrol(course, roster)
    rows = '"Lee, Ann",,al@example.edu,A\n"Ng, Bo",s2,,A\n"Oh, Cy",,cy@example.edu,B\n"Else, Someone",,x,\n'
    assert matched(course, f"name,user_id,login_id,group_name\n{rows}") == ({"ann": "A", "bo": "A", "cy": "B"}, [])
    assert "fits several people: ann and bo" in matched(course, "login,email,team\nbo,al@example.edu,A\n")[1][0]
    assert "several groups" in matched(course, "members,team\nann,A\nal@example.edu,B\n")[1][0]


def test_teams_with_no_name_join_no_other_and_are_named_after_nobody(course, people):
    teams.form(course, *people[:2])
    assert matched(course, "member 1,member 2\ncy,dan\n")[0] == {"cy": "Team 2", "dan": "Team 2"}
    assert matched(course, "member 1,member 2\nbob,ann\n")[0] == {"ann": "Team 1", "bob": "Team 1"}


@pytest.mark.exhaustive
def test_the_commands(course, people, run, tmp_path):
    (file := tmp_path / "teams.csv").write_text("login;team\nann;A\nbob;A\n")
    assert "done alone" in run(f"teams import vecadd {file} --yes").stderr
    assert "up to 2, formed by staff" in run("rules exercise vecadd --team-size 2 --assigned-teams").stdout
    assert "Add --yes" in run(f"teams import add {file}").stdout
    assert teams.listed(course) == {}
    run(f"teams import add {file} --yes")
    run("teams copy add vecadd --yes")
    run("teams add add cy --team A")
    assert json.loads(run("teams list add --json").stdout) == [{"name": "A", "members": ["ann", "bob", "cy"]}]
    assert run("teams list vecadd").stdout.splitlines() == ["A           ann, bob", "In no team  cy, dan"]
    assert run("teams add add dan --team A").exit_code == 2
    builders.submission(course, people[0])
    assert "Add --yes" in run("teams remove add cy").stdout
    run("teams remove add cy --yes --separate-work")
    assert teams.history(course, people[2]) == []
    run("teams clear add --yes")
    assert teams.listed(course) == {}
