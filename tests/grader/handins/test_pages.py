"""Several files on an exercise's page and on a submission's, as a browser with no scripts meets them."""

import re
import zipfile
from html import unescape
from io import BytesIO

import pytest

from grader.submissions import history
from tests.support import builders
from tests.support.builders import post_form, words
from tests.support.handins import (
    INTERFACE,
    MARKED,
    PDF,
    RIGHT,
    SCALE,
    TWICE,
    encoded,
    project,
    publish,
    scale_exercise,
    zipped,
)
from tests.support.html_forms import form_in
from worker.model.findings import Finding

PAGE = "/exercises/scale"
TYPED = {"source": SCALE, "source:twice.cuh": TWICE}
STORED = {name: text.encode() for name, text in RIGHT.items()}


@pytest.fixture(autouse=True)
def exercise(course):
    publish(course, scale_exercise())


def editor(page):
    """Each file's text by its label."""
    found = re.findall(r"<label[^>]*>([^<]+)</label>\s*<textarea[^>]*>\n(.*?)</textarea>", page.text, re.DOTALL)
    return {label: unescape(text) for label, text in found}


def uploads(files):
    return [(BytesIO(encoded(data)), name) for name, data in files.items()]


def stored(course, account, number=1):
    with course.database.reading() as session:
        return history.code(session, account, number).texts, history.documents(session, account, number)


def test_the_page_has_the_starter_and_what_is_provided_but_nothing_private(client):
    page = client.get(PAGE)
    assert editor(page) == scale_exercise().starter_files | {"scale.h": INTERFACE}
    assert re.search(r'<textarea id="provided-1"(?![^>]*name=)[^>]* readonly', page.text)
    assert "scanf" not in page.text
    with zipfile.ZipFile(BytesIO(client.get(f"{PAGE}/files.zip").data)) as packed:
        assert packed.namelist() == ["scale/scale.cu", "scale/twice.cuh", "scale/scale.h"]


def test_typed_files_are_submitted_saved_and_recognised_when_sent_again(course, client, ann):
    assert post_form(client, PAGE, **TYPED).location == "/submissions/1"
    assert stored(course, ann) == (RIGHT, [])
    assert editor(client.get(PAGE)) == RIGHT | {"scale.h": INTERFACE}
    assert post_form(client, PAGE, **TYPED).location == "/submissions/1"


def test_a_zip_takes_the_place_of_every_typed_file_which_is_kept(course, client, ann):
    typed = {"source": "// mine", "source:old.cuh": "// hours of work"}
    answer = post_form(client, PAGE, **typed, file=uploads({"a.zip": zipped(project(RIGHT | {"try.cu": "x"}))}))
    assert "does not take it: lab/try.cu." in client.get(answer.location).text
    assert stored(course, ann) == (RIGHT, [])
    assert "old.cuh" not in editor(client.get(PAGE))
    assert editor(client.get(f"{PAGE}?draft=1"))["old.cuh"] == "// hours of work"


def test_a_saved_file_replaces_its_own_tab_but_a_submitted_one_borrows_nothing(course, client):
    post_form(client, PAGE, source=SCALE, file=uploads({"twice.cuh": TWICE}), intent="save")
    assert editor(client.get(PAGE)) == RIGHT | {"scale.h": INTERFACE}
    publish(course, scale_exercise(["scale.cu", "twice.cuh"]))
    refused = post_form(client, PAGE, **TYPED, file=uploads({"scale.cu": SCALE}))
    assert (refused.status_code, "twice.cuh is missing" in refused.text) == (422, True)
    assert editor(refused)["twice.cuh"] == TWICE


def test_a_file_is_added_and_removed(client):
    post_form(client, PAGE, **TYPED, intent="add", new_file=" more.cuh ")
    assert editor(client.get(PAGE))["more.cuh"] == ""
    form_in(client.get(PAGE), PAGE).send(client, remove="twice.cuh")
    assert list(editor(client.get(PAGE))) == ["scale.cu", "more.cuh", "scale.h"]
    assert editor(client.get(f"{PAGE}?draft=1"))["twice.cuh"] == TWICE


@pytest.mark.parametrize("name", ["", "more.cu", "../a.cuh", "twice.cuh", "scale.h", "<b>.cuh"])
def test_a_name_that_cannot_be_added_loses_no_text(client, name):
    refused = post_form(client, PAGE, **TYPED, intent="add", new_file=name)
    assert refused.status_code == 422
    assert editor(refused) == RIGHT | {"scale.h": INTERFACE}


def test_an_edit_of_a_header_in_an_older_tab_is_a_conflict(client):
    post_form(client, PAGE, **TYPED, intent="save")
    older, newer = (form_in(client.get(PAGE), PAGE) for _ in range(2))
    newer.send(client, **{"source:twice.cuh": TWICE + "// newer"}, intent="save")
    assert older.send(client, **{"source:twice.cuh": TWICE + "// older"}, intent="save").status_code == 409
    assert editor(client.get(PAGE))["twice.cuh"].endswith("// newer")


def test_being_signed_out_keeps_every_file(stranger):
    assert editor(stranger.post(PAGE, data=TYPED)) == {"Your code": SCALE, "twice.cuh": TWICE}


def test_a_missing_report_is_asked_about_and_a_chosen_one_goes_with_later_code(course, client, ann):
    publish(course, scale_exercise(more=MARKED))
    asked = post_form(client, PAGE, **TYPED)
    assert (asked.status_code, "report.pdf is missing" in asked.text) == (409, True)
    assert post_form(client, PAGE, **TYPED, confirmed="without:report.pdf").location == "/submissions/1"
    assert post_form(client, PAGE, **TYPED, file=uploads({"hw3.pdf": PDF})).location == "/submissions/2"
    assert "report.pdf goes with your submission: hw3.pdf" in words(client.get(PAGE))
    post_form(client, PAGE, **TYPED | {"source": SCALE + "\n"})
    assert [stored(course, ann, number)[1] for number in (1, 2, 3)] == [[], ["report.pdf"], ["report.pdf"]]


def test_a_report_that_was_sent_from_a_terminal_goes_with_code_from_the_page(course, client, ann):
    publish(course, scale_exercise(more=MARKED))
    builders.submission(course, ann, {"scale.cu": b"x"}, slug="scale", documents={"report.pdf": PDF})
    assert post_form(client, PAGE, **TYPED).location == "/submissions/2"
    with course.database.reading() as session:
        assert history.document(session, ann, 2, "report.pdf") == PDF


def listing(page, name):
    return words_of(page.text.partition(f'<h3 class="file-name">{name}</h3>')[2].partition("<h3")[0])


def words_of(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html.partition("</section>")[0])).split())


def test_findings_and_comments_lie_in_their_own_file(course, ann, client, staff):
    finding = Finding(code="out-of-bounds", file="twice.cuh", line=5, title="past the end", message="m")
    builders.graded(course, ann, builders.report(findings=[finding]), STORED, slug="scale")
    comment = {"page": "/submissions/1", "message": "Guard this."}
    answer = post_form(staff, "/staff/submissions/1/comments", **comment, line=4, in_file="twice.cuh")
    assert answer.location == "/submissions/1#F2-L4"
    for place in ({"line": 7, "in_file": "twice.cuh"}, {"line": 1, "in_file": "scale.h"}):
        assert post_form(staff, "/staff/submissions/1/comments", **comment, **place).status_code == 422
    page = client.get("/submissions/1")
    assert '<a href="#F2-L5">Line 5 of twice.cuh</a>' in page.text
    assert re.search(r"threadIdx\.x; ta on .* Guard this\. if \(i < n\) .* past the end", listing(page, "twice.cuh"))
    assert not re.search("Guard|past the end", listing(page, "scale.cu"))


def test_a_comparison_goes_file_by_file_and_a_download_has_them_all(course, ann, client):
    builders.submission(course, ann, STORED | {"gone.cuh": b"gone;"}, slug="scale")
    builders.submission(course, ann, STORED | {"twice.cuh": TWICE.replace("2;", "3;").encode()}, slug="scale")
    told = words(client.get("/submissions/compare?old=1&new=2"))
    assert "scale.cu The two are the same" in told
    assert "twice.cuh 1 line removed, 1 added." in told
    assert "gone.cuh 1 line removed, 0 added. gone;" in told
    with zipfile.ZipFile(BytesIO(client.get("/submissions/1/file").data)) as packed:
        assert packed.read("scale-1/twice.cuh") == TWICE.encode()
