import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from io import BytesIO

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData

from grader import clock
from grader.course import open_course
from grader.exercises import drafts
from grader.exercises.code import Code
from grader.storage.database import Database
from grader.storage.home import DataFolder
from tests.support import builders
from tests.support.builders import NOON, SOURCE, exercise_file, post_form, submission, text_area, words
from tests.support.html_forms import form_in
from worker.exercise.revision import find

PAGE = "/exercises/add"
SCRIPT = {"Accept": "application/json"}
WORK = "".join(f"int line{number};\n" for number in range(10))


def opened(client, query=""):
    return form_in(client.get(PAGE + query), PAGE)


def save(client, text, query=""):
    assert opened(client, query).send(client, source=text, intent="save").status_code == 303


def kept(client):
    """The draft, and then each earlier one that the page offers."""
    page = client.get(PAGE)
    links = re.findall(r'href="([^"]*\?draft=\d+)"', page.text)
    return [text_area(page), *(text_area(client.get(link)) for link in links)]


@pytest.mark.parametrize("text", ["\n// </textarea> é\nint x;", "", "a\0b"])
def test_a_draft_follows_its_owner_and_nobody_else(client, sign_in, ann, ta, text):
    for each in ("earlier", text):
        assert post_form(client, PAGE, source=each, intent="save").status_code == 303
    assert "Submission" not in client.get(PAGE).text
    assert text_area(sign_in(ann).get(PAGE)) == text
    assert text_area(sign_in(ta).get(PAGE)) == exercise_file("add", "starter.cu")


def test_looking_at_other_code_leaves_the_draft(course, client, ann):
    post_form(client, PAGE, source="draft;", intent="save")
    sent = submission(course, ann, now=clock.now() + timedelta(seconds=1))
    assert text_area(client.get(f"{PAGE}?from=starter")) == exercise_file("add", "starter.cu")
    assert text_area(client.get(f"{PAGE}?from={sent}")) == SOURCE.decode()
    assert text_area(client.get(PAGE)) == "draft;"
    assert f"You sent submission {sent} after this draft" in words(client.get(PAGE))


@pytest.mark.parametrize("intent", ["run", "submit"])
def test_what_is_sent_becomes_the_draft(client, intent):
    post_form(client, PAGE, source="old;", intent="save")
    post_form(client, PAGE, source="new;", intent=intent)
    assert text_area(client.get(PAGE)) == "new;"
    assert "after this draft" not in client.get(PAGE).text


def test_a_script_gets_a_files_text_or_the_cause(client):
    def drop(data):
        return post_form(client, PAGE, headers=SCRIPT, intent="save", file=(BytesIO(data), "a.cu")).json

    assert drop("// é\r\nx;".encode("utf-16"))["code"]["text"] == "// é\nx;"
    assert "damaged or cut short" in drop(b"PK\x03\x04")["message"]
    assert text_area(client.get(PAGE)) == "// é\nx;"


def test_typing_changes_the_draft_in_place(client):
    for text in (WORK, WORK + "int more;", WORK.replace("line3", "three")):
        save(client, text)
    assert kept(client) == [WORK.replace("line3", "three")]


@pytest.mark.parametrize(("intent", "status"), [("save", 409), ("run", 303), ("submit", 303)])
@pytest.mark.parametrize("had_a_draft", [False, True])
def test_an_older_tab_leaves_the_newer_draft_and_keeps_its_own_code(client, intent, status, had_a_draft):
    if had_a_draft:
        save(client, "first;")
    older = opened(client)
    save(client, WORK)
    answer = older.send(client, source="older;", intent=intent)
    page = client.get(answer.location) if answer.location else answer
    assert kept(client) == [WORK, "older;"]
    assert answer.status_code == status
    assert "Your draft was changed in another tab" in words(page)
    assert not re.search(r'id="conflict"[^>]* hidden|Draft saved', page.text)


def test_an_older_tab_keeps_one_copy_until_it_is_made_the_draft(client):
    form = opened(client)
    save(client, WORK)
    for text in ("older;", "older;\nmore;"):
        answer = form.send(client, source=text, intent="save")
        assert text_area(answer) == text
        form = form_in(answer, PAGE)
    assert kept(client) == [WORK, "older;\nmore;"]
    assert form.send(client, intent="overwrite").status_code == 303
    assert kept(client) == ["older;\nmore;", WORK]


def test_a_refusal_does_not_make_an_older_tab_current(client):
    older = opened(client)
    save(client, WORK)
    refused = older.send(client, source="older;", csrf_token="stale")
    assert form_in(refused, PAGE).send(client, intent="save").status_code == 409
    assert kept(client) == [WORK, "older;"]


@pytest.mark.parametrize("intent", ["save", "run", "submit"])
@pytest.mark.parametrize("origin", ["starter", "1"])
def test_starting_from_other_code_keeps_the_draft_however_alike_they_are(course, client, ann, origin, intent):
    submission(course, ann)
    other = text_area(client.get(f"{PAGE}?from={origin}"))
    save(client, other + "// the one line that took an hour")
    assert "Back to your draft" in words(client.get(f"{PAGE}?from={origin}"))
    opened(client, f"?from={origin}").send(client, source=other + "x", intent=intent)
    assert kept(client) == [other + "x", other + "// the one line that took an hour"]


def test_no_page_offers_a_draft_that_there_is_not(client):
    assert "Back to your draft" not in words(client.get(f"{PAGE}?from=starter"))
    save(client, WORK)
    assert "Draft saved" not in words(client.get(f"{PAGE}?from=starter"))
    assert client.get(f"{PAGE}?draft=1").status_code == 404


@pytest.mark.parametrize("text", ["", "x", "pasted;\nover;\n"])
def test_typing_over_everything_keeps_the_draft(client, text):
    save(client, WORK)
    save(client, text)
    assert kept(client) == [text, WORK]


def test_a_file_keeps_both_the_draft_and_what_was_typed(client):
    save(client, "draft;")
    opened(client).send(client, source="typed;", file=(BytesIO(b"file;"), "a.cu"), intent="run")
    assert kept(client) == ["file;", "draft;", "typed;"]


def test_an_earlier_draft_can_be_taken_up_again_by_its_owner_alone(client, staff):
    save(client, WORK)
    save(client, "new;", "?from=starter")
    assert staff.get(f"{PAGE}?draft=1").status_code == 404
    opened(client, "?draft=1").send(client, intent="save")
    assert kept(client)[:2] == [WORK, "new;"]


def stored(course, account):
    with course.database.reading() as session:
        draft, earlier = drafts.saved(session, account, "add")
    return [each.code.text for each in (draft, *earlier)]


def test_only_the_last_earlier_drafts_are_kept(course, ann):
    texts = [f"draft{number};" for number in range(drafts.MAX_EARLIER + 5)]
    for text in texts:
        with course.database.writing() as session:
            drafts.save(session, ann, "add", Code(text), NOON, version=None, replaces=True)
    assert stored(course, ann) == texts[::-1][: drafts.MAX_EARLIER + 1]


def test_of_tabs_that_save_at_once_one_wins_and_all_are_kept(course, ann):
    def save_as(text):
        with course.database.writing() as session:
            return drafts.save(session, ann, "add", Code(text), NOON, version=Code("first;").version, replaces=False)

    save_as("first;")
    texts = [f"tab{number};" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        conflicts = [saved.is_conflict for saved in pool.map(save_as, texts)]
    assert conflicts.count(False) == 1
    assert stored(course, ann)[0] == texts[conflicts.index(False)]
    assert sorted(stored(course, ann)) == texts


def test_a_draft_stored_in_format_0005_is_still_the_draft(settings):
    settings.home.mkdir()
    revision = find("add")
    rows = {
        "users": {"login": "ann", "role": "student", "session_key": "k", "demo": False, "created_at": NOON},
        "revisions": {"hash": revision.hash, "content": revision.model_dump_json(), "created_at": NOON},
        "exercises": {"slug": "add", "revision_hash": revision.hash, "seed": 1},
        "drafts": {"user_id": 1, "exercise_id": 1, "text": "// é\0".encode(), "saved_at": NOON},
    }
    with (
        closing(Database(settings.database_url or DataFolder(settings.home).database_url)) as old,
        old.writing() as session,
    ):
        config = Config(attributes={"connection": session.connection()})
        config.set_main_option("script_location", "grader.storage:migrations")
        command.upgrade(config, "0005")
        (metadata := MetaData()).reflect(session.connection())
        for table, row in rows.items():
            session.execute(metadata.tables[table].insert().values(**row))
    with open_course(settings) as course:
        ann = builders.account_of(course, "ann")
        with course.database.writing() as session:
            drafts.save(session, ann, "add", Code("new;"), NOON, version=Code("// é\0").version, replaces=True)
        assert stored(course, ann) == ["new;", "// é\0"]
