"""Each frame shows the finished effect, and nothing that was already moving delays it."""

import asyncio
import time

import pytest

from handrail_drivers.actions import Click, KeyPress, Type
from handrail_drivers.desktop.driver import Desktop
from handrail_sandbox.errors import ActionError
from support.desktop import TEXT_BOX, button, lamp, light_lamp, on, panel, panel_text, run_batch

SLOW_WAYS = ["compute", "block", "thread", "process", "animate"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("panel")


@pytest.fixture(scope="module")
async def desktop(folder):
    async with panel(folder) as desktop:
        await desktop.observe()
        yield desktop


def click(name):
    x, y = button(name)
    return Click(x=x, y=y)


@pytest.mark.parametrize("way", ["instant", *SLOW_WAYS])
async def test_the_frame_shows_the_effect(desktop, way):
    before = await lamp(desktop)
    await desktop.click(*button(way))
    assert await lamp(desktop) == before + 1


@pytest.mark.parametrize("way", ["block", "thread"])
async def test_an_attached_display_is_awaited_too(desktop, way, monkeypatch):
    monkeypatch.setenv("XAUTHORITY", desktop.environment["XAUTHORITY"])
    async with Desktop(display=desktop.environment["DISPLAY"]) as attached:
        before = await lamp(attached)
        await attached.click(*button(way))
        assert await lamp(attached) == before + 1
    assert (await desktop.observe()).location == "Panel"


async def test_timers_that_the_action_set_are_followed(tmp_path):
    async with panel(tmp_path, "steady") as desktop:
        for count, way in enumerate(["soon", "timer"], 1):
            await desktop.click(*button(way))
            assert await lamp(desktop) == count


async def test_what_the_application_awaits_while_idle_is_awaited(tmp_path):
    links = []

    async def answer(_, writer):
        links.append(writer)
        if len(links) == 2:  # an early byte, as headers or TLS would be
            writer.write(b"-")
        if len(links) <= 2:
            await asyncio.sleep(0.5)
            writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as server, panel(tmp_path, network=True) as desktop:
        (tmp_path / "port").write_text(str(server.sockets[0].getsockname()[1]))
        for count, way in enumerate(["nap", "request", "download"], 1):
            await desktop.click(*button(way))
            assert await lamp(desktop) == count
        # A peer that never answers is waited for once.
        for limit in (0.3, 600):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr("handrail_drivers.desktop.settling.PENDING_IO_LIMIT", limit)
                await asyncio.wait_for(desktop.click(*button("request")), 8)
        assert (len(links), await lamp(desktop)) == (4, 3)
        for link in links:
            link.close()


async def test_a_command_that_sleeps_in_a_terminal_is_awaited():
    async with Desktop("xterm -e sh") as desktop:
        await desktop.type("sleep 0.5; printf '\\033]2;done\\a'\n")
        assert (await desktop.observe()).location == "done"


async def test_a_program_that_offers_pings_and_answers_none_is_not_waited_for(monkeypatch):
    monkeypatch.setattr("handrail_drivers.desktop.x11.ping.FIRST_ANSWER", 0)
    async with Desktop("xev -name mute") as desktop:
        on(desktop, "xprop", "-name", "mute", "-f", "WM_PROTOCOLS", "32a", "-set", "WM_PROTOCOLS", "_NET_WM_PING")
        await desktop.type("one\ntwo\n")
        assert not (await desktop.observe()).notes


@pytest.mark.parametrize("enter", ["typed", "pressed"])
async def test_a_gtk_save_dialog_takes_a_name_and_the_next_keys_reach_the_editor(tmp_path, enter):
    save = KeyPress(keys=("ctrl+s",))
    naming = [Type(text="note\n")] if enter == "typed" else [Type(text="note"), KeyPress(keys=("Enter",))]
    async with Desktop("mousepad", share=tmp_path) as desktop:
        batch = [Type(text="one"), save, *naming, Type(text=" two"), save]
        assert await run_batch(desktop, *batch) == len(batch)
        assert (tmp_path / "note").read_text() == "one two"
        assert (await desktop.observe()).notes[0].data == (str(tmp_path),)


async def test_wait_returns_with_the_change_and_not_for_the_caret(desktop, monkeypatch):
    monkeypatch.setattr("handrail_drivers.desktop.base.WAIT_LIMIT", 60)
    await desktop.click(*TEXT_BOX)
    before = await lamp(desktop)
    waiting = asyncio.create_task(desktop.wait())
    assert not (await asyncio.wait([waiting], timeout=1))[0]
    light_lamp(desktop)
    await asyncio.wait_for(waiting, 30)
    assert await lamp(desktop) == before + 1


async def test_wait_sees_a_change_that_came_while_the_model_was_thinking(desktop, monkeypatch):
    monkeypatch.setattr("handrail_drivers.desktop.base.WAIT_LIMIT", 60)
    before = await lamp(desktop)
    light_lamp(desktop)
    await asyncio.sleep(0.5)
    await asyncio.wait_for(desktop.wait(), 30)
    assert await lamp(desktop) == before + 1


async def test_the_window_that_follows_the_last_one_is_awaited(tmp_path):
    async with panel(tmp_path, "splash") as desktop:
        assert (await desktop.observe()).location == "Panel"
        await desktop.click(*button("relogin"))
        assert (await desktop.observe()).location == "Panel"


async def test_a_window_that_shows_before_its_program_listens_is_awaited(tmp_path):
    async with panel(tmp_path, "loading") as desktop:
        assert await lamp(desktop) == 1


async def test_keys_reach_a_dialog_that_is_slow_to_open(desktop, folder):
    assert await run_batch(desktop, click("dialog"), Type(text="Zoë"), KeyPress(keys=("Enter",))) == 3
    assert (folder / "answer").read_text() == "Zoë"


async def test_a_dialog_stops_clicks_that_were_aimed_without_it(desktop):
    before = await lamp(desktop)
    assert await run_batch(desktop, click("dialog"), click("instant")) == 1
    seen = await desktop.observe()
    assert (seen.location, [note.data for note in seen.notes]) == ("Question", [("Question",)])
    await desktop.keypress("Enter")
    assert await lamp(desktop) == before


async def test_text_does_not_run_into_a_dialog_that_objects(tmp_path):
    async with panel(tmp_path, "objects") as desktop:
        assert await run_batch(desktop, Type(text="one"), KeyPress(keys=("Enter",)), Type(text="two")) == 2
        await desktop.keypress("Enter")
        with pytest.raises(ActionError, match=r'"Question" opened after 6 of 11'):
            await desktop.type("three\nfour\n")
        await desktop.keypress("Enter")
        assert (tmp_path / "answer").read_text() == ""
        assert await panel_text(desktop, tmp_path) == "one\nthree\n"


@pytest.mark.parametrize(("habit", "limit"), [("spinner", 30), ("burner", 3)])
async def test_what_never_rests_is_not_waited_for(tmp_path, habit, limit):
    async with panel(tmp_path, habit, settle_seconds=limit) as desktop:
        await desktop.observe()
        began = time.monotonic()
        for _ in range(10):
            await desktop.click(*button("instant"))
        assert time.monotonic() - began < 15
        await desktop.click(*button("compute"))
        assert not (await desktop.observe()).notes
        assert await lamp(desktop) == 11


async def test_a_hung_application_gives_a_frame_and_a_note(tmp_path):
    async with panel(tmp_path, settle_seconds=1) as desktop:
        await desktop.observe()
        await desktop.click(*button("hang"))
        assert [note.kind for note in (await desktop.observe()).notes] == ["busy"]
        with pytest.raises(ActionError, match="read no input"):
            await desktop.type("line\n" * 1000)


async def test_a_click_after_typing_does_not_join_the_click_before(desktop, folder):
    (folder / "double").unlink(missing_ok=True)
    x, y = TEXT_BOX[0] + 100, TEXT_BOX[1]
    await run_batch(desktop, Click(x=x, y=y), Type(text="a"), Click(x=x, y=y))
    assert not (folder / "double").exists()
    await desktop.double_click(x, y)
    assert (folder / "double").exists()
