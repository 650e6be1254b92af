"""Uses a report in Chromium as a reader would: browse.py REPORT_HTML NAME_WITH_MARKUP."""

import os
import pathlib
import shutil
import sys

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

page, name = pathlib.Path(sys.argv[1]), sys.argv[2]
options = webdriver.ChromeOptions()
options.binary_location = shutil.which("chromium")
for flag in ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1280,1000"]:
    options.add_argument(flag)
if hasattr(os, "geteuid") and os.geteuid() == 0:
    options.add_argument("--no-sandbox")
options.set_capability("goog:loggingPrefs", {"browser": "ALL"})

with webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver"))) as browser:
    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def pixels():
        return browser.execute_script("return document.querySelector('canvas').toDataURL()")

    browser.get(page.as_uri())
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert not browser.find_elements(By.TAG_NAME, "img")

    table = find("table")
    assert table.location["y"] < 500, "the page opens with the comparison"
    assert name in table.text and "within noise" in table.text, table.text
    assert find("table i").value_of_css_property("background-color") == "rgba(230, 159, 0, 1)"

    figures = browser.find_elements(By.CSS_SELECTOR, "figure svg")
    assert len(figures) > 15 and all(figure.size["height"] > 150 for figure in figures)
    clipped = browser.execute_script("""
        return [...document.querySelectorAll('svg text')].filter((text) => {
          const own = text.getBoundingClientRect(), frame = text.ownerSVGElement.getBoundingClientRect();
          return own.left < frame.left - 1 || own.right > frame.right + 1 || own.top < frame.top - 1 || own.bottom > frame.bottom + 1;
        }).map((text) => text.textContent)""")
    assert not clipped, clipped

    # The map opens at the first mixed collection.
    assert "Collection 9 " in find("output").text and "20 of 64 regions chosen" in find("output").text, find("output").text
    assert f"yes old most garbage for its cost{name} 4 4.0 MiB" in find(".why").text, find(".why").text
    assert "48 1.000 ms" in find(".why").text, find(".why").text
    before = pixels()
    find("input").send_keys(Keys.RIGHT)
    assert "Collection 10 " in find("output").text and "16 of 64" in find("output").text, find("output").text
    assert pixels() != before
    find("button").click()
    assert "Collection 19 " in find("output").text, find("output").text
    canvas = find("canvas")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    ActionChains(browser).move_to_element_with_offset(canvas, 10, 10).perform()
    assert find(".pointed").text.startswith("Region 48, free"), find(".pointed").text

    browser.set_window_size(500, 800)
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"), "a narrow page scrolls sideways"
    problems = browser.get_log("browser")
    assert not problems, problems
