"""Applications whose refusals, retries and early writes look like something harmless."""

import html
import json
import re

import pytest

from support.orders import FIELDS, ROWS, SAVE, form, see
from support.recorder import At, enter
from support.site import Reply


def as_json(value):
    return Reply(json.dumps(value), 200, {"content-type": "application/json"})


def scripted(site, on_submit, more=""):
    site.page(f"""<form id=f>{FIELDS}<p><button id=save>Save</button></form><div id=out role=status></div><script>
      const row = () => Object.fromEntries(new FormData(f));
      const post = (url, body) => fetch(url, {{method: 'POST', body: JSON.stringify(body),
        headers: {{'content-type': 'application/json'}}}});
      f.onsubmit = async (event) => {{ event.preventDefault(); {on_submit} }}; {more}</script>""")


@pytest.mark.parametrize("path", ["/", "/list"])
async def test_a_refusal_behind_the_same_redirect_is_not_done(orders, site, path):
    flash, older = [], "".join(f"<tr><td>Alt {letter}<td>9" for letter in "ABCDEFGHIJKL")
    site.page(lambda _: form() + f"<p>{flash.pop() if flash else ''}")
    site.page(
        lambda _: (
            f"<div role=alert>{flash.pop() if flash else ''}</div><table>{orders.listed('<tr><td>{}<td>3')}{older}"
        ),
        "/list",
    )
    orders.accept = lambda row: see(path)
    orders.refuse = lambda row: flash.append("Anzahl ist zu klein.") or see(path)
    assert await orders.statuses() == "done unknown done"
    assert "Anzahl ist zu klein." in orders.result.rows[1].error


@pytest.mark.parametrize(
    ("good", "bad", "status"),
    [
        ({"code": 0, "msg": "ok"}, {"code": 500, "msg": "no"}, "unknown"),
        ({"code": 200, "msg": "ok"}, {"code": 500, "msg": "no"}, "refused"),
        ({"status": "created", "id": 0}, {"status": "rejected", "id": None}, "unknown"),
    ],
)
async def test_a_json_answer_with_the_same_keys_and_another_outcome_is_not_done(orders, site, good, bad, status):
    def save(request):
        if (row := json.loads(request.body))["count"].startswith("-"):
            return as_json(bad)
        orders.stored.append(row)
        return as_json(good)

    site.page(save, "/save")
    scripted(site, "await post('/save', row()); f.reset()")
    assert await orders.statuses() == f"done {status} done"


async def test_a_retry_with_a_new_id_does_not_reach_the_server(orders, site):
    def save(request):
        orders.stored.append(json.loads(request.body))
        return Reply("", 504) if len(orders.stored) == 2 else as_json({"id": 1})

    site.page(save, "/save")
    scripted(site, "for (const n of [1, 2]) if ((await post(`/save?try=${n}`, row())).ok) return f.reset()")
    assert await orders.statuses(rows=ROWS[:1], also_stored=1) == "unknown"


async def test_a_first_page_that_leads_to_a_new_id_is_a_save(orders, site):
    def create(request):
        orders.stored.append(request.form)
        fields = f"""<input type=hidden name=name value="{html.escape(request.form["name"])}">
          <label>Count <input name=count maxlength=3></label>"""
        site.page(form(fields), address := f"/orders/{len(orders.stored)}/edit")
        return see(address)

    site.page("<form method=post action=/orders><label>Name <input name=name></label><button id=on>Continue</button>")
    site.page(create, "/orders")
    site.page("Order saved.", "/save")
    turns = [[*enter("[name=name]", "Alice Ng"), At("#on")], [*enter("[name=count]", "4"), SAVE]]
    assert await orders.statuses(turns, rows=ROWS[:1], also_stored=1) == "unknown"


async def test_a_number_that_is_changed_inside_a_query_is_not_sent(orders, site):
    def add(request):
        orders.stored.append(re.search(r"count: (.*?)\)", json.loads(request.body)["query"])[1])
        return as_json({"data": {"add": {"id": 1}}})

    site.page(add, "/graphql")
    query = r"""`mutation {add(name: "${row().name}", count: ${row().count.replace(/\D/g, '')}) {id}}`"""
    scripted(site, f"await post('/graphql', {{query: {query}}}); f.reset()")
    turns, first = [[*enter("[name=name]", "Alice Ng\t4217"), SAVE]], {"name": "Alice Ng", "count": "4217"}
    rows = [{"name": "Bo Yu", "count": count} for count in ("-500", "12.50", "7")]
    assert await orders.statuses(turns, first, rows) == "failed failed done"


async def test_a_dry_run_stops_an_autosave_to_the_saves_own_address(orders, site):
    site.page(lambda request: orders.stored.append(request.body) or as_json({"ok": True}), "/save")
    scripted(site, "await post('/save', row()); out.textContent = 'Saved'", "f.onchange = () => post('/save', row())")
    await orders.record()
    orders.stored.clear()
    result = await orders.play(orders.script, ROWS, timeout=1, dry_run=True)
    assert not orders.stored, result.rows


async def test_a_plural_after_a_count_may_be_a_singular(orders):
    orders.accept = lambda row: (
        f"<p role=status>Commande enregistrée : {row['count']} lot{'s' * (row['count'] != '1')}."
    )
    assert await orders.statuses() == "done refused done"


async def test_a_token_in_the_next_pages_address_is_not_stored(orders, site, tmp_path):
    orders.accept = lambda row: see("/ok?access_token=s3cr3t&page=2#id_token=s3cr3t")
    site.page("Order saved.", "/ok")
    assert await orders.statuses(rows=ROWS[:1]) == "done"
    stored = "".join(path.read_text() for path in tmp_path.rglob("*") if path.suffix in (".jsonl", ".yaml", ".html"))
    assert "/ok?page=2" in stored
    assert "s3cr3t" not in stored
