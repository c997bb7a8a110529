"""Test an agent with no key: an emulator of the API that answers from a script. It is not a model."""

from handrail.testing.emulator import Emulator
from handrail.testing.faults import FAULTS, Fault
from handrail.testing.script import Act, Call, Raw, Refuse, Request, Say

__all__ = ["FAULTS", "Act", "Call", "Emulator", "Fault", "Raw", "Refuse", "Request", "Say"]
