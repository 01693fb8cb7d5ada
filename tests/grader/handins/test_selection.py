"""Whatever form a hand-in has, the same files are taken from it, or the reason is named."""

import pytest

from grader.api.answers import ExerciseInFull
from grader.cli import packing
from grader.errors import Refused, TooLarge
from grader.handins import reading, selection
from tests.support import builders
from tests.support.handins import (
    MARKED,
    PDF,
    RIGHT,
    SCALE,
    TWICE,
    encoded,
    notebook,
    project,
    scale_exercise,
    write,
    zipped,
)
from worker.exercise.revision import Revision, find

ADD = builders.SOURCE.decode()
CELLS = ("!nvidia-smi", f"%%writefile scale.cu\n{SCALE}", f"%%writefile twice.cuh\n{TWICE}", "!nvcc scale.cu")


def taken(files, revision=None):
    sent = reading.uploaded([(name, encoded(data)) for name, data in files.items()])
    return sent.hand_in(revision or scale_exercise())


def graded_texts(files, revision=None):
    return taken(files, revision).sources(revision or scale_exercise()).texts()


FORMS = {
    "loose": RIGHT,
    "in another order": dict(reversed(RIGHT.items())),
    "a folder": project(RIGHT),
    "a zip": {"lab.zip": zipped(project(RIGHT))},
    "a zip of another name": {"lab.upload": zipped(RIGHT)},
    "a zip in a zip": {"all.zip": zipped({"lab.zip": zipped(RIGHT), "notes.txt": "Hello"})},
    "a zip from Windows": {"LAB.ZIP": zipped({f"lab\\{name}": text for name, text in RIGHT.items()})},
    "a zip beside a file": {"headers.zip": zipped({"twice.cuh": TWICE}), "scale.cu": SCALE},
    "a notebook": {"lab.ipynb": notebook(*CELLS)},
    "a notebook saved as text": {"lab.ipynb.txt": b"\xef\xbb\xbf" + notebook(*CELLS)},
    "a notebook and what it wrote": {"lab.zip": zipped({"lab.ipynb": notebook(*CELLS)} | RIGHT)},
    "beside a notebook of plots": {"lab.zip": zipped({"plots.ipynb": notebook("plot()")} | RIGHT)},
    "with the starter": {"handout/scale.cu": scale_exercise().starter} | RIGHT,
    "with copies": RIGHT | {"old/scale.cu": SCALE.replace("\n", "\r\n")},
    "only in a folder named like a build": {"main.cpp": "", "debug/scale.cu": SCALE, "debug/twice.cuh": TWICE},
    "there, with a test outside": {"debug/scale.cu": SCALE, "debug/twice.cuh": TWICE, "try.cu": "int main() {}"},
    "under a name of its own": {"mine.cu": SCALE, "twice.cuh": TWICE},
    "in capitals": {"Scale.CU": SCALE, "twice.cuh": TWICE},
    "from Notepad": {"scale.cu.txt": SCALE.encode("utf-16"), "twice.cuh.txt": TWICE.encode("utf-8-sig")},
    "downloaded twice": {"scale (1).cu": SCALE, "twice.cuh": TWICE},
    "in folders": {"src/scale.cu": SCALE.replace('"twice', '"../include/twice'), "include/twice.cuh": TWICE},
    "included as Windows allows": {"scale.cu": SCALE.replace('"twice', '"inc\\Twice'), "twice.cuh": TWICE},
    "with our header elsewhere": RIGHT | {"scale.cu": SCALE.replace('"scale.h', '"../common/scale.h').encode("utf-16")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_code(form):
    assert graded_texts(FORMS[form]) == RIGHT
    assert taken(FORMS[form]).code[0].name == "scale.cu"


def test_a_folder_on_disk_gives_the_same_code_with_its_paths(tmp_path):
    folder = write(tmp_path, project(RIGHT | {"tests/try.cu": "int main() {}"}))
    (folder / "data").symlink_to("/")
    handin = reading.on_disk(folder).hand_in(scale_exercise())
    assert [(file.path, file.text) for file in handin.code] == [("lab/scale.cu", SCALE), ("lab/twice.cuh", TWICE)]
    assert handin.left_out == ("lab/tests/try.cu",)


def test_a_link_out_of_a_folder_is_not_read(tmp_path):
    folder = write(tmp_path, {"secret.cu": SCALE, "lab/twice.cuh": TWICE}) / "lab"
    (folder / "scale.cu").symlink_to(tmp_path / "secret.cu")
    with pytest.raises(Refused, match=r"scale\.cu cannot be taken: a link that leads out"):
        reading.on_disk(folder).hand_in(scale_exercise())


@pytest.mark.parametrize("name", ["paste.txt", "main.cpp", "twice.cuh", ".hidden", "../../x.cu", ""])
def test_a_lone_file_stands_for_the_first_name(name):
    assert taken({name: SCALE}).texts == {"scale.cu": SCALE}


def test_an_empty_header_is_taken():
    assert graded_texts(RIGHT | {"empty.cuh": b"\xef\xbb\xbf"})["empty.cuh"] == ""


def test_a_librarys_header_is_not_taken_for_one_of_the_same_name():
    text = '#include "thrust/scale.h"\n'
    assert graded_texts({"scale.cu": text}) == {"scale.cu": text}


@pytest.mark.parametrize(
    ("submit", "files", "names"),
    [
        (["*.cu"], {"b.cu": "b", "a.cu": "a", "c.h": "c"}, ["a.cu", "b.cu"]),
        (["*.cu"], {"paste.txt": "a"}, ["kernel.cu"]),
        (["*.cu", "*.cuh"], {"a.cuh": "a", "z.cu": "z"}, ["z.cu", "a.cuh"]),
        (["part.cu", "part-1.cu"], {"part-1.cu": "b", "part.cu": "a"}, ["part.cu", "part-1.cu"]),
        (["src/a.cu", "inc/*.h"], {"a.cu": "a", "b.h": "b"}, ["src/a.cu", "inc/b.h"]),
        (["x/a.cu", "y/a.cu"], {"p/y/a.cu": "y", "p/x/a.cu": "x"}, ["x/a.cu", "y/a.cu"]),
        (["a.cu", "b.cu"], {"b.cu": "b", "mine.cu": "a"}, ["a.cu", "b.cu"]),
    ],
)
def test_names_and_patterns(submit, files, names):
    assert list(taken(files, scale_exercise(submit)).texts) == names


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"twice.cuh": TWICE, "other.cuh": ""}, "scale.cu is missing. The hand-in has twice.cuh and other.cuh."),
        ({"a.cu": "a", "b.cu": "b"}, "scale.cu is missing. The hand-in has a.cu and b.cu."),
        ({"a.zip": zipped({"notes.pdf": PDF})}, "scale.cu is missing. The hand-in has notes.pdf."),
        ({"a.zip": zipped({})}, "scale.cu is missing. The hand-in has no file of code."),
        (
            {"a/scale.cu": SCALE, "b/scale.cu": "x"},
            "scale.cu more than once, with different contents: a/scale.cu and b/",
        ),
        ({"scale.cu": SCALE, "scale (1).cu": "x"}, "scale.cu more than once"),
        (RIGHT | {"old/twice.cuh": "x"}, "twice.cuh more than once"),
        (RIGHT | {"lab.ipynb": notebook("%%writefile scale.cu\nx")}, "scale.cu and lab.ipynb/scale.cu"),
        (RIGHT | {"scale.cu": ""}, "scale.cu: The file is empty"),
        (RIGHT | {"twice.cuh": PDF}, "twice.cuh: The file is a PDF"),
        (RIGHT | {'a"$(b).cuh': "x"}, "cannot be called"),
        (RIGHT | {"-x.cuh": "x"}, "cannot be called"),
        (RIGHT | {"../x.cuh": "x"}, "'../x.cuh' leaves its folder"),
        ({"lab.tar.gz": b"\x1f\x8b\x08\0"}, "a gzip archive"),
        ({"lab.docx": zipped({"word/document.xml": ""})}, "Word document"),
        ({"a.zip": zipped({"lab.ipynb": b"{", "a.txt": ""})}, "lab.ipynb is damaged"),
    ],
)
def test_what_is_wrong_is_named(files, words):
    with pytest.raises(Refused) as refusal:
        taken(files)
    assert words in str(refusal.value)


def test_the_second_file_alone_does_not_stand_for_the_first():
    with pytest.raises(Refused, match=r"^a\.cu is missing"):
        taken({"b.cu": "b"}, scale_exercise(["a.cu", "b.cu"]))


def test_the_limits_on_source():
    def headers(count, size):
        return {"scale.cu": "x"} | {f"h{number}.cuh": "x" * size for number in range(count)}

    assert len(taken(headers(selection.MAX_FILES - 1, 1)).code) == selection.MAX_FILES
    for files in (headers(selection.MAX_FILES, 1), headers(9, 250_000), headers(1, 300_000)):
        with pytest.raises(TooLarge):
            taken(files)


@pytest.mark.parametrize(
    ("files", "path"),
    [
        ({"main.cu": "__global__ void add(int *, int *, int *);", "mine.cu": ADD}, "mine.cu"),
        ({"add.cu": ADD, "faster.cu": ADD + "//"}, "add.cu"),
        ({"starter.cu": find("add").starter, "mine.cu": ADD}, "mine.cu"),
        ({"add.cu": find("add").starter, "mine.cu": ADD}, "mine.cu"),
        ({"mine.txt": ADD, "notes.txt": "Hello"}, "mine.txt"),
        (
            {"a.ipynb": notebook("%%cuda\n__global__ void hello() {}", f"#@title Mine\n%%cuda -c '-O2'\n{ADD}")},
            "cell-3.cu",
        ),
        ({"a.ipynb": notebook(f"%%cu\n{ADD}")}, "cell-2.cu"),
        ({"a.ipynb": notebook(f'%%cuda_group_save -n "my add.cu" -g shared\n{ADD}')}, "my add.cu"),
        ({"a.ipynb": notebook("%%writefile /content/a.cu\nold", f"%%writefile /content/a.cu\n{ADD}")}, "content/a.cu"),
        ({"a.ipynb": notebook(f"%%writefile a.cu\n{ADD[:45]}", f"%%writefile -a a.cu\n{ADD[45:]}")}, "a.cu"),
    ],
)
def test_an_exercise_that_names_no_file_takes_the_one_that_answers_it(files, path):
    (file,) = taken(files, find("add")).code
    assert (file.name, file.path) == ("kernel.cu", path)
    assert file.text.split() == ADD.split()


def test_two_answers_to_it_are_named():
    with pytest.raises(Refused, match=r"unclear which file is your answer: a\.cu and b\.cu"):
        taken({"a.cu": ADD, "b.cu": ADD + "//"}, find("add"))


def test_it_also_takes_what_that_file_includes():
    files = {"add.cu": '#include "lib/a.h"\n', "lib/a.h": '#include "kernel.cu"\n', "lib/kernel.cu": ADD, "b.h": ""}
    assert graded_texts(files, find("add")) == {
        "kernel.cu": '#include "a.h"\n',
        "a.h": '#include "included-kernel.cu"\n',
        "included-kernel.cu": ADD,
    }
    assert taken(files, find("add")).left_out == ("b.h",)


@pytest.mark.parametrize(
    ("files", "paths"),
    [
        (RIGHT | {"report.pdf": PDF}, ["report.pdf"]),
        (RIGHT | {"hw3.pdf": PDF}, ["hw3.pdf"]),
        ({"a.zip": zipped(project(RIGHT | {"doc/Lee_Report.PDF": PDF}))}, ["lab/doc/Lee_Report.PDF"]),
        ({"a.zip": zipped(project(RIGHT))}, []),
        ({"a.zip": zipped(project(RIGHT)), "hw3.pdf": PDF}, ["hw3.pdf"]),
        ({"paste.txt": SCALE, "report.pdf": PDF}, ["report.pdf"]),
    ],
)
def test_the_report_is_taken_but_the_handout_is_not(files, paths):
    handin = taken(files, scale_exercise(more=MARKED))
    assert [(each.name, each.path, each.data) for each in handin.documents] == [("report.pdf", p, PDF) for p in paths]
    assert "report.pdf" not in handin.sources(scale_exercise(more=MARKED)).files


@pytest.mark.parametrize(
    ("name", "files", "words"),
    [
        ("report.pdf", {"report.pdf": "<script>"}, "is not a PDF"),
        ("report.pdf", {"report.pdf": ""}, "is empty"),
        ("report.pdf", {"report.pdf": PDF + bytes(16 << 20)}, "over the limit of 16 MiB"),
        ("report.pdf", {"a.pdf": PDF, "b.pdf": PDF + b" "}, "unclear which file is report.pdf: a.pdf and b.pdf"),
        ("answers.txt", {"answers.txt": PDF}, "is not plain text"),
    ],
    ids=range(5),
)
def test_a_report_that_staff_could_not_open_is_refused(name, files, words):
    with pytest.raises(Refused, match=words):
        taken(RIGHT | files, scale_exercise(more=MARKED.replace("report.pdf", name)))


def having(files, revision):
    return Revision(slug="scale", files=revision.files | files)


@pytest.mark.parametrize("copy", ["timer-1.cu", "timer (2).cu", "Timer.cu", "main-1.cpp"])
def test_a_renamed_copy_of_the_exercises_source_is_not_built_twice(copy):
    revision = having({"provided/timer.cu": "int timer;"}, scale_exercise(["*.cu", "*.cpp"]))
    assert taken({"scale-1.cu": SCALE, copy: "int timer;"}, revision).texts == {"scale-1.cu": SCALE}


def test_a_file_that_is_asked_for_is_no_copy_of_a_provided_one():
    revision = having({"provided/part.cu": ""}, scale_exercise(["part-1.cu", "*.cuh"]))
    assert taken({"part-1.cu": "a", "part.cu": "b"}, revision).texts == {"part-1.cu": "a"}


@pytest.mark.parametrize("revision", [scale_exercise(), find("add")], ids=["named", "one file"])
def test_a_header_with_a_private_files_name_stays_the_students(revision):
    revision = having({"private/twice.cuh": "// Secret."}, revision)
    handin = taken(RIGHT, revision)
    graded = {revision.settings.first_file: SCALE.replace('"twice', '"included-twice'), "included-twice.cuh": TWICE}
    assert handin.sources(revision).texts() == graded
    assert reading.typed(handin.texts, revision).sources(revision).texts() == graded


def test_a_source_file_that_gives_way_to_a_private_one_is_named():
    assert taken({"scale.cu": SCALE, "main.cpp": "x"}, scale_exercise(["scale.cu", "*.cpp"])).left_out == ("main.cpp",)


def test_a_report_is_not_confused_with_the_blank_one_or_a_librarys():
    revision = having({"starter/README.md": "1."}, scale_exercise(more=MARKED.replace("report.pdf", "README.md")))
    files = {"README.md": "1. Yes.", "handout/README.md": "1.", "build/_deps/gtest/README.md": "A library."}
    assert [each.data for each in taken({"a.zip": zipped(project(RIGHT | files))}, revision).documents] == [b"1. Yes."]


@pytest.mark.parametrize("where", ["", "debug/"])
def test_submit_sends_of_a_folder_all_that_a_zip_of_it_would_give(tmp_path, where):
    revision = scale_exercise(more=MARKED)
    files = {where + name: text for name, text in RIGHT.items()} | {"try.cu": "x", "tex/out/report.pdf": PDF}
    asked = ExerciseInFull.model_construct(submit=revision.settings.submit, documents=["report.pdf"])
    handin = reading.uploaded(packing.pack([write(tmp_path, files)], lambda: asked)).hand_in(revision)
    assert (handin.texts, [each.data for each in handin.documents]) == (RIGHT, [PDF])
