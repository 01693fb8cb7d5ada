import re
from importlib import import_module
from pathlib import Path

import pytest

from grader.storage.columns import Base
from worker.model.findings import Code

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("tests/*/README.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_students_have_a_section_on_every_finding():
    assert set(Code) <= anchors(ROOT / "docs/findings.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_every_path_that_contributors_are_given_exists():
    paths = re.findall(r"`((?:grader|worker|templates|tests|docs)/[\w./-]*)`", (ROOT / "CONTRIBUTING.md").read_text())
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Docs")[2]
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", table)) == {page.name for page in ROOT.glob("docs/*.md")}


def test_every_table_is_described_as_a_courses_or_the_installations():
    import_module("grader.portal.app")  # It uses every table.
    parts = (ROOT / "docs/database.md").read_text().split("## A course's tables")
    named = [set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|([^|]+)", part, re.M)))) for part in parts]
    tables = Base.metadata.tables.values()
    assert named[0] == {table.name for table in tables if "course_id" not in table.c}
    assert named[1] == {table.name for table in tables if "course_id" in table.c}


def test_the_database_format_is_the_newest_migration():
    newest = max(ROOT.glob("grader/storage/migrations/versions/0*.py")).name[:4]
    assert f"now `{newest}`" in (ROOT / "docs/database.md").read_text()
    assert f"format {newest}" in (ROOT / "CHANGELOG.md").read_text()
