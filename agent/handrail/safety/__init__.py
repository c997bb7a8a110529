"""The guards: approval, the confirm gate, secrets, limits, stuck detection and outcome checks."""
