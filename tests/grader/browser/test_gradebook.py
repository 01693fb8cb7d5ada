import pytest

from grader.accounts.models import Role
from tests.support import large_class
from tests.support.browsing import NARROW, WIDE, expect, sign_in


@pytest.mark.exhaustive
def test_names_headings_and_the_sorted_column_stay_in_sight(new_page, stack):
    with stack.course() as course:
        large_class.fill(course, students=60, each=5)
    stack.add_person("ta", Role.TA)
    stack.start_portal()
    page = new_page()
    page.goto(f"{stack.url}/staff/gradebook")
    sign_in(page, "ta")
    for viewport in (WIDE, NARROW):
        page.set_viewport_size(viewport)
        page.locator("tbody td").last.scroll_into_view_if_needed()
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator("tbody th").last).to_be_in_viewport(ratio=0.9)
        expect(page.get_by_role("columnheader", name="Total")).to_be_in_viewport(ratio=0.9)
    page.get_by_role("link", name="Total").click()
    expect(page.locator("[aria-sort=ascending]")).to_be_in_viewport(ratio=0.9)
