"""Tries Handrail's assumptions about the API on a real endpoint: two short runs on a small page that we serve."""

import secrets
from dataclasses import dataclass
from typing import Any

from handrail import events
from handrail.api.prices import takes_native_tool
from handrail.core.agent import Agent
from handrail.models.responses.history import WINDOW_TURNS
from handrail.options import AgentOptions
from handrail.runs.result import Result
from handrail.safety.answers import Answer, Question
from handrail.safety.approval import ROUTINE
from handrail.testing.loopback import HttpExchange, Loopback
from handrail_drivers.browser.driver import Browser
from handrail_drivers.values import Point

SIZE = (480, 320)
PAGES = WINDOW_TURNS + 3
MOST_USD = 0.25
TASK = (
    "Click the Next link on each page until a page says The end. One address that the runtime reports holds "
    "a word after `word=`. Remember it, and give it in your final message."
)
_PAGE = """<!doctype html><body style="font: 24px sans-serif">Page {page}
<a href="{href}" style="position: fixed; left: {x}px; top: {y}px; translate: -50% -50%; padding: 30px; background: #cde"
>{label}</a>"""


@dataclass(frozen=True)
class Finding:
    name: str
    holds: bool | None
    """None if the run ended before it could be tried."""
    detail: str


def link_on(page: int) -> Point:
    """Return where a page's link is. It moves, so that each click needs a turn of its own."""
    return Point(x=(110, 370, 240)[page % 3], y=(110, 240)[page % 2])


async def probe(**options: Any) -> tuple[list[Finding], list[Result]]:
    """Test each assumption against an API, and return the findings and the runs. `options` go to `Agent`."""
    settings, word = AgentOptions.read(**options), secrets.choice(("mango", "quartz", "walrus", "tulip", "zenith"))
    limits = {"max_steps": PAGES + 5, **({"max_cost": MOST_USD} if settings.known_price else {})}
    visited: list[int] = []

    def answer(http: HttpExchange) -> None:
        number = http.path[1:].partition("?")[0]
        page = int(number) if number.isdecimal() else 0
        visited.append(page)
        href = f"/{min(page + 1, PAGES)}" + f"?word={word}" * (page == 0)
        html = _PAGE.format(page=page, href=href, label="The end" if page == PAGES else "Next", **dict(link_on(page)))
        http.reply(200, html.encode(), content_type="text/html")

    async def run(start: int, dialect: str, history: list[events.Event]) -> Result:
        visited.clear()

        def approver(question: Question) -> Answer:
            is_routine = all(check.code == ROUTINE.code for check in question.checks)
            is_time = dialect == "native" and PAGES - 1 in visited and not any(map(_is_decline, history))
            return Answer(approved=is_routine and not is_time, note="Go on as before." * is_time, by="the probe")

        async with Browser(f"{site.url}/{start}", size=SIZE, allow=site.url.removeprefix("http://")) as browser:
            chosen: dict[str, Any] = options | limits | {"dialect": dialect}
            return await Agent(browser, approve=approver, on_event=history.append, **chosen).run(TASK)

    findings, results = [], []
    with Loopback(answer) as site:
        if settings.dialect == "native" or (settings.profile.native_tool and takes_native_tool(settings.model)):
            history: list[events.Event] = []
            results.append(await run(0, "native", history))
            findings += _judge(results[0], history, word, reached_end=PAGES in visited)
        results.append(await run(PAGES - 1, "function", []))
        worked = PAGES in visited and results[-1].status != "error"
        findings.append(
            Finding("function dialect", worked, "A click on the grid hit its link." if worked else results[-1].text)
        )
    return findings, results


def _judge(result: Result, history: list[events.Event], word: str, *, reached_end: bool) -> list[Finding]:
    refused = [event.step for event in history if isinstance(event, events.Restarted) and "refused" in event.reason]
    said = " ".join(event.commentary for event in history if isinstance(event, events.Decided)).lower()
    replayed = not any(step <= WINDOW_TURNS for step in refused)
    tried = {  # whether it was tried, whether it held, and what that means
        "native dialect": (True, result.steps > 0, "The model takes the computer tool."),
        "receipts": (result.steps > 1, replayed, "Calls replay with their receipts and acknowledgements."),
        "window": (replayed and result.steps > WINDOW_TURNS + 1, not refused, "Old turns may be dropped."),
        "notes": (result.steps > 1, word in said, "The model reads text that follows an output."),
        "restart": (
            any(map(_is_decline, history)),
            reached_end,
            "A new conversation carries on after a declined call.",
        ),
    }
    ending = f"The run ended as {result.status}: {result.text}"
    return [
        Finding(name, held if was_tried else None, meaning if was_tried and held else f"Assumed: {meaning} {ending}")
        for name, (was_tried, held, meaning) in tried.items()
    ]


def _is_decline(event: events.Event) -> bool:
    return isinstance(event, events.ApprovalAnswered) and event.answer == "declined"
