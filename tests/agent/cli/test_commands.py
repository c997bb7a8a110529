import contextlib
import os
import pty
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Type
from support.command import finish, until
from support.shop import ADD, PAY


def words(api, shop, *more):
    return ["run", "Do the shopping", "--url", shop.url, "--base-url", api.base_url, *more]


@pytest.fixture
def closed_port():
    """Bound, so that nothing else can be there, but not listening."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.mark.parametrize("flags", [[], ["--desktop"]])
def test_the_demo_needs_no_key_and_says_that_the_model_is_scripted(handrail, flags):
    done = handrail("demo", *flags, "--json", env={"MODEL_API_KEY": ""})
    assert (done.returncode, done.json["status"], done.json["steps"]) == (0, "completed", 4), done.err
    assert "The model is scripted" in done.err
    assert {"text", "cost_usd", "run_id", "run_dir"} <= done.json.keys()


def test_the_answer_goes_to_standard_output_and_stays_text(handrail, shop):
    with Emulator([Act(ADD, say="[red]Adding\x1b]0;owned\x07"), Say("Added [b]\x1b[2J")]) as api:
        done = handrail(*words(api, shop, "--approve", "routine", "--verbose"))
    assert (done.returncode, done.out, shop.added) == (0, "Added [b]\ufffd[2J\n", 1)
    assert "[red]Adding" in done.err
    assert '"event": "action_started"' in done.err
    assert "\x1b" not in done.err


@pytest.mark.parametrize(
    ("flags", "env", "code", "cause"),
    [
        ([], {"MODEL_API_KEY": ""}, 5, "Set MODEL_API_KEY"),
        ([], {"MODEL_API_KEY": "wrong-key-123"}, 5, "Check the key in MODEL_API_KEY"),
        (["--model", "muse-nope"], {}, 5, "--model"),
        (["--base-url", "CLOSED"], {}, 5, "Cannot connect to the API"),
        (["--chromium", "/no/such/browser"], {}, 5, "/no/such/browser"),
        (["--url", "htp:/nope"], {}, 2, "not a web address"),
        (["--url", "CLOSED/hunter2", "--secret", "PIN"], {"PIN": "hunter2"}, 5, '/{{PIN}}" did not load'),
        (["--secret", "UNSET_NAME"], {}, 2, "UNSET_NAME is not set"),
        (["--app", "xterm"], {}, 2, "different screens"),
        (["--network"], {}, 2, "--network does not apply"),
        ([], {"HANDRAIL_MAX_STEPS": "0"}, 2, "max_steps"),
    ],
)
def test_bad_input_gives_one_message_and_its_exit_code(handrail, shop, closed_port, flags, env, code, cause):
    with Emulator([]) as api:
        done = handrail(*words(api, shop, *(flag.replace("CLOSED", closed_port) for flag in flags), "--json"), env=env)
    assert (done.returncode, done.json["status"], done.err.count("Error: ")) == (code, "error", 1), done.err
    assert cause in done.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_whole_journal_and_no_child_and_no_child_had_the_key(handrail, shop, number):
    with Emulator([Act(ADD), Act(PAY)]) as api:
        api.inject("hang", turn=1)
        flags = ["--approve", "routine", "--secret", "PASSWORD", "--json"]
        running = handrail.start(*words(api, shop, *flags), env={"PASSWORD": "hunter2-marker"})
        until(lambda: len(api.requests) == 2)
        children = psutil.Process(running.pid).children(recursive=True)
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                assert not {api.key, "hunter2-marker"} & set(child.environ().values())
        os.killpg(running.pid, number)
        done = finish(running)
    assert (done.returncode, done.json["status"], done.json["steps"]) == (130, "interrupted", 1)
    assert handrail.events("finished")[0].status == "interrupted"
    assert children
    until(lambda: not any(map(is_alive, children)), seconds=10)


def test_ctrl_c_while_the_command_loads_has_no_traceback(handrail, tmp_path):
    (tmp_path / "pydantic_settings.py").write_text("raise KeyboardInterrupt")
    done = handrail("run", "Go", "--json", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.json["status"]) == (130, "interrupted")


def test_a_wrong_flag_still_gives_the_json_object(handrail):
    done = handrail("run", "Go", "--approve", "yes", "--json")
    assert (done.returncode, done.json["status"], "--approve" in done.json["text"]) == (2, "error", True)


def test_a_run_outlives_the_reader_of_its_output(handrail, shop):
    reader, writer = os.pipe()
    os.close(reader)
    with Emulator([Act(ADD), Say("Added.")]) as api:
        done = handrail(*words(api, shop, "--approve", "routine"), stdout=writer, stderr=writer)
    os.close(writer)
    assert (done.returncode, shop.added) == (0, 1)


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_paused_run_is_resumed_and_answered_from_another_process(handrail, shop):
    with Emulator([Act(PAY), Act(PAY), Act(ADD), Say("Added.")]) as api:
        paused = handrail(*words(api, shop, "--json"))
        run = paused.json["run_id"]
        assert (paused.returncode, paused.json["status"]) == (3, "needs_approval")
        late = handrail("approve", run)
        assert (late.returncode, "--wait-approval" in late.err) == (2, True)
        running = handrail.start("resume", run, "--wait-approval", "90")
        handrail.wait_for("approval_asked", 2)
        assert "Pay now" in handrail("show", run, "--json").json["question"]["actions"][0]
        assert handrail("decline", run, "--note", "Only add one.").returncode == 0
        handrail.wait_for("approval_asked", 3)
        assert "Add" in handrail("approve", run).out
        assert finish(running).returncode == 0
    assert (shop.paid, shop.added) == (0, 1)
    assert [answer.answer for answer in handrail.events("approval_answered")] == ["unanswered", "declined", "approved"]
    assert handrail("show", run, "--no-open").out.strip().endswith("report.html")
    assert run in handrail("runs").out
    assert handrail("runs", "--prune", "1", "--json").json == []
    assert len(handrail("runs", "--prune", "0", "--json").json) == 1
    assert handrail("show", run).returncode == 2


@pytest.mark.parametrize(("replies", "code", "added"), [(["y", ""], 3, 1), (["r"], 0, 2), (["yes, but wait"], 3, 0)])
def test_the_terminal_prompt_takes_only_a_clear_yes(handrail, shop, replies, code, added):
    ours, theirs = pty.openpty()
    with Emulator([Act(ADD, say="One more."), Act(ADD), Say("Added.")]) as api:
        os.write(ours, b"y\n")  # typed ahead, so it must not count
        running = handrail.start(*words(api, shop), stdin=theirs, stderr=theirs)
        os.close(theirs)
        shown = b""
        for number, reply in enumerate(replies, 1):
            while shown.count(b"what to do instead") < number:
                shown += os.read(ours, 4096)
            os.write(ours, f"{reply}\n".encode())
        with contextlib.suppress(OSError):
            while os.read(ours, 4096):
                pass
        os.close(ours)
    assert (running.wait(), shop.added) == (code, added)
    assert all(part in shown for part in (b"One more.", b'button "Add"', b"requires_confirmation", b".png"))


def test_a_task_is_carried_through_a_desktop_with_a_secret(handrail, tmp_path):
    folder = tmp_path / "shared"
    folder.mkdir()
    with Emulator([Act(Type(text="Zoë <b> {{PASSWORD}}\n")), Say("Typed.")]) as api:
        done = handrail(
            *("run", "Type", "--app", f"xterm -e sh -c 'head -1 > {folder}/out; cat'", "--share", folder),
            *("--base-url", api.base_url, "--approve", "routine", "--secret", "PASSWORD", "--unmasked-secrets"),
            *("--check-command", f"grep -q hunter2 {folder}/out"),
            env={"PASSWORD": "hunter2"},
        )
    assert (done.returncode, (folder / "out").read_text()) == (0, "Zoë <b> hunter2\n"), done.err


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "handrail", "run", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, env={"PATH": os.environ["PATH"]})
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "--max-steps" in done.stdout
    assert not imported & {"playwright", "httpx", "PIL", "mss", "xcffib", "jinja2", "tkinter", "pyautogui"}
