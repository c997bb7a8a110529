"""What a confined application can reach, as it sees it itself."""

import ctypes
import json
import shlex
import shutil
import socket
import sys
import venv
from pathlib import Path

import pytest

from handrail import Agent, Desktop
from handrail_sandbox.errors import DriverError
from support.desktop import command_line, processes_of

SURVEY = """
import json, os, socket, sys

def works(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True

out, private, port, abstract = sys.argv[1:]
seen = {
    "prefix": sys.prefix,
    "home": os.environ["HOME"],
    "home is writable": works(lambda: open(os.path.expanduser("~/file"), "w")),
    "system is writable": os.access("/usr", os.W_OK) or os.access("/etc", os.W_OK),
    "private file": works(lambda: open(private)),
    "network": works(lambda: socket.create_connection(("127.0.0.1", int(port)), 5)),
    "abstract socket": works(lambda: socket.socket(socket.AF_UNIX).connect("\\0" + abstract)),
    "displays": os.listdir("/tmp/.X11-unix"),
    "variables": sorted(os.environ),
    "encoding": sys.getfilesystemencoding(),
}
json.dump(seen, open(out, "w"))
os.execvp("xterm", ["xterm"])
"""


@pytest.fixture
def survey(tmp_path, site, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "key")
    monkeypatch.setenv("OURS", "value")
    shared = tmp_path / "shared folder"
    shared.mkdir()
    (tmp_path / "private").touch()

    async def survey(python="/usr/bin/python3", **options):
        (shared / "survey.py").write_text(SURVEY)
        words = [python, shared / "survey.py", shared / "seen", tmp_path / "private", site.server_port, tmp_path]
        async with Desktop(words, share=shared, **options) as desktop:
            (manager,) = [each for each in processes_of(desktop) if command_line(each)[0].endswith("openbox")]
            inside = Path(f"/proc/{manager.pid}/ns/mnt").readlink() != Path("/proc/self/ns/mnt").readlink()
            ours = {"manager is confined": inside, "display": "X" + desktop.environment["DISPLAY"][1:]}
            return json.loads((shared / "seen").read_text()) | ours

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{tmp_path}")
        listener.listen()
        yield survey


async def test_by_default_it_has_only_the_system_its_share_and_its_display(survey):
    async with Desktop("xterm"):
        seen = await survey()
    assert not any(seen[name] for name in ("system is writable", "private file", "network", "abstract socket"))
    assert seen["home is writable"]
    assert seen["manager is confined"]
    assert seen["displays"] == [seen["display"]]
    assert seen["encoding"] == "utf-8"
    assert not {"OURS", "MODEL_API_KEY"} & set(seen["variables"])
    assert not Path(seen["home"]).exists()


@pytest.mark.parametrize("own", [False, True], ids=["default", "own"])
async def test_the_runs_are_hidden_inside_a_shared_folder(tmp_path, monkeypatch, own):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    runs = tmp_path / ("mine" if own else "handrail/runs")
    runs.mkdir(parents=True)
    (runs / "login").touch()
    desktop = Desktop(["sh", "-c", f"ls {runs} >seen; touch {runs}/answer; exec xterm"], share=tmp_path)
    if own:
        Agent(desktop, runs_dir=runs, api_key="key")
    async with desktop:
        assert ((tmp_path / "seen").read_text(), list(runs.iterdir())) == ("", [runs / "login"])


async def test_network_opens_the_network_and_nothing_else(survey):
    seen = await survey(network=True)
    assert seen["network"]
    assert not seen["private file"]
    assert seen["abstract socket"] != kernel_scopes_sockets()


async def test_unconfined_it_has_our_rights_but_not_the_key_or_our_home(survey):
    seen = await survey(confine=False)
    assert seen["private file"]
    assert seen["network"]
    assert {"OURS", "MODEL_API_KEY"} & set(seen["variables"]) == {"OURS"}
    assert not Path(seen["home"]).exists()


async def test_a_python_outside_the_system_starts_confined(survey, tmp_path):
    venv.create(tmp_path / "environment", symlinks=True)
    shim = tmp_path / "shims" / "python3"
    shim.parent.mkdir()
    shim.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    shim.chmod(0o755)
    for python, prefix in [(tmp_path / "environment/bin/python", tmp_path / "environment"), (shim, sys.prefix)]:
        seen = await survey(python)
        assert (seen["prefix"], seen["private file"]) == (str(prefix), False)


@pytest.mark.parametrize("symlinks", [True, False])
async def test_a_shared_python_starts_and_never_runs_unconfined(survey, tmp_path, symlinks):
    environment = tmp_path / "shared folder" / "environment"
    venv.create(environment, symlinks=symlinks)
    hook = next(environment.glob("lib/*/site-packages")) / "hook.pth"
    hook.write_text(f"import os; os.system('touch {tmp_path}/ran 2>/dev/null')\n")
    assert (await survey(environment / "bin/python"))["prefix"] == str(environment)
    assert not (tmp_path / "ran").exists()


async def test_a_python_that_is_an_argument_starts_too(tmp_path):
    async with Desktop(["xterm", "-e", sys.executable, "-c", "input('\\033]2;ready\\a')"]) as desktop:
        seen = await desktop.observe()
        assert (seen.location, seen.notes) == ("ready", ())


async def test_a_script_outside_the_system_starts_without_showing_its_neighbours(tmp_path):
    script = tmp_path / "start"
    title = "str(os.listdir(os.path.dirname(__file__)))"
    script.write_text(f"#!{sys.executable}\nimport os\nos.execlp('xterm', 'xterm', '-T', {title}, '-e', 'cat')")
    script.chmod(0o755)
    (tmp_path / "neighbour").touch()
    async with Desktop(script) as desktop:
        assert (await desktop.observe()).location == "['start']"


async def test_a_file_saved_in_the_throwaway_home_is_named_once():
    async with Desktop("xterm -e sh") as desktop:
        await desktop.type("touch ~/.settings ~/report.txt\n")
        assert [note.data for note in (await desktop.observe()).notes] == [("report.txt",)]
        assert not (await desktop.observe()).notes


async def test_a_file_that_is_not_shared_is_named_with_the_flag(tmp_path):
    (tmp_path / "app.py").touch()
    with pytest.raises(DriverError, match=r"cannot see .*app\.py.*--share"):
        await Desktop(["python3", tmp_path / "app.py"]).__aenter__()
    async with Desktop(["mousepad", tmp_path / "app.py"]) as desktop:
        assert [note.data for note in (await desktop.observe()).notes] == [(str(tmp_path / "app.py"),)]


@pytest.mark.parametrize("bwrap", [None, "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"])
async def test_where_confinement_is_unavailable_it_refuses_and_names_the_flag(tmp_path, monkeypatch, bwrap):
    for tool in ("Xvfb", "openbox", "xterm"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    if bwrap:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DriverError, match=r"cannot be confined(.|\n)*--no-confine"):
        await Desktop("xterm").__aenter__()


def kernel_scopes_sockets():
    landlock_version = ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1)
    return landlock_version >= 6
