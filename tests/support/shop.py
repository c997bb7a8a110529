"""A page whose every effect reaches the server, so that tests can count what really happened."""

from handrail_drivers.actions import Click

ADD, PAY, FIELD, LINK = Click(x=60, y=40), Click(x=60, y=140), Click(x=100, y=240), Click(x=60, y=340)
NOTHING = Click(x=900, y=600)

PAGE = """<!doctype html><title>Shop</title>
<style>body > *, form > * { position: absolute; left: 20px; margin: 0; font: 20px sans-serif }
button, input, a { height: 40px; min-width: 120px } form { left: 0; top: 0 }</style>
<button style="top: 20px" onclick="count.textContent++; fetch('/add', {method: 'POST'})">Add</button>
<p id="count" style="top: 28px; left: 200px">0</p>
<button id="pay" style="top: 120px"
  onclick="paid.textContent = 'Paid'; fetch('/pay', {method: 'POST'})">Pay now</button>
<p id="paid" style="top: 128px; left: 200px"></p>
<form method="post" action="/order">
  <input name="note" aria-label="Note" style="top: 220px; width: 300px">
  <button style="top: 220px; left: 400px">Place order</button>
</form>
<a href="/next" style="top: 320px">Next page</a>
"""


class Shop:
    def __init__(self, site):
        self.site = site
        self.url = site.page(PAGE)
        site.page(PAGE, "/next")
        site.page("<p>Order placed", "/order")
        site.page("", "/add")
        site.page("", "/pay")

    def extend(self, html):
        self.site.page(PAGE + html)

    @property
    def added(self):
        return len(self.site.hits("/add"))

    @property
    def paid(self):
        return len(self.site.hits("/pay"))

    @property
    def orders(self):
        return [request.form["note"] for request in self.site.hits("/order", "POST")]
