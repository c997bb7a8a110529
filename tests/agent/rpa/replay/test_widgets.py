"""Scripted widgets, compiled by what they showed afterwards, and set anew for other values and for empty cells."""

import pytest

from handrail_drivers.actions import Scroll, Type
from support.orders import FIELDS, FILL, FIRST, ROWS, SAVE, form
from support.recorder import At, enter

POPUP = "position: absolute; background: white; border: 1px solid"


@pytest.fixture
def enters(orders, site):
    """Record a form with one more widget, replay it for some values, and give what the field `extra` stored."""

    async def enters(widget, turns, first, values):
        site.page("<!doctype html>" + form(f"{FIELDS}<input type=hidden name=extra id=extra>{widget}"))
        await orders.record([FILL, *turns, [SAVE]], {**FIRST, "extra": first})
        await orders.replay([{**ROWS[0], "extra": value} for value in values])
        return [row["extra"].replace("\r", "") for row in orders.stored[1:]]

    return enters


async def test_a_list_that_is_opened_by_its_value_and_draws_only_a_part(enters, orders, site):
    widget = f"""<div>Depot</div><div id=box style="border: 1px solid; width: 200px" onclick="list.hidden = false;
      draw()">
      <span id=shown>OLD</span><input role=combobox readonly style="width: 2px; border: 0">
      <button type=button aria-label=Clear onclick="event.stopPropagation();
        shown.textContent = extra.value = ''">×</button></div>
      <div id=list hidden style="{POPUP}; height: 150px; width: 200px; overflow: auto" onscroll="draw()">
      <div id=inner style="position: relative; height: 1800px; overflow: hidden"></div></div><script>
      shown.textContent = extra.value = 'Depot ' + Math.ceil(Math.random() * 4) + 'a';
      const draw = () => inner.innerHTML = Array.from({{length: 7}}, (_, n) =>
        n + Math.floor(list.scrollTop / 30)).map((n) =>
        `<div style="position: absolute; height: 30px; top: ${{n * 30}}px">Depot ${{n}}a</div>`).join('');
      inner.onclick = ({{target}}) => {{ shown.textContent = extra.value = target.textContent; list.hidden = true;
        }};</script>"""
    turns = [[At("#shown")], [Scroll(x=60, y=260, scroll_y=600)], [At("text=Depot 22a")]]
    values = ["Depot 5a", "Depot 57a", "", "Depot 99a"]
    assert await enters(widget, turns, "Depot 22a", values) == values[:3]
    assert 'has no option "Depot 99a". The nearest' in orders.result.rows[3].error


async def test_a_suggestion_with_its_records_id_is_picked_for_any_record(enters, orders):
    widget = f"""<label>Parent <input id=q autocomplete=off></label><ul id=list style="{POPUP}"></ul><script>
      const all = ['Rollout North East', 'Rollout North', 'Rollout South'];
      q.oninput = () => list.replaceChildren(...all.filter((one) => q.value && one.includes(q.value)).map((one) =>
        Object.assign(document.createElement('li'), {{textContent: `Bug #${{all.indexOf(one) + 1}}: ${{one}}`,
          onclick() {{ extra.value = q.value = all.indexOf(one) + 1; list.replaceChildren(); }}}})));</script>"""
    turns = [enter("#q", "Rollout South"), [At("li")]]
    assert await enters(widget, turns, "Rollout South", ["Rollout North", "", "North"]) == ["2", ""]
    assert "#3" not in orders.script.read_text()


CALENDAR = f"""<label>Frist <input id=due readonly onclick="cal.hidden = false; draw(0)"></label>
  <div id=cal lang=de hidden style="{POPUP}; width: 210px"><div><button type=button onclick="draw(-1)">‹</button>
  <span id=title></span><button type=button id=on onclick="draw(1)">›</button></div><div id=days></div></div><script>
  const shown = new Date(2026, 1, 1);
  function draw(by) {{
    shown.setMonth(shown.getMonth() + by);
    title.textContent = shown.toLocaleDateString('de', {{month: 'long', year: 'numeric'}});
    const last = new Date(shown.getFullYear(), shown.getMonth() + 1, 0).getDate();
    days.innerHTML = [29, 30, ...Array.from({{length: last}}, (_, n) => n + 1), 1].map((n, place) =>
      `<span style="display: inline-block; width: 30px; cursor: pointer" id=d${{place - 1}}>${{n}}</span>`).join('');
  }}
  days.onclick = ({{target}}) => {{
    const day = new Date(shown.getFullYear(), shown.getMonth(), target.id.slice(1));
    [due.value, extra.value, cal.hidden] = [day.toLocaleDateString('de', FORMAT), day.toLocaleDateString('sv'), true];
  }};</script>"""


@pytest.mark.parametrize("written", ["{}", "{dateStyle: 'full'}"], ids=["in numbers", "in German words"])
async def test_a_day_is_picked_in_a_calendar_for_any_month(enters, written):
    turns, values = [[At("#due")], [At("#on")], [At("#d17")]], ["2025-11-30", "2026-07-01", ""]
    assert await enters(CALENDAR.replace("FORMAT", written), turns, "2026-03-17", values) == values


async def test_a_date_is_typed_across_its_segments(enters):
    boxes = "".join(
        f"<input aria-label={name} maxlength={size} size=3>" for name, size in [("Day", 2), ("Month", 2), ("Year", 4)]
    )
    widget = f"""<div id=parts oninput="const box = event.target;
      if (box.value.length == box.maxLength) box.nextSibling?.focus();
      extra.value = [...children].map((one) => one.value).join('')">{boxes}</div>"""
    turns = [enter("[aria-label=Day]", "17032026")]
    assert await enters(widget, turns, "2026-03-17", ["2025-12-01", ""]) == ["01122025", ""]


async def test_an_editor_with_no_name_takes_paragraphs(enters):
    widget = """<div class=editor contenteditable style="border: 1px solid; min-height: 80px"
      oninput="extra.value = [...children].map((line) => line.textContent).join('\\n')"><p><br></p></div>"""
    values = ["Pump <b>replaced</b>\nReturn visit in May", ""]
    assert await enters(widget, [enter(".editor", "Gate repainted")], "Gate repainted", values) == values


async def test_a_list_variable_checks_a_box_for_each_item(enters):
    boxes = "".join(f"<label><input type=checkbox id={name}>{name}</label>" for name in ("Red", "Green", "Blue"))
    widget = (
        f"""<div onchange="extra.value = [...querySelectorAll(':checked')].map((box) => box.id).join()">{boxes}</div>"""
    )
    values = ["Green", "Red,Green,Blue", ""]
    assert await enters(widget, [[At("#Red"), At("#Blue")]], "Red,Blue", values) == values


async def test_an_empty_cell_empties_a_select_that_has_a_default(enters):
    widget = """<label>Size <select id=size onchange="extra.value = value"><option value="">(none)<option selected>Small
      <option>Large</select></label><script>extra.value = size.value</script>"""
    assert await enters(widget, [[Type(text="\tLarge")]], "Large", ["", "Small"]) == ["", "Small"]


async def test_a_section_that_is_open_already_is_left_open(enters, site):
    widget = """<details id=more ontoggle="if (open) localStorage.open = 1"><summary>More</summary><label>Note
      <input id=note oninput="extra.value = value"></label></details><script>more.open = localStorage.open</script>"""
    assert await enters(widget, [[At("summary")], enter("#note", "First")], "First", ["One", "Two"]) == ["One", "Two"]


async def test_an_editor_in_a_frame_that_a_script_wrote(enters):
    widget = """<div>Notes</div><iframe id=editor title=Notes src='javascript:""'></iframe>
      <iframe loading=lazy src=/never style="position: absolute; top: 20000px"></iframe><script>setTimeout(() => {
      const inner = editor.contentDocument;
      inner.open();
      inner.write('<body contenteditable style="height: 120px">');
      inner.close();
      inner.body.oninput = () => extra.value = inner.body.innerText.trim(); }, 20)</script>"""
    assert await enters(widget, [enter("#editor", "First note")], "First note", ["Other", ""]) == ["Other", ""]
