import inspect
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import handrail
from handrail import sync

ROOT = Path(__file__).parents[2]
PROGRAM = """
from pathlib import Path
from typing import assert_type

from pydantic import BaseModel

import handrail
from handrail import Agent, Browser, Chromium, Desktop, Effects, Host, Result, Size, actions, events, sync


class Order(BaseModel):
    number: int


class Slow(Browser):
    async def perform(self, action: actions.Action) -> None:
        await super().perform(action)


async def main() -> None:
    async with Chromium(headed=False) as chromium, Slow("x", process=chromium, allow="a", size=Size(9, 9)) as b:
        agent = Agent(b, max_steps=5, confirm=["pay"], runs_dir="runs", output_type=Order, approve=lambda _: True)
        assert_type((await agent.run("Go")).raise_for_status().output, Order | None)
        await handrail.replay("s.yaml", data=[{"a": "1"}], driver=Slow, workers=2, url="x", out=Path("o.csv"))
        Desktop(["xterm"], share=Path("."), size="800x600")
        Browser(headles=True)  # wrong
        Desktop(app="xterm", url="x")  # wrong
        Host(settle_seconds="1")  # wrong
        Chromium(url="x")  # wrong
        Agent(b, max_steps="five")  # wrong
        Agent(b, effort="most")  # wrong
        Agent(b, model=object())  # wrong
        Agent(object())  # wrong
        await handrail.replay("s.yaml", worker=2)  # wrong
        handrail.compile_run("run", "s.yaml", run_dir="runs")  # wrong


with sync.Chromium() as shared, sync.Browser("x", process=shared) as sync_browser, sync.opened(Slow()) as slow:
    assert_type(sync_browser.click(1, 2), Effects)
    assert_type(sync_browser.text() + handrail.__version__, str)
    assert_type(sync.Agent(sync_browser, output_type=Order).run("Go"), Result[Order])
    assert_type(next(sync.Agent(slow).stream("Go")), events.Event)
    assert_type(sync.approve("run"), events.ApprovalAsked)
    sync.replay("s.yaml", driver=sync_browser, first=1)
    sync_browser.clik()  # wrong
    sync_browser.click("1", 2)  # wrong
    sync.Browser(headles=True)  # wrong
    sync.Desktop("xterm").text()  # wrong
    sync.Agent(sync_browser, max_steps="five")  # wrong
    sync.replay("s.yaml", worker=2)  # wrong
    Agent(sync_browser)  # wrong
    handrail.Agnet  # wrong
"""


def python(*words, folder=None):
    return subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def mypy(tmp_path_factory):
    """Runs strict mypy as a user would: with none of this project's settings."""
    folder = tmp_path_factory.mktemp("mypy")
    sources = os.pathsep.join(str(ROOT / name) for name in ("agent", "drivers", "sandbox"))
    (folder / "mypy.ini").write_text(f"[mypy]\nstrict = true\nfollow_imports = silent\nmypy_path = {sources}\n")
    return lambda *paths: python("-m", "mypy", *paths, folder=folder).stdout


def test_strict_mypy_rejects_exactly_the_wrong_lines(mypy, tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    said = mypy(tmp_path / "program.py")
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"program.py:(\d+): error", said))) == wrong, said


def test_strict_mypy_accepts_the_examples_and_the_code_behind_the_sync_stub(mypy):
    said = mypy(*ROOT.glob("examples/*.py"))
    assert said.startswith("Success"), said
    said = mypy(ROOT / "agent/handrail/sync.py")
    assert said.startswith("Success"), said


@pytest.mark.parametrize("module", [handrail, sync], ids=["async", "sync"])
def test_every_export_resolves(module):
    assert {"Agent", "Driver", "Effects", "Frame", "Model", "Observation", "Size", "actions"} <= set(module.__all__)
    assert [getattr(module, name).__name__.rpartition(".")[2] for name in module.__all__] == module.__all__
    assert module.__version__ == version("handrail")


def test_nothing_in_the_sync_module_needs_await():
    for value in (getattr(sync, name) for name in sync.__all__ if name != "Driver"):
        members = [member for name, member in inspect.getmembers(value) if not name.startswith("_")]
        assert not any(map(inspect.iscoroutinefunction, [value, *members])), value


def test_importing_the_package_loads_nothing_else():
    program = "import sys, handrail; print([name for name in sys.modules if name.startswith(('handrail', 'pydantic'))])"
    assert python("-c", program).stdout == "['handrail']\n"


@pytest.mark.parametrize("use", ["import handrail", "import handrail.sync", "runpy.run_module('handrail')"])
def test_windows_gets_one_message_that_names_wsl(use):
    done = python("-c", f"import runpy, sys; sys.platform = 'win32'; {use}")
    assert (done.returncode, done.stderr.count("\n"), "WSL" in done.stderr) == (1, 1, True)
