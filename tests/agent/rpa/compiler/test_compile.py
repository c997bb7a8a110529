import json

import pytest
import yaml

from handrail import UsageError, compile_run
from handrail.rpa.batch.batch import Batch
from handrail.rpa.script.file import load_script
from handrail_drivers.actions import Click, Move, Scroll, Type, Wait
from support.books import FIRST, TURNS, invoices
from support.recorder import At, enter, keys
from support.site import Reply

SEND = """<script>async function send(data) {
  const reply = await fetch('/api', {method: 'POST', body: JSON.stringify(data)});
  document.querySelector('output').textContent = reply.ok ? 'Thanks, your entry is stored.' : await reply.text();
}</script><output></output>"""


@pytest.fixture
def app(site, record, play):
    """Record a page, replay it for one other row, and give what that row sent."""
    site.page("", "/api")

    async def app(page, turns, first, second, **options):
        script = await record(site.page(f"<!doctype html>{page}{SEND}"), [*turns, "Done."], first, **options)
        done = await play(script, [second], repeat_recorded=True, **options.get("browser", {}))
        assert done.status == "completed", (done.text, script.read_text())
        assert len(site.hits("/api")) == 2
        return json.loads(site.hits("/api")[1].body)

    return app


def form(fields):
    handler = "event.preventDefault(); send(Object.fromEntries(new FormData(this)))"
    return f'<form onsubmit="{handler}">{fields}<p><button>Save</button></form>'


async def test_values_are_bound_in_whatever_format_they_were_entered(app):
    names = ("us", "long", "amount", "subject", "shout", "floor")
    page = form(
        "".join(f"<p><label>{name} <input name={name}></label>" for name in names) + "<input type=date name=iso>"
    )
    typed = "03/15/2026\tMarch 15, 2026\t1.234,50\tOrder A-17 of 2 units\tA-17\tFloor 2\t03152026"
    first = {"due": "2026-03-15", "amount": "1234.5", "code": "a-17", "count": "2"}
    second = {"due": "1.2.2027", "amount": "$98,765.4", "code": "b-9", "count": "30"}
    task = "Enter order {{code}} for Floor 2"
    assert await app(page, [[*enter("[name=us]", typed), At("button")]], first, second, task=task) == {
        "us": "02/01/2027",
        "long": "February 1, 2027",
        "amount": "98.765,40",
        "subject": "Order B-9 of 30 units",
        "shout": "B-9",
        "floor": "Floor 2",
        "iso": "2027-02-01",
    }


async def test_choices_are_bound_whether_made_by_mouse_or_keys(app):
    page = form(
        """<label>Country <select name=country><option value=no>Norway
          <option value=de>Germany<option value=fr>France</select></label>
        <label>Size <select name=size><option>S<option>Medium<option>Large</select></label>
        <fieldset><legend>Post</legend><label><input type=radio name=post value=1>Letter</label>
          <label><input type=radio name=post value=2>Parcel</label></fieldset>
        <fieldset><legend>Return</legend><label><input type=radio name=back value=1>Letter</label></fieldset>
        <label id=urgent><input type=checkbox name=urgent hidden>Urgent</label>
        <label><input type=checkbox name=terms>I accept</label>"""
    )
    turns = [
        [At("[name=country]")],
        [keys("Down"), keys("Enter"), keys("Tab"), keys("Down"), At("[name=post] >> nth=0"), keys("Down")],
        [At("#urgent"), At("[name=terms]"), At("button")],
    ]
    first = {"country": "DE", "size": "medium", "post": "Parcel", "urgent": "yes"}
    sent = await app(page, turns, first, {"country": "FR", "size": "Large", "post": "Letter", "urgent": "no"})
    assert sent == {"country": "fr", "size": "Large", "post": "1", "terms": "on"}


async def test_waits_misses_typos_and_a_refused_first_try_are_dropped(books, record, play):
    turns = [
        [Click(x=900, y=600), Move(x=40, y=40), Scroll(x=9, y=9, scroll_y=100), Wait(), At("h1")],
        [*enter("[name=number]", "INV-00l"), keys("Backspace"), Type(text="1\tNorthw\t-42"), At("[value=Save]")],
        [*enter("[name=number]", "INV-001\tNorthw\t42.50"), At("[value=Save]")],
        "Saved.",
    ]
    script = await record(books.url, turns, FIRST)
    assert [step.verb for step in load_script(script).steps] == ["fill", "select", "fill", "click", "expect"]
    await play(script, invoices(1))
    assert books.saved == [FIRST, *invoices(1)]


async def test_targets_are_found_through_frames_and_shadow_roots(app, site, other_site):
    inner = "<body style='padding-top: 20px'><label>City <input oninput='parent.postMessage(value, \"*\")'></label>"
    address = other_site.page(inner).replace("127.0.0.1", "localhost")
    page = f"""<div id=host style="height: 60px"></div><iframe src="{address}"></iframe><script>
      const root = host.attachShadow({{mode: 'closed'}});
      root.innerHTML = '<input aria-label=Name style="width: 100%; height: 100%">';
      onmessage = (event) => window.city = event.data;</script>
      <div id=go style="width: 80px" onclick="send({{name: root.firstChild.value, city}})">Send it</div>"""
    turns = [[*enter("#host", "Ada"), *enter("iframe>>frame>>input", "Oslo"), At("#go")]]
    browser = {"allow": address.split("/")[2]}
    sent = await app(page, turns, {"name": "Ada", "city": "Oslo"}, {"name": "Zoë", "city": "東京"}, browser=browser)
    assert sent == {"name": "Zoë", "city": "東京"}


async def test_a_record_is_picked_by_its_own_row_and_a_dialog_is_answered(app):
    rows = "".join(
        f"<tr><td>{name}<td>open<td><button onclick=\"confirm('Close {name}?') && send('{name}')\">Close</button>"
        for name in ("T-10", "T-7", "T-1")
    )
    turns = [[At("button >> nth=1")], [keys("Enter")]]
    assert await app(f"<table>{rows}</table>", turns, {"ticket": "T-7"}, {"ticket": "T-1"}) == "T-1"


async def test_a_suggestion_list_and_an_input_mask_take_other_values(app):
    page = form(
        """<label>Customer <input id=search autocomplete=off></label><input type=hidden name=id>
        <ul id=list role=listbox></ul>
        <label>Phone <input name=phone
          oninput="value = value.replace(/\\D/g, '').replace(/(...)(?=.)/g, '$1 ')"></label>
        <script>search.oninput = () => setTimeout(() => list.replaceChildren(
          ...['Acme Ltd', 'Acme', 'Hélios SARL'].filter((name) => name.includes(search.value)).map((name) =>
            Object.assign(document.createElement('li'), {role: 'option', textContent: name, onclick() {
              search.form.id.value = name; search.value = name + ' ✓'; list.replaceChildren() }}))), 150)</script>"""
    )
    turns = [enter("#search", "Hél"), [At("li")], [*enter("[name=phone]", "0123456"), At("button")]]
    sent = await app(page, turns, {"who": "Hélios SARL", "phone": "0123456"}, {"who": "Acme", "phone": "0987654"})
    assert sent == {"id": "Acme", "phone": "098 765 4"}


async def test_a_file_is_uploaded_only_from_those_offered(app, tmp_path, play):
    for name in ("one.txt", "two.txt", "private.txt"):
        (tmp_path / name).write_text(f"content of {name}")
    page = (
        "<label>Scan <input type=file id=scan></label><button onclick='scan.files[0].text().then(send)'>Save</button>"
    )
    offered = {"upload": [tmp_path / "one.txt"]}
    script = tmp_path / "script.yaml"
    sent = await app(page, [[At("#scan")], [At("button")]], {"scan": "one.txt"}, {"scan": "one.txt"}, browser=offered)
    assert sent == "content of one.txt"
    with pytest.raises(UsageError, match="not one of the --upload files"):
        await play(script, [{"scan": "../private.txt"}], upload_dir=tmp_path / "runs")
    assert (await play(script, [{"scan": "two.txt"}], upload_dir=tmp_path)).status == "completed"


async def test_a_message_left_from_before_or_a_hopeful_one_is_not_done(site, record, play):
    page = form("<label>Name <input name=name></label>") + SEND
    site.page("", "/api")
    script = await record(site.page(page), [enter("input", "Ada\n"), "Done."], {"name": "Ada"})
    site.page(page.replace("<output>", "<output>Thanks, your entry is stored.").replace("send(Object", "void(Object"))
    assert (await play(script, [{"name": "Bo"}], timeout=0.5)).rows[0].status == "failed"
    site.page(page.replace("reply.ok ?", "true ?"))
    site.page(Reply("", 409), "/api")
    assert (await play(script, [{"name": "Cy"}])).rows[0].status == "refused"


async def test_with_no_message_the_rows_own_key_in_a_growing_list_is_the_check(books, record, play):
    books.message = ""
    script = await record(books.url, TURNS, FIRST)
    assert (await play(script, invoices(3))).status == "completed"
    books.on_save = lambda form: Reply("", 303, {"location": "/list?1"})
    assert (await play(script, invoices(1, start=8), timeout=0.5)).rows[0].status == "unknown"


@pytest.mark.parametrize(
    ("typed", "variables", "cause"),
    [
        ("A-1\t\t5", {"number": "A-1", "amount": "5", "note": "never typed"}, "Cannot trace the variable note"),
        ("77\t\t77", {"number": "77", "amount": "77"}, "number and amount share"),
        ("Ada Lovelace\t\tAda", {"name": "Ada Lovelace"}, "comes from the variable name"),
        ("1\t\t1", {"number": "1"}, "may be a constant"),
        ("03/03/2026", {"due": "2026-03-03"}, "day or the month of due"),
    ],
)
async def test_a_value_that_would_be_baked_in_leaves_a_draft_that_does_not_run(
    books, record, play, tmp_path, typed, variables, cause
):
    with pytest.raises(UsageError, match=cause):
        await record(books.url, [[*enter("[name=number]", typed), At("[value=Save]")], "Done."], variables)
    with pytest.raises(UsageError, match=f"(?s)draft.*{cause}"):
        await play(tmp_path / "script.yaml", [variables])


async def test_every_problem_is_listed_with_its_step_and_action_and_a_mended_draft_runs(books, record, play, tmp_path):
    turns = [[*enter("[name=number]", "Ada\t\t03/03/2026"), At("[value=Save]")], "Done."]
    with pytest.raises(UsageError) as raised:
        await record(books.url, turns, {"name": "Ada Lovelace", "due": "2026-03-03"})
    first, second, third = str(raised.value).split("\n- ")[1:]
    assert first.startswith('Step 1 (fill "Number"), from turn 1 of the run, click')
    assert (second[:22], third[:30]) == ('Step 2 (fill "Amount")', "Cannot trace the variable name")
    draft = yaml.safe_load((script := tmp_path / "script.yaml").read_text())
    draft["problems"], draft["steps"][0]["with"] = [], "{{name}}"
    script.write_text(yaml.dump(draft))
    assert (await play(script, [{"name": "Bo", "due": "2026-04-04"}])).status == "completed"
    assert books.saved[1]["number"] == "Bo"


async def test_the_recorded_row_is_skipped_unless_it_is_asked_for(books, record, play, tmp_path):
    script, rows = await record(books.url, TURNS, FIRST), [*invoices(1), {**FIRST, "amount": "42.5"}]
    batch = Batch(script, rows, {}, {"runs_dir": tmp_path / "runs"})
    assert batch.recorded_row_left().number == 2
    assert (await play(script, rows)).status == "completed"
    assert (books.saved, batch.recorded_row_left()) == ([FIRST, *invoices(1)], None)
    await play(script, rows, key="number", runs_dir=tmp_path / "keyed")
    assert books.saved == [FIRST, *invoices(1) * 2]
    for _ in range(2):
        await play(script, rows, repeat_recorded=True)
    assert books.saved[3:] == rows[1:]


async def test_compile_keeps_an_edited_script_and_refuses_an_unfinished_run(run, books, record, tmp_path):
    script = await record(books.url, TURNS, FIRST)
    (recorded,) = (tmp_path / "runs").iterdir()
    script.write_text(script.read_text() + "# mine\n")
    with pytest.raises(UsageError, match="--force"):
        compile_run(recorded, script)
    with pytest.raises(UsageError, match="Name a file"):
        compile_run(recorded, tmp_path, force=True)
    with pytest.raises(UsageError, match="Only a completed run"):
        compile_run((await run([], max_cost=0.0001)).run_dir, tmp_path / "other.yaml")
