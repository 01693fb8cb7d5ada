"""A course on each database, and its portal: in this process, or served."""

from contextlib import ExitStack, closing
from functools import cache, lru_cache

import hypothesis
import pytest
from flask.testing import FlaskClient
from jinja2 import FileSystemBytecodeCache

from grader.accounts import passwords
from grader.accounts.models import Role
from grader.course import open_course
from grader.portal.app import create_app
from grader.settings import CourseSettings
from tests.support import builders
from tests.support.graded_course import make_graded
from tests.support.provider import start_provider
from tests.support.servers import postgres_server
from tests.support.snapshots import snapshot
from tests.support.stack import Stack

# A busy machine is no reason for a property to fail.
hypothesis.settings.register_profile("untimed", deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow])
hypothesis.settings.load_profile("untimed")


class Client(FlaskClient):
    def open(self, *arguments, **options):
        response = super().open(*arguments, **options | {"buffered": True})
        # Werkzeug spools a large request to a temporary file and leaves it open.
        response.request.input_stream.close()
        return response


@pytest.fixture(autouse=True)
def quick_hashing(monkeypatch):
    monkeypatch.setattr(passwords, "_hasher", builders.QUICK_HASHER)


@pytest.fixture(scope="session")
def shared_provider(tmp_path_factory):
    """The settings that name an OpenID Connect provider, for a portal in this process."""
    with Stack(tmp_path_factory.mktemp("provider")) as stack:
        yield start_provider(stack, "http://localhost")


@pytest.fixture(scope="session")
def new_postgres_database():
    with postgres_server() as new_database:
        yield new_database


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture(scope="session")
def restored_course(request, tmp_path_factory):
    """Gives the settings of the one course on a database, which it first puts back as new."""
    with ExitStack() as snapshots:

        @cache
        def made(database):
            settings = _new_settings(request, database, tmp_path_factory.mktemp(database) / "home")
            with open_course(settings) as course:
                make_graded(course)
            return settings, snapshots.enter_context(snapshot(settings))

        def restored(database):
            settings, restore = made(database)
            restore()
            return settings

        yield restored


def _new_settings(request, database, home):
    url = request.getfixturevalue("new_postgres_database")() if database == "postgresql" else None
    return CourseSettings(home=home, database_url=url)


@pytest.fixture(params=["sqlite", "postgresql"])
def settings(request, tmp_path, restored_course):
    """Of a course that is not made yet, unless the test has the fixture `course`."""
    if "course" not in request.fixturenames:
        return _new_settings(request, request.param, tmp_path / "home")
    settings = restored_course(request.param)
    (tmp_path / "home").symlink_to(settings.home)  # Where the fixture `stack` looks.
    return settings


@lru_cache(maxsize=8)
def _opened(settings):
    """Tests share it, or each would compile its SQL statements again."""
    with open_course(settings) as course:
        return course


@pytest.fixture
def course(settings):
    """Its exercises are graded, unlike a new course's. A test that changes its schema must change it back."""
    course = _opened(settings)
    with closing(course.database):
        yield course


@pytest.fixture
def ann(course):
    return builders.person(course, "ann")


@lru_cache(maxsize=8)
def _portal(course, compiled_templates):
    app = create_app(course.installation)
    app.jinja_env.bytecode_cache = compiled_templates
    app.test_client_class = Client
    return app


@pytest.fixture
def app(course, compiled_templates, verifying_here):
    """Tests share it, so change it only through `monkeypatch`."""
    return _portal(course, compiled_templates)


@pytest.fixture
def stranger(app):
    return app.test_client()


@pytest.fixture
def sign_in(app, course):
    def browser_of(account):
        builders.set_password(course, account)
        client = app.test_client()
        assert builders.post_form(client, "/login", login=account.login, password=builders.PASSWORD).status_code == 303
        return client

    return browser_of


@pytest.fixture
def client(sign_in, ann):
    return sign_in(ann)


@pytest.fixture
def ta(course):
    return builders.person(course, "ta", Role.TA)


@pytest.fixture
def staff(sign_in, ta):
    return sign_in(ta)


@pytest.fixture
def instructor(sign_in, course):
    return sign_in(builders.person(course, "prof", Role.INSTRUCTOR))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One course with its portal running, for each file of tests."""
    with Stack(tmp_path_factory.mktemp("served")) as stack:
        stack.start_portal()
        yield stack
