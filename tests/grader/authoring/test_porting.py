"""The examples on the page about porting, the program template, and our `wb.h`."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.support import programs
from tests.support.stack import ROOT
from worker.exercise.revision import read_folder

pytestmark = pytest.mark.slow
FILES = re.findall(r"`([\w/.-]+)`:\n\n```\w+\n(.*?)```", (ROOT / "docs/porting.md").read_text(), re.S)


def checks_of(folder):
    result = CliRunner().invoke(main, ["exercise", "verify", str(folder), "--no-mutants", "--json"])
    return [(check["outcome"], check["told"]) for check in json.loads(result.stdout)["checks"]]


def written(slug, parent):
    for name, text in [*FILES, (f"{slug}/statement.md", "The task.")]:
        (parent / name).parent.mkdir(parents=True, exist_ok=True)
        (parent / name).write_text(text)
    return parent / slug


def change(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    "slug", ["extremes", *(pytest.param(slug, marks=pytest.mark.exhaustive) for slug in ("dimmer", "squares"))]
)
@pytest.mark.exhaustive
def test_each_example_verifies_without_a_warning(slug, tmp_path, verifying_here):
    assert [check for check in checks_of(written(slug, tmp_path)) if check[0] != "ok"] == []


@pytest.mark.exhaustive
def test_a_new_program_verifies_and_its_idle_files_are_named(tmp_path, verifying_here):
    folder = tmp_path / "mine"
    assert CliRunner().invoke(main, ["exercise", "new", str(folder), "--program"]).exit_code == 0
    for name in ("Makefile", "private/old.h", "data/0.raw", ".DS_Store"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("")
    checks = checks_of(folder)
    assert ("ok", "A file that only prints the solution's words does not pass.") in checks
    (warning,) = (told for outcome, told in checks if outcome != "ok")
    assert warning.startswith("Nothing uses Makefile, data/0.raw, private/old.h. ")


@pytest.mark.exhaustive
def test_a_harness_that_only_looks_for_success_is_a_fault(tmp_path, verifying_here):
    CliRunner().invoke(main, ["exercise", "new", str(folder := tmp_path / "mine"), "--program"])
    change(
        folder / "private/main.cpp",
        'for (int number : numbers) std::printf("%d\\n", number);',
        'std::puts(numbers[0] == 6 ? "Success" : "Failure");',
    )
    (folder / "harness.py").write_text(
        "def run(trial, n):\n    trial.expect_value('it', b'Success' in trial.run([2], '3').stdout, True)"
    )
    (fault,) = (told for outcome, told in checks_of(folder) if outcome == "fault")
    assert fault.startswith("A file that prints them and lets the driver go on passes.")


def test_a_folder_of_every_kind_of_file_is_copied_whole(tmp_path):
    folder = written("squares", tmp_path)
    (folder / "provided").mkdir()
    (folder / "provided/logo.png").write_bytes(b"\x89PNG\0\xff")
    (folder / "provided/old.h").write_bytes("// Übung für Größen\r\n".encode("cp1252"))
    (folder / "data/0/input.raw").write_bytes(b"1\r\n2\r\n")
    CliRunner().invoke(main, ["exercise", "new", str(tmp_path / "copy/squares"), "--from", str(folder)])
    copy = read_folder(tmp_path / "copy/squares")
    assert copy.hash == read_folder(folder).hash
    assert (copy.data, copy.provided_binary) == ({"0/input.raw": b"1\r\n2\r\n"}, {"logo.png": b"\x89PNG\0\xff"})
    assert re.fullmatch(r"// .bung f.r Gr..en\n", copy.provided["old.h"])


WB = r"""#include <wb.h>
int main(int argc, char **argv)
{
    wbArg_t args = wbArg_read(argc, argv);
    int rows, columns, count, length;
    float *table = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
    wbExport("table.raw", table, rows, columns);
    int *starts = (int *)wbImport(wbArg_getInputFile(args, 1), &count, "Integer");
    int at[] = {0, 0, 1, 2}, *order, *lengths, *firsts, *places;
    float *values;
    CSRToJDS(count - 1, starts, at, table, &order, &lengths, &firsts, &places, &values);
    wbExport("jds.csv", values, 1, 4);
    wbImage_t image = wbImport(wbArg_getInputFile(args, 2));
    wbImage_getData(image)[0] = 2;
    wbExport("out.ppm", image);
    char *text = (char *)wbImport(wbArg_getInputFile(args, 3), &length, "Text");
    wbLog(TRACE, text, length, " ", wbImage_getChannels(image));
    return !wbSolution(args, (void *)order, count - 1);
}
"""


@pytest.mark.exhaustive
def test_our_wb_header_reads_and_writes_the_labs_formats(tmp_path):
    pixels = bytes(np.arange(6, dtype=np.uint8) * 10 + 10)
    given = {"a.csv": b"1.5,2\r\n3,4\r\n", "b.raw": b"3\n0 1 4", "c.ppm": b"P6\n# a note\n2 1\n255\n" + pixels}
    for name, data in (given | {"d.txt": b"hi", "e.raw": b"2\n1\n0"}).items():
        (tmp_path / name).write_bytes(data)
    options = ["-i", "a.csv,b.raw,c.ppm,d.txt", "-t", "integral_vector", "-o", "o.raw", "-e", "e.raw"]
    report = programs.report_on(tmp_path, WB, "--", *options)
    assert (report["exit_status"], report["stdout"], report["stderr"]) == (
        0,
        "",
        "TRACE: hi2 3\nSolution is correct.\n",
    )
    assert (tmp_path / "table.raw").read_text() == "2 2\n1.5 2\n3 4\n"
    assert (tmp_path / "jds.csv").read_text() == "2,1.5,3,4\n"
    assert (tmp_path / "o.raw").read_text() == "2\n1\n0\n"
    assert (tmp_path / "out.ppm").read_bytes() == b"P6\n2 1\n255\n\xff" + pixels[1:]
