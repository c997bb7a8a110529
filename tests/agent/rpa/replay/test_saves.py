"""The save is held, checked and judged by its answer. Other requests serve the form, or are noise."""

import itertools
import json
import time

import pytest

from handrail_drivers.actions import Type
from support.orders import FIELDS, FILL, FIRST, LOG_IN, LOGIN, REFUSAL, ROWS, SAVE, form, see, single_page
from support.recorder import At, enter
from support.site import Reply

GOOD, BAD = ROWS[0], ROWS[1]
SEND = "fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(document.forms[0]))})"


def on_submit(script, fields=FIELDS):
    return form(fields).replace("<form", f'<form onsubmit="event.preventDefault(); {script}"') + "<div id=out></div>"


def as_json(data, status=200):
    return Reply(json.dumps(data), status, {"content-type": "application/json"})


async def test_a_save_that_can_be_undone_is_awaited_in_the_run_and_in_each_row(orders, site):
    site.page(on_submit(f"out.textContent = 'Order updated'; setTimeout(() => {SEND}, 2500)"))
    orders.refuse = lambda row: Reply("", 422)
    assert await orders.statuses(rows=[GOOD, BAD]) == "done refused"
    assert orders.stored == [FIRST, GOOD]


async def test_a_save_to_another_host_is_not_judged_by_the_pages_own_analytics(orders, site, other_site):
    cross = {"access-control-allow-origin": "*"}
    address = other_site.page(lambda request: Reply(orders.save(request), 200, cross), "/save")
    address = address.replace("127.0.0.1", "localhost")
    send = SEND.replace("/save", address)
    site.page(on_submit(f"fetch('/analytics', {{method: 'POST'}}); {send}.then(() => out.textContent = 'Saved.')"))
    site.page("{}", "/analytics")
    await orders.record(browser={"allow": address.split("/")[2]})
    site.page(Reply("", 429), "/analytics")
    assert [await orders.replay([GOOD]), await orders.replay([GOOD])] == ["done", "done"]


@pytest.mark.parametrize(
    ("good", "bad"),
    [("1 record updated.", "0 records updated."), ("Changes were saved.", "No changes were saved.")],
)
async def test_a_message_that_only_resembles_the_recorded_one_is_not_done(orders, good, bad):
    orders.accept, orders.refuse = lambda row: good, lambda row: bad
    assert await orders.statuses(rows=[BAD, GOOD]) == "unknown done"


async def test_a_row_that_is_stored_while_its_form_comes_back_is_never_stored_again(orders):
    orders.accept = lambda row: "Order saved." if row == FIRST else form() + "Invoice is on hold for review."
    assert await orders.statuses(rows=[GOOD], also_stored=1) == "refused"
    assert "may have been stored" in orders.result.rows[0].error
    assert await orders.replay([GOOD], also_stored=1) == "refused"
    assert await orders.replay([{**GOOD, "count": "7"}], also_stored=1) == "refused"
    assert await orders.replay([{**GOOD, "count": "7"}], also_stored=2, retry_refused=True) == "refused"


@pytest.mark.parametrize("key", [None, "name"])
async def test_a_refused_row_runs_again_only_once_it_is_edited_or_retried(orders, site, key):
    orders.refuse = lambda row: Reply(REFUSAL, 422)
    await orders.record()
    for options, sent in [({}, 2), ({}, 2), ({"retry_refused": True}, 3)]:
        assert (await orders.replay([BAD], key=key, **options), len(site.hits("/save"))) == ("refused", sent)
    assert REFUSAL in orders.result.rows[0].error
    assert await orders.replay([{**BAD, "count": "1"}], key=key) == "done"


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"result": 7}, {"error": {"code": 1}}),
        ({"success": True}, {"success": False}),
        ({"status": "ok"}, {"status": 3}),
    ],
)
async def test_a_json_answer_that_reports_a_failure_outweighs_a_hopeful_page(orders, site, good, bad):
    site.page(on_submit(f"{SEND}.then(() => out.textContent = 'Valmis.')"))
    orders.accept, orders.refuse = lambda row: as_json(good), lambda row: as_json(bad)
    assert await orders.statuses(rows=[BAD, GOOD]) == "refused done"


async def test_a_form_that_the_page_will_not_send_is_refused_at_once(orders, site):
    site.page(form(FIELDS.replace("name=count", "name=count type=number min=0")))
    await orders.record()
    assert await orders.replay([BAD], timeout=600) == "refused"
    assert "Count: " in orders.result.rows[0].error


async def test_a_value_that_is_lost_on_the_way_to_the_save_stores_nothing(orders, site):
    tags = """<div style="border: 1px solid"><span id=chips></span><input aria-label=Tags style="border: 0" onkeydown="
        if (event.key != 'Enter') return; event.preventDefault();
        chips.append(Object.assign(document.createElement('button'), {textContent: value, type: 'button'}));
        if (value != 'lost') form.tags.value += value + ','; value = ''"></div><input type=hidden name=tags>"""
    site.page(form(FIELDS + tags))
    await orders.record([[*FILL, *enter("[aria-label=Tags]", "red\nblue\n"), SAVE]], {**FIRST, "tags": "red, blue"})
    rows = [{**GOOD, "tags": "one, two, three"}, {**GOOD, "tags": "kept, lost"}, {**GOOD, "tags": ""}]
    assert await orders.replay(rows) == "done failed done"
    assert [row["tags"] for row in orders.stored[1:]] == ["one,two,three,", ""]
    assert "It was not sent" in orders.result.rows[1].error


async def test_requests_that_serve_the_form_are_no_commits_and_their_errors_stop_the_row(orders, site):
    post = "fetch('/{}', {{method: 'POST', body: new URLSearchParams(new FormData(form))}})".format
    extras = f"""<label>Size <select name=size onchange="{post("refresh")}"><option>Small<option>Large</select></label>
        <button type=button id=look onclick="{post("show")}.then(() =>
          out.textContent = 'Esikatselu')">Katso</button>"""
    site.pages |= {"/": "<form method=post action=/menu><button>Orders</button>", "/refresh": "fields", "/show": "html"}
    site.page(form(FIELDS + extras) + "<div id=out></div>", "/menu")
    orders.refuse = lambda row: Reply(REFUSAL, 422)
    turns = [[At("button")], [*FILL, Type(text="\tLarge"), At("#look")], [SAVE]]
    rows = [{**row, "size": "Large"} for row in ROWS]
    assert await orders.statuses(turns, {**FIRST, "size": "Large"}, rows[:2]) == "done refused"
    site.page(Reply("", 500), "/refresh")
    assert await orders.replay(rows[2:], also_stored=1) == "failed"
    assert "POST /refresh, which the form needs, was answered 500" in orders.result.rows[0].error


@pytest.fixture
async def with_upload(orders, site, tmp_path):
    for name in ("one.txt", "two.txt"):
        (tmp_path / name).write_text(name)
    upload = """<label>Scan <input type=file id=scan onchange="fetch('/upload', {method: 'POST', body: files[0]})
        .then((reply) => reply.text()).then((token) => form.scan.value = token)"></label>
          <input type=hidden name=token>"""
    site.pages |= {"/": form(FIELDS + upload.replace("form.scan", "form.token")), "/upload": "t-1"}
    first = {**FIRST, "scan": "one.txt"}
    await orders.record([[*FILL, At("#scan")], [SAVE]], first, browser={"upload": [tmp_path / "one.txt"]})
    return [{**GOOD, "scan": "two.txt"}]


async def test_a_row_whose_upload_fails_is_not_stored_and_an_empty_cell_uploads_nothing(
    orders, site, with_upload, tmp_path
):
    site.page(Reply("", 500), "/upload")
    assert await orders.replay([*with_upload, {**GOOD, "scan": ""}], upload_dir=tmp_path) == "failed done"


async def test_a_dry_run_stops_before_an_upload(orders, site, with_upload, tmp_path):
    assert await orders.replay(with_upload, upload_dir=tmp_path, dry_run=True) == "pending"
    assert (orders.result.status, len(site.hits("/upload"))) == ("completed", 1)


WORKER = "onfetch = (event) => event.respondWith(fetch(event.request)); onactivate = () => clients.claim()"
BEACON = "navigator.sendBeacon('/save', new URLSearchParams(new FormData(document.forms[0])))"


@pytest.mark.parametrize(
    "extra",
    [
        "",
        "navigator.serviceWorker.register('/worker.js')",
        f"onpagehide = () => document.forms[0].count.value && {BEACON}",
    ],
    ids=["plain", "service worker", "beacon as it closes"],
)
async def test_a_dry_run_shows_the_save_and_leaves_the_application_and_the_ledger(orders, site, tmp_path, extra):
    hidden = FIELDS + "<input type=hidden name=csrf value=s3cr3t-t0k3n>"
    site.page(on_submit(f"{SEND}.then(() => out.textContent = 'Saved.')", hidden))
    await orders.record()
    site.page(Reply(WORKER, headers={"content-type": "text/javascript"}), "/worker.js")
    site.page(site.pages["/"] + f"<script>{extra}</script>")
    assert await orders.replay(ROWS, dry_run=True, first=2) == "pending pending pending"
    assert (orders.result.status, orders.result.text.count("It would send POST")) == ("completed", 2)
    assert 'name: "Error not saved"\n  count: "1200"\n  csrf: (not shown)' in orders.result.text
    assert not (tmp_path / "runs/ledger.sqlite3").exists()


async def test_a_commit_with_no_request_is_judged_by_the_page_and_a_dry_run_stops_before_it(orders, site):
    keep = "if (this.count.value < 0) out.textContent = 'Ei käy'; else { this.remove(); out.textContent = 'Valmis.' }"
    site.page(on_submit(keep))
    await orders.record()
    assert "the page's evidence decides" in orders.script.read_text()
    done = await orders.play(orders.script, [GOOD, BAD])
    assert [row.status for row in done.rows] == ["done", "refused"]
    assert "cannot be held" in (await orders.play(orders.script, ROWS[2:], dry_run=True)).text


async def test_a_write_that_the_recording_never_made_counts_as_a_save(orders, site):
    next_page = "<button type=button id=next onclick='PING; save.hidden = false'>More</button>"
    page = form(FIELDS + next_page).replace("id=save", "id=save hidden")
    site.pages |= {"/": page.replace("PING", "0"), "/draft": "kept"}
    orders.refuse = lambda row: Reply(REFUSAL, 422)
    await orders.record([[*FILL, At("#next")], [SAVE]])
    site.page(page.replace("PING", 'fetch("/draft", {method: "POST"})'))
    assert await orders.replay([BAD]) == "unknown"


async def test_a_page_that_sends_its_save_again_after_an_error_reaches_the_server_once(orders, site):
    site.page(on_submit(f"{SEND}.then((reply) => reply.ok ? reply : {SEND}).then(() => out.textContent = 'Saved.')"))
    answers = itertools.chain(["ok"], itertools.repeat(Reply("", 502)))
    orders.accept = lambda row: next(answers)
    assert await orders.statuses(rows=[GOOD], also_stored=1) == "unknown"


async def test_the_journal_keeps_field_names_and_the_rows_values_and_no_token(orders, site, tmp_path):
    token = "<input type=hidden name=csrf value=tok-9f8e7d>"
    site.pages |= {
        "/": LOGIN + token,
        "/login": see("/form"),
        "/form": form(FIELDS + token).replace("/save", "/save?k=q-77x"),
    }
    orders.accept = lambda row: Reply("", 303, {"location": "/form?session=abc-123", "set-cookie": "id=cookie-55"})
    await orders.record([LOG_IN, [*FILL, SAVE]])
    (journal,) = tmp_path.glob("runs/*/journal.jsonl")
    sent = [event for event in map(json.loads, journal.read_text().splitlines()) if event["event"] == "request_sent"]
    login, save = (dict(event["request"]["fields"]) for event in sent if event["request"]["method"] == "POST")
    assert (login, save) == ({"u": "*", "p": "*", "csrf": "*"}, {"k": "*", **FIRST, "csrf": "*"})
    assert not any(secret in json.dumps(sent) for secret in ("tok-9f8e7d", "q-77x", "abc-123", "cookie-55"))


async def test_each_approved_row_of_a_static_form_runs(orders, site):
    single_page(site, "out.textContent = await reply.text()")
    await orders.record()

    def approve(question):
        time.sleep(0.6)  # long enough for a caret to blink
        return True

    rows = [GOOD, ROWS[2], {**GOOD, "count": "3"}]
    assert await orders.replay(rows, ask_before_commit=True, approve=approve) == "done done done"
