"""A mistyped WARPGRADE_HOME, with every command."""

from functools import reduce

import click
import pytest
from click.testing import CliRunner

from grader.cli import main


def every_command(group=main):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield from (f"{name} {each}" for each in every_command(command)) if isinstance(command, click.Group) else [name]


NEED_NO_COURSE = {
    "check",
    "run",
    "batch",
    "submit",
    "worker",
    "doctor",
    "exercise new",
    "exercise verify",
    "exercise gradescope",
}
MAKE_A_COURSE = {"serve", "recorder", "migrate", "restore"}
MAKE_ONE_AND_SAY_SO = {
    "user add",
    "roster import",
    "exercise publish",
    "rules course",
    "rules exercise",
    "course new",
    "admin add",
}
MAY_RUN = NEED_NO_COURSE | MAKE_A_COURSE | MAKE_ONE_AND_SAY_SO


def with_arguments(line, file):
    command = reduce(lambda group, name: group.get_command(None, name), line.split(), main)
    words = [line, "--title T" * (line == "course rename")]
    for each in command.params:
        if each.required:
            value = each.type.choices[0] if isinstance(each.type, click.Choice) else "1"
            value = str(file) if isinstance(each.type, click.Path | click.File) else value
            words.append(f"{each.opts[0]} {value}" if isinstance(each, click.Option) else value)
    return " ".join(words)


@pytest.fixture
def run(settings):
    env = {"WARPGRADE_HOME": str(settings.home), "WARPGRADE_DATABASE_URL": settings.database_url}
    return lambda line: CliRunner(env=env).invoke(main, line.split())


def test_a_command_that_needs_a_course_refuses_and_makes_none(run, settings, tmp_path):
    (file := tmp_path / "teams.csv").write_text("login,team\nann,A\n")
    assert set(every_command()) >= MAY_RUN
    needing = set(every_command()) - MAY_RUN
    assert needing >= {"grades export", "roster list", "regrade list", "rules show", "exercise list", "backup"}
    for line in needing:
        result = run(with_arguments(line, file))
        assert (result.exit_code, result.stdout) == (2, ""), line
        assert "There is no course in" in result.stderr, line
        assert run(f"{line} --help").exit_code == 0, line
    assert not settings.home.exists()


def test_a_folder_that_exists_is_not_yet_a_course(run, settings):
    settings.home.mkdir()
    assert run("grades export").exit_code == 2
    assert list(settings.home.iterdir()) == []


def test_a_command_that_makes_a_course_says_so_once(run):
    assert "Going on with a new one" in run("user add ann").stderr
    assert "new one" not in run("user add bo").stderr
    assert "ann" in run("grades export").stdout


@pytest.mark.exhaustive
@pytest.mark.parametrize("line", ["rules course --grace-days 1", "rules exercise add --draft", "exercise publish add"])
def test_the_other_commands_that_make_a_course_say_so(run, line):
    result = run(line)
    assert result.exit_code == 0
    assert "Going on with a new one" in result.stderr
