import pytest
from playwright.sync_api import sync_playwright

from tests.browser.hosts import FLAGS, Lab, jupyter, serve
from tests.programs import chromium


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium(playwright), args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("jupyter"), jupyter) as running:
        yield running


@pytest.fixture
def lab(browser, server):
    """A page of JupyterLab. Any error in its console fails the test."""
    page = Lab(browser, server)
    yield page
    errors = list(page.errors)
    page.close()
    assert errors == []
