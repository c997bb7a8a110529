"""A small bookkeeping site whose pages can drift, and that keeps what was saved and deleted."""

import html
import time

from handrail_drivers.actions import Type
from support.recorder import At, enter
from support.site import Reply

FIELDS = [
    '<p><label>Number <input name="number"></label>',
    '<p><label for="s">Supplier:</label> <select id="s" name="supplier"><option></option>'
    "<option>Acme Ltd<option>Acme<option>Hélios SARL<option>Northwind</select>",
    '<p>Amount * <input name="amount">',
]
SAVE = '<input type="submit" value="Save">'
DELETE = '<button formaction="/delete">Delete</button>'
FIRST = {"number": "INV-001", "supplier": "Northwind", "amount": "42.50"}
TURNS = [
    [*enter("[name=number]", "INV-001\tNorthw\t42.50"), At("[value=Save]")],
    "Saved as REF-9001.",
]
ENTER_TURNS = [[At("[name=number]"), Type(text="INV-001\tNorthw\t42.50\n")], "Saved."]


def invoices(count, start=2):
    suppliers = ["Hélios SARL", "Acme", "Acme Ltd"]
    return [
        {"number": f"{n:03}", "supplier": suppliers[n % 3], "amount": f"{n}.25"} for n in range(start, start + count)
    ]


class Books:
    def __init__(self, site):
        self.site = site
        self.fields, self.buttons, self.banner = list(FIELDS), [SAVE, DELETE], ""
        self.message = "<p role=status>Invoice {number} was saved. Reference: REF-{id}</p>"
        self.delay = 0
        self.on_save = lambda form: None
        self.saved = []
        self.url = site.page(lambda request: self.form())
        site.page(self.save, "/save")
        site.page(self.listing, "/list")
        site.page("<p>Deleted", "/delete")

    def form(self, error=""):
        time.sleep(self.delay)
        body = "".join([*self.fields, "<p>", *self.buttons])
        return f"<!doctype html><h1>New invoice</h1>{self.banner}{error}<form method=post action=/save>{body}</form>"

    def save(self, request):
        time.sleep(self.delay)
        if request.form.get("amount", "").startswith("-"):
            return self.form("<p style='color: #c00'>Amounts start at zero</p>")
        if refusal := self.on_save(request.form):
            return refusal
        self.saved.append(request.form)
        return Reply("", 303, {"location": f"/list?{len(self.saved)}"})

    def listing(self, request):
        rows = "".join(f"<tr><td>{html.escape(row['number'])}<td>{row['amount']}" for row in self.saved)
        last = self.saved[int(request.query) - 1]
        said = self.message.format(number=html.escape(last["number"]), id=9000 + int(request.query))
        return f"<!doctype html><h1>Invoices ({len(self.saved)})</h1>{said}<table>{rows}</table>"

    @property
    def deleted(self):
        return len(self.site.hits("/delete"))
