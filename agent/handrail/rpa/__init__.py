"""Record once, then repeat with no model: scripts, the compiler, replay, rows and the ledger."""
