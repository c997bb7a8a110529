"""The patch that keeps the API key from Playwright's Node process."""

import tomllib
from pathlib import Path

import playwright.async_api as pw
import psutil
import pytest
from playwright._impl import _driver, transport

from handrail_drivers.browser.session.launch import SUPPORTED_PLAYWRIGHT, start_playwright
from handrail_sandbox.errors import DriverError


def children():
    return set(psutil.Process().children())


async def test_node_gets_the_environment_without_the_key(monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "marker")
    monkeypatch.setenv("ORDINARY", "kept")
    before = children()
    async with start_playwright():
        (node,) = children() - before
        assert node.environ()["ORDINARY"] == "kept"
        assert "MODEL_API_KEY" not in node.environ()


async def test_node_is_not_started_if_the_patched_function_is_gone(monkeypatch):
    monkeypatch.delattr(transport, "get_driver_env")
    monkeypatch.setattr(pw, "async_playwright", lambda: pytest.fail("Playwright was started"))
    with pytest.raises(DriverError, match="cannot keep the API key"):
        await start_playwright().__aenter__()


async def test_node_is_stopped_if_playwright_did_not_call_the_patched_function(monkeypatch):
    connect = transport.PipeTransport.connect

    async def connect_with_its_own_environment(self):
        monkeypatch.setattr(transport, "get_driver_env", _driver.get_driver_env)
        await connect(self)

    monkeypatch.setattr(transport.PipeTransport, "connect", connect_with_its_own_environment)
    before = children()
    with pytest.raises(DriverError, match=f"cannot keep the API key.*{SUPPORTED_PLAYWRIGHT}"):
        await start_playwright().__aenter__()
    assert not children() - before


def test_the_message_names_the_versions_that_the_package_requires():
    project = tomllib.loads((Path(__file__).parents[4] / "pyproject.toml").read_text())["project"]
    assert SUPPORTED_PLAYWRIGHT in project["dependencies"]
