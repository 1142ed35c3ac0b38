import os
import shutil
import subprocess
import sys

import pytest

_NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # To emulate one costs more than the pages do.


@pytest.fixture(scope="session")
def address():
    """That of `magicenum serve`, running as a user would run it."""
    command = [sys.executable, "-m", "magicenum", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
        assert "Traceback" not in server.communicate()[1]
        assert server.returncode == 130


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium, or else Playwright's own. With MAGICENUM_NEEDS_BROWSER set, to have none is a failure."""
    from playwright.sync_api import Error, sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=program, args=_NO_GPU)
        except Error:
            if os.environ.get("MAGICENUM_NEEDS_BROWSER"):
                raise
            pytest.skip("no Chromium could be started; install it, or run `playwright install chromium`")
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def window(browser, address):
    """A tab, and what has gone wrong in it. To open one takes longer than most tests, so they share it."""
    page, faults = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(address) or faults.append(sent.url))
    return page, faults


@pytest.fixture
def page(window, address):
    """Newly loaded. Every test also shows that it fetches nothing from elsewhere, and raises no error."""
    page, faults = window
    faults.clear()
    page.set_viewport_size({"width": 900, "height": 640})
    page.goto(address)
    yield page
    page.unroute_all()
    assert faults == []
