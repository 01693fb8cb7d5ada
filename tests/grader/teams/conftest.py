import pytest

from tests.support import builders


@pytest.fixture
def people(course):
    """ann, bob, cy and dan, with teams of three and three attempts in `add`."""
    builders.exercise_rules(course, team_size=3, attempts=3)
    return [builders.person(course, login) for login in ("ann", "bob", "cy", "dan")]
