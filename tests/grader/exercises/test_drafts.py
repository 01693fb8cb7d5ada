from datetime import timedelta
from io import BytesIO

import pytest

from grader import clock
from tests.support.builders import SOURCE, exercise_file, post_form, submission, text_area, words

PAGE = "/exercises/add"
SCRIPT = {"Accept": "application/json"}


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

    assert drop("// é\r\nx;".encode("utf-16")) == {"text": "// é\nx;"}
    assert "Send the .cu source file" in drop(b"PK\x03\x04")["message"]
    assert text_area(client.get(PAGE)) == "// é\nx;"
