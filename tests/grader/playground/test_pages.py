"""The playground's pages and limits, with no worker."""

from datetime import timedelta

import pytest
from sqlalchemy import select

from grader import clock
from grader.delivery import playground
from grader.errors import TooOften
from grader.playground import programs
from grader.playground.models import ProgramRun, StoredProgram
from grader.roster.erasure import erase
from tests.support import builders
from tests.support.builders import BY_STAFF, NOON, post_form, words
from tests.support.html_forms import form_in
from tests.support.playground import latest_run, queue
from worker.model.program import ProgramReport
from worker.model.source import MAX_BYTES
from worker.queue.messages import Played

SOURCE = "source:program"


def test_what_was_typed_is_kept_and_becomes_the_job(course, client, ann):
    typed = {SOURCE: "\r\n// </textarea>\r\n", "source:input": "1\r\n2", "arguments": "a 'b c'", "flags": "-DN=4 -O2"}
    assert post_form(client, "/playground", title=" <b>One\0 ", **typed).location == "/playground/1"
    job = latest_run(course, ann, 1).job
    assert (job.source, job.stdin, job.arguments) == ("\n// </textarea>\n", "1\n2", ("a", "b c"))
    assert job.flags == ("-DN=4", "-O2")
    form = form_in(client.get("/playground/1"), "/playground/1")
    assert (form["title"], form["arguments"], form[SOURCE]) == ("<b>One", "a 'b c'", typed[SOURCE])


def test_saving_runs_nothing_and_the_page_says_when_its_report_is_of_older_code(course, client, ann):
    queue(course, ann)
    (delivery,) = playground.claim(course.database, 1, NOON)
    report = ProgramReport(verdict="passed", stdout="<script>\0", exit_status=0)
    playground.record(course.database, [Played(lease=delivery.lease, report=report)], NOON)
    assert "&lt;script&gt;" in client.get("/playground/1").text
    form_in(client.get("/playground/1"), "/playground/1").send(client, intent="save", **{SOURCE: "int x;"})
    assert "The program has changed since this run." in words(client.get("/playground/1"))
    assert playground.claim(course.database, 1, NOON) == []


def test_an_older_tab_is_asked_before_it_overwrites_or_deletes(course, client, ann):
    queue(course, ann)
    older, newer = (client.get("/playground/1") for _ in range(2))
    form_in(newer, "/playground/1").send(client, **{SOURCE: "int newer;"})
    assert form_in(older, "/playground/1/delete").send(client).status_code == 409
    asked = form_in(form_in(older, "/playground/1").send(client, **{SOURCE: "int older;"}), "/playground/1")
    assert "-int newer; +int older;" in asked.alert
    assert latest_run(course, ann, 1).job.source == "int newer;"
    asked.send(client)
    assert latest_run(course, ann, 1).job.source == "int older;"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({SOURCE: " "}, "no program to run"),
        ({SOURCE: "x" * (MAX_BYTES + 1)}, "program is over the limit of 256 KiB"),
        ({"source:input": "x" * (MAX_BYTES + 1)}, "input is over the limit of 256 KiB"),
        ({"arguments": "it's"}, "quote that is never closed"),
        ({"flags": "nvcc -o a a.cu"}, "without nvcc"),
        ({"flags": "-O2 other.cu"}, "name no other file"),
        ({"flags": "-I.."}, "name no other file"),
        ({"flags": "-isystem .."}, "name no other file"),
        ({"flags": "-I/etc"}, "a character that"),
        ({"flags": "-DX=`id`"}, "a character that"),
        ({"flags": "--run"}, "--run is not one"),
    ],
    ids=range(11),
)
def test_what_cannot_be_run_is_named_and_handed_back(course, client, typed, cause):
    back = form_in(post_form(client, "/playground", **{SOURCE: "int main() {}"} | typed), "/playground")
    assert cause in back.alert
    assert {name: back[name] for name in typed} == typed
    assert playground.claim(course.database, 1, clock.now()) == []


def test_its_rate_limit_is_its_own_and_outlasts_a_deleted_program(course, ann):
    for second in range(programs.RATE_LIMIT):
        now = NOON + timedelta(seconds=second)
        number = queue(course, ann, now=now)
        with course.database.writing() as session:
            programs.remove(session, programs.lock(session, ann, number), now)
    with pytest.raises(TooOften) as refusal:
        queue(course, ann, now=NOON + timedelta(seconds=45))
    assert refusal.value.headers == {"Retry-After": "15"}
    assert builders.submission(course, ann, practice=True) == 1
    assert queue(course, ann, now=NOON + timedelta(seconds=60))


def test_the_limit_on_programs(client, monkeypatch):
    monkeypatch.setattr(programs, "MAX_PROGRAMS", 2)
    answers = [post_form(client, "/playground", intent="save", **{SOURCE: "x"}) for _ in range(3)]
    assert [each.status_code for each in answers] == [303, 303, 422]


def test_erasure_takes_a_students_programs_even_while_one_runs(course, ann, ta):
    queue(course, ann)
    queue(course, ta)
    running, _ = playground.claim(course.database, 2, NOON)
    erase(course.database, BY_STAFF, ann)
    playground.record(course.database, [Played(lease=running.lease, report=ProgramReport(verdict="passed"))], NOON)
    with course.database.reading() as session:
        assert [session.scalars(select(table.user_id)).all() for table in (StoredProgram, ProgramRun)] == [[ta.id]] * 2
