"""What is particular to the sync API: its background thread, and the page that it hands out."""

import subprocess
import sys

from handrail import sync
from handrail.testing import Emulator, Say

FORKING = """
import multiprocessing, sys
from handrail import sync

def read(url):
    with sync.Browser(url) as browser:
        return browser.text()

print(read(sys.argv[1]))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(read, sys.argv[1:]).get(40))
"""


def test_it_works_in_a_forked_worker_after_use_in_the_parent(site):
    ended = subprocess.run([sys.executable, "-c", FORKING, site.page("Hello")], capture_output=True, text=True)
    assert ended.stdout.split() == ["Hello", "Hello"], ended.stderr


def test_a_check_gets_answers_from_the_page(site, tmp_path):
    def shows(text):
        return lambda browser: browser.page.locator("p", has=browser.page.get_by_text(text)).is_visible()

    with Emulator([Say("Done.")] * 2) as api, sync.Browser(site.page("<p><b>Paid</b>")) as browser:
        agents = [sync.Agent(browser, check=shows(text), runs_dir=tmp_path, **api.options) for text in ("Paid", "Due")]
        assert [agent.run("Pay").status for agent in agents] == ["completed", "failed"]
        assert [one.inner_text() for one in browser.page.locator("b").all()] == ["Paid"]
