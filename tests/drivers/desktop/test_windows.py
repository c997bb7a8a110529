"""A private desktop has a window manager and a clipboard, and offers no way to start a program."""

import subprocess

import pytest

from handrail_drivers.desktop.driver import Desktop
from handrail_sandbox.display import private_display
from handrail_sandbox.errors import DriverError
from handrail_sandbox.session import throwaway_folder
from support.desktop import button, eventually, lamp, on, panel, picture, processes_of


async def test_alt_tab_and_the_clipboard_work_between_two_programs(tmp_path):
    for name, text in (("first", "Zoë <東京>"), ("second", "")):
        (tmp_path / name).write_text(text)
    both = f"cd {tmp_path}; mousepad --disable-server first & exec mousepad --disable-server second"
    async with Desktop(["sh", "-c", both], share=tmp_path) as desktop:
        assert await eventually(lambda: on(desktop, "xprop", "-root", "_NET_CLIENT_LIST").count("0x") == 2)
        await desktop.settle()
        if "first" not in (await desktop.observe()).location:
            await desktop.keypress("alt", "tab")
        for keys in ("ctrl+a", "ctrl+c", "alt+tab", "ctrl+v", "ctrl+s"):
            await desktop.keypress(keys)
        assert (tmp_path / "second").read_text() == "Zoë <東京>"


async def test_the_window_manager_has_no_menu_and_no_launch_keys():
    async with Desktop("xterm -e cat") as desktop:
        processes, corner = processes_of(desktop), (await picture(desktop)).crop((0, 0, 250, 150))
        for button_ in ("right", "wheel"):
            await desktop.click(10, 10, button_)
            assert (await picture(desktop)).crop((0, 0, 250, 150)) == corner
        for keys in ("super+e", "ctrl+alt+t", "alt+F2", "alt+space", "print"):
            await desktop.keypress(keys)
        assert processes_of(desktop) == processes


async def test_a_window_is_moved_by_its_title_bar():
    async with Desktop("xterm -geometry 40x10+100+100 -bg red -e cat") as desktop:
        await desktop.drag((200, 108), (800, 508))
        frame = await picture(desktop)
        assert (frame.getpixel((200, 200)), frame.getpixel((800, 600))) == ((0, 0, 0), (255, 0, 0))


@pytest.mark.parametrize(("screen", "size"), [("2560x1440", (1280, 720)), ("1600x1200", (1067, 800))])
async def test_a_large_screen_is_scaled_to_fit_and_points_are_mapped_back(tmp_path, screen, size):
    async with panel(tmp_path, screen=screen) as desktop:
        scale = size[0] / int(screen[:4])
        await desktop.click(*(round(side * scale) for side in button("instant")))
        frame = await picture(desktop)
        assert desktop.size == frame.size == size
        assert frame.getpixel((round(400 * scale), round(100 * scale))) == (1, 0, 0)


async def test_a_display_with_no_window_manager_can_be_driven(tmp_path, monkeypatch):
    with throwaway_folder() as folder, private_display(folder, (1280, 800)) as display:
        for name, value in display.environment.items():
            monkeypatch.setenv(name, value)
        command = ["xterm", "-T", "bare", "-geometry", "200x60", "-e", f"head -n 1 > {tmp_path}/text; cat"]
        (tmp_path / "text").touch()
        async with Desktop(display=display.name) as desktop:
            with subprocess.Popen(command) as terminal:
                try:
                    while (await desktop.observe()).location != "bare":
                        await desktop.wait()
                    await desktop.type("Zoë <東京>\n")
                    assert await eventually(lambda: (tmp_path / "text").read_text() == "Zoë <東京>\n")
                finally:
                    terminal.kill()


async def test_attaching_needs_the_cookie_and_leaves_the_display_running(tmp_path, monkeypatch):
    async with panel(tmp_path) as desktop:
        monkeypatch.setenv("XAUTHORITY", str(tmp_path / "none"))
        with pytest.raises(DriverError, match="XAUTHORITY"):
            await Desktop(display=desktop.environment["DISPLAY"]).__aenter__()
        monkeypatch.setenv("XAUTHORITY", desktop.environment["XAUTHORITY"])
        async with Desktop(display=desktop.environment["DISPLAY"]) as attached:
            await attached.click(*button("instant"))
        assert await lamp(desktop) == 1
