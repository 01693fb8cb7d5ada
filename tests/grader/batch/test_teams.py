"""A group's download gives each member the group's work."""

import csv

import pytest
from click.testing import CliRunner

from grader.batch.download import read_download
from grader.batch.teams import with_teams
from grader.cli import main
from grader.errors import Refused
from grader.lms.teams import read_teams
from worker.exercise.revision import find

ONE, TWO = "__global__ void add() {}", "__global__ void add() { }"
CANVAS = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lee, Ann",11,s1,ann,,Team_1,71,
"Ng, Bo",12,s2,bo,,Team_1,71,
"Oh, Cy",13,s3,cy,,Team_2,72,
"Park, Dan",14,s4,dan,,,,
"""
EXPECTED = [("Ann Lee", "Team_1", [ONE]), ("Bo Ng", "Team_1", [ONE]), ("Cy Oh", "Team_2", [TWO])]
METADATA = """
submission_1:
  :submitters: [{":name": Ann Lee, ":sid": s1}, {":name": Bo Ng, ":sid": s2}]
submission_2:
  :submitters: [{":name": Cy Oh, ":sid": s3}]
"""
DOWNLOADS = {
    "canvas": {"team_1_12_501_add.cu": ONE, "team_2_13_502_add.cu": TWO},
    "canvas, one late": {"team_1_12_501_add.cu": ONE, "team_2_LATE_13_502_add.cu": TWO},
    "canvas, renamed since": {"warps_12_501_add.cu": ONE, "lanes_LATE_13_502_add.cu": TWO},
    "canvas, graded one by one": {"leeann_11_501_a.cu": ONE, "ngbo_12_501_a.cu": ONE, "ohcy_13_502_a.cu": TWO},
    "moodle": {"Team 1_13_assignsubmission_file/a.cu": ONE, "Team 2_11_assignsubmission_file/a.cu": TWO},
    "older moodle": {
        "Team 1-Ann Lee_5_assignsubmission_file_/a.cu": ONE,
        "Team 1-Bo Ng_6_assignsubmission_file_/a.cu": ONE,
        "Team 2-Cy Oh_7_assignsubmission_file_/a.cu": TWO,
    },
    "gradescope": {"submission_metadata.yml": METADATA, "submission_1/a.cu": ONE, "submission_2/a.cu": TWO},
    "plain": {"bo.cu": ONE, "team-2.cu": TWO},
}


def read(path, teams=CANVAS):
    download = read_download(path, revision=find("add"))
    return with_teams(download, read_teams(teams.encode())) if teams else download


def gist(download):
    return [(each.student.name, each.team, [s.handin.code[0].text for s in each.sources]) for each in download.handins]


@pytest.mark.parametrize("kind", DOWNLOADS)
def test_each_member_has_the_groups_work(make_zip, kind):
    download = read(make_zip(DOWNLOADS[kind]))
    assert gist(download) == EXPECTED
    assert download.warnings == ()


def test_gradescope_names_the_members_itself(make_zip):
    found = gist(read(make_zip(DOWNLOADS["gradescope"]), None))
    assert found == [("Ann Lee", "submission_1", [ONE]), ("Bo Ng", "submission_1", [ONE]), ("Cy Oh", "", [TWO])]


def test_canvas_groups_that_end_in_a_number_keep_their_names_and_files(make_zip):
    handins = read(make_zip(DOWNLOADS["canvas"]), None).handins
    assert [(each.student.name, each.student.id) for each in handins] == [("team_1", "12"), ("team_2", "13")]
    assert [each.sources[0].handin.code[0].path for each in handins] == ["add.cu", "add.cu"]


def test_what_fits_no_team_keeps_its_row_and_is_named(make_zip):
    download = read(make_zip({"ann.cu": ONE, "bo.cu": TWO, "dan.cu": ONE, "eve.cu": TWO}))
    assert gist(download) == [
        ("Ann Lee", "Team_1", [ONE, TWO]),
        ("Bo Ng", "Team_1", [ONE, TWO]),
        ("dan", "", [ONE]),
        ("eve", "", [TWO]),
    ]
    assert [each.rpartition(" ")[2] for each in download.warnings] == ["'eve'.", "'Team_2'."]


def test_a_members_namesake_is_not_taken_for_them(make_zip):
    download = read(make_zip({"team1_11_501_add.cu": ONE, "leeann_99_502_add.cu": TWO}))
    assert gist(download) == [*EXPECTED[:2], ("leeann", "", [TWO])]


def test_a_name_that_fits_two_teams_is_given_to_neither(make_zip):
    download = read(make_zip({"team11.cu": ONE, "x.cu": TWO}), "login,team\nann,Team 1-1\nbo,Team 11\n")
    assert [each.student.name for each in download.handins] == ["team11", "x"]


def test_a_bad_file_of_teams_is_refused_before_any_grading(make_zip):
    with pytest.raises(Refused, match="Row 3: 'ann' is in several groups"):
        read(make_zip(DOWNLOADS["plain"]), "login,team\nann,A\nann,B\n")


@pytest.mark.slow
@pytest.mark.exhaustive
def test_the_command_grades_a_group_once_and_writes_a_row_and_feedback_for_each_member(make_folder, tmp_path):
    folder = make_folder({"team1_LATE_12_501_add.cu": find("add").solution, "groups.csv": CANVAS})
    options = ["--csv", tmp_path / "s.csv", "--teams", folder / "groups.csv", "--engine", "sim"]
    result = CliRunner().invoke(main, list(map(str, ["batch", "add", folder, *options])))
    assert "Graded 1 of 1 files." in result.stderr
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [[row[name] for name in ("student", "id", "score", "late", "team")] for row in rows] == [
        ["Ann Lee", "11", "100", "yes", "Team_1"],
        ["Bo Ng", "12", "100", "yes", "Team_1"],
    ]
    assert (tmp_path / "s-feedback" / rows[1]["feedback"]).read_text().startswith("Feedback for Bo Ng")
