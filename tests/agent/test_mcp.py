import base64
import io
import json
import os
import shlex
import subprocess
import sys

import mcp
import pytest
from PIL import Image

from handrail import compile_run, replay
from handrail_drivers.actions import Type
from support.command import until
from support.shop import ADD, FIELD, PAY


def client(handrail, *flags):
    words = ["-m", "handrail", "mcp", "--runs-dir", *map(str, (handrail.runs_dir, *flags))]
    environment = {**os.environ, "PIN": "marker-4711"}
    return mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=words, env=environment))


async def act(session, *actions):
    batch = [action if isinstance(action, dict) else action.model_dump() for action in actions]
    return (await session.call_tool("act", {"actions": batch})).content[1].text


async def test_the_official_client_fills_in_a_form_and_the_run_compiles(handrail, shop, tmp_path, monkeypatch):
    async with client(handrail, "--url", shop.url, "--secret", "PIN", "--confirm", "pay") as session:
        tools = {tool.name: tool for tool in (await session.list_tools()).tools}
        assert (tools["act"].annotations.destructive_hint, tools["screenshot"].annotations.read_only_hint) == (
            True,
            True,
        )
        assert "double_click" in str(tools["act"].input_schema)
        picture = (await session.call_tool("screenshot")).content[0]
        assert Image.open(io.BytesIO(base64.b64decode(picture.data))).size == (1280, 800)
        assert "matches --confirm. It was refused" in await act(session, PAY)
        assert "stopped at action 1 of 2" in await act(session, {"type": "teleport"}, ADD)
        assert "/order" in await act(session, FIELD, Type(text="green tea {{PIN}}\n"))
    assert (shop.orders, shop.paid, shop.added) == (["green tea marker-4711"], 0, 0)
    run_dir = handrail.wait_for("finished")
    assert {answer.by for answer in handrail.events("approval_answered")} == {"the MCP client"}
    assert "marker-4711" not in (run_dir / "journal.jsonl").read_text()
    monkeypatch.setenv("PIN", "other-pin")
    compile_run(run_dir, tmp_path / "order.yaml", variables={"item": "green tea"})
    done = await replay(tmp_path / "order.yaml", variables={"item": "coffee"}, runs_dir=handrail.runs_dir)
    assert (done.status, shop.orders[1:]) == ("completed", ["coffee other-pin"])


async def test_the_official_client_fills_in_a_desktop_form(handrail, tmp_path):
    folder = tmp_path / "shared"
    folder.mkdir()
    form = f'read -p "Name: " name; read -p "City: " city; echo "$name, $city" > {folder}/saved; cat'
    async with client(handrail, "--app", shlex.join(["xterm", "-e", "bash", "-c", form]), "--share", folder) as session:
        await act(session, Type(text="Zoë\nTromsø\n"))
        until((folder / "saved").exists)
    assert (folder / "saved").read_text() == "Zoë, Tromsø\n"


@pytest.mark.parametrize("how", ["is killed", "sends SIGTERM"])
def test_the_server_ends_with_a_whole_journal_when_its_client_goes_in_mid_batch(handrail, shop, how):
    server = handrail.start("mcp", "--url", shop.url, stdin=subprocess.PIPE)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    batch = {"name": "act", "arguments": {"actions": [ADD.model_dump()] * 2000}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": batch},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    until(lambda: shop.added)
    if how == "is killed":
        server.stdout.close()
        server.stdin.close()
    else:
        server.terminate()
    assert (server.wait(60), server.stderr.read()) == (0 if how == "is killed" else 130, "")
    assert handrail.events("finished")[0].status == "interrupted"
    assert shop.added <= len(handrail.events("action_started")) < 2000


def test_a_screen_that_is_no_sandbox_needs_approve_all(handrail):
    for flags in (["--host"], ["--display", ":99"]):
        done = handrail("mcp", *flags)
        assert (done.returncode, "--approve all" in done.err) == (2, True)
