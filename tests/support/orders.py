"""A form that stores orders, to be dressed up as other applications. A negative count is refused."""

import html

from support.recorder import At, enter
from support.site import Reply

FIELDS = "<p><label>Name <input name=name></label><p><label>Count <input name=count></label>"
LOGIN = "<form method=post action=/login><p>User <input name=u><p>Password <input type=password name=p><button>Log in"
FIRST = {"name": "Alice Ng", "count": "4"}
ROWS = [{"name": "Error not saved", "count": "1200"}, {"name": "Bob", "count": "-1"}, {"name": "Cy & Co", "count": "1"}]
FILL, SAVE, LOG_IN = enter("[name=name]", "Alice Ng\t4"), At("#save"), enter("[name=u]", "clerk\topen sesame\n")
REFUSAL = "Count must be positive"


def form(fields=FIELDS):
    return f"<h1>Orders</h1><form method=post action=/save>{fields}<p><button id=save>Save</button></form>"


def see(path):
    return Reply("", 303, {"location": path})


def single_page(site, after_reply, ask=""):
    send = "() => fetch('/save', {method: 'POST', body: new URLSearchParams(new FormData(this))})"
    handler = f"event.preventDefault(); const send = {send}; {ask} send().then(async (reply) => {{ {after_reply} }})"
    site.page(form().replace("<form", f'<form onsubmit="{handler}"') + "<div id=out></div>")


class Orders:
    """`accept` and `refuse` answer a save. A negative count is refused."""

    def __init__(self, site, record, play):
        self.site, self._record, self.play = site, record, play
        self.stored = []
        self.accept, self.refuse = lambda row: "Order saved.", lambda row: form() + REFUSAL
        site.page(form())
        site.page(self.save, "/save")

    def save(self, request):
        if request.form["count"].startswith("-"):
            return self.refuse(request.form)
        self.stored.append(request.form)
        return self.accept(request.form)

    def listed(self, line):
        return "".join(line.format(html.escape(row["name"])) for row in self.stored)

    async def statuses(self, turns=([*FILL, SAVE],), first=FIRST, rows=ROWS, also_stored=0):
        await self.record(turns, first)
        return await self.replay(rows, also_stored)

    async def record(self, turns=([*FILL, SAVE],), first=FIRST, path="/", **options):
        self.script = await self._record(self.site.url + path, [*turns, "Done."], first, **options)

    async def replay(self, rows=ROWS, also_stored=0, **options):
        """The statuses. Beside the recorded row, only those that are done may be stored."""
        self.result = await self.play(self.script, rows, **{"timeout": 1, **options})
        statuses = [row.status for row in self.result.rows]
        assert len(self.stored) - 1 == statuses.count("done") + also_stored, (self.script.read_text(), self.result.rows)
        print(self.script.read_text(), self.result.rows)  # shown if the test fails
        return " ".join(statuses)
