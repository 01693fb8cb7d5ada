"""`warpgrade similarity`, with the real compiler."""

import json
import zipfile

import pytest
from click.testing import CliRunner

from grader.cli import main
from grader.similarity import jobs
from grader.similarity.comparison import Work
from grader.similarity.summary import Entry, Name, summarise
from tests.support.similarity import COPY, HONEST, ORIGINAL, SLUG, read, read_all, start
from worker.exercise.revision import find


def command(*arguments, status=0, **options):
    done = CliRunner().invoke(main, ["similarity", *map(str, arguments)], **options)
    assert done.exit_code == status, done.output
    return done


def flagged(pairs):
    return [(each["a"], each["b"]) for each in pairs if each["flagged"]]


@pytest.mark.slow
def test_a_download(tmp_path):
    with zipfile.ZipFile(download := tmp_path / "class.zip", "w") as archive:
        archive.writestr("ann/softmax.cu", ORIGINAL.replace("\n", "\r\n").encode("utf-16"))
        archive.writestr("bob.cu", COPY.replace(";", "", 1))
        archive.writestr("cy.cu", b"%PDF-1.4")
    found = json.loads(command(SLUG, download, "--json").stdout)
    assert flagged(found["pairs"]) == [("ann", "bob")]
    assert list(found["pairs"][0]) == ["a", "b", "score", "flagged"]
    assert found["not_compiled"] == ["bob"]
    assert [each["name"] for each in found["not_compared"]] == ["cy"]


@pytest.mark.exhaustive
def test_sources_base_code_and_an_earlier_download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"now/ann": ORIGINAL, "now/bob": HONEST[0], "now/cy": HONEST[1], "now/di": HONEST[1] + "\n"}
    for name, text in (files | {"old/ann": COPY, "web": HONEST[0], "lecture": HONEST[1]}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.cu").write_text(text)
    options = (SLUG, "now", "--earlier", "old", "--source", "web.cu", "--base", "lecture.cu")
    found = json.loads(command(*options, "--json").stdout)
    assert flagged(found["pairs"]) == []
    assert sorted(flagged(found["sources"])) == [("ann", "ann (old)"), ("bob", "web.cu")]
    assert "2 pairs flagged" in command(*options).stdout


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
def test_a_course_whose_workers_have_read_all_needs_no_compiler(course, ta, bob):
    start(course, ta)
    read_all(course)
    env = {"WARPGRADE_HOME": str(course.settings.home), "WARPGRADE_NVCC": "/dev/null/nvcc"}
    assert flagged(json.loads(command(SLUG, "--json", env=env).stdout)["pairs"]) == [("ann", "bob")]


@pytest.fixture
def no_compiler(monkeypatch):
    def read_here(sent, *_):
        yield from ((job, read("".join(job.sources.texts().values()), is_base=job.kind == "base")) for job in sent)

    monkeypatch.setattr("grader.cli.similarity.fingerprint_all", read_here)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def test_two_students_of_one_name_are_told_apart(tmp_path, no_compiler):
    sent = {"liwei_11": ORIGINAL, "bob_12": COPY, "liwei_13": HONEST[0], "cy_14": HONEST[0], "di_15": HONEST[1]}
    write(tmp_path, {f"{student}_9{student[-2:]}_softmax.cu": text for student, text in sent.items()})
    found = json.loads(command(SLUG, tmp_path, "--json").stdout)
    assert found["groups"] == []
    pairs = [(each["a"], each["b"], each["b_id"]) for each in found["pairs"] if each["flagged"]]
    assert pairs == [("cy", "liwei", "13"), ("bob", "liwei", "11")]
    assert "liwei (13)" in command(SLUG, tmp_path).stdout


def test_a_student_with_no_source_is_listed_as_not_compared(tmp_path, no_compiler):
    write(tmp_path, {"ann/softmax.cu": ORIGINAL, "bob/softmax.tar.gz": "x"})
    found = json.loads(command(SLUG, tmp_path, "--json").stdout)
    assert found["pairs"] == []
    assert [each["name"] for each in found["not_compared"]] == ["bob"]


def test_a_student_with_two_files_is_named_once(tmp_path, no_compiler):
    write(tmp_path, {"ann/softmax.cu": ORIGINAL, "ann/old.cu": HONEST[0], "bob/softmax.cu": COPY})
    assert json.loads(command(SLUG, tmp_path, "--json").stdout)["not_compiled"] == ["ann", "bob"]


def test_one_who_has_left_a_team_is_named_once_in_a_pair_and_a_group():
    def entry(text, *logins):
        job = jobs.of_file(text.encode(), find(SLUG), is_base=False)
        return Entry(tuple(map(Name, logins)), job, Work(read(text), frozenset(logins)))

    honest = [entry(text, f"honest{number}") for number, text in enumerate(HONEST[:4])]
    found = summarise([entry(ORIGINAL, "ann", "bob"), entry(ORIGINAL, "ann"), entry(COPY, "cy"), *honest])
    assert [(each.a, each.b) for each in found.pairs if each.flagged] == [("ann", "cy"), ("bob", "cy")]
    assert found.groups == (("ann", "bob", "cy"),)


def test_teammates_in_a_download_are_no_pair_and_each_is_named(tmp_path, no_compiler):
    for name, text in {"ann": ORIGINAL, "bob": ORIGINAL, "cy": COPY}.items():
        (tmp_path / f"{name}.cu").write_text(text)
    (teams := tmp_path / "teams.csv").write_text("login,team\nann,One\nbob,One\ncy,Two\n")
    found = json.loads(command(SLUG, tmp_path, "--teams", teams, "--json").stdout)
    assert sorted(map(sorted, flagged(found["pairs"]))) == [["ann", "cy"], ["bob", "cy"]]
    assert found["groups"] == []


def test_an_empty_download_is_refused(tmp_path):
    assert "holds no student's source files" in command(SLUG, tmp_path, status=2).stderr
