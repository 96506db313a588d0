"""Real browsers."""

import shutil
from urllib.parse import urlsplit

import pytest

from tests.rig import SoundServer
from tests.support import require

in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def playwright():
    # Not for the whole session: while Playwright runs, asyncio.run cannot, in this thread.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def chromium(playwright):
    require(shutil.which("chromium"), "chromium")
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=["--autoplay-policy=no-user-gesture-required", "--mute-audio"],
    )
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def firefox(playwright):
    """The stock browser, over WebDriver BiDi."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    require(path and shutil.which("pulseaudio"), "Firefox, and pulseaudio for it to play into")
    with SoundServer() as speakers:
        speakers.start()
        browser = playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=path,
            env=speakers.environment,
            firefox_user_prefs={"media.autoplay.default": 0},
        )
        yield browser
        browser.close()


@pytest.fixture
def browser(request):
    """Chromium, unless a test is parametrised with another."""
    return request.getfixturevalue(getattr(request, "param", "chromium"))


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the page's policy or an outside request."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    page = context.new_page()
    faults = []

    def check_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def check_request(request):
        url = urlsplit(request.url)
        if url.scheme not in ("data", "blob") and url.hostname not in ("127.0.0.1", "localhost"):
            faults.append(request.url)

    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", check_console)
    page.on("request", check_request)
    yield page
    context.close()
    # Firefox counts a server that has stopped among a page's errors.
    faults = [fault for fault in faults if "ws://" not in fault]
    assert not faults, faults
