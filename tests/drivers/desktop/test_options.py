import os
import subprocess
import sys

import pytest

from handrail_drivers.desktop.driver import Desktop
from handrail_sandbox.errors import DriverError, UsageError


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either a command"),
        ({"app": "xterm", "display": ":1"}, "either a command"),
        ({"app": " "}, "not a command"),
        ({"app": "xterm -T 'open"}, "quotes"),
        ({"display": "one"}, "not an X display"),
        ({"display": ":1", "share": "/tmp"}, "--share"),
        ({"display": ":1", "network": True}, "--network"),
        ({"app": "xterm", "share": "/no/such/folder"}, "not a folder"),
        ({"app": "xterm", "share": "/"}, "--no-confine"),
        ({"app": "xterm", "allow": ["example.com"]}, "no such option"),
    ],
)
def test_wrong_options_are_refused_before_anything_starts(options, message):
    with pytest.raises(UsageError, match=message):
        Desktop(**options)


def test_options_survive_being_stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = Desktop(["xterm", "-T", "a b"], share=".", screen="1600x1200").options
    assert (options.app, options.share) == ("xterm -T 'a b'", (tmp_path,))
    assert Desktop(**options.model_dump(mode="json", exclude_unset=True)).options == options


async def test_a_desktop_that_is_not_open_says_so():
    with pytest.raises(DriverError, match="async with"):
        await Desktop("xterm").click(1, 1)


def test_import_and_help_need_no_display_and_no_tkinter(tmp_path):
    program = """
import sys
sys.modules["tkinter"] = None
import handrail_drivers.desktop.driver, handrail_drivers.host.driver
assert not {"pyautogui", "xcffib"} & sys.modules.keys()
from handrail.cli.main import main
sys.argv = ["handrail", "run", "--help"]
main()
"""
    bare = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "COLUMNS": "200"}
    assert "--no-confine" in subprocess.check_output([sys.executable, "-c", program], env=bare, text=True)
