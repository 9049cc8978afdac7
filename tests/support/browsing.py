"""Report pages in a real browser. A test module imports the fixtures `browser` and `open_page`."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

HOSTILE = "</script><img src=x onerror=\"document.title='hacked'\"><b id=injected>"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Opens a file at 1280x720. The test fails if the page raises, loads anything, or takes text for markup."""
    page, faults = browser.new_page(locale="en-US"), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def opened(file, address=""):
        page.goto(file.resolve().as_uri() + address)
        return page

    yield opened
    faults += page.locator("img, #injected").all()
    page.close()
    assert not faults


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 844})
    return page.evaluate("document.documentElement.scrollWidth") <= 390
