import shlex

import pytest
from click.testing import CliRunner

from grader import administration
from grader.cli import main
from tests.support.builders import BY_STAFF


@pytest.fixture
def other(course):
    with course.installation.database.writing() as session:
        administration.create_course(session, BY_STAFF, "other")
    return course.installation.course("other")


@pytest.fixture
def warpgrade(course):
    env = {"WARPGRADE_HOME": str(course.settings.home), "WARPGRADE_DATABASE_URL": course.settings.database_url or ""}
    return lambda line: CliRunner().invoke(main, shlex.split(line), env=env)
