"""Hand-ins through the API: what is stored, what a worker gets, and what a resend or a regrade does."""

import io
import zipfile

import pytest

from grader.delivery import leases
from grader.errors import NotFound
from grader.grades import exports
from grader.roster.erasure import erase
from grader.submissions import history
from grader.submissions.models import SubmissionFile
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON
from tests.support.handins import MARKED, PDF, RIGHT, SCALE, TWICE, encoded, project, publish, scale_exercise, zipped
from worker.model.findings import Finding


@pytest.fixture
def send(course, stranger, ann):
    publish(course, scale_exercise())
    headers = builders.bearer(course, ann)

    def send(files, to="submissions", **fields):
        uploads = [(io.BytesIO(encoded(data)), name) for name, data in files.items()]
        return stranger.post(f"/api/v1/exercises/scale/{to}", data={"file": uploads, **fields}, headers=headers)

    send.get = lambda path: stranger.get(f"/api/v1/{path}", headers=headers).json
    return send


def next_job(course):
    (delivery,) = leases.claim(course.database, 1, NOON)
    return delivery.job


def test_a_project_larger_than_any_other_request_is_taken_and_only_its_code_is_stored(course, send):
    with zipfile.ZipFile(data := io.BytesIO(zipped(project(RIGHT | {"try.cu": "x"}))), "a") as archive:
        archive.writestr("lab/a.out", bytes(9 << 20))
    answer = send({"lab.zip": data.getvalue()})
    assert answer.json == {"id": 1, "files": ["lab/scale.cu", "lab/twice.cuh"], "left_out": ["lab/try.cu"]}
    assert next_job(course).sources.texts() == RIGHT
    assert send.get("submissions")[0]["filename"] == "lab.zip"


def test_a_refusal_uses_no_attempt(course, send):
    builders.exercise_rules(course, "scale", attempts=1)
    refused = send({"a.zip": zipped({"twice.cuh": TWICE})})
    assert (refused.status_code, refused.json["message"][:20]) == (422, "scale.cu is missing.")
    assert send(RIGHT).json["id"] == 1


def test_the_same_files_in_any_form_are_a_resend_and_a_changed_header_is_not(send):
    assert "Idempotent-Replayed" not in send(RIGHT).headers
    again = send({"lab.zip": zipped(project(RIGHT))})
    assert (again.json["id"], again.headers["Idempotent-Replayed"]) == (1, "true")
    assert send(RIGHT | {"twice.cuh": TWICE + "\n"}).json["id"] == 2
    assert send({"scale.cu": SCALE}).json["id"] == 3


def test_a_lone_file_is_a_resend_under_any_name(course, send):
    publish(course, scale_exercise(["*.cu"]))
    assert [send({name: SCALE}).json["id"] for name in ("a.cu", "b.cu")] == [1, 1]


def test_a_report_is_asked_for_stored_and_kept_from_workers(course, send, ann):
    publish(course, scale_exercise(more=MARKED))
    assert send.get("exercises/scale")["documents"] == ["report.pdf"]
    assert send(RIGHT).json["message"].startswith("report.pdf is missing.")
    assert [send(RIGHT | {"report.pdf": data}).json["id"] for data in (PDF, PDF, PDF + b"\n")] == [1, 1, 2]
    assert send(RIGHT, without="report.pdf").json["id"] == 3
    assert send(RIGHT, to="runs").json["id"] == 4
    assert next_job(course).sources.texts() == RIGHT
    other = builders.person(course, "bo")
    with course.database.reading() as session:
        assert [history.documents(session, ann, number) for number in (1, 3)] == [["report.pdf"], []]
        assert history.document(session, ann, 1, "report.pdf") == PDF
        for reader, name in ((other, "report.pdf"), (ann, "scale.cu")):
            with pytest.raises(NotFound):
                history.document(session, reader, 1, name)


def test_a_findings_file_is_its_path_in_the_hand_in(course, send):
    send({"lab.zip": zipped({"src/mine.cu": SCALE, "inc/twice.cuh": TWICE})})
    names = ("scale.cu", "twice.cuh", "scale.h", None)
    findings = [Finding(code="data-race", file=name, line=1, title="t", message="m") for name in names]
    builders.finish_next(course, builders.report(findings=findings))
    files = [each["file"] for each in send.get("submissions/1")["report"]["findings"]]
    assert files == ["src/mine.cu", "inc/twice.cuh", "scale.h", None]


def test_a_regrade_follows_a_first_file_that_the_exercise_has_renamed(course, send):
    send(RIGHT)
    builders.finish_next(course, builders.report())
    publish(course, scale_exercise(["double.cu", "*.cuh"]))
    builders.regraded(course, slug="scale")
    assert next_job(course).sources.texts() == {"double.cu": SCALE, "twice.cuh": TWICE}


def test_the_staffs_zip_has_a_folder_for_a_student_with_several_files(course, send):
    publish(course, scale_exercise(more=MARKED))
    send(RIGHT | {"report.pdf": PDF})
    with course.database.reading() as session, zipfile.ZipFile(io.BytesIO(exports.sources(session, "scale"))) as packed:
        assert packed.namelist() == ["scale/ann/scale.cu", "scale/ann/twice.cuh", "scale/ann/report.pdf"]
        assert packed.read("scale/ann/report.pdf") == PDF


def test_erasure_takes_a_students_files_and_their_name_from_a_partners_paths(course, send):
    partner = builders.person(course, "zoltan")
    builders.submission(course, partner, {"scale.cu": b"a", "b.cuh": b"b"}, slug="scale", documents={"r.pdf": PDF})
    send({"lab.zip": zipped({"with zoltan/scale.cu": SCALE})})
    erase(course.database, BY_STAFF, partner)
    with course.database.reading() as session:
        (left,) = session.query(SubmissionFile).all()
        assert left.data == SCALE.encode()
        assert "zoltan" not in left.path
