import shutil
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from scripts.local_cluster.programs import MissingProgramError
from tests.support.console import Visitor, serving, tell_story
from tests.support.helpers import PATIENCE_SECONDS

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop in this thread, and other tests start their own."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        raise MissingProgramError("chromium is not installed. Put it on PATH, with `apt install chromium`.")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def server():
    with serving() as served:
        yield served


@pytest.fixture
def memory(server):
    return server.memory


@pytest.fixture
def someone():
    return f"user-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def ana(memory, someone):
    """A user of this test's own, who has told the story."""
    return tell_story(memory, someone)


@pytest.fixture
def visitor(browser, server):
    """Fails any test in which a script throws, the policy refuses something, or a request leaves the server."""
    page = browser.new_page(reduced_motion="reduce", color_scheme="light")
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    person = Visitor(page, server)
    yield person
    page.context.close()
    assert faults == []
    # The browser's own controls, such as the date field, draw their icons from `data:` addresses.
    assert [url for url in person.requests if not url.startswith((f"{server.url}/", "data:"))] == []
