"""Chromium with third-party cookies blocked, as its settings page does it. `make test-lti` runs these tests."""

import json
from contextlib import ExitStack

import pytest

from tests.support.browsing import WIDE, playwright
from tests.support.servers import program

BLOCK_THIRD_PARTY = {"cookie_controls_mode": 1}
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def new_page(tmp_path_factory):
    """Each is a profile of its own. The headless shell has no settings, so this takes the whole browser."""
    chromium = program("chromium", "chromium")
    with playwright.sync_playwright() as driver, ExitStack() as browsers:

        def start(settings=BLOCK_THIRD_PARTY):
            profile = tmp_path_factory.mktemp("profile")
            (profile / "Default").mkdir()
            (profile / "Default" / "Preferences").write_text(json.dumps({"profile": settings}))
            options = {"executable_path": chromium, "args": QUIET, "viewport": WIDE}
            context = browsers.enter_context(driver.chromium.launch_persistent_context(profile, **options))
            context.set_default_timeout(90_000)
            return context.pages[0]

        yield start
