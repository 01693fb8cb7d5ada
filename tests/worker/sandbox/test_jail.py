"""What stands in for Landlock. The tests of the Gradescope zip send students' code through it."""

import os
from pathlib import Path

import pytest

from worker.sandbox import jail as jails
from worker.sandbox.folders import job_folder
from worker.sandbox.policy import MIB, Policy, Privilege, system_libraries
from worker.sandbox.process import confine

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a jail")


@pytest.fixture(scope="module")
def jail(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "real").mkdir()
    (folder / "real/allowed").write_text("allowed\n")
    (folder / "link").symlink_to(folder / "real")
    (folder / "secret").write_text("secret\n")
    libc = [path for each in system_libraries() for path in each.glob("libc.so.*")]
    jails.build(folder / "jail", [Path("/bin/sh"), *libc, folder / "link/allowed"])
    jails.furnish(folder / "jail")
    return folder / "jail"


@pytest.fixture
def job(jail):
    with job_folder(jail) as root:
        yield root


def succeeds(script, folder, jail, **options):
    policy = jails.jailed(Policy(folder, (), 5, 256 * MIB, privileges=Privilege.PROCESSES), jail, **options)
    with confine(["/bin/sh", "-c", script], policy, sandboxed=True) as shell:
        return shell.wait(60) == 0


def test_it_reads_what_the_jail_was_given_and_nothing_else(jail, job):
    assert succeeds(f": < {jail.parent}/link/allowed", job / "a", jail)
    assert not succeeds(f": < {jail.parent}/secret", job / "a", jail)
    assert not succeeds(": < ../../../../secret", job / "a", jail)
    assert not succeeds(": < /proc/self/environ", job / "a", jail)


def test_it_writes_only_in_its_folder(jail, job):
    assert succeeds('echo made > "$HOME/own"', job / "a", jail)
    assert (job / "a/own").read_text() == "made\n"
    for path in ("../beside", "../../above", "/top", f"{jail.parent}/link/allowed", "/proc/cpuinfo"):
        assert not succeeds(f"echo changed >> {path}", job / "a", jail), path


def test_the_processes_of_a_job_cannot_read_each_others_files(jail, job):
    (job / "a").mkdir()
    (job / "a/private").write_text("private\n")
    assert succeeds(": < private", job / "a", jail)
    assert not succeeds(": < ../a/private", job / "b", jail)
    assert succeeds(": < ../a/private", job / "judge", jail, is_trusted=True)
    assert not succeeds(f": < {jail.parent}/secret", job / "judge", jail, is_trusted=True)
