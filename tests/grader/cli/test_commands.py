import re
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.portal.app import MAX_REQUEST_BYTES
from tests.support.builders import SOURCE
from tests.support.stack import ROOT


@pytest.fixture
def warpgrade(tmp_path):
    def run(*arguments, **settings):
        env = {f"WARPGRADE_{name}": value for name, value in ({"HOME": str(tmp_path / "home")} | settings).items()}
        return CliRunner().invoke(main, arguments, env=env)

    return run


def assert_refused(status, stderr, cause):
    assert status == 2
    assert cause in stderr
    assert stderr.count("\n") == 1


def test_help_lists_every_command(warpgrade):
    listed = re.findall(r"^  (\w+) ", warpgrade("--help").stdout, re.MULTILINE)
    assert {"check", "serve", "worker", "recorder", "user", "token", "migrate"} <= set(listed)


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("check", {"flask", "sqlalchemy", "celery"}),
        ("submit", {"flask", "sqlalchemy", "numpy"}),
        ("worker", {"flask", "sqlalchemy"}),
    ],
)
def test_a_command_imports_only_what_it_needs(command, unwanted):
    script = f"import sys, grader.cli; grader.cli.main.get_command(None, {command!r}); print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split())
    assert f"grader.cli.{command}" in imported
    assert not imported & unwanted


def test_links_and_tokens_are_alone_on_standard_output(warpgrade):
    public = {"PUBLIC_URL": "https://course.invalid/"}
    added = warpgrade("user", "add", "Ann", "--role", "ta", **public)
    assert "ann (ta)" in added.stderr
    for result in (added, warpgrade("user", "link", "ann", **public)):
        assert re.fullmatch(r"https://course\.invalid/set-password/[\w-]{43}\n", result.stdout)
    assert re.fullmatch(r"wg_[\w-]{43}\n", warpgrade("token", "ANN").output)


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["token", "nobody"], {}, "Nobody has the login 'nobody'"),
        (["user", "add", "two words"], {}, "cannot be a login"),
        (["migrate"], {"REQUIRE_GPU": "perhaps"}, "WARPGRADE_REQUIRE_GPU"),
        (["migrate"], {"PUBLIC_URL": "course.invalid"}, "WARPGRADE_PUBLIC_URL"),
        (["migrate"], {"HOME": "/dev/null/home"}, "as the data folder"),
        (["migrate"], {"DATABASE_URL": "hunter2"}, "not a database address"),
        (["migrate"], {"DATABASE_URL": "mysql://u:hunter2@host.invalid/d"}, "PostgreSQL database or an SQLite file"),
        (["migrate"], {"DATABASE_URL": "sqlite://"}, "SQLite file"),
        (["migrate"], {"DATABASE_URL": "sqlite:////dev/null/d"}, "unable to open"),
        (["migrate"], {"DATABASE_URL": "postgresql://u:hunter2@/d?host=/dev/null"}, "Cannot use the database"),
        (["worker"], {"SANDBOX": "perhaps"}, "WARPGRADE_SANDBOX"),
        (["worker"], {}, "WARPGRADE_REDIS_URL is not set"),
        (["recorder"], {}, "WARPGRADE_REDIS_URL is not set"),
        (["recorder"], {"REDIS_URL": "amqp://u:hunter2@host.invalid"}, "not a Redis address"),
        (["serve", "--port", "0"], {"NVCC": "/dev/null/nvcc"}, "nvcc"),
    ],
)
def test_wrong_use_gets_one_line_with_its_cause_and_no_password(warpgrade, arguments, settings, cause):
    if arguments[0] in ("token", "user"):
        warpgrade("migrate")
    result = warpgrade(*arguments, **settings)
    assert_refused(result.exit_code, result.stderr, cause)
    assert "hunter2" not in result.output


def test_a_taken_port_is_named(stack):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = stack.run("serve", "--port", str(port))
    assert_refused(result.returncode, result.stderr, f"port {port}. Address already in use")


@pytest.mark.exhaustive
def test_serving_without_the_sandbox_warns(stack):
    stack.env["WARPGRADE_SANDBOX"] = "off"
    assert "THE SANDBOX IS OFF" in stack.start_portal().output


@pytest.mark.exhaustive
def test_a_link_and_a_token_from_the_command_line_work_on_the_running_portal(stack):
    stack.start_portal()
    assert stack.url.startswith("http://127.0.0.1:")
    link = stack.run("user", "add", "ann").stdout.strip()
    assert link.startswith(stack.url)
    assert "Set your password" in stack.http.get(link).text
    token = stack.run("token", "ann").stdout.strip()
    assert stack.submit("add", SOURCE, token) == 1
    huge = stack.api("POST", "exercises/add/submissions", token, files={"file": b"x" * 2 * MAX_REQUEST_BYTES})
    assert (huge.status_code, list(huge.json())) == (413, ["message"])
