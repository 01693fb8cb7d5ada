"""A disk that is really full: a small one, mounted where only the test's own process sees it."""

import os
import shlex
import subprocess

import pytest

from tests.support.stack import WARPGRADE

# Root needs no user namespace, which some systems forbid.
IN_A_NAMESPACE = ["unshare", "--mount", *["--map-root-user"] * (os.geteuid() != 0)]


@pytest.fixture
def on_a_small_disk(stack):
    """Runs a shell script in which `disk` holds 4 MiB, `fill` fills it, and `warpgrade` is the command."""
    if subprocess.run([*IN_A_NAMESPACE, "true"]).returncode:
        pytest.skip("this user may not make a mount namespace")
    (stack.folder / "disk").mkdir()
    stack.add_person("ann")
    prelude = f"""
        mount -t tmpfs -o size=4m none disk
        fill() {{ cat /dev/zero >disk/filler 2>/dev/null; }}
        warpgrade() {{ timeout 60 {shlex.join(WARPGRADE)} "$@"; }}
    """

    def run(script):
        command = [*IN_A_NAMESPACE, "sh", "-c", prelude + script]
        result = subprocess.run(command, cwd=stack.folder, env=stack.env, capture_output=True, text=True)
        assert "Traceback" not in result.stderr
        return result

    return run


MOVE_THE_COURSE = "cp -a home disk; export WARPGRADE_HOME=$PWD/disk/home;"
HOLD_IT_OPEN = f"""{shlex.quote(WARPGRADE[0])} -c "
import os, sqlite3
held = sqlite3.connect('disk/home/course.db')
held.execute('SELECT * FROM users').fetchall()
os._exit(0)";"""


@pytest.mark.exhaustive
@pytest.mark.parametrize("before", ["", HOLD_IT_OPEN], ids=["stopped", "killed"])
def test_serve_says_that_the_disk_is_full_and_the_course_is_whole(on_a_small_disk, before):
    script = "fill; warpgrade serve --port 0; echo status $?; rm disk/filler; warpgrade grades export; ls disk/home"
    result = on_a_small_disk(MOVE_THE_COURSE + before + script)
    assert "disk/home is full" in result.stderr
    assert result.stdout.startswith("status 2\n")
    assert "\nann," in result.stdout
    assert "tmp" not in result.stdout


def test_doctor_finds_a_full_disk(on_a_small_disk):
    result = on_a_small_disk(f"{MOVE_THE_COURSE} fill; WARPGRADE_NVCC=/missing warpgrade doctor")
    (line,) = (line for line in result.stdout.splitlines() if "for the data folder" in line)
    assert line.startswith("FAULT disk")
    assert "No space left on device" in line
    assert "Start its server" not in result.stdout


@pytest.mark.exhaustive
@pytest.mark.parametrize("room", ["0", "100K"])
def test_backup_blames_the_disk_that_it_writes_to_and_leaves_nothing(on_a_small_disk, room):
    script = f"fill; truncate -s -{room} disk/filler; warpgrade backup disk/course.zip; echo $?; ls -A disk"
    result = on_a_small_disk(script)
    assert "disk/course.zip cannot be written" in result.stderr
    assert "course.db" not in result.stderr
    assert result.stdout.split() == ["2", "filler"]
