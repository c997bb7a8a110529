"""Ordinary applications, each recorded once and replayed with no edit. Only a row that is done may be stored."""

import itertools

import pytest

from handrail_drivers.actions import Type
from support.orders import FIELDS, FILL, FIRST, LOG_IN, LOGIN, REFUSAL, ROWS, SAVE, form, see, single_page
from support.recorder import At, enter, keys
from support.site import Reply


async def test_a_list_that_reads_like_complaints_is_no_rejection(orders, site):
    site.page(lambda request: form() + "<table>" + orders.listed("<tr><td>{}<td>Not paid"))
    orders.accept = lambda row: see("/")
    assert await orders.statuses() == "done refused done"


async def test_other_records_on_the_next_page_are_no_complaints(orders, site):
    site.page(lambda request: "<p>Do not edit these<ul>" + orders.listed("<li>{}"), "/all")
    orders.accept = lambda row: see("/all")
    assert await orders.statuses() == "done refused done"


async def test_a_key_in_a_refusal_or_listed_before_is_not_done(orders, site):
    def page(row):
        return form() + orders.listed("<div>{}</div>")

    site.page(page)
    orders.accept = page
    orders.refuse = lambda row: page(row) + "<p style='color: red'>Bob is on hold" * (row["name"] == "Bob")
    assert await orders.statuses(rows=[ROWS[1], {**FIRST, "count": "-1"}, ROWS[0]]) == "refused unknown done"


async def test_a_message_may_vary_and_a_complaint_may_hold_a_word_of_praise(orders):
    clerks = itertools.cycle(["Ann", "Eve", "Zed"])
    orders.accept = lambda row: f"#{len(orders.stored)}: {row['name']} saved ({next(clerks)}), sent to {next(clerks)}."
    orders.refuse = lambda row: form() + "The count you submitted is invalid"
    assert await orders.statuses() == "done refused done"


@pytest.mark.parametrize(
    ("ask", "show"),
    [
        ("", "out.textContent = text; setTimeout(() => out.textContent = '', 700)"),
        ("", "alert(text)"),
        ("confirm('Really?') &&", "out.textContent = text"),
    ],
    ids=["toast", "alert", "confirm"],
)
async def test_a_single_page_may_answer_in_passing(orders, site, ask, show):
    single_page(site, f"const text = await reply.text(); {show}", ask)
    orders.refuse = lambda row: REFUSAL
    answer = [] if "setTimeout" in show else [[keys("Enter")]]
    assert await orders.statuses([[*FILL, SAVE], *answer], rows=ROWS[:2]) == "done unknown"


async def test_everyday_values_do_not_rename_links_labels_or_buttons(orders, site):
    choices = """<label>State <select name=state><option>Closed<option>New</select></label>
        <label>New note <input name=note></label><label><input type=radio name=gift value=y id=y>Yes</label>
        <label><input type=radio name=gift value=n>No</label>"""
    site.page(lambda request: f"<button onclick='location = `/new`'>New order ({len(orders.stored)})</button>")
    site.page(form(FIELDS + choices).replace(">Save", ">Yes"), "/new")
    orders.accept = lambda row: "New order saved."
    turns = [[At("button")], [*FILL, Type(text="\tNew\tHello"), At("#y"), SAVE]]
    row = {**ROWS[0], "state": "Closed", "gift": "no"}
    assert await orders.statuses(turns, {**FIRST, "state": "New", "gift": "yes"}, [row]) == "done"
    assert orders.stored[1] == {**row, "gift": "n", "note": "Hello"}


async def test_a_record_is_searched_for_and_not_taken_by_a_chance_number(orders, site):
    people = enumerate(["Ann Leeson (Oslo)", "Ann Lee (Rome)", "Dan Ode (Kyiv)", "Ben Ode (Bern)"], 1)
    table = "".join(f"<tr><td>{n}<td>{name}<td><a id=a{n} href=/edit?{n}>Edit</a>" for n, name in people)
    site.page(lambda request: "<form><input name=q><button>Search</button></form><table>" + table * bool(request.query))
    count = "<label>Count <input name=count onblur='value = (+value).toFixed(2)'></label>"
    site.page(lambda request: form(f"<input type=hidden name=id value={request.query}>{count}"), "/edit")
    turns = [enter("[name=q]", "Ben Ode\n"), [At("#a4")], [*enter("[name=count]", "4"), SAVE]]
    rows = [{"name": "Ann Lee", "count": "1"}, {"name": "Nobody", "count": "1"}]
    assert await orders.statuses(turns, {"name": "Ben Ode", "count": "4"}, rows) == "done failed"
    assert orders.stored[1] == {"id": "2", "count": "1.00"}


async def test_a_choice_that_was_the_default_is_still_a_variable(orders, site):
    site.page(form(FIELDS + "<label>Size <select name=size><option>Small<option>Large</select></label>"))
    row = {**ROWS[0], "size": "Large"}
    assert await orders.statuses([[*FILL, Type(text="\tSmall"), SAVE]], {**FIRST, "size": "Small"}, [row]) == "done"
    assert orders.stored[1] == row


async def test_a_wizards_next_page_is_no_refusal(orders, site):
    site.page("<form action=/two><label>Name <input name=name></label><button>Save</button></form>")
    count = "<label>Count (required) <input name=count></label>"
    site.page(lambda request: form(f'<input type=hidden name=name value="{request.form["name"]}">{count}'), "/two")
    turns = [enter("[name=name]", "Alice Ng\n"), enter("[name=count]", "4\n")]
    assert await orders.statuses(turns, rows=ROWS[:1]) == "done"
    assert orders.stored[1] == ROWS[0]


async def test_a_login_with_no_redirect_works_and_its_return_is_not_done(orders, site):
    site.page(LOGIN)
    site.page(lambda request: form() if request.method == "POST" else Reply("", 405), "/login")
    orders.accept, orders.refuse = lambda row: form(), lambda row: see("/")
    assert await orders.statuses([LOG_IN, [*FILL, SAVE]]) == "done unknown done"


async def test_a_form_that_creates_an_account_is_no_login(orders, site):
    site.page(form(FIELDS + "<label>Password <input type=password name=p></label>"))
    site.page("<h1>Home", "/home")
    orders.refuse = lambda row: site.pages["/"] + REFUSAL
    orders.accept = lambda row: "User created. <a href=/home>Back</a>"
    assert await orders.statuses([[*FILL, Type(text="\tfirst-one"), SAVE], [At("a")]], rows=ROWS[:2]) == "done refused"


@pytest.mark.parametrize("success", ["Order saved.", "Tilaus tallennettu", see("/")])
async def test_a_refusal_is_known_in_any_words(orders, success):
    orders.accept, orders.refuse = lambda row: success, lambda row: form() + "<p>Count below zero"
    assert await orders.statuses(rows=ROWS[:2]) == "done refused"


async def test_a_scripted_dropdown_in_a_wrapper_takes_other_choices(orders, site):
    dropdown = """<div id=box style="cursor: pointer" onclick="list.hidden = false"><span>Choose</span></div>
        <div id=list hidden onclick="size.value = event.target.textContent; hidden = true">
        <div id=small>Small</div><div>Large</div></div><input type=hidden name=size id=size>"""
    site.page(form(FIELDS + dropdown))
    turns, row = [[*FILL, At("#box")], [At("#small")], [SAVE]], {**ROWS[0], "size": "Large"}
    assert await orders.statuses(turns, {**FIRST, "size": "Small"}, [row]) == "done"
    assert orders.stored[1] == row


async def test_a_message_with_no_spaces_holds_for_other_rows_and_its_opposite_is_not_done(orders, site):
    single_page(site, "out.textContent = await reply.text()")
    orders.accept = lambda row: f"客户{row['name']}保存成功编号{len(orders.stored)}号"
    orders.refuse = lambda row: f"客户{row['name']}保存失败"
    assert await orders.statuses(rows=ROWS[:2]) == "done unknown"


async def test_a_renewed_token_and_a_broken_tracker_do_not_cloud_a_save(orders, site):
    post = "await fetch('/{}', {{method: 'POST'}});".format
    single_page(site, f"{post('token')} {post('metrics')} out.textContent = await (await send()).text()")
    answers = itertools.cycle([lambda request: Reply("", 401), orders.save])
    site.page(lambda request: next(answers)(request), "/save")
    site.page("", "/token")
    orders.refuse = lambda row: Reply(REFUSAL, 422)
    assert await orders.statuses(rows=ROWS[:2]) == "done refused"


async def test_a_form_that_keeps_its_values_after_a_save_is_not_taken_for_a_refusal(orders):
    def accept(row):
        filled = FIELDS.replace("=name", f'=name value="{row["name"]}"').replace(
            "=count", f"=count value={row['count']}"
        )
        return form(filled) + ("Tallennettu" if row["count"] == "4" else "Odottaa")

    orders.accept = accept
    assert await orders.statuses(rows=ROWS[2:], also_stored=1) == "unknown"


async def test_what_is_marked_as_a_success_is_no_refusal_whatever_it_says(orders):
    said = {"4": "Order saved.", "1": "This one must be countersigned"}
    orders.accept = lambda row: form() + f"<p class=alert-success>{said[row['count']]}"
    assert await orders.statuses(rows=ROWS[2:], also_stored=1) == "unknown"


async def test_a_field_that_saves_when_it_is_left_is_left(orders, site):
    send = "fetch('/save', {method: 'POST', body: 'count=' + value}).then(() => out.textContent = 'Saved.')"
    site.page(f'<label>Count <input name=count onchange="{send}"></label><p id=out>')
    assert await orders.statuses([enter("input", "14\t")], {"count": "14"}, [{"count": "7"}]) == "done"


@pytest.mark.parametrize(
    "result",
    [
        "<div><div><h3>No. {key}</h3><p>{name}</p><a href=/edit?{key}>Edytuj</a></div></div>",
        "<table><tr><td>{key}<td><a href=/edit?{key}>{name}</a><td><a href=/drop?{key}>Usuń</a></table>",
        "<a href=/edit?{key}>{name} ({key})</a>",
        None,
    ],
    ids=["card", "named link", "one line", "straight to it"],
)
async def test_a_search_edits_its_own_record_and_never_a_near_match(orders, site, result):
    people = {"K-300": "Ben Ode", "K-200": "Dan Lee", "K-4001": "Eve Marsh"}

    def find(request):
        key = next(key for key in people if key.startswith(request.form["q"]))
        return result.format(key=key, name=people[key]) if result else see(f"/edit?{key}")

    def edit(request):
        fields = f"<input type=hidden name=key value={request.query}><label>Count <input name=count></label>"
        return f"<h2>{people[request.query]}</h2><p>Account {request.query}" + form(fields)

    site.page(f"<form action=/find><label>Klient <input name=q></label><button>{'Pokaż' if result else 'Find'}")
    site.pages |= {"/find": find, "/edit": edit}
    orders.accept = lambda row: f"{people[row['key']]} was updated."
    turns = [enter("[name=q]", "K-300\n"), *[[At("a >> nth=0")]] * bool(result), [*enter("[name=count]", "14"), SAVE]]
    rows = [{"key": "K-400", "count": "1"}, {"key": "K-200", "count": "2"}]
    assert await orders.statuses(turns, {"key": "K-300", "count": "14"}, rows) == "failed done"
    assert orders.stored[1] == rows[1]
