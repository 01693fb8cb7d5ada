"""Two students form a team and submit, with double clicks and a second tab, and a TA imports and changes teams."""

import pytest

from grader.accounts.models import Role
from tests.support import builders
from tests.support.browsing import NARROW, complaints_of, expect, paste_code, press, sign_in

GROUPS = 'name,canvas_user_id,user_id,login_id,sections,group_name\n"Oh, Cy",3,,cy,,Lanes\n"Park, Dan",4,,dan,,Lanes\n'


@pytest.mark.exhaustive
def test_a_team_from_its_invitation_to_a_members_move(new_page, stack, tmp_path):
    def signed_in(login, path, **options):
        page = new_page(**options)
        page.goto(stack.url + path)
        sign_in(page, login)
        return page

    for login in ("ann", "bob", "cy", "dan"):
        stack.add_person(login)
    stack.add_person("ta", Role.TA)
    with stack.course() as course:
        builders.enrol(course, "login,name\nann,Ann Lee\nbob,Bob Ng\ncy,Cy Oh\ndan,Dan Park\n")
        builders.exercise_rules(course, team_size=3, attempts=3)
        builders.exercise_rules(course, "vecadd", team_size=2)
    stack.start_portal()
    ann = signed_in("ann", "/exercises/add")
    complaints = complaints_of(ann)
    ann.get_by_role("link", name="You work alone").click()
    ann.get_by_label("login or email").fill("bob")
    ann.get_by_role("button", name="Invite").dblclick()
    expect(ann.get_by_text("bob is invited, and sees")).to_be_visible()

    bob = signed_in("bob", "/", viewport=NARROW)
    bob.get_by_role("link", name="a team for").click()
    older = bob.context.new_page()
    older.goto(bob.url)
    bob.get_by_role("button", name="Accept").dblclick()
    expect(bob.get_by_text("You are now in a team with ann.")).to_be_visible()
    press(older, "Decline")
    expect(older.get_by_role("alert")).to_contain_text("no longer open")

    ann.goto(stack.url + "/exercises/add")
    paste_code(ann, builders.SOURCE.decode())
    ann.get_by_role("button", name="Submit", exact=True).dblclick()
    expect(ann.locator("#terms")).to_contain_text("100 / 100", timeout=400_000)
    expect(ann.locator("#terms")).to_contain_text("2 of 3 left")
    bob.get_by_text("Leave the team").click()
    press(bob, "Leave")
    expect(bob.get_by_role("alert")).to_contain_text("The team has submissions")
    bob.goto(stack.url + "/submissions/1")
    expect(bob.get_by_text("Received from ann, for ann and bob,")).to_be_visible()

    ta = signed_in("ta", "/staff/exercises/add/teams")
    (tmp_path / "groups.csv").write_text(GROUPS)
    ta.locator("#file").set_input_files(tmp_path / "groups.csv")
    press(ta, "Preview the import")
    ta.get_by_role("button", name="Save the teams").dblclick()
    expect(ta.get_by_text("The teams are saved: 2 students put in a team.")).to_be_visible()
    ta.get_by_label("Logins").fill("bob")
    ta.get_by_label("Team", exact=True).fill("Lanes")
    press(ta, "Preview")
    expect(ta.get_by_text("Lanes starts with 1 attempt used, of 3.")).to_be_visible()
    ta.get_by_role("button", name="Preview it without").click()
    expect(ta.get_by_text("bob gives up 1 of the 1 submission of Team 1.")).to_be_visible()
    press(ta, "Save the teams")
    expect(ta.get_by_text("The teams are saved: 1 student moved.")).to_be_visible()
    assert bob.reload().status == 404
    assert complaints == []
