import subprocess
import sys

from tests.support.stack import ROOT

TESTS = """
import pytest
from pytest import mark, param

def test_plain(): pass

@pytest.fixture
def signed_in(stack): pass

def test_served(signed_in): pass

@mark.parametrize("database", ["sqlite", "postgresql"])
def test_stored(database): pass

@mark.parametrize("database", ["postgresql"])
def test_locked(database): pass

@mark.slow
def test_long(): pass

@mark.exhaustive
def test_longer(): pass

@mark.slow
@mark.parametrize("case", ["a", param("b", marks=mark.quick)])
def test_chosen(case): pass

@mark.parametrize("case", [param("a", marks=mark.slow), "b"])
def test_mixed(case): pass
"""


def selected(tmp_path, markers):
    (tmp_path / "test_all.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--rootdir", tmp_path, tmp_path]
    listed = subprocess.check_output([*command, "--collect-only", "-q", "-m", markers], cwd=ROOT, text=True)
    return [line.partition("::test_")[2] for line in listed.splitlines() if "::" in line]


def test_a_case_on_postgresql_is_exhaustive_only_beside_its_twin(tmp_path):
    assert selected(tmp_path, "exhaustive") == ["stored[postgresql]", "longer"]


def test_quick_follows_from_fixtures_and_markers(tmp_path):
    quick = selected(tmp_path, "quick")
    assert quick == ["plain", "stored[sqlite]", "chosen[b]", "mixed[b]"]
