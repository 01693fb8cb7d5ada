"""Warpgrade, installed as users install it, works far from its checkout."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.builders import SOURCE
from tests.support.servers import program
from tests.support.stack import ROOT

NATIVE = Path("worker/simulator/native")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that changes not yet committed are tested too."""
    git = program("git", "git")
    folder = tmp_path_factory.mktemp("repository")
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "node_modules", "tests", "build")
    shutil.copytree(ROOT, folder, dirs_exist_ok=True, ignore=unwanted)
    shutil.copy(ROOT / ".gitignore", folder)
    run(git, "init", "--quiet", cwd=folder)
    run(git, "add", ".", cwd=folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    run(git, *author, "commit", "--quiet", "--no-verify", "--message", "Snapshot", cwd=folder)
    return folder


def packed(kind, folder):
    """In the checkout, where the core is compiled already."""
    run(sys.executable, "-m", "hatchling", "build", "--target", kind, "--directory", folder / "dist", cwd=ROOT)
    return next((folder / "dist").iterdir())


@pytest.fixture(params=["wheel", *(pytest.param(kind, marks=pytest.mark.exhaustive) for kind in ("sdist", "git"))])
def requirement(request, tmp_path):
    if request.param == "git":
        return f"git+{request.getfixturevalue('repository').as_uri()}"
    return packed(request.param, tmp_path)


@pytest.mark.slow
def test_a_wheel_names_its_platform_and_holds_only_the_libraries_of_what_was_built(tmp_path):
    wheel = packed("wheel", tmp_path)
    assert wheel.name.endswith(f"-py3-none-linux_{platform.machine()}.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {Path(name).name for name in archive.namelist() if Path(name).is_relative_to(NATIVE / "build")}
    assert held == {"core-baseline.so", *["core-x86-64-v3.so"] * (platform.machine() == "x86_64")}


@pytest.mark.slow
def test_an_sdist_holds_what_the_core_is_built_from_and_nothing_built(tmp_path):
    with tarfile.open(packed("sdist", tmp_path)) as archive:
        held = {Path(*Path(name).parts[1:]) for name in archive.getnames()}
    files = {path.relative_to(ROOT) for path in (ROOT / NATIVE).rglob("*") if path.is_file()}
    assert Path("hatch_build.py") in held
    assert held & files == {path for path in files if "build" not in path.parts}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"PATH": ""}, "make is not installed"),
        ({"CXX": "no-such-g++"}, "no-such-g++ is not installed"),
        ({"CXX": "g++ -nostdinc++"}, "needs g++ 11 or later"),
    ],
)
@pytest.mark.slow
def test_a_build_names_the_tool_that_it_lacks(repository, tmp_path, settings, message):
    command = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    environment = os.environ | {"MAKEFLAGS": ""} | settings
    result = subprocess.run(command, cwd=repository, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode
    assert message in result.stderr


def test_an_installed_warpgrade_checks_serves_and_grades(requirement, stack, tmp_path):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", requirement)
    # The dependencies are borrowed, not downloaded again. That leaves the editable Warpgrade behind,
    # since Python reads no .pth file in a folder that a .pth file added.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    stack.env.pop("PYTHONPATH", None)
    stack.command, stack.cwd = (str(environment / "bin" / "warpgrade"),), tmp_path / "elsewhere"
    stack.cwd.mkdir()
    where = run(python, "-c", "import grader; print(grader.__file__)", cwd=stack.cwd, env=stack.env)
    assert where.startswith(str(packages))

    (stack.cwd / "add.cu").write_bytes(SOURCE)
    checked = stack.run("check", "add", "add.cu")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    stack.start_portal()
    assert "<h1>Sign in</h1>" in stack.http.get(stack.url).text
    assert stack.http.get(f"{stack.url}/static/portal.css").status_code == 200
    assert stack.grade("add", SOURCE).verdict == "passed"
