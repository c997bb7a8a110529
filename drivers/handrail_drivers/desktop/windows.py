"""What a windowing system says about the application."""

from typing import Protocol


class WindowSystem(Protocol):
    """The questions that settling and observing ask about windows."""

    def title(self) -> str:
        """The title of the active window."""

    def process(self) -> int:
        """The process of the active window, or 0 if we cannot see it."""

    def rearranged(self) -> bool:
        """Whether a window came, went or moved since the last call."""

    def new_dialog(self) -> str | None:
        """The title of a dialog, or any window that took the focus, that has opened since the last call."""

    def has_popup(self) -> bool:
        """Whether a dialog has the focus, or a menu is open."""

    def ping(self) -> bool:
        """Queue a ping behind the active window's input. Returns whether an answer can be expected."""

    def answered(self) -> bool:
        """Whether the last ping has been answered, or never will be."""
