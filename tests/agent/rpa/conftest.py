import contextlib

import pytest

import handrail
from support import recorder
from support.books import ENTER_TURNS, FIRST, TURNS, Books
from support.orders import Orders
from support.site import Site


@pytest.fixture(scope="module")
async def chromium():
    async with handrail.Chromium() as process:
        yield process


@pytest.fixture(scope="module")
async def recorded(chromium, tmp_path_factory):
    """Gives the text of a script for some `Books`. The same turns are recorded only once."""
    texts = {}

    async def recorded(books, *, by_enter=False):
        if by_enter not in texts:
            with Site() as site:
                first, turns = Books(site), ENTER_TURNS if by_enter else TURNS
                path = await recorder.record(first.url, turns, FIRST, tmp_path_factory.mktemp("run"), process=chromium)
            assert first.saved == [FIRST]
            texts[by_enter] = path.read_text().replace(first.url, "START_URL")
        return texts[by_enter].replace("START_URL", books.url)

    return recorded


@pytest.fixture
def record(chromium, tmp_path):
    return lambda url, turns, variables, **more: recorder.record(
        url, turns, variables, tmp_path, process=chromium, **more
    )


@pytest.fixture
def orders(site, record, play):
    return Orders(site, record, play)


@pytest.fixture
def books(site):
    return Books(site)


@pytest.fixture
async def script(books, recorded, tmp_path):
    (tmp_path / "script.yaml").write_text(await recorded(books))
    return tmp_path / "script.yaml"


@pytest.fixture
def play(chromium, tmp_path, monkeypatch):
    """Replays in this process. Its contexts are new, and its browser is the module's."""

    def borrow(**options):
        return contextlib.nullcontext(chromium)

    borrow.OPTIONS = handrail.Chromium.OPTIONS
    monkeypatch.setattr(handrail, "Chromium", borrow)

    async def play(script, data=None, **options):
        return await handrail.replay(script, data=data, **{"runs_dir": tmp_path / "runs", **options})

    return play
