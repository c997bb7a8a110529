import re

import pytest

from handrail.testing import Act, Emulator, Say
from handrail.testing.probe import PAGES, link_on
from handrail_drivers.actions import Click


class Reader:
    """Follows the links by the addresses that the notes give."""

    page, word = 0, ""

    def __call__(self, request):
        notes = request.text.replace("[runtime] ", "")
        for number, word in re.findall(r'(?m)^The address is now "http://[^/]+/(\d+)(?:\?word=(\w+))?', notes):
            self.page, self.word = int(number), word or self.word
        return Say(self.word) if self.page == PAGES else Act(Click(**dict(link_on(self.page))))


@pytest.mark.parametrize("accept_window", [True, False])
def test_the_probe_tells_which_assumptions_an_endpoint_meets(handrail, accept_window):
    with Emulator(Reader(), accept_window=accept_window) as api:
        done = handrail("probe", "--base-url", api.base_url, "--json")
    found = {finding["name"]: finding["holds"] for finding in done.json["findings"]}
    expected = dict.fromkeys(("native dialect", "receipts", "notes", "restart", "function dialect"), True)
    assert (done.returncode, found) == (1 - accept_window, {**expected, "window": accept_window})
    assert done.json["cost_usd"] < 0.1
