"""Downloads as staff rearrange them. A path through `x.zip/` is inside that zip."""

from collections import defaultdict

import pytest

from grader.lms.names import Coursework
from tests.grader.batch.conftest import read_download
from tests.support.handins import zipped
from worker.model.errors import WarpgradeError

ADA, BO, CY = "ada_101_9001_add.cu", "bo_102_9002_add.cu", "cy_103_9003_add.cu"
MOODLE = "Ann Lee_5_assignsubmission_file"


def contents(paths):
    files, zips = {}, defaultdict(list)
    for path in paths:
        outer, is_zipped, inner = path.partition(".zip/")
        if is_zipped:
            zips[f"{outer}.zip"].append(inner)
        else:
            files[path] = "__global__ void add() {}" if path.endswith(".cu") else "%PDF-1.7"
    return files | {name: zipped(contents(inner)) for name, inner in zips.items()}


def found(path, layout=None):
    return " ".join(
        f"{h.student.name}:{len(h.sources)}" for h in read_download(path, layout, work=Coursework("add", "add")).handins
    )


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ([f"submissions.zip/{ADA}", f"submissions/{ADA}", f"submissions/{BO}"], "ada:1 bo:1"),
        ([f"submissions.zip/{ADA}", f"submissions.zip/{BO}", ADA, BO], "ada:1 bo:1"),
        (["lab.zip/ann.cu", "lab.zip/bo.cu", "lab/ann.cu", "lab/bo.cu"], "ann:1 bo:1"),
        (["submissions.zip/ann.cu", "submissions.zip/bo.cu", "ann.cu", "bo.cu"], "ann:1 bo:1"),
        (["cs101.zip/ann/k.cu", "cs101.zip/bo/k.cu", "ann/k.cu", "bo/k.cu"], "ann:1 bo:1"),
        (["cs101 week 3.pdf", f"marked/{ADA}", f"marked/{BO}"], "ada:1 bo:1"),
        (["handout.pdf", f"marked/{ADA}"], "ada:1"),
        (["handout.pdf", "cs101/ann.cu", "cs101/bo.cu"], "ann:1 bo:1"),
        (["week 3.pdf", "hw3/ann.cu", "hw3/bo.cu"], "ann:1 bo:1 week 3:0"),
        ([f"mon/{ADA}", f"mon/{BO}", f"tue/{CY}"], "ada:1 bo:1 cy:1"),
        ([f"mon.zip/{ADA}", f"tue.zip/{BO}", "tue.zip/cy_103_9003_hw.zip/src/k.cu"], "ada:1 bo:1 cy:1"),
        ([ADA, BO, f"resubmitted/{CY}"], "ada:1 bo:1 cy:1"),
        ([f"ada/{ADA}", f"bo/{BO}"], "ada:1 bo:1"),
        ([f"a/{MOODLE}/k.cu", "b/Bo_6_assignsubmission_file/k.zip/k.cu"], "Ann Lee:1 Bo:1"),
        ([f"a/{MOODLE}/k.cu", f"b/{ADA}", f"b/{BO}"], "ada:1 Ann Lee:1 bo:1"),
        (["secA/ann.cu", "secA/bo.cu", "Section 2/ann/k.cu", "sec_3/cy.pdf"], "ann:1 ann:1 bo:1 cy:0"),
        (["ann/add.cu", "ann/old.cu", "ann/report.pdf"], "ann:2"),
        (["term/ann/hw1/myKernel_v2.cu", "term/ann/hw1/main.cu"], "ann:2"),
        (["ann.zip/src/kernel.cu"], "ann:1"),
        (["ann.zip/k.cu", "ann.pdf", "bo.zip/hw/k.cu", "bo.zip/hw/old.cu"], "ann:1 bo:2"),
        (["ada_101_9001_final.zip/add.cu", "ada_101_9003_starter.cu"], "ada:2"),
        (["ann/ann_a.cu", "ann/ann_b.cu", "bo/bo.cu"], "ann:2 bo:1"),
        (["ann/lab_1_2_k.cu", "bo/hw_3_4_k.cu", "cy/k.cu", "di/k.cu"], "ann:1 bo:1 cy:1 di:1"),
        (["Seck/blur.cu", "ann_section2/blur.cu", "bo/k.cu"], "ann_section2:1 bo:1 Seck:1"),
        (["cs101/solution.cu", *(f"cs101/{name}.cu" for name in ("al", "bo", "cy"))], "al:1 bo:1 cy:1 solution:1"),
        (["lab/hw1_20231.cu", "lab/hw1_20232.cu"], "hw1_20231:1 hw1_20232:1"),
        ([f"{who}/{what}.cu" for who in ("al", "bo", "cy") for what in ("blur", "sharpen")], "al:2 bo:2 cy:2"),
        (["tutorial3_ann/sum.cu", "tutorial3_bo/total.cu"], "tutorial3_ann:1 tutorial3_bo:1"),
        (["ann/sum.cu", "bo_submissions/sum.cu", "cy/sum.cu"], "ann:1 bo_submissions:1 cy:1"),
        (["section2_ab12/sum.cu", "section2_cd34/sum.cu"], "section2_ab12:1 section2_cd34:1"),
        (["cs101 submissions/ann.cu", "cs101 submissions/bo.cu", "late/cy.cu"], "ann:1 bo:1 cy:1"),
        (["al/zig.cu", "al/zag.cu", *(f"{who}/summe.cu" for who in ("bo", "cy", "di"))], "al:2 bo:1 cy:1 di:1"),
        (["solution.cu", "starter.cu"], "solution:1 starter:1"),
    ],
)
def test_each_student_gets_one_row(make, paths, expected):
    assert found(make(contents(paths))) == expected


@pytest.mark.parametrize(
    ("paths", "cause", "as_plain"),
    [
        (["hw_1_231_ann.cu", "hw_1_232_bo.cu"], "someone called 'hw'", "hw_1_231_ann:1 hw_1_232_bo:1"),
        (["hw_1_231_add.cu", "hw_1_232_add.cu"], "someone called 'hw'", "hw_1_231_add:1 hw_1_232_add:1"),
        (["al_2026_3_k.cu", "bo_2026_4_k.cu"], "share the Canvas ID 2026", "al_2026_3_k:1 bo_2026_4_k:1"),
        (["al/mm_8_8_k.cu", "al/scan_4_4_k.cu", "bo/k.cu", "cy/k.cu"], "most of the other", "al:2 bo:1 cy:1"),
        (["mon/ann.cu", "mon/bo.cu", "tue/cy.cu"], "whether 'mon' is one student", "mon:2 tue:1"),
        (["mon/ann/k.cu", "mon/bo/k.cu", "week 3.pdf"], "whether 'mon' is one student", "mon:1 week 3:0"),
        (["cs/hw1/al.cu", "cs/hw1/bo.cu", "cs/hw2/al.cu", "cs/hw2/bo.cu"], "whether 'hw1' is one", "hw1:2 hw2:2"),
        (["ann/add.cu", "ann/zigzag.cu"], "the files of one student", "add:1 zigzag:1"),
        (["cs/kernel.cu", "cs/kernel (1).cu"], "the files of one student", "kernel:1 kernel (1):1"),
        (["cs101/ann.cu", "cs101/bo.cu", "solution.cu"], "whether 'cs101' is one", "cs101:2 solution:1"),
        (["cs101/ann/add.cu", "cs101/bo/add.cu", "di/add.cu"], "whether 'cs101' is one", "cs101:1 di:1"),
        (["cs.zip/ann.cu", "cs.zip/bo.cu", "open/ann.cu", "open/bo.cu"], "whether 'cs' is one", "cs:2 open:2"),
        (["mon/ann.cu", "mon/bo.cu", "mon/starter.cu", "tue/cy.cu"], "whether 'mon' is one", "mon:3 tue:1"),
        ([f"ann/{n}.cu" for n in ("add", "gemm", "rng", "timer")], "of one student", "add:1 gemm:1 rng:1 timer:1"),
        (["mon/in/al.cu", "mon/in/bo.cu", "tue/in/cy.cu"], "whether 'mon' is one", "mon:2 tue:1"),
        ([f"{day}/{who}.cu" for day in "xyz" for who in ("al", "bo", "cy")], "whether 'x' is one", "x:3 y:3 z:3"),
        (["Tutorial Mon/al.cu", "Tutorial Mon/bo.cu", "cy.cu"], "whether 'Tutorial Mon'", "cy:1 Tutorial Mon:2"),
        (["add.cu", "old.cu", "report.pdf"], "the files of one student", "add:1 old:1"),
    ],
)
def test_an_unclear_download_is_refused_until_its_layout_is_named(make, paths, cause, as_plain):
    path = make(contents(paths))
    with pytest.raises(WarpgradeError, match=f"{cause}.*--layout plain"):
        found(path)
    assert found(path, "plain") == as_plain


def test_naming_canvas_settles_the_doubt_the_other_way(make):
    assert found(make(contents(["ada_1_231_blur.cu", "ada_1_232_sharpen.cu"])), "canvas") == "ada:2"


PARTS = {"zeit.cu": "__global__ void warm() {}", "haupt.cu": "void add();\nint main() { add(); }"}


def test_files_that_do_not_define_the_entry_name_no_student(make):
    files = {f"ann/{name}": text for name, text in PARTS.items()} | contents(["ann/summe.cu", "bo/loesung.cu"])
    assert found(make(files)) == "ann:3 bo:1"


def test_one_program_of_several_files_is_not_taken_for_a_class(make):
    files = {f"ann/{name}": text for name, text in PARTS.items()} | contents(["ann/summe.cu"])
    with pytest.raises(WarpgradeError, match="the files of one student"):
        found(make(files))
