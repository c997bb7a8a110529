"""What a windowing system says about the application."""

from typing import Protocol


class Windows(Protocol):
    def title(self) -> str:
        """The title of the active window."""

    def process(self) -> int:
        """The process of the active window, or 0 if we cannot see it."""

    def rearranged(self) -> bool:
        """Whether a window came, went or moved since the last call."""

    def new_dialog(self) -> str | None:
        """The title of a dialog, or any window that took the keys, that has opened since the last call."""

    def has_popup(self) -> bool:
        """Whether a dialog has the keys, or a menu is open."""

    def ping(self) -> bool:
        """Put a question behind the input in the active window's queue. False if no answer can be expected."""

    def answered(self) -> bool:
        """Whether the last ping has been answered, or never will be."""
