import os
import random
import resource
import signal
import threading
import time
from collections import Counter

import pytest

from handrail import UsageError
from handrail.runs.journal import Journal, read_journal
from handrail.runs.store import list_runs
from handrail.testing import Act, Emulator, Say
from handrail_drivers.actions import Click, Type
from support.command import finish, until
from support.shop import ADD, FIELD, LINK, PAGE, PAY
from support.site import Reply

KILLS = int(os.environ.get("TEST_KILLS", "4"))


async def test_resuming_restores_the_login_and_the_page_and_tells_what_ran(run, shop):
    shop.site.page(Reply("", 303, {"location": "/next", "set-cookie": "session=abc; HttpOnly"}), "/order")
    first = await run([Act(ADD, FIELD, Type(text="me\n"), say="Remember: 7 left."), Say("QUESTION: Which card?")])
    with pytest.raises(UsageError, match="Which card"):
        await run([], resume=first.run_id)
    second = await run([Act(PAY), Say("Paid.")], resume=first.run_id, reply="The blue one")
    assert (second.status, second.steps, second.run_id) == ("completed", 4, first.run_id)
    assert second.cost_usd > first.cost_usd
    assert (shop.added, shop.orders, shop.paid) == (1, ["me"], 1)
    paid = shop.site.hits("/pay")[0].headers
    assert (paid["cookie"], paid["referer"]) == ("session=abc", f"{shop.url}next")
    for told in ("Do the shopping", "7 left", '"Add": done', "The blue one"):
        assert told in second.requests[0].text
    assert not (second.run_dir / "login.json").exists()
    with pytest.raises(UsageError, match="is completed"):
        await run([], resume=first.run_id)


async def test_a_damaged_login_is_named(run):
    first = await run([Act(ADD)], max_steps=1)
    (first.run_dir / "login.json").write_text("")
    second = await run([], resume=first.run_id)
    assert (second.status, "login.json is damaged" in second.text) == ("error", True)


async def test_a_last_page_that_cannot_load_gives_way_to_the_start(run, shop, other_site):
    shop.extend(f"<script>document.links[0].href = '{other_site.url}'</script>")
    first = await run([Act(LINK)], max_steps=1)
    second = await run([Act(PAY), Say("Paid.")], resume=first.run_id)
    assert (second.status, shop.paid, other_site.requests) == ("completed", 1, [])


async def test_the_model_learns_what_was_not_approved_and_why_the_run_failed(run):
    first = await run([Act(PAY)], approve="ask")
    second = await run([Say("Paid.")], resume=first.run_id, check_command="false")
    third = await run([Say("Paid.")], resume=first.run_id, check_command="true")
    assert 'Pay now\\"", so it did not run' in second.requests[0].text
    assert "the check command exited with 1" in third.requests[0].text


async def test_a_cookie_set_without_a_request_is_kept_while_the_model_thinks(run, shop, tmp_path):
    shop.extend("<script>pay.onclick = () => document.cookie = 'quiet=1'</script>")

    def think(request):
        until(lambda: any("quiet" in path.read_text() for path in tmp_path.glob("runs/*/login.json")))
        return Say("Done.")

    assert (await run([Act(PAY), think])).status == "completed"


def test_an_option_that_held_a_secret_must_be_given_again(handrail, shop):
    env, url = {"NEXT": "next"}, f"{shop.url}next"
    with Emulator([Act(PAY), Say("Done.")]) as api:
        run = handrail("run", "Go", "--url", url, "--base-url", api.base_url, "--secret", "NEXT", "--json", env=env)
        refused = handrail("resume", run.json["run_id"], env=env)
        assert (refused.returncode, "--url held the value of a secret" in refused.err) == (2, True)
        assert handrail("resume", run.json["run_id"], "--url", url, env=env).returncode == 0
    assert f"handrail resume {run.json['run_dir']}" in run.err


async def test_a_torn_last_line_is_dropped_and_guards_cannot_lapse(run):
    first = await run([Act(ADD)], max_steps=1, confirm="pay")
    with (first.run_dir / "journal.jsonl").open("ab") as journal:
        journal.write(b'{"event":"action_sta')
    with pytest.raises(UsageError, match="started with the option confirm"):
        await run([], resume=first.run_dir)
    assert (await run([Say("Done.")], resume=first.run_dir, confirm="pay")).status == "completed"


async def test_a_newer_format_and_a_damaged_line_are_refused_by_name(run):
    done = await run([Act(ADD)], max_steps=1)
    path = done.run_dir / "journal.jsonl"
    text = path.read_text()
    for changed, cause in [
        (text.replace('"format":2', '"format":9'), "version 9"),
        (text.replace("\n", "\n#", 1), "Line 2"),
    ]:
        path.write_text(changed)
        with pytest.raises(UsageError, match=cause):
            await run([], resume=done.run_dir)
        assert (path.read_text(), list_runs(done.run_dir.parent)[0].status) == (changed, "unreadable")


async def test_a_lock_keeps_two_processes_off_one_run(run, handrail):
    done = await run([Act(ADD)], max_steps=1)
    with Journal(done.run_dir):
        refused = handrail("resume", done.run_id)
    assert (refused.returncode, "in use by another process" in refused.err) == (2, True)


def test_a_doubtful_navigation_is_not_opened_again(handrail, shop):
    release = threading.Event()
    shop.site.page(lambda request: release.wait(60) and PAGE, "/next")
    with Emulator([Act(LINK), Say("Checked.")]) as api:
        running = handrail.start("run", "Go", "--url", shop.url, "--base-url", api.base_url, "--approve", "routine")
        until(lambda: shop.site.hits("/next"))
        running.kill()
        running.wait()
        release.set()
        assert list_runs(handrail.runs_dir)[0].status == "crashed"
        resumed = handrail("resume", handrail.wait_for("started").name, "--json")
    assert (resumed.json["status"], len(shop.site.hits("/next"))) == ("completed", 1)
    assert '"Next page": DOUBTFUL' in api.requests[-1].text


def test_a_full_disk_stops_the_run_before_the_next_action(handrail, shop):
    def fill_the_disk(request):
        size = (handrail.wait_for("started") / "journal.jsonl").stat().st_size
        resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (size + 400, size + 400))
        return Act(PAY)

    with Emulator([Act(ADD), fill_the_disk]) as api:
        running = handrail.start(
            "run", "Go", "--url", shop.url, "--base-url", api.base_url, "--approve", "all", "--json"
        )
        done = finish(running)
    assert (done.returncode, done.json["status"], shop.added, shop.paid) == (5, "error", 1, 0)
    assert "Cannot write to" in done.err
    assert len(handrail.events("action_started")) == 1


@pytest.mark.timeout(60 + KILLS * 20)
def test_no_kill_makes_the_runtime_repeat_or_forget_an_action(handrail, site):
    """Every click has a position of its own, which the page reports."""
    site.page("", "/click")
    url = site.page(
        """<body style="height: 99vh" onclick="this.append(event.x + ' ');
        fetch('/click?' + event.x + ',' + event.y, {method: 'POST'})">"""
    )
    chance, finishing = random.Random(5), False

    def script(request):
        clicks = [Click(x=20 + request.turn % 1000, y=100 + 10 * n + request.turn // 1000) for n in range(3)]
        return Say("Done.") if finishing else Act(*clicks)

    with Emulator(script) as api:
        words = ["run", "Click", "--url", url, "--base-url", api.base_url, "--approve", "routine"]
        for _ in range(KILLS):
            asked = len(api.requests)
            running = handrail.start(*words)
            until(lambda asked=asked: len(api.requests) > asked)
            time.sleep(chance.uniform(0, 0.4))
            os.kill(running.pid, signal.SIGKILL)
            assert running.wait() == -signal.SIGKILL
            words = ["resume", handrail.wait_for("started")]
        finishing = True
        assert handrail(*words).returncode == 0
    seen = Counter(request.query for request in site.hits("/click"))
    journal = read_journal(words[1])
    begun = {f"{event.action.x},{event.action.y}" for event in journal if event.event == "action_started"}
    doubtful = len(begun) - len(handrail.events("action_finished"))
    print(f"{KILLS} kills: {len(seen)} actions seen, {sum(seen.values()) - len(seen)} repeated, {doubtful} doubtful")
    assert set(seen.values()) == {1}
    assert set(seen) <= begun
    assert doubtful <= KILLS
    assert api.requests[-1].text.count("DOUBTFUL") == doubtful
