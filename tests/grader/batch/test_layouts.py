import pytest

from grader.batch.work import MAX_SOURCES
from tests.grader.batch.conftest import read_download
from worker.model.errors import WarpgradeError

KERNEL = "__global__ void add(int *a, int *b, int *c) {}"
METADATA = """\
submission_11:
  :submitters:
  - :name: Ann Lee
    :sid: '007'
    :email: ann@example.edu
  - :name: Bo Chen
    :sid: 8
    :email: bo@example.edu
  :created_at: 2026-03-01 10:00:00.000000000 Z
submission_12:
  :submitters:
  - :name: Ann Lee
    :sid:
    :email: lee@example.edu
submission_13:
  :submitters:
  - :name: Cy Diaz
"""
DOWNLOADS = {
    "flat": (
        "plain",
        ["ann.cu", "ann.pdf", "bo.chen.CU", "cy.pdf", "di.cu.txt", "README.md"],
        [("ann", "", ["ann.cu"]), ("bo.chen", "", ["bo.chen.CU"]), ("cy", "", []), ("di", "", ["di.cu.txt"])],
    ),
    "folders": (
        "plain",
        ["ann/src/k.cu", "ann/k.cuh", "bo/lab_1_2_k.cu", "cy/", "di/.DS_Store", "ed/k.cpp"],
        [("ann", "", ["k.cu"]), ("bo", "", ["lab_1_2_k.cu"]), ("cy", "", []), ("di", "", []), ("ed", "", ["k.cpp"])],
    ),
    "numbered": (
        "plain",
        ["lab_1_2_ann.cu", "lab_1_2_bo.cu"],
        [("lab_1_2_ann", "", ["lab_1_2_ann.cu"]), ("lab_1_2_bo", "", ["lab_1_2_bo.cu"])],
    ),
    "canvas": (
        "canvas",
        [
            "leeann_1_50_k.cu",
            "leeann_2_51_v_1_2_k-1.cu",
            "de_la_peña_LATE_3_52_k.cu",
            "de_la_peña_LATE_3_53_k.pdf",
            "ng_4_text.html",
            "added.cu",
        ],
        [
            ("added", "", ["added.cu"]),
            ("de_la_peña", "3", ["de_la_peña_LATE_3_52_k.cu"]),
            ("leeann", "1", ["leeann_1_50_k.cu"]),
            ("leeann", "2", ["leeann_2_51_v_1_2_k-1.cu"]),
            ("ng", "4", []),
        ],
    ),
    "moodle": (
        "moodle",
        [
            "Ann Lee_5_assignsubmission_file/k.cu",
            "Ann Lee_5_assignsubmission_onlinetext/onlinetext.html",
            "Ann Lee_6_assignsubmission_file_/k.cu",
            "Zoe\u0308 O'Neil_7_assignsubmission_file_k.cu",
        ],
        [
            ("Ann Lee", "5", ["k.cu"]),
            ("Ann Lee", "6", ["k.cu"]),
            ("Zoë O'Neil", "7", ["Zoe\u0308 O'Neil_7_assignsubmission_file_k.cu"]),
        ],
    ),
    "moodle-alone": ("moodle", ["Ann Lee_5_assignsubmission_file/k.cu"], [("Ann Lee", "5", ["k.cu"])]),
    "gradescope": (
        "gradescope",
        ["submission_metadata.yml", "submission_11/a.cu", "submission_12/b.cu", "submission_99/c.cu"],
        [
            ("Ann Lee", "", ["b.cu"]),
            ("Ann Lee", "007", ["a.cu"]),
            ("Bo Chen", "8", ["a.cu"]),
            ("Cy Diaz", "", []),
            ("submission_99", "", ["c.cu"]),
        ],
    ),
}


def contents(names, wrapper=""):
    texts = {".yml": METADATA, "/": ""}
    return {wrapper + name: next((texts[end] for end in texts if name.endswith(end)), KERNEL) for name in names}


def students(download):
    return [(h.student.name, h.student.id, [s.path.name for s in h.sources]) for h in download.handins]


def skipped(download):
    return {str(each.path): each.reason for each in download.skipped}


@pytest.mark.parametrize("wrapper", ["", "lab_1_2_all/", "term/lab 1/"])
@pytest.mark.parametrize(("layout", "names", "expected"), DOWNLOADS.values(), ids=DOWNLOADS)
def test_every_student_is_found_zipped_or_not_and_wrapped_or_not(make, wrapper, layout, names, expected):
    clutter = {"__MACOSX/._x.cu": "", ".DS_Store": "", "notes.txt": "Due on Friday."}
    download = read_download(make(contents(names, wrapper) | clutter))
    assert (download.layout, students(download)) == (layout, expected)


def test_canvas_marks_late_work_in_either_case(make):
    download = read_download(make(contents(["a_LATE_1_5_k.cu", "b_late_2_6_k.pdf", "slate_3_7_late_k.cu"])))
    assert [(h.student.name, h.late) for h in download.handins] == [("a", True), ("b", True), ("slate", False)]


def test_canvas_keeps_anonymous_students_apart(make):
    names = ["anon_aB3xZ_50_k.cu", "anon_aB3xZ_51_old.cu", "LATE_anon_12345_52_k.cu", "anon_Ab3xz_text.html"]
    download = read_download(make(contents(names)))
    assert [(h.student.name, h.student.id, h.late, len(h.sources)) for h in download.handins] == [
        ("anon_12345", "12345", True, 1),
        ("anon_Ab3xz", "Ab3xz", False, 0),
        ("anon_aB3xZ", "aB3xZ", False, 2),
    ]


def test_moodles_groups_are_called_groups(make):
    names = ["Team 1_31_assignsubmission_file/k.cu", "Default group_assignsubmission_file/k.cu"]
    default, team = read_download(make(contents(names))).handins
    assert (default.student.name, default.student.id) == ("Default group", "")
    assert "in no group" in default.note
    assert (team.student.name, team.student.id) == ("Team 1", "31")
    assert "the id is the group's" in team.note


@pytest.mark.parametrize("between", ["...\n", "...\r\n", "...\n---\n", "---\n"])
def test_gradescopes_metadata_may_be_several_documents(make_folder, between):
    metadata = METADATA.replace("submission_1", between + "submission_1").removeprefix("...") + between
    download = read_download(make_folder({"submission_metadata.yml": metadata, "submission_12/b.cu": KERNEL}))
    assert [name for name, *_ in students(download)] == ["Ann Lee", "Ann Lee", "Bo Chen", "Cy Diaz"]


def test_whatever_is_not_graded_is_listed_with_its_reason(make):
    names = ["ann/k.cu", "ann/._k.cu", "ann/k.cu~", "ann/a.pdf", "ann/.git/x/y.cu", "bo/", "Thumbs.db", "marks.csv"]
    clutter = "hidden, or left by an operating system or an editor"
    assert skipped(read_download(make(contents(names)))) == {
        **dict.fromkeys(["ann/._k.cu", "ann/k.cu~", "ann/.git", "Thumbs.db"], clutter),
        "ann/a.pdf": "not a .cu file",
        "bo": "an empty folder",
        "marks.csv": "not CUDA source, and in no student's folder",
    }


def test_another_suffix_is_graded_only_for_its_kernel(make):
    download = read_download(make({"ann.txt": KERNEL.encode("utf-16"), "bo/answers.txt": "See the PDF."}))
    assert students(download) == [("ann", "", ["ann.txt"]), ("bo", "", [])]


def test_a_student_with_too_many_sources_is_left_to_staff(make):
    names = [f"{name}/{n}.cu" for name, extra in (("ann", 0), ("bo", 1)) for n in range(MAX_SOURCES + extra)]
    download = read_download(make(contents(names)))
    assert [len(handin.sources) for handin in download.handins] == [MAX_SOURCES, 0]
    assert skipped(download)["bo/0.cu"] == "one of 21 source files; the limit is 20"


def test_a_named_layout_overrides_detection(make_folder):
    folder = make_folder(contents(["lab_1_1001_k.cu", "lab_1_1002_k.cu"]))
    assert [name for name, *_ in students(read_download(folder, "plain"))] == ["lab_1_1001_k", "lab_1_1002_k"]
    with pytest.raises(WarpgradeError, match="not laid out as a Moodle download"):
        read_download(folder, "moodle")


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ("a: 1\nb: !!python/name:os.getcwd", "not plain YAML at line 2"),
        ("a: 2026-13-45", "not plain YAML"),
        ("", "does not list the :submitters"),
        ("submission_1: {}", "does not list the :submitters"),
    ],
)
def test_unusable_gradescope_metadata_names_the_cause_and_a_way_on(make_folder, metadata, words):
    folder = make_folder({"submission_metadata.yml": metadata, "submission_1/k.cu": "", "submission_2/k.cu": ""})
    with pytest.raises(WarpgradeError, match=f"{words}.*--layout plain"):
        read_download(folder)
    assert [name for name, *_ in students(read_download(folder, "plain"))] == ["submission_1", "submission_2"]
