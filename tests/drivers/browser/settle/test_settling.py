import asyncio
import io
import threading
import time

import pytest
from PIL import Image
from websockets.asyncio.server import serve

from handrail_drivers.actions import Click, KeyPress, Type, Wait
from support.site import Reply

GREEN = (0, 200, 0)
LAMP = (400, 50)
SCRIPT = {"content-type": "text/javascript"}
RESTLESS = """
    document.body.insertAdjacentHTML('beforeend', '<p id=clock></p><div id=spinner style="width:20px">/</div>');
    spinner.animate({rotate: ['0deg', '360deg']}, {duration: 900, iterations: Infinity});
    setInterval(() => clock.textContent = Date.now(), 40);
    (function frame() { requestAnimationFrame(frame) })();
    (async () => { for (;;) { await get('/soon'); await sleep(20) } })();
"""


def page(on_click, on_load=""):
    return f"""<body style="margin:0"><button id=go style="width:100px;height:100px">Go</button><input id=field>
    <div id=lamp style="position:fixed;left:350px;top:0;width:100px;height:100px;background:#c00"></div>
    <script>
    const done = () => lamp.style.background = 'rgb(0,200,0)';
    const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
    const get = path => fetch(path).then(reply => reply.text());
    go.onclick = async () => {{ {on_click} }};
    {on_load}
    </script>"""


@pytest.fixture(autouse=True)
def assets(site, slow):
    picture = io.BytesIO()
    Image.new("RGB", (100, 100), GREEN).save(picture, "PNG")
    site.page(slow(0.15), "/soon")
    site.page(slow(20), "/never")
    site.page(slow(0.15, Reply(picture.getvalue(), headers={"content-type": "image/png"})), "/green.png")
    site.page(slow(0.15, Reply("export const run = f => f()", headers=SCRIPT)), "/module.js")
    site.page(
        slow(0.15, Reply("#lamp{background:rgb(0,200,0)!important}", headers={"content-type": "text/css"})), "/a.css"
    )
    site.page(Reply("onmessage = () => setTimeout(() => postMessage(1), 150)", headers=SCRIPT), "/worker.js")
    late = "<script>fetch('/soon').then(() => document.documentElement.style.background = 'rgb(0,200,0)')</script>"
    site.page(slow(0.1, late), "/late")


async def is_lit(browser):
    return (await browser.picture()).getpixel(LAMP) == GREEN


DEFERRED = {
    "timer": "setTimeout(done, 900)",
    "debounce then fetch": "setTimeout(() => get('/soon').then(done), 150)",
    "awaited chain": "await get('/soon'); await sleep(80); await get('/soon'); await sleep(80); done()",
    "xhr": "const x = new XMLHttpRequest(); x.onload = () => setTimeout(done, 80); x.open('GET', '/soon'); x.send()",
    "stream": "for await (const chunk of (await fetch('/soon')).body) await sleep(80); done()",
    "scheduler": "const c = new MessageChannel; c.port1.onmessage = () => sleep(150).then(done);c.port2.postMessage(0)",
    "window message": "onmessage = () => setTimeout(done, 150); postMessage(0)",
    "posted task": "scheduler.postTask(done, {delay: 150})",
    "idle callback": "requestIdleCallback(() => setTimeout(done, 150))",
    "frames": "const t = Date.now(); (function f() { Date.now() - t > 300 ? done() : requestAnimationFrame(f) })()",
    "short job": "let n = 0; const i = setInterval(() => ++n == 3 && (clearInterval(i), done()), 100)",
    "transition": "lamp.style.transition = 'background 250ms steps(1, end)'; done()",
    "after animation": "await lamp.animate({opacity: [0, 1]}, 200).finished; await sleep(80); done()",
    "shadow animation": "const r = lamp.attachShadow({mode: 'closed'}); r.innerHTML = '<p>x';"
    "r.firstChild.animate({opacity: [0, 1]}, 200).onfinish = done",
    "svg animation": "lamp.innerHTML = '<svg><rect width=999 height=999 fill=red><animate attributeName=fill "
    "to=#00c800 dur=.3s begin=indefinite fill=freeze /></rect></svg>'; lamp.querySelector('animate').beginElement()",
    "view transition": "await document.startViewTransition(() => {}).finished; done()",
    "observer": "new IntersectionObserver(() => get('/soon').then(done)).observe(lamp)",
    "smooth scroll": "document.body.style.height = '5000px'; onscroll = () => scrollY == 3000 && done();"
    "scrollTo({top: 3000, behavior: 'smooth'})",
    "image": "lamp.innerHTML = '<img src=/green.png>'",
    "background image": "lamp.style.backgroundImage = 'url(/green.png)'",
    "stylesheet": "document.head.insertAdjacentHTML('beforeend', '<link rel=stylesheet href=/a.css>')",
    "lazy module": "(await import('/module.js')).run(() => setTimeout(done, 80))",
    "iframe": "lamp.innerHTML = '<iframe src=/late></iframe>'",
    "written document": "const d = lamp.appendChild(document.createElement('iframe')).contentDocument;"
    "d.write('<script>setTimeout(() => document.documentElement.style.background = `#00c800`, 150)<' + '/script>')",
    "worker": "const w = new Worker('/worker.js'); w.onmessage = done; w.postMessage(0)",
    "database": "indexedDB.open('a').onsuccess = () => setTimeout(done, 80)",
    "navigation": "setTimeout(() => location = '/late', 80)",
    "code in a string": "setTimeout('done()', 150)",
    "popup addressed later": "const w = open(''); await get('/soon'); w.location = '/late'",
    "replaced globals": "self.Map = self.URL = null; setTimeout(done, 150)",
    "popup": "open('/late')",
}


@pytest.mark.parametrize("script", DEFERRED.values(), ids=DEFERRED)
async def test_the_frame_shows_a_deferred_effect_on_a_page_that_is_never_quiet(visit, script):
    browser = await visit(page(script))
    await browser.read(f"{RESTLESS}; get('/never'); 0")
    await asyncio.sleep(0.02)
    await browser.click(50, 50)
    observation = await browser.observe()
    assert Image.open(io.BytesIO(observation.frame.data)).convert("RGB").getpixel(LAMP) == GREEN
    assert "busy" not in [note.kind for note in observation.notes]


async def test_the_frame_shows_the_hover_of_what_an_action_uncovered(visit):
    style = "<style>#lamp{transition:background .15s step-end} #lamp:hover{background:rgb(0,200,0)!important}</style>"
    browser = await visit(style + page("") + "<div id=cover style='position:fixed;inset:0'></div>")
    await browser.read("onkeydown = () => cover.remove(); 0")
    await browser.move(*LAMP)
    await browser.keypress("Escape")
    assert await is_lit(browser)


async def test_a_socket_reply_is_awaited_among_ticks(visit):
    async def answer(socket):
        while True:
            try:
                await asyncio.wait_for(socket.recv(), 0.03)
                asyncio.get_running_loop().call_later(0.25, lambda: asyncio.ensure_future(socket.send("saved")))
            except TimeoutError:
                await socket.send(f"tick {time.time()}")

    async with serve(answer, "127.0.0.1", 0) as server:
        host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        listen = (
            f"const ws = new WebSocket('ws://{host}'); let n = 0; ws.onmessage = e => e.data == 'saved' ? done() : n++"
        )
        browser = await visit(page("ws.send('save')", listen), allow=host)
        await browser.page.wait_for_function("n > 3")
        assert (await browser.click(50, 50)).wrote
        assert await is_lit(browser)


async def test_a_tween_on_a_ticker_that_was_already_running_is_awaited(visit):
    ticker = """let start; (function tick() { requestAnimationFrame(tick);
        if (start) lamp.style.opacity = Date.now() - start < 400 ? Math.random() : (start = 0, done(), 1) })()"""
    browser = await visit(page("start = Date.now()", ticker))
    await browser.click(50, 50)
    assert await is_lit(browser)


LONG_JOBS = {
    "silent timer": "setTimeout(done, 1400)",
    "announced timer": "go.textContent = 'Saving...'; await sleep(1400); go.textContent = 'Go'; done()",
    "polled job": "let n = 0; const i = setInterval(() => (go.textContent = ++n * 10 + '%') == '100%'"
    "&& (clearInterval(i), done()), 160)",
}


@pytest.mark.parametrize("script", LONG_JOBS.values(), ids=LONG_JOBS)
async def test_a_long_job_is_awaited_while_the_click_has_no_answer(visit, script):
    browser = await visit(page(script))
    await browser.click(50, 50)
    assert await is_lit(browser)
    assert await browser.told() == ""


async def test_a_toast_is_shown_and_not_waited_out(visit):
    browser = await visit(page("done(); setTimeout(() => lamp.remove(), 3500)"))
    await browser.click(50, 50)
    assert await is_lit(browser)


QUEUES = {
    "quick interval": "setInterval(() => job && (job = !get('/soon').then(done)), 1)",
    "interval": "setInterval(() => job && get('/soon').then(done), 300)",
    "sleeping loop": "(async () => { for (;;) { await sleep(200); if (job) setTimeout(done, 150) } })()",
    "redrawing loop": "setInterval(() => lamp.style.background = job ? 'rgb(0,200,0)' : '#c00', 200)",
}


@pytest.mark.parametrize("loop", QUEUES.values(), ids=QUEUES)
async def test_a_job_that_a_click_only_queues_is_awaited(visit, loop):
    browser = await visit(page("job = true", f"let job; {loop}"))
    await browser.click(50, 50)
    assert await is_lit(browser)


@pytest.mark.parametrize(("on_click", "wrote"), [("job = true", True), ("", False)])
async def test_a_queued_write_is_the_clicks_and_a_heartbeat_is_not(visit, site, on_click, wrote):
    site.page("ok", "/beat")
    loop = """let job, beats = 0; const post = path => fetch(path, {method: 'POST'});
        setInterval(() => { post('/beat').then(() => beats++); if (job) job = !post('/soon') }, 100)"""
    browser = await visit(page(on_click, loop))
    await browser.page.wait_for_function("beats > 3")
    assert (await browser.click(50, 50)).wrote == wrote
    assert await browser.told() == ""


@pytest.mark.parametrize("meanwhile", ["", "go.textContent = 'Saving…'"])
async def test_a_push_that_answers_a_write_is_awaited(visit, site, meanwhile):
    posted = threading.Event()
    site.page(lambda request: posted.set() or "queued", "/jobs")
    site.page(lambda request: (posted.wait(20) and time.sleep(0.3)) or "news", "/subscribe")
    listen = "get('/subscribe').then(() => { go.textContent = 'Go'; lamp.style.transition = '.2s step-end'; done() })"
    browser = await visit(page(f"{meanwhile}; fetch('/jobs', {{method: 'POST'}})", listen))
    await browser.click(50, 50)
    assert await is_lit(browser)


async def test_a_frame_of_another_site_is_followed(visit, full_chromium, other_site, slow):
    other_site.page(slow(0.2), "/soon")
    inner = other_site.page(page("await get('/soon'); done()")).replace("127.0.0.1", "localhost")
    outer = f"<body style='margin:0'><iframe src={inner} style='border:0;width:600px'></iframe>"
    browser = await visit(outer, process=full_chromium, allow=f"localhost:{other_site.server_port}")
    await browser.click(50, 50)
    assert await is_lit(browser)


async def test_a_submit_through_two_script_redirects_ends_on_the_last_page(visit, site):
    site.page("<script>setTimeout(() => location = '/second', 100)</script>", "/save")
    site.page("<script>onload = () => location.replace('/third')</script>", "/second")
    site.page("<meta http-equiv=refresh content='0; url=/late'>", "/third")
    browser = await visit("<form method=post action=/save><button>Save</button></form>")
    effects = await browser.click_on("button")
    assert (effects.interruption, effects.wrote) == ("navigation", True)
    assert await is_lit(browser)
    assert len(site.hits(method="POST")) == 1


ENDLESS = {
    "toast": "done(); setTimeout(() => lamp.remove(), 4000); go.animate({opacity: [1, 1, 0]}, 4000)",
    "poll and spinner": f"done(); {RESTLESS}",
    "restless new page": "location = '/restless'",
}


@pytest.mark.parametrize("script", ENDLESS.values(), ids=ENDLESS)
async def test_what_an_action_leaves_running_is_not_waited_out(visit, site, script):
    site.page(page("", f"done(); {RESTLESS}"), "/restless")
    browser = await visit(page(script), settle_seconds=30)
    began = time.monotonic()
    await browser.click(50, 50)
    assert time.monotonic() - began < 10
    assert await is_lit(browser)


async def test_a_new_page_that_says_it_is_loading_gets_time_for_slow_data(visit, site, slow):
    site.page(slow(2), "/data")
    site.page(page("", "go.textContent = 'Loading…'; get('/data').then(done)"), "/next")
    browser = await visit(page("location = '/next'"))
    await browser.click(50, 50)
    assert await is_lit(browser)


async def test_the_wait_is_capped_with_a_note_and_the_next_action_is_not_held(visit):
    browser = await visit(page("get('/never')"), settle_seconds=1)
    await browser.click(50, 50)
    assert "still busy" in await browser.told()
    await browser.click(600, 300)
    assert await browser.told() == ""


async def test_a_strict_content_security_policy_changes_nothing(visit, site):
    script = """addEventListener('securitypolicyviolation', () => fetch('/violation'));
        go.onclick = () => setTimeout(() => go.textContent = 'Done', 200)"""
    site.page(Reply(script, headers=SCRIPT), "/app.js")
    policy = {"content-security-policy": "default-src 'self'; require-trusted-types-for 'script'"}
    html = "<button id=go>Go</button><select><option>a<option>b</select><script src=/app.js></script>"
    browser = await visit(Reply(html, headers=policy))
    await browser.click_on("button")
    assert "Done" in await browser.text()
    await browser.click_on("select")
    await browser.type("b\n")
    assert await browser.read("document.querySelector('select').value") == "b"
    assert not site.hits("/violation")


async def test_a_document_that_may_run_no_script_holds_nothing_up(visit):
    browser = await visit(Reply("<iframe srcdoc=Inner></iframe>", headers={"content-security-policy": "sandbox"}))
    await browser.click(50, 50)
    assert await browser.told() == ""


async def test_wrapped_functions_behave_as_the_native_ones(visit):
    browser = await visit("")
    assert await browser.read("""async () => {
        const seen = [];
        addEventListener('unhandledrejection', event => seen.push('unhandled ' + event.reason.name));
        clearInterval(setTimeout(() => seen.push('cancelled')));
        setTimeout(function (a, b) { seen.push(this === window, a + b) }, 0, 1, 2);
        class Request extends XMLHttpRequest {}
        fetch('http://[');
        await new Promise(resolve => setTimeout(resolve, 100));
        return [...seen.map(String).sort(), setTimeout.name, fetch.length, /native code/.test(fetch),
            new Request() instanceof XMLHttpRequest, new XMLHttpRequest().constructor === XMLHttpRequest]
    }""") == ["3", "true", "unhandled TypeError", "setTimeout", 1, True, True, True]


async def test_typing_waits_for_the_field_that_a_click_opens(visit):
    browser = await visit(page("await get('/soon'); field.focus()"))
    await browser.perform(Click(x=50, y=50))
    await browser.settle(before=Type(text="abc"))
    await browser.type("abc")
    assert await browser.read("field.value") == "abc"


async def test_more_text_does_not_wait_for_the_suggestions_of_the_first(visit):
    browser = await visit(page("", "field.oninput = () => get('/never')"), settle_seconds=30)
    await browser.click_on("#field")
    began = time.monotonic()
    await browser.perform(Type(text="a"))
    await browser.settle(before=Type(text="b"))
    assert time.monotonic() - began < 10


@pytest.mark.parametrize(
    ("script", "interruption", "wrote"),
    [
        ("await fetch('/soon', {method: 'POST'}); location = '/late'", "navigation", True),
        ("history.pushState(0, '', '/orders/7')", "navigation", False),
        ("history.replaceState(0, '', '?q=a')", None, False),
        ("setTimeout(() => fetch('/soon', {method: 'PUT'}), 100)", None, True),
        ("navigator.sendBeacon('/soon'); await sleep(100)", None, True),
        ("await sleep(300)", None, False),
    ],
)
async def test_effects_are_those_of_the_action_and_not_of_a_poll(visit, script, interruption, wrote):
    browser = await visit(page(script, "setInterval(() => fetch('/beat', {method: 'POST'}), 30)"))
    await browser.perform(Click(x=50, y=50))
    effects = await browser.settle(before=KeyPress(keys=("Enter",)))
    assert (effects.interruption, effects.wrote) == (interruption, wrote)


async def test_wait_passes_over_clocks_and_returns_with_the_settled_change(visit):
    browser = await visit(page("", RESTLESS), settle_seconds=30)
    await browser.read("setTimeout(() => { field.value = go.textContent = 'Ready'; get('/soon').then(done) }, 1500)")
    began = time.monotonic()
    await browser.wait()
    assert time.monotonic() - began < 15
    assert await is_lit(browser)


async def test_wait_counts_a_change_made_while_the_model_was_thinking(visit):
    browser = await visit(page("", "setTimeout(() => {}, 60_000)"), settle_seconds=30)
    await browser.read("done()")
    began = time.monotonic()
    await browser.wait()
    assert time.monotonic() - began < 15


async def test_wait_right_after_a_click_is_for_what_the_click_left_running(visit):
    browser = await visit(page("go.textContent = 'Working'; setTimeout(done, 1500)"), settle_seconds=30)
    await browser.perform(Click(x=50, y=50))
    await browser.settle(before=Wait())
    await browser.wait()
    assert await is_lit(browser)


async def test_wait_ends_on_a_page_that_never_changes(visit):
    browser = await visit(page(""), settle_seconds=30)
    await browser.click_on("#field")
    await browser.observe()
    began = time.monotonic()
    await browser.wait()
    assert 0.9 < time.monotonic() - began < 15
