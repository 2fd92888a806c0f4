"""The HTML report's accessibility: use by keyboard alone, narrow screens, and contrast."""
import pytest
from selenium.webdriver import Keys

from views.made_up import night
from views.samples import BUSY_HOST, hostile_events

OPENED = "incident=1&stall=node-7/chain&waiter=web&find=write&waiterZoom=web"

# The lowest contrast of any text against what lies behind it, by WCAG's formula.
LOWEST_CONTRAST = """
const pen = document.createElement('canvas').getContext('2d', {willReadFrequently: true});
function luminance(layers) {
  for (const colour of layers) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}
const found = [];
for (const each of document.querySelectorAll('body :not(script, title, option)')) {
  if (![...each.childNodes].some(node => node.nodeType == 3 && node.data.trim())) continue;
  const behind = [];
  for (let at = each; at; at = at.parentElement)
    behind.unshift(getComputedStyle(at).backgroundColor);
  const style = getComputedStyle(each);
  const [a, b] = [behind, [...behind, each.tagName == 'text' ? style.fill : style.color]]
    .map(luminance);
  found.push([(Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05), each.outerHTML]);
}
return found.sort((a, b) => a[0] - b[0])[0];
"""


def tab_to(page, selector):
    for _ in range(400):
        if page.run("return document.activeElement.matches(arguments[0])", selector):
            return
        page.press(Keys.TAB)
    pytest.fail(f"the Tab key never reaches {selector}")


def test_the_keyboard_alone_does_it_all(page):
    page.open(night())
    tab_to(page, "#host")
    page.press(Keys.DOWN)
    tab_to(page, "#timeline")
    page.press(Keys.HOME, *[Keys.PAGE_DOWN] * 2)
    page.press(Keys.SHIFT, Keys.PAGE_DOWN)
    page.press(Keys.ENTER)
    assert [chip.partition(":")[0] for chip in page.texts(".chip")] == ["Period", "Host"]
    for table in "incident", "stall":
        tab_to(page, f"#{table}s .opener")
        page.press(Keys.ENTER)
        assert "s3fs" in page.texts(f"#{table}")[0]
        assert page.run("return document.activeElement.ariaExpanded") == "true"
    tab_to(page, "#matrix td button")
    page.press(Keys.ENTER)
    assert page.texts(".chip")[2:] == ["Waiter: web", "Holder: db"]
    tab_to(page, "#waiter-flames button")
    for key in Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ENTER:
        page.press(key)
    assert page.texts("#waiter-path .name") == ["web", "inode.i_rwsem"]
    page.press(Keys.ESCAPE)
    assert page.texts("#waiter-path .name") == ["web"]
    tab_to(page, "#clear")
    page.press(Keys.ENTER)
    assert not page.texts(".chip")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("address", ["", OPENED])
def test_all_text_has_the_contrast_of_wcag_aa(page, scheme, address):
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": scheme}]})
    page.open(night(), address=address)
    contrast, where = page.run(LOWEST_CONTRAST)
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    assert contrast >= 4.5, where


@pytest.mark.parametrize("some", [night, hostile_events])
def test_it_fits_a_phone_and_works_there(page, some):
    page.open(some(), width=320)
    page.drag(0.05, 0.99)
    page.click("#matrix td button")
    page.click("#stalls .opener")
    assert len(page.texts(".chip")) == 3 and page.find("#stall")
    assert page.run("return document.documentElement.scrollWidth") == 320


@pytest.mark.parametrize("width", [800, 1100, 1300])
def test_nothing_is_cut_off_on_a_laptop(page, width):
    page.open(BUSY_HOST.events(), width)
    for box in page.find("html, .scroll"):
        assert box.get_property("scrollWidth") == box.get_property("clientWidth")
