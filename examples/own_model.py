"""A model of your own, in place of the Responses API. This one follows a fixed rule, so it needs no key.

A real one would send `request.task`, the frame and the notes to its API, and turn the reply into a `Turn`.
"""

from handrail import ModelRequest, ScreenCall, Turn, actions
from handrail.sync import Agent, Browser

PAGE = "data:text/html,<button onclick='this.after(` Paid`)'>Pay</button>"


class ClickOnce:
    def decide(self, request: ModelRequest) -> Turn:
        if request.is_first:
            return Turn([ScreenCall([actions.Click(x=20, y=18)])], commentary="Clicking Pay.")
        return Turn(answer="I paid the bill.")


with Browser(PAGE) as browser:
    result = Agent(browser, model=ClickOnce(), approve="routine", expect="Paid").run("Pay the bill")
print(result.raise_for_status().status, result.text, sep="\n")
