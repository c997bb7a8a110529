"""The peers' half of browser_step.py, run in the peer's environment: one round of one contender, as JSON."""

import json
import random
import shutil
import sys
import time

from browser_pages import BUTTON, DELAYS, FIELD, TEXT, judge
from playwright.sync_api import Error, sync_playwright


def plain(page):
    return page.mouse.click, page.keyboard.type, page.screenshot


def openadapt(page, profile):
    from openadapt_flow.backends.playwright_backend import PlaywrightBackend
    from openadapt_flow.runtime.speed import apply_speed_profile
    from openadapt_flow.vision.settle import wait_settled

    apply_speed_profile(profile)
    backend = PlaywrightBackend(page)
    return backend.click, backend.type_text, lambda: wait_settled(backend)


def main(contender, url, repeats):
    times = {name: [] for name in DELAYS}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        click, type_text, frame = plain(page) if contender == "plain" else openadapt(page, contender)
        for name in DELAYS:
            # A peer that waits out its three seconds on this page does so every time.
            for _ in range(1 if name == "neverquiet" and contender != "plain" else repeats):
                page.goto(url + name)
                page.wait_for_timeout(100)  # Chromium refuses to capture a page that has not been drawn yet.
                page.screenshot()
                page.wait_for_timeout(random.uniform(150, 170))
                began = time.perf_counter()
                click(*(FIELD if name == "type" else BUTTON))
                if name == "type":
                    type_text(TEXT)
                try:
                    times[name].append(judge(name, began, frame()))
                except Error:  # Chromium refused a capture in mid-navigation, which is no better than a stale one.
                    times[name].append(None)
    print(json.dumps(times))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
