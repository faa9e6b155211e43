"""report.html in a real browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not BROWSER, reason="needs chromium")

TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll("body *")]
    .filter(each => each.getBoundingClientRect().right > innerWidth + 0.5
        || each.matches("html, .frame, pre") && each.scrollWidth > each.clientWidth + 1)
    .map(each => each.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser, tiny_run):
    page, troubles = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("requestfailed", lambda request: troubles.append(request.url))
    page.goto((tiny_run / "results/tiny/report.html").as_uri())
    yield page
    page.close()
    assert not troubles


@pytest.mark.parametrize("width", [1280, 400])
def test_nothing_is_wider_than_the_window(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
    assert page.evaluate(TOO_WIDE) == []


def test_a_click_sorts_a_column_and_another_turns_it_round(page):
    table = page.locator("#summary table")
    column = table.locator("th").all_text_contents().index("Value") + 1

    def after_a_click():
        table.get_by_role("button", name="Value").click()
        return list(map(float, table.locator(f"td:nth-child({column})").all_text_contents()))

    rising = after_a_click()
    assert len(set(rising)) > 3
    assert rising == sorted(rising) == after_a_click()[::-1]


def test_the_contents_lead_to_every_section(page):
    links = page.locator("nav a").evaluate_all("links => links.map(each => each.hash.slice(1))")
    assert links == page.locator("section").evaluate_all("found => found.map(each => each.id)")


def test_a_lone_copy_shows_a_placeholder_for_each_sheet_of_people(
    browser, study, quick_run, tmp_path
):
    assert quick_run(study.folder).status == 0
    beside = study.folder / "results/study/report.html"
    for file, shown in ((beside, 0), (Path(shutil.copy(beside, tmp_path)), 1)):
        page = browser.new_page(offline=True)
        page.goto(file.as_uri())
        assert page.locator(".withheld:not([hidden])").count() == shown
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        page.close()
