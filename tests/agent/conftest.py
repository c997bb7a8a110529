from types import SimpleNamespace

import pytest

from handrail import Agent, Browser, Chromium
from handrail.runs.journal import read_journal
from handrail.testing import Emulator
from support.command import Handrail
from support.model_host import ModelHost
from support.shop import Shop


@pytest.fixture
def shop(site):
    return Shop(site)


@pytest.fixture
def host(site, tmp_path):
    return ModelHost(site, tmp_path / "runs")


@pytest.fixture
def handrail(tmp_path):
    command = Handrail(tmp_path / "runs")
    yield command
    command.close()


@pytest.fixture(scope="session")
async def chromium():
    """One process for all runs, each of which gets a context of its own."""
    async with Chromium() as process:
        yield process


@pytest.fixture
def run(shop, tmp_path, chromium):
    """Run a script, or a prepared emulator, on the shop in a real browser. No request may break the API's rules."""

    async def run(script, *, task="Do the shopping", resume=None, reply="", browser=None, refused=False, **options):
        options = {"approve": "routine", "runs_dir": tmp_path / "runs", "retry_waits": [0.01] * 4, **options}
        with script if isinstance(script, Emulator) else Emulator(script) as api:
            async with Browser(shop.url, process=chromium, **(browser or {})) as screen:
                agent = Agent(screen, **api.options, **options)
                result = await (agent.resume(resume, reply) if resume else agent.run(task))
        assert bool(api.refusals) == refused, api.refusals
        journal = read_journal(result.run_dir)

        def events(kind):
            return [event for event in journal if event.event == kind]

        return SimpleNamespace(**vars(result), api=api, requests=api.requests, events=events)

    return run
