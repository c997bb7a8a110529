"""The options of the user's own screen."""

from handrail_drivers.desktop.options import SettlingOptions


class HostOptions(SettlingOptions):
    """The options of `Host`. A larger screen is scaled down to fit `size`."""
