import pytest

from tests.support import builders
from tests.support.builders import NOON
from tests.support.similarity import COPY, HONEST, ORIGINAL, SLUG


@pytest.fixture
def bob(course, ann):
    """He sent a disguised copy of ann's work an hour after her. Four others sent their own."""
    bob = builders.person(course, "bob")
    builders.graded(course, ann, builders.report(), ORIGINAL.encode(), slug=SLUG)
    builders.graded(course, bob, builders.report(), COPY.encode(), slug=SLUG, now=NOON.replace(hour=13))
    for number, text in enumerate(HONEST[:4]):
        builders.graded(course, builders.person(course, f"honest{number}"), builders.report(), text.encode(), slug=SLUG)
    return bob
