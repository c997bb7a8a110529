import asyncio
import json
import time

import pytest

from handrail import Answer, UsageError, approve, decline, next_question
from handrail.testing import Act, Say
from handrail_drivers.actions import DoubleClick, Drag, KeyPress, Screenshot, Type
from support.shop import ADD, FIELD, PAY

ROUTINE = "computer_action_requires_confirmation"


@pytest.mark.parametrize(
    ("mode", "checks", "model", "runs"),
    [
        ("ask", None, "muse-spark-1.3", False),
        ("ask", [], "muse-spark-1.3", False),
        ("ask", None, "muse-wonder-1.0", False),
        ("routine", None, "muse-wonder-1.0", True),
        ("routine", [ROUTINE, "malicious_instructions"], "muse-spark-1.3", False),
        ("routine", [None], "muse-spark-1.3", False),
        ("all", ["malicious_instructions"], "muse-spark-1.3", True),
    ],
)
async def test_a_standing_order_covers_only_its_own_checks(run, shop, mode, checks, model, runs):
    done = await run([Act(Screenshot()), Act(PAY, checks=checks), Say("Paid.")], approve=mode, model=model)
    assert (done.status, shop.paid, len(done.requests)) == (("completed", 1, 3) if runs else ("needs_approval", 0, 2))


def raises(question):
    raise RuntimeError("the chat service is down")


async def sleeps(question):
    await asyncio.sleep(60)


@pytest.mark.parametrize(
    ("approver", "status"),
    [
        (lambda question: False, "declined"),
        (raises, "declined"),
        (lambda question: None, "declined"),
        (lambda question: "no", "declined"),
        (sleeps, "needs_approval"),
        (lambda question: time.sleep(30) or True, "needs_approval"),
    ],
)
async def test_anything_but_a_clear_yes_is_a_no(run, shop, approver, status):
    done = await run([Act(PAY)], approve=approver, wait_approval=0.3 if status == "needs_approval" else 0)
    assert (done.status, shop.paid, len(done.requests)) == (status, 0, 1)


async def test_the_approver_sees_the_call_before_its_effect(run, shop):
    seen = []

    async def approver(question):
        seen.append((question, shop.paid, question.frame.read_bytes()))
        return Answer(approved=True, by="finance", routine_too=True)

    done = await run([Act(PAY, Type(text="x" * 400), say="Paying."), Act(ADD), Say("Paid.")], approve=approver)
    ((question, paid_before, marked),) = seen
    assert (paid_before, shop.paid, shop.added) == (0, 1, 1)
    assert question.words == ('click (60, 140) on button "Pay now"', f'type "{"x" * 400}"')
    assert (question.commentary, question.checks[0].code) == ("Paying.", ROUTINE)
    assert marked != done.requests[0].screenshot
    assert [answer.by for answer in done.events("approval_answered")] == ["finance", "--approve routine"]


async def test_a_decline_with_a_note_goes_on_in_a_new_conversation(run, shop):
    def approver(question):
        return Answer(approved=False, note="Add one first.") if PAY in question.actions else True

    done = await run([Act(PAY), Act(ADD), Say("Added.")], approve=approver)
    assert (done.status, shop.paid, shop.added) == ("completed", 0, 1)
    assert done.requests[1].is_opening
    assert "Add one first." in done.requests[1].text
    assert json.dumps([request.body for request in done.requests]).count("acknowledged_safety_checks") == 1


async def test_another_task_answers_each_question_once(run, shop, tmp_path):
    running = asyncio.create_task(run([Act(ADD), Act(PAY)], approve="ask", wait_approval=60))
    while not (journals := list(tmp_path.glob("runs/*/frames"))):
        await asyncio.sleep(0.02)
    run_dir = journals[0].parent
    first = await next_question(run_dir)
    await approve(run_dir, by="ops")
    with pytest.raises(UsageError, match="not waiting"):
        await approve(run_dir, question=first.id)
    assert "Pay now" in (await next_question(run_dir)).actions[0]
    await decline(run_dir)
    assert ((await running).status, shop.added, shop.paid) == ("declined", 1, 0)
    assert await next_question(run_dir) is None
    with pytest.raises(UsageError, match=r"resume .* --wait-approval"):
        await approve(run_dir)


@pytest.mark.parametrize(
    ("change", "runs"),
    [
        ("pay.textContent = 'Delete'", False),
        ("paid.textContent = 'Invoice 18'", False),
        ("count.dataset.unseen = 1", True),
        ("count.textContent = 7", True),
    ],
)
async def test_a_call_is_dropped_if_its_target_changed_while_we_waited(run, shop, change, runs):
    order = []
    shop.site.page(lambda request: order.pop() if order else "", "/change")
    shop.site.page("", "/changed")
    shop.extend(
        """<p id=clock style="top: 128px; left: 900px">0</p><script>paid.textContent = 'Invoice 17';
        setInterval(() => clock.textContent = Date.now(), 100);
        setInterval(async () => { const code = await (await fetch('/change')).text();
          if (code) { eval(code); setTimeout(() => fetch('/changed'), 200) } }, 50)</script>"""
    )

    async def approver(question):
        order.append(change)
        while not shop.site.hits("/changed"):
            await asyncio.sleep(0.02)
        return True

    done = await run([Act(PAY), Say("Done.")], approve=approver)
    assert shop.paid == runs
    assert ("changed while approval" in done.requests[1].text) != runs


async def test_an_approved_call_is_dropped_if_its_target_changes_while_the_next_is_asked(run, shop):
    order = []
    shop.site.page(lambda request: "".join(order), "/name")
    shop.site.page("", "/changed")
    shop.extend(
        """<script>setInterval(async () => { const name = await (await fetch('/name')).text();
        if (name) { pay.textContent = name; fetch('/changed') } }, 50)</script>"""
    )

    async def approver(question):
        if question.actions == (ADD,):
            order.append("Delete")
            while not shop.site.hits("/changed"):
                await asyncio.sleep(0.02)
        return True

    await run([[Act(PAY), Act(ADD)], Say("Done.")], approve=approver)
    assert (order, shop.paid, shop.added) == (["Delete"], 0, 0)


TAB = KeyPress(keys=["Tab"])


@pytest.mark.parametrize(
    "actions",
    [
        [PAY],
        [DoubleClick(x=PAY.x, y=PAY.y)],
        [Drag(path=[PAY.point, {"x": PAY.x + 9, "y": PAY.y}])],
        [TAB, KeyPress(keys=["Space"])],
        [TAB, KeyPress(keys=["Return"])],
        [Type(text="\t ")],
        [FIELD, Type(text="tea\n")],
        [FIELD, Type(text="tea\t\r\n")],
    ],
)
async def test_confirm_holds_every_way_to_activate_a_control_under_approve_all(run, shop, actions):
    done = await run([Act(ADD, *actions)], approve="all", confirm="^pay|order")
    assert (done.status, shop.added, shop.paid, shop.orders) == ("needs_approval", 1, 0, [])
    assert "Earlier actions of the batch stay done" in done.text


async def test_confirm_asks_only_for_the_matching_action_and_reads_names_as_a_person_does(run, shop):
    shop.extend("<script>pay.textContent = 'Pa\\u00ady\\u00a0now'</script>")
    asked = []
    script = [Act(ADD, FIELD, Type(text="pay now"), PAY), Say("Paid.")]
    await run(script, approve=lambda question: asked.append(question) or True, confirm="pay now")
    assert [question.checks[0].code for question in asked] == [ROUTINE, "handrail_confirm"]
    assert (asked[1].actions, shop.paid) == ((PAY,), 1)


async def test_confirm_judges_each_typed_space_on_a_button_that_changes(run, shop):
    shop.extend(
        """<button autofocus onclick="this.onclick = () => pay.click(); this.textContent = 'Pay'">Go</button>"""
    )
    done = await run([Act(Type(text="  "))], approve="all", confirm="pay")
    assert (done.status, shop.paid) == ("needs_approval", 0)


async def test_confirm_matches_a_name_in_which_a_secret_is_a_word(run, shop, monkeypatch):
    monkeypatch.setenv("WORD", "now")
    done = await run([Act(PAY), Say("Paid.")], confirm="pay now", secret="WORD")
    assert (done.status, shop.paid) == ("needs_approval", 0)
