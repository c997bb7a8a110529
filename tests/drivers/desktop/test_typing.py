"""Text arrives exactly, in every toolkit and on every layout."""

import asyncio
import contextlib

import pytest

from handrail_drivers.desktop.driver import Desktop
from handrail_drivers.desktop.x11.keyboard import CAPS_LOCK, CORE_KEYBOARD
from handrail_sandbox.errors import ActionError
from support.desktop import TEXT_BOX, chromium, connected, eventually, held_down, on, panel, panel_text, rounds

ASCII = "".join(map(chr, range(32, 127)))
MIXED = f"{ASCII} Müller €5 Привет ÉéÖß 東京 🙂 Café Tromsø aaAA"


def cjk(round_):
    return "".join(chr(0x4E00 + round_ * 200 + index) for index in range(200))


def keymap(desktop):
    return on(desktop, "xkbcomp", "-w0", desktop.environment["DISPLAY"], "-")


@pytest.fixture(scope="module")
async def editor(tmp_path_factory):
    path = tmp_path_factory.mktemp("editor") / "text"
    path.touch()
    async with Desktop(["mousepad", path], share=path.parent) as desktop:

        async def write(text):
            await desktop.keypress("ctrl+a")
            await desktop.type(text)
            await desktop.keypress("ctrl+s")
            return path.read_text()

        yield desktop, write


async def test_tk_gets_exact_text(tmp_path):
    async with panel(tmp_path) as desktop:
        await desktop.type(text := f"{MIXED}\n\t{cjk(0)}")
        assert await panel_text(desktop, tmp_path) == text


async def test_qt_gets_exact_text_and_is_seen_to_settle(tmp_path):
    (path := tmp_path / "text").touch()
    async with Desktop(["featherpad", path], share=tmp_path) as desktop:
        await desktop.type(text := f"{cjk(0)}\n{MIXED.strip()}\n")
        await desktop.keypress("ctrl+s")
        assert path.read_text() == text
        assert "busy" not in [note.kind for note in (await desktop.observe()).notes]


async def test_xterm_gets_exact_text(tmp_path):
    async with Desktop(["xterm", "-e", f"cat > {tmp_path}/text"], share=tmp_path) as desktop:
        await desktop.type(text := f"{MIXED}\n\t{cjk(0)}\n")
        assert (tmp_path / "text").read_text() == text


async def test_two_hundred_cjk_characters_reach_a_gtk_editor(editor):
    desktop, write = editor
    assert await write(MIXED) == MIXED
    before = keymap(desktop)
    for round_ in range(rounds(3)):
        assert await write(cjk(round_)) == cjk(round_)
    assert keymap(desktop) == before


async def test_two_hundred_cjk_characters_reach_chromium(site):
    form = "<form method=post><input name=text autofocus autocomplete=off style='width: 100%'></form>"
    async with Desktop(chromium(site.page(form)), network=True) as desktop:
        await desktop.keypress("Shift")
        before = keymap(desktop)
        for round_ in range(rounds(3)):
            await desktop.click(600, 18)
            await desktop.type(cjk(round_) + "\n")
            assert await eventually(lambda: len(site.hits(method="POST")) > round_)  # noqa: B023
            assert site.hits(method="POST")[-1].form == {"text": cjk(round_)}
            await desktop.settle()
        assert keymap(desktop) == before


@pytest.mark.parametrize("layout", ["fr", "de", "ru", "us -variant intl", "us -variant dvorak"])
async def test_text_and_shortcuts_are_exact_on_other_layouts(editor, layout):
    desktop, write = editor
    on(desktop, "setxkbmap", *layout.split())
    try:
        for text in ("a1@^z/", MIXED):
            assert await write(text) == text
    finally:
        on(desktop, "setxkbmap", "us", "-variant", "")


async def test_caps_lock_and_a_second_layout_are_set_aside_and_put_back(editor):
    desktop, write = editor
    on(desktop, "setxkbmap", "us,ru")
    with connected(desktop) as x:
        x.xkb.LatchLockState(CORE_KEYBOARD, CAPS_LOCK, CAPS_LOCK, True, 1, 0, False, 0)
        x.sync()
        written = await write("Mixed é Ж")
        state = x.xkb.GetState(CORE_KEYBOARD).reply()
        x.xkb.LatchLockState(CORE_KEYBOARD, CAPS_LOCK, 0, True, 0, 0, False, 0)
        x.sync()
    on(desktop, "setxkbmap", "us")
    assert (written, state.lockedMods, state.lockedGroup) == ("Mixed é Ж", CAPS_LOCK, 1)


@pytest.mark.parametrize("text", ["a\x00b", "a\x1bb", "a\ud800"])
async def test_what_is_not_a_character_is_refused_whole(editor, text):
    desktop, write = editor
    await write("kept")
    before = await desktop.screenshot()
    with pytest.raises((ActionError, ValueError)):
        await desktop.type(text)
    assert await desktop.screenshot() == before


async def test_cancelling_leaves_no_key_or_button_down_and_the_keymap_whole(tmp_path):
    async with panel(tmp_path) as desktop:
        await desktop.click(*TEXT_BOX, keys=["shift"])
        before = keymap(desktop)
        zigzag = [(320 + step % 2 * 500, 230 + step % 200) for step in range(1000)]
        for action in (desktop.type((cjk(0) + "ABC\n") * 400), desktop.drag(*zigzag, keys=["ctrl", "shift"])):
            task = asyncio.create_task(action)
            await asyncio.sleep(0.3)
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task
            assert task.cancelled()
            assert held_down(desktop) == ([], 0)
        assert keymap(desktop) == before
