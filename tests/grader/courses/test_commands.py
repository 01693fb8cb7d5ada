import json

import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support import builders
from tests.support.builders import SOURCE
from tests.support.courses import new_course

on_sqlite = pytest.mark.parametrize("settings", ["sqlite"], indirect=True)


@pytest.fixture
def run(course):
    env = {"WARPGRADE_HOME": str(course.settings.home), "WARPGRADE_DATABASE_URL": course.settings.database_url}
    return lambda *line, **more: CliRunner(env=env | more).invoke(main, line)


def logins(result):
    return [each["login"] for each in json.loads(result.stdout)]


def test_a_new_course_is_listed_and_commands_act_on_the_one_that_is_named(run):
    assert "/set-password/" in run("user", "add", "ann").stdout
    assert "/set-password/" in run("course", "new", "hpc", "--title", "HPC", "--instructor", "lee").stdout
    again = run("--course", "hpc", "user", "add", "ann")
    assert (again.exit_code, again.stdout) == (0, "")
    run("user", "add", "bob", WARPGRADE_COURSE="hpc")
    assert logins(run("roster", "list", "--json", WARPGRADE_COURSE="")) == ["ann"]
    assert logins(run("--course", "hpc", "roster", "list", "--json", WARPGRADE_COURSE="main")) == ["ann", "bob"]
    run("course", "rename", "main", "--slug", "gpu", "--title", "GPU")
    assert json.loads(run("course", "list", "--json").stdout) == [
        {"slug": "gpu", "title": "GPU", "archived_at": None, "instructors": [], "students": 1},
        {"slug": "hpc", "title": "HPC", "archived_at": None, "instructors": ["lee"], "students": 2},
    ]


@on_sqlite
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("course new main", "There is a course main already"),
        ("course new A/b", "cannot be a course's slug"),
        (f"course new a --title {'x' * 101}", "from 1 to 100 characters"),
        ("course new a --instructor é", "cannot be a login"),
        ("--course typo user add ann", "There is no course 'typo'"),
        ("admin remove nobody", "Nobody has the login"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, course, line, message):
    result = run(*line.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert course.installation.courses() == [course]


@on_sqlite
def test_an_administrator_comes_and_goes(run):
    assert "/set-password/" in run("admin", "add", "root").stdout
    assert "/set-password/" in run("admin", "link", "root").stdout
    assert run("admin", "list").stdout == "root\n"
    assert run("admin", "remove", "root").exit_code == 0
    assert "Nobody has the login" in run("admin", "link", "root").stderr


@pytest.mark.exhaustive
def test_submit_takes_the_course_from_the_option_or_the_address(stack, tmp_path):
    """The file has been graded already, so each command gets that report at once."""
    with stack.course() as first:
        ann = builders.person(other := new_course(first), "ann")
        token = builders.bearer(other, ann)["Authorization"].removeprefix("Bearer ")
        builders.graded(other, ann, builders.report())
    stack.start_portal()
    (file := tmp_path / "add.cu").write_bytes(SOURCE)

    def submit(*before, url=None):
        options = ["--url", url, "--token", token] if url else []
        line = [*before, "submit", "add", str(file), *options]
        return CliRunner().invoke(main, line, env={"XDG_CONFIG_HOME": str(tmp_path)})

    assert "Yours: other" in submit(url=stack.url).stderr
    page = f"{stack.url}/courses/other/exercises/add"
    for result in (submit("--course", "other", url=stack.url), submit(url=page), submit()):
        assert (result.exit_code, f"{stack.url}/courses/other/submissions/" in result.stderr) == (0, True)
