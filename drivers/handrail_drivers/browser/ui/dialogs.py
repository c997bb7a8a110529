"""A page's alert, confirm, prompt and leave-page dialogs: shown to the model, and answered only by it."""

import contextlib

import playwright.async_api as pw

from handrail_drivers.browser.session.tab import ANNOUNCED_SECONDS, Tab
from handrail_drivers.browser.ui.panel import Panel

_BUTTONS = {"alert": ("OK",), "beforeunload": ("Cancel", "Leave")}
_ADVICE = {
    "alert": "Enter or a click on OK closes it.",
    "prompt": "Type the answer, then Enter or OK sends it; Escape or Cancel sends none.",
    "beforeunload": "Enter or Leave leaves the page; Escape or Cancel stays.",
}


def show_dialog(dialog: pw.Dialog, tab: Tab) -> None:
    """Draw a page's dialog as a panel, and block the tab until it is answered."""
    leaving = dialog.type == "beforeunload"
    message = "Leave this page? Changes that you made may not be saved." if leaving else dialog.message

    async def answer(button: str, text: str) -> None:
        tab.unblock()
        if leaving and button == "Leave":
            tab.activity.expect("navigation", ANNOUNCED_SECONDS)
        elif leaving:
            tab.activity.finish("navigation")
        with contextlib.suppress(pw.Error):  # The page went away first.
            await (dialog.dismiss() if button == "Cancel" else dialog.accept(text))

    buttons = _BUTTONS.get(dialog.type, ("Cancel", "OK"))
    text = dialog.default_value if dialog.type == "prompt" else None
    tab.overlay = Panel(tab, "The page says", answer, buttons=buttons, message=message, text=text)
    tab.block()
    tab.activity.interrupt("dialog", unseen_change="A dialog opened")
    advice = _ADVICE.get(dialog.type, "Enter or OK accepts it; Escape or Cancel refuses.")
    tab.activity.note(
        "dialog", f"A dialog ({'leave page' if leaving else dialog.type}) is open: {{}}. {advice}", message
    )
