"""The dialogs, popups and address bar that Handrail draws in place of the browser's own."""
