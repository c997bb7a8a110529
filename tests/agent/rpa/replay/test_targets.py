"""Finding a control again: by its label, its section, or its record's whole key."""

import pytest

from handrail.rpa.script.file import load_script
from handrail_drivers.actions import DoubleClick, Type
from support.orders import FIELDS, FILL, ROWS, SAVE, form, see
from support.recorder import At, Over, enter, keys

COUNT = "<label>Count <input name=count></label>"
SET_COUNT = [*enter("[name=count]", "14"), SAVE]
SUBJECTS = ["PO-17", "Credit note for PO-99", "PO-170", "Re: PO-98", "Rollout North East", "Rollout North"]


@pytest.fixture
def issues(orders, site):
    """A search for subjects, with results in any markup, two to a page."""

    def serve(result):
        def find(request):
            text, page = request.form["q"], int(request.form.get("page", 0))
            hits = [(n, one.replace(text, f"<span>{text}</span>")) for n, one in enumerate(SUBJECTS, 20) if text in one]
            more = f"<p class=pagination><a href='?q={text}&page={page + 1}'>»</a>" * (len(hits) > page + 1)
            listed = "".join(result.format(n=n, subject=subject) for n, subject in hits[::-1][page : page + 1])
            return f"<h1>{text}</h1><table>{listed}</table>{more}"

        site.page("<form action=/find><label for=q><a href=/s>Search</a>:</label><input id=q name=q></form>")
        site.page(find, "/find")
        edit = "<a href=#form onclick='f.hidden = false'>Edit</a>"
        hidden = f"<input type=hidden name=id value=ID>{COUNT}"
        site.page(lambda r: f"{edit}<div id=f hidden>{form(hidden.replace('ID', r.query))}</div><p>{edit}", "/issue")

    return serve


@pytest.mark.parametrize(
    "result",
    [
        "<tr><td><a href=/issue?{n}>Bug #{n} (New): {subject}</a>",
        "<tr><td>{n}<td>{subject}<td><a href=/issue?{n}>Open</a>",
    ],
    ids=["link", "row"],
)
async def test_a_record_is_chosen_by_its_whole_key_on_any_page_of_the_results(orders, issues, result):
    issues(result)
    turns = [enter("#q", "PO-170\n"), [At("table a")], [At("a >> nth=0")], SET_COUNT]
    await orders.record(turns, {"subject": "PO-170", "count": "14"})
    rows = [{"subject": subject, "count": "1"} for subject in ("PO-99", "PO-17", "PO-98", "Rollout North")]
    assert await orders.replay(rows, timeout=600) == "failed done failed done"
    assert [row["id"] for row in orders.stored] == ["22", "20", "25"]
    assert "The nearest: " in orders.result.rows[0].error
    assert "Credit note for PO-99" in orders.result.rows[0].error


async def test_a_link_to_the_login_is_kept_and_its_first_button_is_no_fallback(orders, site):
    login = """<form method=post action=/in onsubmit="return !!window.ok"><p>Don't have an account?
        <label>Password <input type=password name=p onkeydown="if (event.key == 'Enter') {
          event.preventDefault(); fetch('/in', {method: 'POST'}).then(() => go.hidden = !(form.hidden = true)) }">
            </label>
        <button>Cancel</button><button>Log in</button></form><div id=go hidden>"""
    site.pages |= {"/": "<a href=/login>Log in</a>", "/login": login + form(), "/in": "ok"}
    assert await orders.statuses([[At("a")], enter("[name=p]", "sesame\n"), [*FILL, SAVE]], rows=ROWS[:1]) == "done"
    assert [step.verb for step in load_script(orders.script).setup] == ["click", "fill", "press"]
    assert "Cancel" not in orders.script.read_text()


async def test_twin_labels_with_new_ids_at_each_load_go_by_their_legends(orders, site):
    def page(request):
        sets = [
            (title, name, f"f{len(site.requests)}{name}77")
            for title, name in [("Guest 1", "name"), ("Guest 2", "count")]
        ]
        field = (
            "<fieldset><legend>{0}</legend><label for={2}>Entry</label><input id={2} oninput='form.{1}.value = value'>"
        )
        return form("".join((field + "<input type=hidden name={1}></fieldset>").format(*one) for one in sets))

    site.page(page)
    turns = [[*enter("fieldset input >> nth=0", "Alice Ng\t4"), SAVE]]
    assert await orders.statuses(turns, rows=ROWS[:1]) == "done"
    assert orders.stored[1] == ROWS[0]


async def test_a_cell_of_a_long_grid_goes_by_its_row_and_its_column(orders, site):
    site.page("""<div role=grid><div role=row style="display: flex"><b role=columnheader style="width: 99px">Name</b>
      <b role=columnheader style="width: 99px">Price</b><b role=columnheader style="width: 99px">Count</b></div>
      <div id=view style="height: 200px; overflow: auto" onscroll="draw()"><div id=rows style="height: 3000px;
      position: relative"></div></div></div><p id=out role=status></p><script>
      const cell = (text) => `<div role=gridcell style="width: 99px">${text}</div>`;
      const draw = () => rows.innerHTML = Array.from({length: 8}, (_, n) =>
        n + Math.floor(view.scrollTop / 30)).map((n) =>
        `<div role=row style="display: flex; position: absolute; top: ${n * 30}px">${['P-' + n, 50,
          50].map(cell).join('')}</div>`).join('');
      draw();
      rows.ondblclick = ({target}) => { target.innerHTML = '<input>'; target.firstChild.focus(); };
      rows.onkeydown = ({key, target}) => key != 'Enter' || fetch('/save', {method: 'POST', body: new URLSearchParams({
        name: target.closest('[role=row]').firstChild.textContent,
        [target.parentNode.nextSibling ? 'price' : 'count']: target.value})}).then(() => { draw();
          out.textContent = 'Saved'; });
      </script>""")
    turns = [[DoubleClick(x=250, y=125), Type(text="14"), keys("Enter")]]
    rows = [{"name": "P-77", "count": "1"}, {"name": "P-700", "count": "2"}]
    assert await orders.statuses(turns, {"name": "P-3", "count": "14"}, rows) == "done failed"
    assert orders.stored[1] == rows[0]


@pytest.mark.parametrize("hovers", [True, False], ids=["recorded", "left out"])
async def test_a_control_that_shows_under_the_pointer_is_brought_out(orders, site, hovers):
    table = "".join(f"<tr><td>{key}<td><a id={key} href=/edit?{key}>Edit</a>" for key in ("K-1", "K-17", "K-2"))
    site.page(f"<style>tr:not(:hover) a {{ visibility: hidden }}</style><table>{table}</table>")
    site.page(lambda request: form(f"<input type=hidden name=key value={request.query}>{COUNT}"), "/edit")
    await orders.record([[Over("text=K-17")], [At("#K-17")], SET_COUNT], {"key": "K-17", "count": "14"})
    if not hovers:
        lines = orders.script.read_text().splitlines(keepends=True)
        orders.script.write_text("".join(line for line in lines if not line.startswith(("- hover", "  optional"))))
    assert await orders.replay([{"key": "K-2", "count": "1"}]) == "done"


async def test_an_address_that_differs_only_in_its_fragment_is_loaded_anew(orders, site):
    note = "<label>Note <input name=note></label>"
    page = form(FIELDS + note).replace(
        "<form",
        """<form onsubmit="event.preventDefault(); fetch('/save', {method: 'POST',
        body: new URLSearchParams(new FormData(this))}).then(() => { location.hash = '/done'; this.note.value = 'old';
        out.textContent = 'Saved.' })" """,
    )
    site.page(page + "<p id=out>")
    await orders.record(path="/#/new")
    assert await orders.replay([ROWS[0], ROWS[2]]) == "done done"
    assert [row["note"] for row in orders.stored] == [""] * 3


async def test_a_target_may_be_given_as_css_or_with_nth_and_a_miss_names_the_nearest(orders, site, play, tmp_path):
    site.page(form(FIELDS.replace("Count", "Name")))
    orders.accept = lambda row: see("/")
    steps = """
- fill: {css: 'input[name=name]'}
  with: '{{name}}'
- fill: {name: Name, nth: 1}
  with: '3'
- click: Save
  save: {request: POST /save, fields: {name: '{{name}}'}, status: 303}
"""
    (script := tmp_path / "hand.yaml").write_text("format: 2\nid: a\nvariables: {name: text}\nsteps:" + steps)
    assert (await play(script, [{"name": "Bo"}], url=site.url)).status == "completed"
    assert orders.stored == [{"name": "Bo", "count": "3"}]
    script.write_text(script.read_text().replace("click: Save", "click: Safe"))
    assert 'The nearest: "Save"' in (await play(script, [{"name": "Cy"}], url=site.url, timeout=0.2)).text
    script.write_text(script.read_text().replace("[name=name]", "[["))
    assert "not a valid CSS selector" in (await play(script, [{"name": "Cy"}], url=site.url)).text
