"""`warpgrade submit` and the page's curl line, against a running portal."""

import json
import re
import shlex
import signal
import stat
import subprocess
from datetime import timedelta
from html import unescape

import pytest
from click.testing import CliRunner

from grader import clock
from grader.cli import main
from grader.grades import manual
from tests.support import builders
from tests.support.builders import SOURCE, exercise_file
from tests.support.handins import notebook, write
from tests.support.servers import free_port, program

RACY = exercise_file("sync-correctness", "starter.cu").replace("\n", " // ü\n", 1)


@pytest.fixture
def warpgrade(tmp_path):
    def run(command, slug, data, *options):
        (tmp_path / "my kernel.cu").write_bytes(data)
        arguments = [command, slug, str(tmp_path / "my kernel.cu"), *options]
        return CliRunner().invoke(main, arguments, env={"XDG_CONFIG_HOME": str(tmp_path / "config")})

    return run


@pytest.fixture
def named(served):
    return "--url", f"{served.url}/exercises/add", "--token", served.new_token()


@pytest.mark.exhaustive
def test_it_prints_what_check_prints(warpgrade, named):
    data = RACY.replace("\n", "\r\n").encode("utf-16")
    submitted, checked = (
        warpgrade("submit", "sync-correctness", data, *named),
        warpgrade("check", "sync-correctness", data),
    )
    assert "data race" in checked.stdout
    assert (submitted.exit_code, submitted.stdout) == (1, checked.stdout)
    assert re.search(r"Received as submission \d+: http.*Your grade for sync-correctness: \d+", submitted.stderr, re.S)


@pytest.mark.exhaustive
@pytest.mark.parametrize("form", ["folder", "files", "notebook"])
def test_several_files_print_what_check_prints(form, named, served, tmp_path):
    """The exercise `vecadd` names no file, so it takes the header that the answer includes."""
    header = exercise_file("vecadd", "mistakes/no-bounds-check.cu")
    sources = {"mine.cu": '#include "lib/kernels.cuh"\n', "lib/kernels.cuh": header}
    folder = write(tmp_path / "lab", sources | {"a.out": bytes(70 << 20), "old.h": ""})
    (tmp_path / "lab.ipynb").write_bytes(notebook(*(f"%%writefile {name}\n{text}" for name, text in sources.items())))
    paths = {"folder": [folder], "files": [folder / name for name in sources], "notebook": [tmp_path / "lab.ipynb"]}
    environment = {"XDG_CONFIG_HOME": str(tmp_path / "config")}
    submitted = CliRunner().invoke(main, ["submit", "vecadd", *map(str, paths[form]), *named], env=environment)
    assert submitted.exit_code == 1
    assert re.search(r"kernels\.cuh:\d+: .*\[out-of-bounds\]\n +\d+ \| c\[i\] =", submitted.stdout)
    assert ("does not take it: old.h" in submitted.stderr) == (form == "folder")
    if form != "files":
        assert CliRunner().invoke(main, ["check", "vecadd", str(*paths[form])]).stdout == submitted.stdout


@pytest.mark.exhaustive
def test_the_portal_is_remembered_privately_and_its_token_goes_to_no_other(warpgrade, named, served, tmp_path):
    assert "--url" in warpgrade("submit", "add", SOURCE).stderr
    assert warpgrade("submit", "add", SOURCE, *named).exit_code == 0
    assert stat.S_IMODE((tmp_path / "config/warpgrade/submit.json").stat().st_mode) == 0o600
    assert "Give --token" in warpgrade("submit", "add", SOURCE, "--url", f"http://127.0.0.1:{free_port()}").stderr
    assert "not valid" in warpgrade("submit", "add", SOURCE, "--token", "wg_mistyped").stderr
    result = warpgrade("submit", "add", SOURCE, "--run", "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["score"], [case["hidden"] for case in report["cases"]]) == (0, None, [False] * 2)
    assert len(served.api("GET", "submissions", named[-1]).json()) == 1


@pytest.mark.exhaustive
def test_a_resend_says_so_and_gives_the_staffs_decision_and_the_late_penalty(warpgrade, stack):
    stack.env["WARPGRADE_REDIS_URL"] = f"redis://127.0.0.1:{free_port()}"  # Nothing listens, so nothing is graded.
    ann = stack.add_person("ann")
    with stack.course() as course:
        builders.exercise_rules(course, due=clock.now() - timedelta(hours=1), late_penalty=10, attempts=1)
        number = builders.graded(course, ann, builders.report(verdict="needs-review", score=None), now=clock.now())
        with course.database.writing() as session:
            manual.decide(session, builders.BY_STAFF, number, 90, "Read by hand")
        token = builders.bearer(course, ann)["Authorization"].split()[1]
    stack.start_portal()
    result = warpgrade("submit", "add", SOURCE, "--url", stack.url, "--token", token)
    assert result.stdout == "The staff have given this submission 90 of 100 points.\n  Read by hand\n"
    assert result.exit_code == 1
    for told in (f"submission {number}:", "not submitted again", "worth 81 of 100", "Attempts used: 1 of 1"):
        assert told in result.stderr


def test_a_refusal_is_one_line_with_its_cause(warpgrade, named):
    for slug, data, options, cause in (
        ("a/b", SOURCE, (), "nothing at this address"),
        ("nope", SOURCE, (), "This course has: add"),
        ("add", b"PK\x03\x04", (), "damaged or cut short"),
        ("add", b"x" * 300_000, (), "256 KiB"),
        ("add", SOURCE, ("--url", f"http://127.0.0.1:{free_port()}"), "Cannot reach"),
        ("add", SOURCE, ("--url", "course.example"), "https://HOST"),
        ("add", SOURCE, ("--token", "“wg_x”"), "Copy it again"),
    ):
        result = warpgrade("submit", slug, data, *named, *options)
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr.splitlines()[-1]


@pytest.mark.exhaustive
def test_it_waits_out_a_restart_and_ctrl_c_loses_nothing(stack, tmp_path):
    port = str(free_port())
    stack.env |= {"XDG_CONFIG_HOME": str(tmp_path), "WARPGRADE_REDIS_URL": f"redis://127.0.0.1:{free_port()}"}
    stack.start_portal("--port", port)
    (tmp_path / "add.cu").write_bytes(SOURCE)
    command = (*stack.command, "submit", "add", str(tmp_path / "add.cu"), "--url", stack.url, "--token")
    patient, impatient = (stack.spawn(*command, stack.new_token()) for _ in range(2))
    for each in (patient, impatient):
        each.wait_for("Waiting in the queue")
    assert impatient.stop(signal.SIGINT) == 2
    assert "Your work is stored" in impatient.output
    stack.portal.stop()
    del stack.env["WARPGRADE_REDIS_URL"]
    stack.start_portal("--port", port)
    assert patient.popen.wait(120) == 0


def test_the_curl_line_on_the_page_works_as_it_stands(served, tmp_path):
    ann, http = served.add_person("ann"), served.http
    token = re.search(r'name="csrf_token" value="([^"]+)"', http.get(f"{served.url}/login").text)[1]
    http.post(f"{served.url}/login", {"login": "ann", "password": builders.PASSWORD, "csrf_token": token})
    line = unescape(re.search(r'id="curl">curl (.*?)</code>', http.get(f"{served.url}/exercises/add").text)[1])
    with served.course() as course:
        secret = builders.bearer(course, ann)["Authorization"].split()[1]
    (tmp_path / "add.cu").write_bytes(SOURCE)
    command = [program("curl", "curl"), "--noproxy", "*", *shlex.split(line.replace("TOKEN", secret))]
    answer = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    assert served.report(json.loads(answer.stdout)["id"], secret).verdict == "passed"


@pytest.mark.exhaustive
def test_a_file_grades_the_same_however_it_was_saved(served):
    token, chinese = served.new_token(), RACY.replace("ü", "前缀和乗")
    saved = {
        "clean": RACY.encode(),
        "BOM and CRLF": RACY.replace("\n", "\r\n").encode("utf-8-sig"),
        "Notepad's UTF-16": RACY.replace("\n", "\r\n").encode("utf-16"),
        "Latin-1, no final newline": RACY.rstrip().encode("latin-1"),
        "GBK": chinese.encode("gbk"),
    }
    numbers = {name: served.submit("sync-correctness", data, token) for name, data in saved.items()}
    reports = {name: served.report(number, token) for name, number in numbers.items()}
    race = next(finding for finding in reports["clean"].findings if finding.race)
    assert "int left" in RACY.split("\n")[race.line - 1]
    assert reports == dict.fromkeys(saved, reports["clean"])
