"""Registering an LMS: dynamically, on the administrator's page, and by command."""

import json
import re
from dataclasses import asdict
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner

from grader import administration, clock
from grader.cli import main
from grader.lti import keys, platforms, registration, roster
from tests.support import builders
from tests.support.html_forms import form_in, forms_in
from tests.support.lms_course import LmsCourse, registration_of, words


@pytest.fixture
def invitation(course):
    with course.installation.database.writing() as session:
        return registration.invite(session, "Our LMS", clock.now())


def opened(browser, lms, invitation, **changes):
    return browser.get("/lti/register?" + urlencode({"invitation": invitation} | lms.registration_start() | changes))


def registered(course):
    with course.installation.database.reading() as session:
        return platforms.every(session)


@pytest.mark.parametrize("lms", ["canvas", "moodle"], indirect=True)
def test_dynamic_registration_gives_a_tool_that_works(app, course, lms, stranger, invitation):
    page = opened(stranger, lms, invitation)
    assert f"register with the LMS at {lms.url.partition('//')[2]}" in words(page)
    assert lms.answers == []
    assert "Warpgrade is registered" in words(forms_in(page)[0].send(stranger))
    (platform,), (tool,) = registered(course), lms.tools.values()
    with course.installation.database.reading() as session:
        assert len(platforms.deployments(session)[platform.id]) == (lms.NAME == "moodle")
    assert tool.jwks == f"{course.url}/lti/jwks"
    tool.is_active, tool.jwks = True, lambda: keys.key_set(course.installation.database, clock.now())
    site = LmsCourse(app, course, lms, (tool, platform.id)).tie()
    assert "Choose" in words(site.pick(site.teacher))
    site.open(ann := site.enrol("Ann Lee", login="al7"))
    assert site.person(ann).login.startswith("al7+")
    (listed,) = roster.fetch(course.database).users.values()
    assert [each.email for each in listed] == ["grace@example.edu", "ann@example.edu"]


def test_nothing_is_fetched_for_a_stranger_or_an_instructor(course, lms, stranger, instructor, invitation, wait):
    wait(days=7, seconds=1)
    for browser in (stranger, instructor):
        for secret in ("", "guess", invitation):
            assert opened(browser, lms, secret).status_code == 403
            assert (
                browser.post("/lti/register", data={"invitation": secret} | lms.registration_start()).status_code == 403
            )
    assert lms.answers == []


@pytest.mark.exhaustive
def test_an_invitation_registers_once_and_outlasts_a_failure(course, lms, stranger, invitation):
    (failing,) = forms_in(opened(stranger, lms, invitation, registration_token="stale"))
    assert "when asked for a registration, answered 401" in words(failing.send(stranger))
    first, second = (forms_in(opened(stranger, lms, invitation))[0] for _ in range(2))
    assert first.send(stranger).status_code == 200
    assert "has been used" in words(second.send(stranger))
    assert (len(lms.tools), len(registered(course))) == (1, 1)


@pytest.mark.exhaustive
def test_a_configuration_of_another_issuer(course, lms, stranger, invitation, monkeypatch):
    monkeypatch.setattr(lms, "own_configuration", lambda: {"issuer": "https://moodle.example"})
    assert "is of another site" in words(forms_in(opened(stranger, lms, invitation))[0].send(stranger))
    assert lms.tools == {}


@pytest.mark.exhaustive
def test_the_administrators_page(course, lms, sign_in, stranger):
    admin = sign_in(builders.person(course, "root"))
    with course.installation.database.writing() as session:
        administration.add_administrator(session, "root", clock.now())
    tool = lms.register("", "", "")
    given = asdict(registration_of(lms, tool)) | {"deployments": " 1  2 "}
    form = form_in(admin.get("/admin/lms"), "/admin/lms")
    refused = form_in(form.send(admin, **given | {"jwks_url": "moodle.example/certs"}), "/admin/lms")
    assert "is not an address that starts with https://" in refused.alert
    assert refused["client_id"] == tool.client_id
    assert form.send(admin, **given).status_code == 303
    assert "registered already" in words(form_in(admin.get("/admin/lms"), "/admin/lms").send(admin, **given))
    assert re.findall(r"Deployment (\d)", words(admin.get("/admin/lms"))) == ["1", "2"]

    made = form_in(admin.get("/admin/lms"), "/admin/lms/invitations").send(admin, name="Second")
    secret = re.search(r"/lti/register\?invitation=([\w-]+)", made.text)[1]
    assert opened(stranger, lms, secret).status_code == 200
    form_in(made, "/admin/lms/invitations/withdraw").send(admin)
    assert opened(stranger, lms, secret).status_code == 403


@pytest.mark.exhaustive
def test_the_commands(site):
    def run(*arguments):
        result = CliRunner().invoke(main, ["lti", *arguments], env={"WARPGRADE_HOME": str(site.course.home.path)})
        return result.exit_code, result.output

    addresses = [f"--{name}-url=https://lms.example/{name}" for name in ("auth", "token", "jwks")]
    add = ("add", "Second", "--issuer=https://lms.example", "--client-id=7", *addresses, "--deployment=1")
    assert run(*add) == (0, "Registered as LMS 2.\n")
    assert run(*add)[0] == 2
    run("change", "2", "--client-id=8")
    run("deployment", "2", "5")
    run("deployment", "2", "1", "--remove")
    second = json.loads(run("list", "--json")[1])[1]
    assert (second["name"], second["client_id"], second["deployments"]) == ("Second", "8", ["5"])
    assert run("invite", "Third")[1].startswith(f"{site.course.url}/lti/register?invitation=")
    assert f"{site.course.url}/lti/jwks" in run("addresses")[1]
    run("keys")
    assert "signs from" in run("keys", "--rotate")[1]

    builders.enrol(site.course, "login,name,email\nbo,Bo Chan,bo@example.edu\n")
    ann, bo = site.enrol("Ann Lee"), site.enrol("Bo Chan")
    assert "Nothing was imported" in run("roster")[1]
    assert "1 added" in run("roster", "--yes")[1]
    assert site.person(bo) is None
    run("roster", "--yes", "--link")
    assert site.person(bo).login == "bo"

    assert run("remove", "1")[0] == 2
    assert run("remove", "1", "--yes")[0] == 0
    assert site.person(ann) is None
    assert len(site.people()) == 3
    assert "Our LMS" not in run("list")[1]
