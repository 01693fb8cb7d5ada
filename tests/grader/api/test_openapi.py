import re
from io import BytesIO

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.support.builders import NOON, SOURCE, bearer, exercise_rules, failing_report, graded, person


@pytest.fixture
def document(stranger):
    return stranger.get("/api/v1/openapi.json").json


def test_the_document_is_valid_and_names_every_route(app, document):
    validate(document)
    described = {(method.upper(), path) for path, item in document["paths"].items() for method in item}
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule.startswith("/api/") and ".json" not in rule.rule]
    assert described == {
        (method, re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule).removeprefix("/api/v1"))
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }


def test_real_answers_fit_the_document(course, stranger, ann, document):
    exercise_rules(course, due=NOON, attempts=5)
    exercise_rules(course, "vecadd", opens=NOON.replace(year=2199))
    graded(course, ann, failing_report())
    token, seen = bearer(course, ann), set()
    for path, item in document["paths"].items():
        ((method, operation),) = item.items()
        for headers, slug, number, source in (
            (token, "add", 1, SOURCE),
            (token, "add", 2, b"%PDF-"),
            (token, "vecadd", 1, SOURCE),
            (token, "nope", 99, SOURCE),
            ({}, "add", 1, SOURCE),
        ):
            address, data = (
                "/api/v1" + path.format(course=course.slug, slug=slug, id=number),
                {"file": (BytesIO(source), "a.cu")},
            )
            answer = stranger.open(address, method=method, headers=headers, data=data)
            schema = operation["responses"][str(answer.status_code)]["content"]["application/json"]["schema"]
            Draft202012Validator(schema | {"components": document["components"]}).validate(answer.json)
            seen.add(answer.status_code)
    assert seen == {200, 202, 401, 403, 404, 422}


def test_the_lists_hold_the_exercises_in_order_and_my_graded_work_alone(course, stranger, ann):
    first, second = graded(course, ann, failing_report()), graded(course, ann, failing_report(), slug="vecadd")
    graded(course, ann, failing_report(), practice=True)
    graded(course, person(course, "bob"), failing_report())

    def listed(path, key):
        return [each[key] for each in stranger.get(f"/api/v1/{path}", headers=bearer(course, ann)).json]

    assert listed("exercises", "slug")[:4] == ["add", "vecadd", "reduction", "sync-correctness"]
    assert listed("submissions", "id") == [second, first]
    assert listed("submissions?exercise=add", "id") == [first]
