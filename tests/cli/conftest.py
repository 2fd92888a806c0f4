import pytest

from views.browser import open_browser
from views.page import Page


@pytest.fixture(scope="session")
def browser():
    with open_browser() as browser:
        yield browser


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    assert browser.get_log("browser") == [], "a script failed, or something was to be fetched"
