"""Retakes console.png and queue.png from a running service: python docs/screenshots.py [URL]

It needs the dev extra, Chromium and, on Debian, fonts-inter, fonts-sil-charis and
fonts-noto-color-emoji.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).parent
TWEET = "Qué bonito día para el futbol ⚽ Oye, árbitro: eres un inútil y un payaso, ya retírate"


def shoot(page, name, height):
    page.set_viewport_size({"width": 1160, "height": height})
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    page.screenshot(path=DOCS / name, animations="disabled")


def main(url="http://127.0.0.1:8080"):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        page.goto(url)
        page.locator("#tweet-text").fill(TWEET)
        page.locator("#tweet mark", has_text="payaso").wait_for()
        shoot(page, "console.png", 860)

        page.get_by_role("tab", name="Review queue").click()
        page.get_by_role("button", name="Try an example").click()
        page.locator("#comments mark").first.wait_for()
        page.keyboard.press("r")
        page.keyboard.press("r")
        page.wait_for_timeout(1000)  # for the other comments' marks
        shoot(page, "queue.png", 1020)


if __name__ == "__main__":
    main(*sys.argv[1:])
