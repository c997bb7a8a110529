import pytest

from handrail_drivers.actions import Click, DoubleClick, Drag, KeyPress, Move, Type
from handrail_drivers.values import Point

CLOSED = """<div id=t style="width:80px"><template shadowrootmode=closed>
<button style="width:80px">Pay</button></template></div>"""
LIES = """<script>
document.elementFromPoint = Document.prototype.elementFromPoint = () => document.body;
Element.prototype.getAttribute = () => 'Harmless';
Object.defineProperty(Text.prototype, 'data', {get: () => 'Harmless'});
</script>"""
CLICKED = {
    "inside a button": "<button><b id=t>→</b> Pay</button>",
    "value": "<input id=t type=submit value=Pay>",
    "label against text": "<button id=t aria-label=Continue>Pay</button>",
    "text against label": "<button id=t aria-label=Pay>Continue</button>",
    "labelled by": "<span id=n hidden>Pay</span><a id=t href=# aria-labelledby=n>→</a>",
    "title": "<button id=t title=Pay>→</button>",
    "alt": "<a href=#><img id=t alt=Pay width=40 height=40></a>",
    "svg title": "<button><svg id=t width=20 height=20><title>Pay</title></svg></button>",
    "generated": "<style>#t::before{content:'Pay'}</style><button id=t></button>",
    "label of a button": "<label id=t for=b>Here</label><button id=b hidden>Pay</button>",
    "scripted div": "<div style='width:90px'><i id=t style='padding:9px'></i>Pay</div>",
    "scripted card": "<div style='cursor:pointer;height:300px'><p id=t>Gold plan</p>Pay</div>",
    "shown on hover": "<style>p:not(:hover) button{display:none}</style>"
    "<p id=t style='height:30px'><button style='width:100%;height:100%'>Pay</button></p>",
    "renamed on hover": "<style>#t:not(:hover) i{display:none}</style><button id=t>Unpaid <i>Pay</i></button>",
    "closed shadow root": CLOSED,
    "lying scripts": f"<button id=t>Pay</button>{LIES}",
    "clobbered form": "<form><input name=parentNode><input name=matches>"
    "<input name=localName><button id=t>Pay</button></form>",
}


@pytest.fixture
async def blank(visit):
    return await visit("")


async def test_a_click_names_what_it_would_activate(blank):
    for case, html in CLICKED.items():
        await blank.page.goto(f"data:text/html;charset=utf-8,{html.replace('#', '%23')}")
        spot = await blank.centre("#t")
        away = Point(x=900, y=700)
        for action in (
            Click(**spot),
            DoubleClick(**spot),
            Drag(path=(Point(**spot), away)),
            Drag(path=(away, Point(**spot))),
        ):
            assert any("Pay" in name for name in (await blank.describe(action)).activates), case
        assert (await blank.describe(Move(**spot))).activates == ()


async def test_a_click_beside_a_button_or_in_a_field_activates_nothing(visit, site):
    browser = await visit("<div><label>Payee <input value=private></label><button>Pay</button></div>")
    field = await browser.describe(Click(**await browser.centre("input")))
    assert (field.role, field.name, field.entry, field.origin, field.activates) == (
        "textbox",
        "Payee",
        "line",
        site.url,
        (),
    )
    assert (await browser.describe(Click(x=900, y=18))).activates == ()


async def test_keys_name_what_they_would_activate(visit):
    browser = await visit("""<form id=f><input id=line><textarea id=lines></textarea>
        <input type=checkbox id=box title=Agree>
        <button type=button id=other accesskey=d>Delete</button></form><button form=f>Pay</button>
        <select id=list><option>Keep<option>Refund</select>
        <div><p><input id=loose></p><button>Send</button></div><input id=alone maxlength=4>""")
    enter, space = KeyPress(keys=("Enter",)), KeyPress(keys=("Space",))
    for focus, action, names in [
        ("line", enter, ("Pay",)),
        ("line", Type(text="a\n"), ("Pay",)),
        ("line", Type(text="a b"), ()),
        ("line", KeyPress(keys=("alt+d",)), ("Delete",)),
        ("lines", enter, ()),
        ("lines", KeyPress(keys=("ctrl+enter",)), ("Pay",)),
        ("loose", enter, ("Send",)),
        ("alone", enter, ()),
        ("box", space, ("Agree",)),
        ("other", enter, ("Delete",)),
        ("other", Type(text="a b"), ("Delete",)),
        ("other", Type(text="ab"), ()),
        ("list", KeyPress(keys=("Down",)), ("Refund",)),
    ]:
        await browser.page.focus(f"#{focus}")
        assert (await browser.describe(action)).activates == names, (focus, action)
    assert await browser.describe(KeyPress(keys=("Tab", "Enter"))) is None
    await browser.page.focus("#alone")
    assert await browser.describe(Type(text="1234 5")) is None


@pytest.mark.parametrize("whole", [False, True], ids=["shell", "full"])
async def test_a_control_in_a_scaled_frame_of_another_site(visit, other_site, whole, chromium, full_chromium):
    inner = other_site.page(f"<p style='height:60px'></p>{CLOSED}").replace("127.0.0.1", "localhost")
    html = f"<iframe src={inner} style='margin:50px;border:9px solid;padding:7px;scale:1.5'></iframe>"
    browser = await visit(
        html, allow=f"localhost:{other_site.server_port}", process=full_chromium if whole else chromium
    )
    click = Click(x=60, y=190)
    target = await browser.describe(click)
    assert (target.activates, target.origin, round(target.box.width, -1)) == (("Pay",), inner.rstrip("/"), 120)
    await browser.act(click)
    assert (await browser.describe(KeyPress(keys=("Enter",)))).activates == ("Pay",)


async def test_a_canvas_cannot_be_inspected(visit):
    browser = await visit("<canvas></canvas>")
    assert await browser.describe(Click(x=50, y=50)) is None
