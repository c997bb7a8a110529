import pytest

from handrail import replay
from support.books import FIRST, TURNS, Books
from support.recorder import record


@pytest.fixture
def books(site):
    return Books(site)


@pytest.fixture
async def script(books, tmp_path):
    path = await record(books.url, TURNS, FIRST, tmp_path)
    assert books.saved.pop() == FIRST
    return path


@pytest.fixture
def play(tmp_path):
    async def play(script, data=None, **options):
        return await replay(script, data=data, **{"runs_dir": tmp_path / "runs", **options})

    return play
