import hashlib
import shutil

import pytest

from tests.support.handins import MARKED, PDF, RIGHT, SCALE, TWICE, UNGUARDED, scale_exercise, write
from worker.exercise.revision import BUILT_IN, MAX_BYTES, Revision, find, unused_files
from worker.model.errors import WarpgradeError


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUILT_IN / "reduction", tmp_path / "reduction")


def test_a_folder_saved_on_windows_is_the_same_revision(folder):
    for path in folder.glob("*.*"):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert find(str(folder)).hash == find("reduction").hash


def test_any_change_is_a_new_revision(folder):
    (folder / "statement.md").write_text("Sum it.")
    assert find(str(folder)).hash != find("reduction").hash


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("api = 1", "api = 2", "api: Input should be 1"),
        ("api = 1", "api = ", "line 1"),
        ("title =", "titel =", "titel"),
        ("float *out, int n", "float *out, ...", "line 5: signature: parameter 3"),
        ("case = { n = 4099 }", "case = { n = 5 }", "params of a small case"),
        ('"warp-race"', '"wrap-race"', "mistakes.volatile-last-warp.finding"),
        ("tail-not-padded =", "other =", "other, tail-not-padded"),
    ],
)
def test_bad_settings_are_named(folder, old, new, words):
    settings = folder / "exercise.toml"
    settings.write_text(settings.read_text().replace(old, new))
    with pytest.raises(WarpgradeError, match=words):
        find(str(folder))


def test_a_missing_file_is_named(folder):
    (folder / "harness.py").unlink()
    with pytest.raises(WarpgradeError, match=r"lacks harness\.py"):
        find(str(folder))


@pytest.mark.parametrize("name", ["common.h", "mistakes/moved.cu"])
def test_a_file_that_cannot_be_read_is_named(folder, name):
    (folder / name).symlink_to("nowhere")
    with pytest.raises(WarpgradeError, match=f"{name} cannot be read: No such file"):
        find(str(folder))


def test_what_an_old_folder_has_besides_changes_nothing_and_is_named(folder):
    names = ["data/old.raw", "mistakes/drafts/a.cu", "solution/kernel.cu"]
    for name in [*names, ".git/HEAD", "solution.cu~"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("x")
    assert find(str(folder)).hash == find("reduction").hash
    assert unused_files(folder, find(str(folder))) == names


def test_a_released_revision_keeps_its_hash():
    revision = Revision.model_validate_json('{"slug": "a", "files": {"starter.cu": "x"}}')
    assert revision.hash == hashlib.sha256(b'["a", {"starter.cu": "x"}]').hexdigest()


@pytest.mark.parametrize(
    ("settings", "files", "words"),
    [
        ("program = true", {}, "either a `signature` or `program = true`"),
        ('flags = ["--frobnicate"]', {}, "line 1: flags: .*--frobnicate"),
        ('flags = ["other.cu"]', {}, "other.cu is no flag"),
        ('submit = ["../up.cu"]', {}, "line 1: submit: '../up.cu' is no file's name"),
        ('submit = ["a.cu", "b.cu"]', {}, "starter lacks b.cu"),
        ('forbid = ["cub"]\nallow = ["cub"]', {}, "line 2: allow: cub is under `forbid` too"),
        ('submit = ["a.cu", "*.pdf"]', {}, r"line 1: submit: \*.pdf is not code"),
        ("", {"provided/kernel.cu": ""}, "students hand in kernel.cu"),
        ("", {"provided/a.h": "", "private/a.h": ""}, "a.h is both provided and private"),
        ("", {"provided/large.bin": "x" * (MAX_BYTES + 1)}, "over the limit of 1,000 files and 32 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_settings_and_files_that_do_not_fit_are_named(folder, settings, files, words):
    for name, text in (files | {"exercise.toml": f"{settings}\n{(folder / 'exercise.toml').read_text()}"}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    with pytest.raises(WarpgradeError, match=words):
        find(str(folder))


def scale_folder(tmp_path, files, **settings):
    kept = {name: text for name, text in (scale_exercise(**settings).files | files).items() if text is not None}
    return write(tmp_path / "scale", kept)


def test_a_report_may_be_listed_under_submit_and_lie_beside_the_code(tmp_path):
    more = MARKED + MARKED.replace("Report", "Answers").replace("report.pdf", "answers.md")
    files = {"starter/answers.md": "1.", "solution/answers.md": "1. Yes.", "solution/report.pdf": PDF}
    folder = scale_folder(tmp_path, files, submit=["answers.md", "scale.cu", "*.cuh", "*.pdf"], more=more)
    revision = find(str(folder))
    assert (revision.settings.submit, revision.solution_files) == (("scale.cu", "*.cuh"), RIGHT)
    assert [*revision.handout] == ["answers.md", "scale.cu", "twice.cuh", "scale.h"]
    assert unused_files(folder, revision) == ["solution/report.pdf"]


def test_the_handout_keeps_its_folders_and_its_files_have_the_names_of_a_students(tmp_path):
    moved = {"scale.cu": None, "twice.cuh": None, "src/scale.cu": SCALE, "include/twice.cuh": TWICE}
    files = {f"{each}/{name}": text for each in ("starter", "solution") for name, text in moved.items()}
    revision = find(str(scale_folder(tmp_path, files)))
    assert [*revision.starter_files.items()] == [*revision.solution_files.items()] == [*RIGHT.items()]
    assert [*revision.handout] == ["include/twice.cuh", "src/scale.cu", "scale.h"]
    assert revision.path_of("solution", "twice.cuh") == "solution/include/twice.cuh"
    with pytest.raises(WarpgradeError, match=r"solution has twice\.cuh twice"):
        find(str(scale_folder(tmp_path, files | {"solution/old/twice.cuh": ""})))


def test_a_mistake_of_one_file_or_of_a_folder_has_the_rest_of_the_solution(tmp_path):
    more = '[mistakes]\na = { finding = "wrong-output" }\nb = { finding = "out-of-bounds" }'
    files = {"mistakes/a.cu": "// Wrong.", "mistakes/b/include/twice.cuh": UNGUARDED}
    revision = find(str(scale_folder(tmp_path, files, submit=["*.cu", "*.cuh"], more=more)))
    assert revision.handed_in("mistakes/a") == RIGHT | {"scale.cu": "// Wrong."}
    assert revision.handed_in("mistakes/b") == RIGHT | {"twice.cuh": UNGUARDED}


def test_data_is_kept_for_a_harness_that_passes_the_method_on(tmp_path):
    files = {"harness.py": "def run(trial, n):\n    (a,) = map(trial.data, ['a'])\n", "data/a": "1"}
    assert find(str(scale_folder(tmp_path, files))).data == {"a": b"1"}
